#include "renderer/import/threemf/document.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace farframe::threemf {
namespace {

using Kind = PropertyGroup::Kind;

uint32_t index_or_none(std::string_view text) {
  return parse_index(text).value_or(none);
}

uint32_t required_index(const Element& element, std::string_view attribute) {
  if (const auto index = parse_index(element[attribute])) return *index;
  throw Error(ErrorCode::invalid_model, "expected a whole number for the {} of <{}>, but found {}", attribute,
              element.name, quote(element[attribute]));
}

std::vector<uint32_t> indices_in(std::string_view text) {
  std::vector<uint32_t> indices;
  for (const std::string_view word : split_words(text)) indices.push_back(index_or_none(word));
  return indices;
}

float finite_or(std::string_view text, float fallback) {
  const double value = text.empty() ? fallback : parse_real(text).value_or(fallback);
  return std::abs(value) < 1e30 ? static_cast<float>(value) : fallback;
}

float fraction_or(std::string_view text, float fallback) {
  return std::clamp(finite_or(text, fallback), 0.f, 1.f);
}

// Twelve numbers: where each axis goes, then the translation.
glm::dmat4 parse_transform(std::string_view text) {
  glm::dmat4 matrix(1);
  const auto words = split_words(text);
  for (size_t i = 0; i < words.size(); ++i) {
    const auto value = parse_real(words[i]);
    if (!value || words.size() != 12) {
      throw Error(ErrorCode::invalid_model, "expected 12 numbers for a transform, but found {}", quote(text));
    }
    matrix[static_cast<int>(i / 3)][static_cast<int>(i % 3)] = *value;
  }
  return matrix;
}

Wrap parse_tile_style(std::string_view style) {
  if (style == "mirror") return Wrap::mirror;
  return style == "clamp" || style == "none" ? Wrap::clamp : Wrap::repeat;
}

class DocumentReader : public XmlHandler {
 public:
  Document document;

  void start(const Element& element) override {
    // Slices, which lie outside any object, have vertices too.
    if (object_ && element.name == "vertex" && element.parent == "vertices") return geometry_.add_vertex(element);
    if (element.name == "triangle" && element.parent == "triangles") return geometry_.add_triangle(element);
    if (element.parent.empty()) return start_model(element);
    if (element.parent == "resources") return start_resource(element);
    if (object_) return start_in_object(element);
    if (group_) return add_entry(element);
    if (finishes_) return add_finish(element);
    if (element.name == "item" && element.parent == "build") document.build.push_back(reference(element));
  }

  void end(std::string_view name, std::string_view text) override {
    if (name == "resources") close_resource();
    if (object_ && (name == "metadata" || name == "setting")) apply_cura_setting(text);
  }

  size_t read_run(std::string_view name, std::string_view text) override {
    if (object_ && name == "vertices") return geometry_.read_vertices(text);
    return name == "triangles" ? geometry_.read_triangles(text) : 0;
  }

 private:
  void start_model(const Element& element) {
    if (element.name != "model")
      throw Error(ErrorCode::invalid_model, "expected <model>, but found {}", quote(element.name));
    document.unit = lower_case(element["unit"]);
    const auto prefixes = split_words(element["requiredextensions"].substr(0, 256));
    for (const std::string_view prefix : prefixes) {
      const std::string_view space = element[prefix];
      const auto is_it = [&](std::string_view known) { return space.find(known) != std::string_view::npos; };
      if (space.empty() || is_it("/core/") || is_it("/production/") || is_it("/material/")) continue;
      document.warnings.add("unsupported_extension", "the 3MF extension {} was not applied in full", quote(space));
    }
  }

  void close_resource() {
    Geometry geometry = geometry_.finish();
    if (object_) object_->geometry = std::move(geometry);
    object_ = nullptr;
    group_ = nullptr;
    finishes_ = nullptr;
    mixed_colors_.clear();
  }

  void start_resource(const Element& element) {
    close_resource();
    count_one();
    const std::string_view name = element.name;
    const uint32_t id = index_or_none(element["id"]);
    if (name == "object") {
      if (document.objects.contains(id))
        document.warnings.add("duplicate_id", "two objects have id {}; drew the last", id);
      object_ =
          &(document.objects[required_index(element, "id")] = {.name = std::string(element["name"]),
                                                               .group = index_or_none(element["pid"]),
                                                               .entry = index_or_none(element["pindex"]),
                                                               .is_other = element["type"] == "other",
                                                               .is_stand_in = element["meshresolution"] == "lowres"});
    } else if (id == none) {
      return;
    } else if (name == "texture2d") {
      document.textures[id] = {std::string(element["path"]),
                               {.filter = element["filter"] == "nearest" ? Filter::nearest : Filter::linear,
                                .wrap_u = parse_tile_style(element["tilestyleu"]),
                                .wrap_v = parse_tile_style(element["tilestylev"])},
                               {element["tilestyleu"] == "none", element["tilestylev"] == "none"}};
    } else if (name.ends_with("displayproperties")) {
      finishes_ = &document.finishes[id];
    } else {
      start_group(element, id);
    }
  }

