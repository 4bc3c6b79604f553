#include "renderer/import/obj/mtl.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "renderer/import/text_scanner.h"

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
  MaterialReader(const Definition& definition, UdimTiles& images, Warnings& warnings)
      : definition_(definition), images_(images), warnings_(warnings), scanner_(definition.statements) {}

  MtlMaterial read() {
    for (scanner_.skip_empty_lines(); !scanner_.at_end(); scanner_.next_line()) {
      if (scanner_.at_line_end()) continue;
      keyword_ = lower_case(scanner_.word());
      if (has_no_break_space(keyword_)) warn_of_statement(", which holds a no-break space (U+00A0)");
      read_value();
      read_texture();
    }
    // MTL has no word on it, and viewers cut out by a colour texture's alpha, so many files count on that.
    material_.diffuse_map.ignores_alpha = definition_.links_alpha && !names_opacity_map_;
    material_.diffuse_map.alpha_is_guessed = true;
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
      names_opacity_map_ = true;
      load(material_.opacity_map);
    } else if (keyword_ == "map_ke") {
      load(material_.emissive_map);
    } else if (keyword_ == "map_pr" || (keyword_ == "map_ns" && uses_blenders_slots())) {
      load(material_.roughness_map);
    } else if (keyword_ == "norm" || keyword_ == "map_norm" || keyword_ == "map_kn" ||
               (is_bump && definition_.from_blender)) {
      material_.normal_scale = load(material_.normal_map);
    } else if (is_bump) {
      material_.bump_scale = load(material_.bump_map);
    } else if (keyword_ == "map_pm" || ((keyword_ == "map_refl" || keyword_ == "refl") && uses_blenders_slots())) {
      load(material_.metallic_map);
    }
  }

  // Since 2.80 Blender writes its roughness as the map of the highlight, and metallic as that of the reflection.
  // Before, it wrote hardness and mirror colour there, and shaped a highlight of 50 by default, which it wrote as this.
  bool uses_blenders_slots() const {
    constexpr float old_default_shininess = 96.078431f;
    return definition_.from_blender && material_.shininess != old_default_shininess;
  }

  // Returns the bump multiplier.
  float load(Texture& texture) {
    const Map map = read_map(scanner_);
    if (map.file.empty()) return 1;
    const Wrap wrap = map.clamp ? Wrap::clamp : Wrap::repeat;
    texture = {.image = images_.find_image(map.file, definition_.library, warnings_),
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
  UdimTiles& images_;
  Warnings& warnings_;
  TextScanner scanner_;
  std::string keyword_;
  MtlMaterial material_;
  std::optional<glm::vec3> ambient_;
  std::optional<float> transparency_, illumination_;
  bool names_diffuse_map_ = false, names_opacity_map_ = false;
};

}  // namespace

std::string_view without_comment(std::string_view text) {
  return trim(text.substr(0, std::min(text.find(" # "), text.find("\t#"))));
}

std::vector<Definition> split_library(std::string_view text, std::string_view path) {
  const bool from_blender = trim(text).starts_with("# Blender");
  std::vector<Definition> definitions;
  bool is_open = false, names_opacity_map = false;
  TextScanner scanner(text);
  for (scanner.skip_empty_lines(); !scanner.at_end(); scanner.next_line()) {
    const char* line = scanner.remaining().data();
    const std::string_view keyword = scanner.at_line_end() ? "" : scanner.word();
    names_opacity_map |= equal_ignoring_case(keyword, "map_d");
    const bool starts_next = equal_ignoring_case(keyword, "newmtl");
    // In an OBJ file, geometry follows.
    if (!starts_next && keyword != "endmtl" && keyword != "v" && keyword != "f") continue;
    if (std::exchange(is_open, starts_next))
      definitions.back().statements = {definitions.back().statements.data(), line};
    if (!starts_next) continue;
    const std::string_view name = without_comment(scanner.rest_of_line());
    definitions.push_back({name, scanner.remaining(), path, from_blender});
  }
  const bool links_alpha =
      from_blender || names_opacity_map || text.substr(0, 200).find("guruware") != std::string_view::npos;
  for (Definition& definition : definitions) definition.links_alpha = links_alpha;
  return definitions;
}

MtlMaterial read_material(const Definition& definition, UdimTiles& images, Warnings& warnings) {
  return MaterialReader(definition, images, warnings).read();
}

}  // namespace farframe::obj
