#include "renderer/import/fbx/records.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fast_float/fast_float.h>

#include "base/text.h"
#include "renderer/import/dcc/scene.h"
#include "renderer/import/text_scanner.h"

namespace farframe::fbx {
namespace {

void check_version(int64_t version) {
  if (version >= 7000) return;
  throw Error(ErrorCode::unknown_format, "FBX version {} is too old to read; export FBX 2011 or later, or glTF",
              version);
}

Value whole_value(int64_t whole) {
  return {.number = static_cast<double>(whole), .whole = whole};
}

Value real_value(double number) {
  return {.number = number, .whole = std::abs(number) < 9e18 ? static_cast<int64_t>(number) : 0};
}

// Zero for a letter that is not an array's.
size_t item_size(char type) {
  return type == 'd' || type == 'l' ? 8 : type == 'f' || type == 'i' ? 4 : type == 'b' || type == 'c' ? 1 : 0;
}

class BinaryParser {
 public:
  BinaryParser(std::string_view file, UnpackBudget& budget) : file_(file), budget_(budget) {}

  Record run() {
    constexpr size_t version_offset = 23;
    if (take(version_offset).back() != 0)
      throw Error(ErrorCode::unknown_format, "big-endian FBX can't be read; export it again, or as glTF");
    const auto version = read<uint32_t>();
    check_version(version);
    is_wide_ = version >= 7500;
    Record root;
    while (at_ < file_.size() && read_record(root, 0)) {
    }
    return root;
  }

 private:
  std::string_view take(size_t count) {
    if (count > file_.size() - at_) {
      throw Error(ErrorCode::invalid_model,
                  "the FBX file is cut short or damaged: byte {} calls for {} more, but it ends at byte {}", at_, count,
                  file_.size());
    }
    return file_.substr(std::exchange(at_, at_ + count), count);
  }

  template <class T>
  T read() {
    return load<T>(take(sizeof(T)).data());
  }

  uint64_t read_size() { return is_wide_ ? read<uint64_t>() : read<uint32_t>(); }

  [[noreturn]] void fail(std::string_view cause) const {
    throw Error(ErrorCode::invalid_model, "byte {}: the FBX file is damaged: {}", at_, cause);
  }

  // False at the empty record that ends a list.
  bool read_record(Record& parent, size_t depth) {
    dcc::check_depth(depth);
    const uint64_t end = read_size(), value_count = read_size();
    read_size();
    Record record{.name = take(read<uint8_t>())};
    if (end == 0) return false;
    record.values.reserve(std::min<uint64_t>(value_count, 8));
    for (uint64_t i = 0; i < value_count; ++i) record.values.push_back(read_value());
    budget_.spend(sizeof(Record) + value_count * sizeof(Value));
    while (at_ < end && read_record(record, depth + 1)) {
    }
    if (at_ != end) fail("a record does not end where it says");
    parent.children.push_back(std::move(record));
    return true;
  }

  Value read_value() {
    switch (const char type = read<char>()) {
      case 'B':
      case 'C':
      case 'Z':
        return whole_value(read<uint8_t>());
      case 'Y':
        return whole_value(read<int16_t>());
      case 'I':
        return whole_value(read<int32_t>());
      case 'L':
        return whole_value(read<int64_t>());
      case 'F':
        return real_value(read<float>());
      case 'D':
        return real_value(read<double>());
      case 'S':
      case 'R':
        return {.kind = type == 'S' ? Value::Kind::string : Value::Kind::raw, .bytes = take(read<uint32_t>())};
      default:
        return read_array_header(type);
    }
  }

  Value read_array_header(char type) {
    constexpr size_t best_deflate_ratio = 1032;
    if (item_size(type) == 0) fail("a property is of no known type");
    const auto count = read<uint32_t>();
    const bool is_deflated = read<uint32_t>() != 0;
    const std::string_view bytes = take(read<uint32_t>());
    if (count * item_size(type) > bytes.size() * (is_deflated ? best_deflate_ratio : 1))
      fail("an array counts more items than it holds");
    return {.kind = is_deflated ? Value::Kind::deflated_array : Value::Kind::binary_array,
            .item_type = type,
            .count = count,
            .bytes = bytes};
  }

  std::string_view file_;
  UnpackBudget& budget_;
  size_t at_ = 0;
  bool is_wide_ = false;
};

// A record is `Name: value, "value", ...` and may open a block in braces. An array is `*count { a: 1,2,3 }`. A comment
// starts with a semicolon.
class TextParser {
 public:
  TextParser(std::string_view file, UnpackBudget& budget) : file_(file), budget_(budget) {}

  Record run() {
    Record root;
    read_block(root, 0);
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    TextScanner(file_, file_.substr(at_)).fail("the FBX file {}", cause);
  }

  std::string_view take_through(char end) {
    const size_t start = at_;
    at_ = std::min(file_.find(end, at_), file_.size());
    if (at_ == file_.size()) fail("is cut short: it ends within a string or an array");
    return file_.substr(start, at_++ - start);
  }

  static bool ends_word(char c) {
    return TextScanner::is_space(c) || c == ',' || c == ':' || c == '{' || c == '}' || c == '"' || c == ';';
  }

