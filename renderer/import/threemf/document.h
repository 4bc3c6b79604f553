#pragma once

#include <map>

#include "base/error.h"
#include "renderer/import/threemf/geometry.h"
#include "renderer/scene/material.h"

namespace farframe::threemf {

// A <component> or a build <item>.
struct Reference {
  std::string path;  // Of another part of the package, or empty.
  uint32_t object = none;
  glm::dmat4 transform{1};
};

struct Object {
  std::string name;
  uint32_t group = none, entry = none;  // The property of triangles that have none.
  Geometry geometry;
  Buffer<uint32_t> beams;  // Two vertices each.
  std::vector<Reference> components;
  bool is_other = false;     // Its type is "other": not a thing to print.
  bool is_stand_in = false;  // Its mesh is a rough copy of its slices.
  // Cura keeps its settings in the object.
  bool is_modifier = false;
  uint32_t filament = 0;
};

// Any resource that a triangle's `pid` can name.
struct PropertyGroup {
  enum class Kind { materials, colors, texture, layers };

  Kind kind;
  std::vector<Color> colors;  // For materials, composites among them, and colours.
  uint32_t finishes = none;

  uint32_t texture = none;
  std::vector<glm::vec2> uvs;

  std::vector<uint32_t> layers;         // Groups, from the bottom up.
  std::vector<bool> multiplies;         // By layer; otherwise it covers what is below as far as its alpha.
  std::vector<uint32_t> layer_entries;  // For each entry, one for each layer.

  size_t size() const {
    return colors.size() + uvs.size() + (layers.empty() ? 0 : layer_entries.size() / layers.size());
  }
};

struct TextureFile {
  std::string path;
  Texture sampling;
  glm::bvec2 ends{false};  // Along u and v: past its edges it is clear, and the layers below show.
};

// An entry of a group of display properties.
struct Finish {
  float metallic = 0, roughness = 0.5f, opacity = 1;
};

// One ".model" part. Ids are its own.
struct Document {
  std::string path, unit;
  std::map<uint32_t, Object> objects;
  std::map<uint32_t, PropertyGroup> groups;
  std::map<uint32_t, TextureFile> textures;
  std::map<uint32_t, std::vector<Finish>> finishes;
  std::vector<Reference> build;
  Warnings warnings;
};

Document parse_document(const Bytes& file, const std::string& path);

// Null if the key is missing.
template <class Map>
auto find_in(Map& map, const typename Map::key_type& key) -> decltype(&map.begin()->second) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace farframe::threemf
