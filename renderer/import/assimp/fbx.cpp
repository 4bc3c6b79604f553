#include <charconv>
#include <map>

#include "renderer/import/assimp/assimp.h"
#include "renderer/import/assimp/convert.h"
#include "renderer/import/assimp/node_graph.h"
#include "renderer/import/text_scanner.h"
#include "renderer/scene/limits.h"

namespace farframe {
namespace {

constexpr std::string_view binary_signature = "Kaydara FBX Binary";

void check_version(int64_t version) {
  if (version >= 7100) return;
  throw Error(ErrorCode::unknown_format, "FBX version {} is too old to read; export FBX 2011 or later, or glTF",
              version);
}

// What a pass over the file collects before assimp's, to refuse a node tree that assimp would not survive.
class NodeTree {
 public:
  // `ids` are the record's whole numbers.
  void add_record(std::string_view name, const std::vector<int64_t>& ids) {
    if (name == "FBXVersion" && !ids.empty()) check_version(ids[0]);
    if (name == "Model" && !ids.empty()) numbers_.try_emplace(ids[0], numbers_.size());
    if (name == "C" && ids.size() >= 2) links_.emplace_back(ids[0], ids[1]);
  }

  void check() const {
    assimp::NodeGraph graph(numbers_.size());
    for (const auto& [child, parent] : links_) {
      if (child != 0 && numbers_.contains(child) && numbers_.contains(parent))
        graph[numbers_.at(parent)].push_back(numbers_.at(child));
    }
    assimp::check_node_graph(graph, 0);
  }

 private:
  std::map<int64_t, size_t> numbers_{{0, 0}};
  std::vector<std::pair<int64_t, int64_t>> links_;
};

class BinarySurvey {
 public:
  BinarySurvey(std::string_view bytes, NodeTree& tree) : bytes_(bytes), tree_(tree) {
    constexpr size_t version_offset = 23;
    take(version_offset);
    const auto version = read<uint32_t>();
    check_version(version);
    is_wide_ = version >= 7500;
    while (at_ < bytes_.size() && read_record(0)) {
    }
  }