  void start_group(const Element& element, uint32_t id) {
    constexpr size_t most_layers = 16;
    PropertyGroup group{.kind = Kind::materials, .finishes = index_or_none(element["displaypropertiesid"])};
    if (element.name == "colorgroup") {
      group.kind = Kind::colors;
    } else if (element.name == "texture2dgroup") {
      group.kind = Kind::texture;
      group.texture = index_or_none(element["texid"]);
    } else if (element.name == "multiproperties") {
      group.kind = Kind::layers;
      group.layers = indices_in(element["pids"]);
      if (group.layers.size() > most_layers) {
        throw Error(ErrorCode::limit_exceeded, "multi-properties may have up to {} layers", most_layers);
      }
      group.multiplies = {false};
      for (const std::string_view method : split_words(element["blendmethods"]))
        group.multiplies.push_back(method == "multiply");
      group.multiplies.resize(group.layers.size());
    } else if (element.name == "compositematerials") {
      const PropertyGroup* base = find_in(document.groups, index_or_none(element["matid"]));
      for (const uint32_t index : indices_in(element["matindices"])) {
        mixed_colors_.push_back(base && index < base->colors.size() ? base->colors[index] : fallback_color);
      }
    } else if (element.name != "basematerials") {
      return;
    }
    group_ = &(document.groups[id] = std::move(group));
  }

  void add_entry(const Element& element) {
    if (group_->kind == Kind::texture) {
      if (element.name == "tex2coord") group_->uvs.emplace_back(finite_or(element["u"], 0), finite_or(element["v"], 0));
    } else if (group_->kind == Kind::layers) {
      if (element.name != "multi") return;
      std::vector<uint32_t> entries = indices_in(element["pindices"]);
      entries.resize(group_->layers.size());
      group_->layer_entries.insert(group_->layer_entries.end(), entries.begin(), entries.end());
    } else if (element.name == "color") {
      group_->colors.push_back(color_of(element["color"]));
    } else if (element.name == "composite") {
      group_->colors.push_back(mix(split_words(element["values"])));
    } else if (element.name == "base") {
      Color& color = group_->colors.emplace_back(color_of(element["displaycolor"]));
      if (color.a == 0) color.a = 1;  // Some programs write 00 to mean no transparency.
      if (group_->finishes == none) group_->finishes = index_or_none(element["displaypropertiesid"]);
    }
  }

  Color color_of(std::string_view text) {
    if (const auto color = parse_color(text)) return *color;
    document.warnings.add("invalid_color", "drew grey for the colour {}", quote(text));
    return fallback_color;
  }

  Color mix(const std::vector<std::string_view>& shares) const {
    const size_t count = std::min(shares.size(), mixed_colors_.size());
    Color weighted(0), even(0);
    float total = 0;
    for (size_t i = 0; i < count; ++i) {
      const float share = fraction_or(shares[i], 0);
      weighted += share * mixed_colors_[i];
      even += mixed_colors_[i] / static_cast<float>(count);
      total += share;
    }
    if (count == 0) return fallback_color;
    return total > 0 ? weighted / total : even;
  }

  void add_finish(const Element& element) {
    if (element.name == "pbmetallic") {
      finishes_->push_back({fraction_or(element["metallicness"], 0), fraction_or(element["roughness"], 1)});
    } else if (element.name == "pbspecular") {
      finishes_->push_back({.roughness = 1 - fraction_or(element["glossiness"], 0)});
    } else if (element.name == "translucent") {
      finishes_->push_back({.roughness = fraction_or(element["roughness"], 0), .opacity = 0.6f});
    }
  }

  void start_in_object(const Element& element) {
    if (element.name == "component" || element.name == "booleanshape") {
      object_->components.push_back(reference(element));
    } else if (element.name == "beam") {
      for (const char* end : {"v1", "v2"}) object_->beams.push_back(required_index(element, end));
    } else if (element.name == "metadata" || element.name == "setting") {
      setting_ = without_prefix(element[element.name == "setting" ? "key" : "name"]);
    }
  }

  void apply_cura_setting(std::string_view value) {
    if (setting_ == "extruder_nr") object_->filament = index_or_none(value) + 1;
    for (const char* kind : {"anti_overhang_mesh", "cutting_mesh", "infill_mesh", "support_mesh"}) {
      if (setting_ == kind && equal_ignoring_case(value, "true")) object_->is_modifier = true;
    }
  }

  Reference reference(const Element& element) {
    count_one();
    return {std::string(element["path"]), required_index(element, "objectid"), parse_transform(element["transform"])};
  }

  // These take far more memory than they do text.
  void count_one() {
    if (++count_ > limits::nodes) {
      throw Error(ErrorCode::limit_exceeded, "there are more than {} resources and components", limits::nodes);
    }
  }

  static inline const Color fallback_color{0.5f, 0.5f, 0.5f, 1};

  GeometryReader geometry_;
  // The resource being read is one of these three.
  Object* object_ = nullptr;
  PropertyGroup* group_ = nullptr;
  std::vector<Finish>* finishes_ = nullptr;
  std::vector<Color> mixed_colors_;  // What the composites being read are made of.
  std::string setting_;
  size_t count_ = 0;
};

}  // namespace

Document parse_document(const Bytes& file, const std::string& path) {
  DocumentReader reader;
  reader.document.path = path;
  parse_xml(file, path, reader);
  return std::move(reader.document);
}

}  // namespace farframe::threemf