  void read_block(Record& parent, size_t depth) {
    dcc::check_depth(depth);
    while (at_ < file_.size()) {
      const size_t start = at_;
      const char first = file_[at_++];
      if (first == '}' && depth > 0) return;
      if (first == ';') {
        at_ = std::min(file_.find_first_of("\r\n", at_), file_.size());
      } else if (first == '{') {
        read_block(current(parent), depth + 1);
        if (const Record& version = current(parent)["FBXVersion"];
            depth == 0 && current(parent).name == "FBXHeaderExtension" && version)
          check_version(version.value().whole);
      } else if (first == '"') {
        add(parent, {.kind = Value::Kind::string, .bytes = take_through('"')});
      } else if (first == '*') {
        take_through('{');
        const std::string_view block = take_through('}');
        add(parent, {.kind = Value::Kind::text_array, .bytes = block.substr(block.find(':') + 1)});
      } else if (!ends_word(first)) {
        while (at_ < file_.size() && !ends_word(file_[at_])) ++at_;
        read_word(file_.substr(start, at_ - start), parent);
      }
    }
    if (depth > 0) fail("is cut short: it ends within a block");
  }

  void read_word(std::string_view word, Record& parent) {
    if (file_.substr(at_).starts_with(':')) {
      budget_.spend(sizeof(Record));
      parent.children.push_back({.name = word});
      return;
    }
    const char* end = word.data() + word.size();
    int64_t whole = 0;
    double number = word == "T" || word == "Y";
    if (const auto [after, error] = std::from_chars(word.data(), end, whole); after == end && error == std::errc())
      return add(parent, whole_value(whole));
    // Some programs write ids without a sign.
    if (uint64_t id = 0; std::from_chars(word.data(), end, id).ptr == end && id > 0)
      return add(parent, whole_value(static_cast<int64_t>(id)));
    fast_float::from_chars(word.data(), end, number);
    add(parent, real_value(number));
  }

  Record& current(Record& parent) const {
    if (parent.children.empty()) fail("has a value or a block where a name should be");
    return parent.children.back();
  }

  void add(Record& parent, const Value& value) {
    budget_.spend(sizeof(Value));
    current(parent).values.push_back(value);
  }

  std::string_view file_;
  UnpackBudget& budget_;
  size_t at_ = 0;
};

Buffer<double> parse_list(std::string_view list, std::string_view file) {
  Buffer<double> numbers;
  const char *at = list.data(), *end = at + list.size();
  const auto is_gap = [](char c) { return c == ',' || TextScanner::is_space(c); };
  while ((at = std::find_if_not(at, end, is_gap)) != end) {
    if (*at == ';') {
      at = std::find_if(at, end, TextScanner::is_line_end);
      continue;
    }
    double number = 0;
    const char* after = fast_float::from_chars(at, end, number).ptr;
    if (after != end && !is_gap(*after) && *after != ';') {
      // Either one of the odd spellings of NaN, or an error with its line.
      after = std::find_if(at, end, is_gap);
      number = TextScanner(file, {at, after}).number();
    }
    numbers.push_back(number);
    at = after;
  }
  return numbers;
}

template <class T>
void widen(const char* items, Buffer<double>& numbers) {
  // Backwards, since the items may lie at the start of the same memory.
  for (size_t i = numbers.size(); i-- > 0;) numbers[i] = static_cast<double>(load<T>(items + i * sizeof(T)));
}

}  // namespace

const Record Record::none;

const Record& Record::operator[](std::string_view child) const {
  const auto found = std::ranges::find(children, child, &Record::name);
  return found == children.end() ? none : *found;
}

const Value& Record::value(size_t index) const {
  static const Value absent;
  return index < values.size() ? values[index] : absent;
}

Record parse_records(std::string_view file, UnpackBudget& budget) {
  return file.starts_with(binary_signature) ? BinaryParser(file, budget).run() : TextParser(file, budget).run();
}

Buffer<double> read_array(const Record& record, std::string_view file, UnpackBudget& budget) {
  const Value& array = record.value();
  budget.spend(array.bytes.size() + size_t{array.count} * item_size(array.item_type) + record.values.size());
  if (array.kind == Value::Kind::text_array) return parse_list(array.bytes, file);
  Buffer<double> numbers(array.item_type ? array.count : record.values.size());
  if (!array.item_type) std::ranges::transform(record.values, numbers.begin(), &Value::number);
  if (!array.item_type || numbers.empty()) return numbers;

  const char* items = array.bytes.data();
  if (array.kind == Value::Kind::deflated_array) {
    const std::span unpacked(reinterpret_cast<char*>(numbers.data()), array.count * item_size(array.item_type));
    if (!inflate_zlib(array.bytes, unpacked)) {
      throw Error(ErrorCode::invalid_model, "byte {}: the FBX file is damaged: the array {} can't be unpacked",
                  items - file.data(), quote(record.name));
    }
    items = unpacked.data();
  }
  const char type = array.item_type;
  (type == 'd'   ? widen<double>
   : type == 'f' ? widen<float>
   : type == 'l' ? widen<int64_t>
   : type == 'i' ? widen<int32_t>
                 : widen<uint8_t>)(items, numbers);
  return numbers;
}

}  // namespace farframe::fbx
