#pragma once

#include "tests/support/archives.h"
#include "tests/support/models.h"

namespace farframe::test {

inline std::string model_xml(const std::string& resources, const std::string& build = "<item objectid='1'/>",
                             const std::string& attributes = "") {
  return fmt::format("<?xml version='1.0'?>\n<model {}>\n<resources>{}</resources>\n<build>{}</build>\n</model>",
                     attributes, resources, build);
}

// An object of triangles that each have an area of 8, with the given extra attributes.
inline std::string object_xml(int id, const std::vector<std::string>& triangles = {""},
                              const std::string& attributes = "", const std::string& children = "") {
  std::string list;
  for (const std::string& extra : triangles) list += fmt::format(R"(<triangle v1="0" v2="1" v3="2" {}/>)", extra);
  return fmt::format(R"(<object id="{}" {}>{}<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="4" y="0" z="0"/>)"
                     R"(<vertex x="0" y="4" z="0"/></vertices><triangles>{}</triangles></mesh></object>)",
                     id, attributes, children, list);
}

inline std::string group_xml(int id, const std::string& components) {
  return fmt::format("<object id='{}'><components>{}</components></object>", id, components);
}

inline std::string threemf_of(const std::string& model, std::vector<ZipEntry> others = {}) {
  others.push_back({"3D/3dmodel.model", model});
  return zip_of(others);
}

using Areas = std::map<std::string, double>;

// The area drawn in each material's colour, as sRGB hex digits, or "none".
inline Areas areas_by_color(const Model& model) {
  Areas areas;
  for (const Instance& instance : flatten(*model.root)) {
    const MaterialPtr& material = instance.part->material;
    std::string name = material && material->color ? "" : "none";
    for (int i = 0; i < 3 && name != "none"; ++i) {
      name += fmt::format("{:02X}", std::lround(255 * linear_to_srgb((*material->color)[i])));
    }
    areas[name] += area_of({share({.transform = instance.transform, .parts = {*instance.part}})});
  }
  return areas;
}

}  // namespace farframe::test
