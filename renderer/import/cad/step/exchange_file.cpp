#include "renderer/import/cad/step/exchange_file.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fast_float/fast_float.h>

#include "base/text.h"
#include "renderer/import/cad/step/strings.h"

namespace farframe::step {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_in_name(char c) {
  return (lower_case(c) >= 'a' && lower_case(c) <= 'z') || is_digit(c) || c == '_' || c == '-' || c == '!';
}

std::string without_line_breaks(std::string_view text) {
  std::string joined(text.size(), '\0');
  size_t size = 0;
  for (const char c : text) {
    joined[size] = c;
    size += c != '\n' && c != '\r';
  }
  joined.resize(size);
  return joined;
}

}  // namespace

// The text ends in a zero byte, which stops every loop. Each function gives false at what it can't read.
class ExchangeFile::Parser {
 public:
  explicit Parser(ExchangeFile& file) : file_(file), at_(file.text_.c_str()), end_(at_ + file.text_.size()) {}

  void run() {
    bool is_in_section = false;
    for (skip_blanks(); at_ < end_; skip_blanks()) {
      if (*at_ == '#') {
        read_entity();
        continue;
      }
      const std::string_view keyword = file_.names_[read_name()];
      if (keyword == "END-ISO-10303-21") return;
      is_in_section = keyword != "ENDSEC";
      skip_statement();
    }
    if (!is_in_section && !file_.entities_.empty()) return;
    throw Error(ErrorCode::invalid_model, "the STEP file is cut short: it ends after {} entities, with no ENDSEC",
                file_.entities_.size());
  }

 private:
  using Kind = Item::Kind;

  void skip_blanks() {
    for (;;) {
      while (at_ < end_ && static_cast<unsigned char>(*at_) <= ' ') ++at_;
      if (at_[0] != '/' || at_[1] != '*') return;
      const size_t close = std::string_view(at_ + 2, end_).find("*/");
      at_ = close == std::string_view::npos ? end_ : at_ + close + 4;
    }
  }

  bool take(char wanted) {
    skip_blanks();
    if (*at_ != wanted) return false;
    ++at_;
    return true;
  }

  void skip_statement() {
    Value ignored;
    while (!take(';') && at_ < end_) {
      if (*at_ == '\'') {
        read_text(ignored);
      } else {
        ++at_;
      }
    }
  }

  void read_entity() {
    Entity entity{};
    ++at_;
    pending_.clear();
    if (read_id(entity.id) && take('=') && read_records(entity.value) && take(';'))
      return file_.entities_.push_back(entity);
    skip_statement();
    file_.warnings.add("invalid_entity", "left out the entity #{}, which can't be read", entity.id);
  }

  bool read_id(uint64_t& id) {
    const auto [end, failure] = std::from_chars(at_, end_, id);
    at_ = end;
    return failure == std::errc();
  }

  uint32_t read_name() {
    constexpr size_t most_names = 1 << 16;
    const char* start = at_;
    while (is_in_name(*at_)) ++at_;
    const auto [entry, is_new] = names_.try_emplace({start, at_}, file_.names_.size());
    if (!is_new) return entry->second;
    if (names_.size() > most_names)
      throw Error(ErrorCode::limit_exceeded, "the STEP file has more than {} different keywords", most_names);
    for (char& c : file_.names_.emplace_back(start, at_))
      c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    return entry->second;
  }

  bool read_records(Value& value) {
    if (!take('(')) return read_record(value, 0);
    const size_t first = pending_.size();
    while (!take(')')) {
      Value record;
      if (!read_record(record, 0)) return false;
      pending_.push_back(record);
    }
    value.kind = Kind::complex;
    close_list(value, first);
    return true;
  }

  bool read_record(Value& value, int depth) {
    if (!is_in_name(*at_)) return false;
    value.kind = Kind::record;
    value.name = read_name();
    return take('(') && read_list(value, depth);
  }

  bool read_list(Value& value, int depth) {
    constexpr int deepest = 32;
    const size_t first = pending_.size();
    while (!take(')')) {
      Value item;
      if (depth > deepest || !read_value(item, depth + 1)) return false;
      pending_.push_back(item);
      if (!take(',') && *at_ != ')') return false;
    }
    close_list(value, first);
    return true;
  }

  // A list's items wait until its end, so that they come to lie side by side whatever lists they hold.
  void close_list(Value& value, size_t first) {
    value.start = file_.values_.size();
    value.size = static_cast<uint32_t>(pending_.size() - first);
    file_.values_.insert(file_.values_.end(), pending_.begin() + static_cast<ptrdiff_t>(first), pending_.end());
    pending_.resize(first);
  }

  bool read_value(Value& value, int depth) {
    switch (*at_) {
      case '#':
        ++at_;
        value.kind = Kind::reference;
        return read_id(value.start);
      case '(':
        ++at_;
        value.kind = Kind::list;
        return read_list(value, depth);
      case '\'':
        return read_text(value);
      case '"':
        at_ = std::find(at_ + 1, end_, '"');
        return take('"');
      case '$':
      case '*':
        ++at_;
        return true;
      case ',':
        return true;
      default:
        break;
    }
    if (*at_ == '.' && !is_digit(at_[1])) {
      ++at_;
      value.kind = Kind::word;
      value.name = read_name();
      return take('.');
    }
    if (!is_digit(*at_) && *at_ != '-' && *at_ != '+' && *at_ != '.') return read_record(value, depth);
    value.kind = Kind::number;
    value.number = 0;
    const char* start = at_ + (*at_ == '+');
    at_ = fast_float::from_chars(start, end_, value.number).ptr;
    return at_ > start && std::isfinite(value.number);
  }

