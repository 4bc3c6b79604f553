#include "renderer/import/obj/mtl.h"

#include <algorithm>
#include <cmath>

#include "renderer/import/text_scanner.h"
#include "renderer/scene/text.h"

namespace farframe::obj {
namespace {

// Overwrites as many of `values` as there are finite numbers next, and returns how many.
int read_numbers(TextScanner& scanner, glm::vec3& values, int most = 3) {
  int count = 0;
  for (; count < most; ++count) {
    const std::optional<double> number = scanner.optional_number();
    if (!number || !(std::abs(*number) < 1e30)) break;
    values[count] = static_cast<float>(*number);
  }
  return count;
}

// What follows "map_Kd" and its like.
struct Map {
  std::string_view file;
  glm::vec3 scale{1}, offset{0}, multiplier{1};
  bool clamp = false;
};

Map read_map(TextScanner scanner) {
  constexpr std::string_view options_with_a_word[] = {"-blendu", "-blendv", "-cc", "-imfchan", "-type", "-colorspace"};
  constexpr std::string_view options_with_numbers[] = {"-t", "-mm", "-boost", "-texres"};
  Map map;
  glm::vec3 ignored;
  for (TextScanner ahead = scanner;; scanner = ahead) {
    const std::string option = lower_case(ahead.word());
    if (option == "-s") {
      read_numbers(ahead, map.scale);
    } else if (option == "-o") {
      read_numbers(ahead, map.offset);
    } else if (option == "-bm") {
      read_numbers(ahead, map.multiplier, 1);
    } else if (option == "-clamp") {
      map.clamp = equal_ignoring_case(ahead.word(), "on");
    } else if (std::ranges::count(options_with_a_word, option) > 0) {
      ahead.word();
    } else if (std::ranges::count(options_with_numbers, option) > 0) {
      read_numbers(ahead, ignored);
    } else if (map.file.empty()) {
      // The name may hold spaces, and a few programs put options after it.
      map.file = without_comment(TextScanner(scanner).rest_of_line());
      size_t end = map.file.size();
      for (const char* later : {" -bm ", " -s ", " -o ", " -clamp "}) end = std::min(end, map.file.find(later));
      if (end == map.file.size() || end == 0) return map;
      map.file = map.file.substr(0, end);
      ahead = scanner;
      ahead.advance(map.file.data() + end - ahead.remaining().data());
    } else {
      return map;
    }
  }
}

class MaterialReader {
 public:
  MaterialReader(const Definition& definition, Companions& companions, Warnings& warnings)
      : definition_(definition), companions_(companions), warnings_(warnings), scanner_(definition.statements) {}

  MtlMaterial read() {
    for (scanner_.skip_empty_lines(); !scanner_.at_end(); scanner_.next_line()) {
      if (scanner_.at_line_end()) continue;
      keyword_ = lower_case(scanner_.word());
      if (has_no_break_space(keyword_)) warn_of_statement(", which holds a no-break space (U+00A0)");
      read_value();
      read_texture();
    }
    material_.linear_colors = definition_.from_blender;
    // Where the two conflict, it is "Tr" that was misunderstood.
    if (!material_.opacity && transparency_) {
      material_.opacity = 1 - *transparency_;
      material_.opacity_from_tr = true;
    }
    // Maya writes black under a texture, which is no colour to fall back on.
    if (names_diffuse_map_ && material_.diffuse == glm::vec3(0)) material_.diffuse.reset();
    if (definition_.from_blender && !material_.roughness && material_.shininess) {
      material_.roughness = blender_roughness(*material_.shininess, 1000);
      // Without "Pm", Blender marks a metal as a mirror, and puts how metallic it is in "Ka".
      if (illumination_ == 3.f && ambient_) material_.metallic = ambient_->r;
    }
    return material_;
  }

