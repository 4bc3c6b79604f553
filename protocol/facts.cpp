#include "protocol/facts.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace farframe {
namespace {

Json to_list(const glm::dvec3& point) {
  return Json::Array{point.x, point.y, point.z};
}

// A file can hold any number of names, of any length, and its facts are read for every request.
Json to_list(const std::vector<std::string>& names) {
  constexpr size_t most_names = 1000, longest_name = 200;
  Json::Array list;
  for (size_t i = 0; i < std::min(names.size(), most_names); ++i) list.emplace_back(names[i].substr(0, longest_name));
  return list;
}

std::string to_text(const Json& value) {
  if (value.string()) return printable(*value.string());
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

}  // namespace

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
          {"bounds", box.empty() ? Json() : Json::Object{{"min", to_list(box.min)}, {"max", to_list(box.max)}}},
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
  facts.emplace_back("variants", to_list(model.variants));
  facts.emplace_back("plates", to_list(model.plates));
  return facts;
}

std::string facts_as_text(const Json& facts) {
  std::string lines;
  for (const auto& [key, value] : *facts.object()) {
    const std::string text = key == "warnings" ? "" : to_text(value);
    if (!text.empty()) lines += fmt::format("{:<11} {}\n", printable(key), text);
  }
  return lines;
}

}  // namespace farframe
