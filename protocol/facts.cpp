#include "protocol/facts.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace farframe {
namespace {

// A file can hold any number of names, of any length, and its facts are read for every request.
constexpr size_t most_names = 1000, longest_name = 200;

Json to_list(const std::vector<std::string>& names) {
  Json::Array list;
  for (size_t i = 0; i < std::min(names.size(), most_names); ++i) list.emplace_back(names[i].substr(0, longest_name));
  return list;
}

std::string to_text(const Json& value) {
  if (value.string()) return printable(*value.string());
  if (value.boolean()) return *value.boolean() ? "yes" : "no";
  if (const double* number = value.number()) {
    return *number == std::floor(*number) && std::abs(*number) < 1e15 ? value.dump() : fmt::format("{:.7g}", *number);
  }
  std::string text;
  if (value.array()) {
    for (const Json& item : *value.array()) {
      text += (text.empty() ? "" : ", ") + (item.string() ? quote(*item.string()) : to_text(item));
    }
  } else if (value.object()) {
    for (const auto& [key, item] : *value.object()) {
      text += fmt::format("{}{} ({})", text.empty() ? "" : ", ", printable(key), to_text(item));
    }
  }
  return text;
}

// A table, with the names set in by their depth.
std::string parts_as_text(const Json::Array& parts) {
  constexpr std::string_view line = "{:>6} {:>10} {:>13} {:>13} {:>7} {:>10}  {:{}}{}\n";
  std::string lines =
      '\n' + fmt::format(line, "part", "triangles", "area", "volume", "shells", "watertight", "", 0, "name");
  std::vector<std::string> ancestors;
  for (const Json& part : parts) {
    const auto cell = [&](std::string_view key) { return part.find(key) ? to_text(*part.find(key)) : ""; };
    while (!ancestors.empty() && ancestors.back() != cell("parent")) ancestors.pop_back();
    lines += fmt::format(line, cell("part"), cell("triangles"), cell("area"), cell("volume"), cell("shells"),
                         cell("watertight"), "", 2 * ancestors.size(), cell("name"));
    ancestors.push_back(cell("part"));
  }
  return lines;
}

}  // namespace

Json to_json(const glm::dvec3& point) {
  return Json::Array{point.x, point.y, point.z};
}

Json to_json(const Box<double>& box) {
  return box.empty() ? Json() : Json::Object{{"min", to_json(box.min)}, {"max", to_json(box.max)}};
}

Contents::Contents(const Node& root) {
  std::set<const Node*> seen;
  for (std::vector<const Node*> pending{&root}; !pending.empty(); ++nodes) {
    const Node& node = *pending.back();
    pending.pop_back();
    for (const NodePtr& child : node.children) {
      if (child.use_count() == 1 || seen.insert(child.get()).second) pending.push_back(child.get());
    }
    for (const Part& part : node.parts) {
      meshes.insert(part.mesh.get());
      if (part.material) materials.insert(part.material.get());
    }
  }
  for (const Material* material : materials) {
    for (const Texture& texture : material->textures) {
      if (texture.image) images.insert(texture.image.get());
    }
  }
}

Json::Object geometry_facts(const Node& root) {
  const std::vector<Instance> instances = flatten(root);
  const auto count = [&](Primitive primitive) {
    size_t total = 0;
    for (const Instance& instance : instances) {
      if (instance.part->mesh->primitive == primitive) total += instance.part->mesh->primitive_count();
    }
    return total;
  };
  size_t vertices = 0;
  for (const Instance& instance : instances) vertices += instance.part->mesh->positions.size();
  const Box<double> box = bounds_of(instances);
  const Contents contents(root);
  return {{"triangles", count(Primitive::triangles)},
          {"lines", count(Primitive::lines)},
          {"points", count(Primitive::points)},
          {"vertices", vertices},
          {"bounds", to_json(box)},
          {"materials", contents.materials.size()},
          {"textures", contents.images.size()}};
}

Json::Object model_facts(const Model& model) {
  constexpr std::string_view axes[] = {"x", "y", "z", "-x", "-y", "-z"};
  std::vector<std::string> cameras;
  for (const Model::NamedCamera& camera : model.cameras) cameras.push_back(camera.name);
  Json::Object facts = geometry_facts(*model.root);
  facts.emplace_back("unit", model.unit.empty() ? Json() : Json(model.unit));
  facts.emplace_back("up", axes[static_cast<size_t>(model.up)]);
  facts.emplace_back("cameras", to_list(cameras));
  facts.emplace_back("animations", to_list(model.animations));
  if (!model.animations.empty()) {
    const std::span durations = std::span(model.durations).first(std::min(model.durations.size(), most_names));
    facts.emplace_back("durations", Json::Array(durations.begin(), durations.end()));
  }
  facts.emplace_back("variants", to_list(model.variants));
  facts.emplace_back("plates", to_list(model.plates));
  if (model.layers > 0) facts.emplace_back("layers", model.layers);
  return facts;
}

std::string facts_as_text(const Json& facts) {
  std::string lines;
  for (const auto& [key, value] : *facts.object()) {
    const std::string text = key == "warnings" || key == "parts" ? "" : to_text(value);
    if (!text.empty())
      lines += fmt::format("{:<11} {}\n", key == "no_volume_reason" ? "no volume" : printable(key), text);
  }
  const Json* parts = facts.find("parts");
  return parts && parts->array() ? lines + parts_as_text(*parts->array()) : lines;
}

}  // namespace farframe