  // Some programs don't double an apostrophe, so one ends the text only where an attribute may end.
  bool read_text(Value& value) {
    const char* start = ++at_;
    while ((at_ = std::find(at_, end_, '\'')) < end_) {
      const char* close = at_++;
      if (*at_ == '\'') {
        ++at_;
        continue;
      }
      skip_blanks();
      if (*at_ != ',' && *at_ != ')') continue;
      value.kind = Kind::text;
      value.start = start - file_.text_.data();
      value.size = static_cast<uint32_t>(close - start);
      return true;
    }
    return false;
  }

  ExchangeFile& file_;
  const char *at_, *end_;
  std::unordered_map<std::string_view, uint32_t> names_;  // As they are spelled.
  std::vector<Value> pending_;
};

ExchangeFile::ExchangeFile(std::string_view text) {
  if (text.size() > UINT32_MAX) throw Error(ErrorCode::limit_exceeded, "the STEP file is larger than 4 GiB");
  text_ = without_line_breaks(text);
  values_.reserve(text.size() / 12);
  Parser(*this).run();
  if (!std::ranges::is_sorted(entities_, {}, &Entity::id)) std::ranges::stable_sort(entities_, {}, &Entity::id);
  std::vector<std::vector<uint32_t>*> lists(names_.size());
  for (size_t name = 0; name < names_.size(); ++name) lists[name] = &by_type_[names_[name]];
  for (uint32_t index = 0; index < entities_.size(); ++index) {
    const Value& value = entities_[index].value;
    const bool is_simple = value.kind == Item::Kind::record;
    for (const Value& record :
         is_simple ? std::span(&value, 1) : std::span(std::as_const(values_)).subspan(value.start, value.size))
      lists[record.name]->push_back(index);
  }
}

std::vector<Item> ExchangeFile::all(std::initializer_list<std::string_view> types) const {
  std::vector<uint32_t> indices;
  for (const std::string_view type : types) {
    if (const auto found = by_type_.find(type); found != by_type_.end())
      indices.insert(indices.end(), found->second.begin(), found->second.end());
  }
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  std::vector<Item> items(indices.size());
  std::ranges::transform(indices, items.begin(), [&](uint32_t index) { return (*this)[index]; });
  return items;
}

Item ExchangeFile::item_of(const Value& value, uint64_t id) const {
  if (value.kind == Item::Kind::reference) {
    const auto found = std::ranges::lower_bound(entities_, value.start, {}, &Entity::id);
    return item_of(found != entities_.end() && found->id == value.start ? found->value : Value(), value.start);
  }
  Item item;
  item.file_ = this;
  item.id_ = id;
  item.kind_ = value.kind;
  item.name_ = value.name;
  item.size_ = value.size;
  if (value.kind == Item::Kind::number) {
    item.number_ = value.number;
  } else {
    item.start_ = value.start;
  }
  return item;
}

std::string_view Item::type() const {
  if (kind_ == Kind::complex) return (*this)[0].type();
  return kind_ == Kind::record ? std::string_view(file_->names_[name_]) : "";
}

bool Item::is_any(std::initializer_list<std::string_view> types) const {
  return std::ranges::any_of(types, [&](std::string_view type) { return is(type); });
}

Item Item::as(std::string_view type) const {
  // No real entity has so many types, and each question would pay for them.
  constexpr size_t most_records = 32;
  if (kind_ == Kind::record && file_->names_[name_] == type) return *this;
  for (size_t i = 0; kind_ == Kind::complex && i < std::min(size(), most_records); ++i) {
    if (const Item record = (*this)[i]; record.type() == type) return record;
  }
  return (*this)[SIZE_MAX];
}

Item Item::attributes_of(std::string_view type, size_t inherited) const {
  if (kind_ != Kind::record) return as(type);
  Item rest = *this;
  const auto skipped = static_cast<uint32_t>(std::min(inherited, size()));
  rest.start_ += skipped;
  rest.size_ -= skipped;
  return rest;
}

Item Item::operator[](size_t index) const {
  if (index < size()) return file_->item_of(file_->values_[start_ + index], id_);
  Item none;
  none.id_ = id_;
  return none;
}

std::vector<Item> Item::items() const {
  std::vector<Item> items(size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = (*this)[i];
  return items;
}

double Item::number() const {
  const Item value = kind_ == Kind::record && size_ == 1 ? (*this)[0] : *this;
  if (!value.is_number()) refuse("is missing, or lacks a number");
  return value.number_;
}

std::string_view Item::word() const {
  return kind_ == Kind::word ? std::string_view(file_->names_[name_]) : "";
}

std::string Item::text() const {
  constexpr uint32_t longest = 4096;
  return kind_ == Kind::text ? decode_string({&file_->text_[start_], std::min(size_, longest)}) : "";
}

void Item::refuse(std::string_view fault) const {
  throw Error(ErrorCode::invalid_model, "#{} {}", id_, fault);
}

}  // namespace farframe::step