 private:
  void read_value() {
    if (keyword_ == "kd") material_.diffuse = color();
    if (keyword_ == "ks") material_.specular = color();
    if (keyword_ == "ka") ambient_ = color();
    if (keyword_ == "ke") material_.emissive = color().value_or(glm::vec3(0));
    if (keyword_ == "ns") material_.shininess = number();
    if (keyword_ == "pr") material_.roughness = number();
    if (keyword_ == "pm") material_.metallic = number().value_or(0);
    if (keyword_ == "tr") transparency_ = number();
    if (keyword_ == "illum") illumination_ = number();
    if (keyword_ == "d") {
      if (equal_ignoring_case(TextScanner(scanner_).word(), "-halo")) scanner_.word();
      material_.opacity = number();
    }
  }

  void read_texture() {
    const bool is_bump = keyword_ == "bump" || keyword_ == "map_bump";
    if (keyword_ == "map_kd") {
      names_diffuse_map_ = true;
      load(material_.diffuse_map);
    } else if (keyword_ == "map_d") {
      load(material_.opacity_map);
    } else if (keyword_ == "map_ke") {
      load(material_.emissive_map);
    } else if (keyword_ == "map_pr") {
      load(material_.roughness_map);
    } else if (keyword_ == "norm" || keyword_ == "map_norm" || keyword_ == "map_kn" ||
               (is_bump && definition_.from_blender)) {
      material_.normal_scale = load(material_.normal_map);
    } else if (is_bump) {
      material_.bump_scale = load(material_.bump_map);
    } else if (keyword_ == "map_pm") {
      warnings_.add("unsupported", "left out the metallic maps of {}", quote(definition_.library));
    }
  }

  // Returns the bump multiplier.
  float load(Texture& texture) {
    const Map map = read_map(scanner_);
    if (map.file.empty()) return 1;
    const Wrap wrap = map.clamp ? Wrap::clamp : Wrap::repeat;
    texture = {.image = companions_.find_image(map.file, definition_.library, warnings_),
               .wrap_u = wrap,
               .wrap_v = wrap,
               .uv_transform = {{map.scale.x, 0, 0}, {0, map.scale.y, 0}, {map.offset.x, map.offset.y, 1}}};
    return map.multiplier.x;
  }

  std::optional<float> number() {
    glm::vec3 values;
    if (read_numbers(scanner_, values, 1) == 1) return values.x;
    warn_of_statement();
    return std::nullopt;
  }

  // One number is a grey.
  std::optional<glm::vec3> color() {
    glm::vec3 values;
    const int count = read_numbers(scanner_, values);
    if (count == 1) return glm::vec3(values.x);
    if (count == 3) return keyword_ == "kd" && std::max({values.r, values.g, values.b}) > 10 ? values / 255.f : values;
    warn_of_statement();
    return std::nullopt;
  }

  void warn_of_statement(std::string_view cause = "") {
    warnings_.add("invalid_material", "could not read {} of the material {} in {}{}", quote(keyword_),
                  quote(definition_.name), quote(definition_.library), cause);
  }

  const Definition& definition_;
  Companions& companions_;
  Warnings& warnings_;
  TextScanner scanner_;
  std::string keyword_;
  MtlMaterial material_;
  std::optional<glm::vec3> ambient_;
  std::optional<float> transparency_, illumination_;
  bool names_diffuse_map_ = false;
};

}  // namespace

std::string_view without_comment(std::string_view text) {
  return trim(text.substr(0, std::min(text.find(" # "), text.find("\t#"))));
}

std::vector<Definition> split_library(std::string_view text, std::string_view path) {
  const bool from_blender = trim(text).starts_with("# Blender");
  std::vector<Definition> definitions;
  TextScanner scanner(text);
  for (scanner.skip_empty_lines(); !scanner.at_end(); scanner.next_line()) {
    const char* line = scanner.remaining().data();
    if (scanner.at_line_end() || !equal_ignoring_case(scanner.word(), "newmtl")) continue;
    if (!definitions.empty()) definitions.back().statements = {definitions.back().statements.data(), line};
    const std::string_view name = without_comment(scanner.rest_of_line());
    definitions.push_back({name, scanner.remaining(), path, from_blender});
  }
  return definitions;
}

MtlMaterial read_material(const Definition& definition, Companions& companions, Warnings& warnings) {
  return MaterialReader(definition, companions, warnings).read();
}

}  // namespace farframe::obj