 private:
  std::string_view take(size_t count) {
    if (count > bytes_.size() - at_) {
      throw Error(ErrorCode::invalid_model,
                  "the FBX file is cut short or damaged: byte {} calls for {} more, but it ends at byte {}", at_, count,
                  bytes_.size());
    }
    return bytes_.substr(std::exchange(at_, at_ + count), count);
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
  bool read_record(size_t depth) {
    assimp::check_depth(depth);
    const uint64_t end = read_size(), properties = read_size();
    read_size();
    const std::string_view name = take(read<uint8_t>());
    if (end == 0) return false;
    std::vector<int64_t> ids;
    for (uint64_t i = 0; i < properties; ++i) read_property(ids);
    tree_.add_record(name, ids);
    while (at_ < end && read_record(depth + 1)) {
    }
    if (at_ != end) fail("a record does not end where it says");
    return true;
  }

  void read_property(std::vector<int64_t>& ids) {
    constexpr std::string_view scalars = "CYIFD", arrays = "bcifld";
    constexpr size_t scalar_sizes[] = {1, 2, 4, 4, 8}, item_sizes[] = {1, 1, 4, 4, 8, 8};
    const char type = read<char>();
    if (type == 'L') {
      ids.push_back(read<int64_t>());
    } else if (type == 'S' || type == 'R') {
      take(read<uint32_t>());
    } else if (const size_t scalar = scalars.find(type); scalar != std::string_view::npos) {
      take(scalar_sizes[scalar]);
    } else if (const size_t array = arrays.find(type); array != std::string_view::npos) {
      read_array(item_sizes[array]);
    } else {
      fail("a property is of no known type");
    }
  }

  void read_array(size_t item_size) {
    constexpr size_t best_deflate_ratio = 1032;
    const size_t size = read<uint32_t>() * item_size;
    const bool is_deflated = read<uint32_t>() != 0;
    if (size > take(read<uint32_t>()).size() * (is_deflated ? best_deflate_ratio : 1))
      fail("an array counts more items than it holds");
    unpacked_ += size;
    // assimp works out an array's size in 32 bits.
    if (unpacked_ > limits::unpacked_bytes || size > UINT32_MAX)
      throw Error(ErrorCode::limit_exceeded, "the FBX file's arrays are too large once unpacked");
  }

  std::string_view bytes_;
  NodeTree& tree_;
  size_t at_ = 0, unpacked_ = 0;
  bool is_wide_ = false;
};

// A record is `Name: value, "value", ...` and may open a block in braces. A comment starts with a semicolon.
void survey_text(std::string_view text, NodeTree& tree) {
  std::string_view name;
  std::vector<int64_t> ids;
  size_t depth = 0;
  const auto fail = [&](size_t at, std::string_view cause) {
    TextScanner(text, text.substr(at)).fail("the FBX file {}", cause);
  };
  const auto ends_word = [](char c) {
    return TextScanner::is_space(c) || c == ',' || c == ':' || c == '{' || c == '}' || c == '"' || c == ';';
  };
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = at + 1;
    if (text[at] == '"' || text[at] == ';') {
      end = std::min(text.size() - 1, text[at] == '"' ? text.find('"', end) : text.find_first_of("\r\n", end)) + 1;
    } else if (text[at] == '{') {
      assimp::check_depth(++depth);
    } else if (text[at] == '}') {
      depth -= depth > 0;
    } else if (!ends_word(text[at])) {
      while (end < text.size() && !ends_word(text[end])) ++end;
      int64_t number = 0;
      if (text.substr(end).starts_with(':')) {
        tree.add_record(std::exchange(name, text.substr(at, end - at)), std::exchange(ids, {}));
      } else if (text[at] == '*') {
        std::from_chars(&text[at] + 1, text.data() + end, number);
        if (number > std::ssize(text)) fail(at, "has an array that counts more items than the file can hold");
      } else if (ids.size() < 2 && std::from_chars(&text[at], text.data() + end, number).ec == std::errc()) {
        ids.push_back(number);
      }
    }
  }
  tree.add_record(name, ids);
  if (depth > 0) fail(text.size(), "is cut short: it ends within a block");
}

Axis up_axis(const aiMetadata* settings) {
  constexpr Axis axes[2][3] = {{Axis::x, Axis::y, Axis::z}, {Axis::minus_x, Axis::minus_y, Axis::minus_z}};
  const int32_t axis = assimp::metadata<int32_t>(settings, "UpAxis").value_or(1);
  return axis < 0 || axis > 2 ? Axis::y : axes[assimp::metadata<int32_t>(settings, "UpAxisSign").value_or(1) < 0][axis];
}

}  // namespace

bool is_fbx(std::string_view bytes) {
  if (bytes.starts_with(binary_signature)) return true;
  TextScanner scanner(bytes.substr(0, 16384));
  for (scanner.skip_empty_lines(); scanner.remaining().starts_with(';');) scanner.next_line();
  return scanner.remaining().starts_with("FBXHeaderExtension:") || bytes.starts_with("; FBX ");
}

Model read_fbx(const ModelFile& file) {
  constexpr assimp::Format format{.ending = "fbx", .name = "FBX"};
  const std::string_view bytes = file.bytes.view();
  NodeTree tree;
  if (bytes.starts_with(binary_signature)) {
    const BinarySurvey survey(bytes, tree);
  } else {
    survey_text(bytes, tree);
  }
  tree.check();
  const assimp::ScenePtr scene = assimp::load_scene(bytes, format);
  Model model = assimp::convert(*scene, format, file);
  model.up = up_axis(scene->mMetaData);
  model.unit = assimp::unit_name(assimp::metadata<float>(scene->mMetaData, "UnitScaleFactor").value_or(1) / 100.0);
  return model;
}

}  // namespace farframe
