#pragma once

#include "renderer/cpu/gather/fragments.h"

namespace farframe {

// Where the radiance that a ray finds is to be added.
struct Contribution {
  glm::vec4* sum;
  glm::vec3 weight;
  float brightest = INFINITY;  // The most luminance that it may add.
  // Where other rays were aimed at the sky: how much oftener those go this way than its own kind, for a luminance of 1.
  float aimed = 0;
  bool is_luminance = false;  // It adds its luminance to w, and not its colour to the rest.
};

// What some rays have met, as points for the shader. It holds a few thousand at a time.
class FoundPoints {
 public:
  struct Hit {
    uint32_t id;
    glm::vec3 position, direction;
    float width;       // Of the ray there, which picks the detail of textures.
    float importance;  // As in eye_attribute.
  };

  explicit FoundPoints(const DrawableTable& table) : fragments_(table), points_(table.frame(), 256) {}

  void add(const Hit& hit, const Contribution& contribution);
  void add_sky(const glm::vec3& direction, float blur, const Contribution& contribution);
  size_t size() const { return entries_.size(); }

  // The points so far, for rays to go on from.
  std::vector<PointList>& lists();
  // Shades them, adds their light to the sums in the order that they came, and empties itself.
  void pass_on_light();

 private:
  struct Entry {
    Contribution contribution;
    PointLists::Place point;
  };
  struct Waiting {
    size_t entry;
    glm::vec3 to_eye;
    float importance;
  };

  void interpolate();

  Fragments fragments_;
  std::array<Waiting, Fragments::capacity> waiting_;  // One for each fragment.
  PointLists points_;
  std::vector<Entry> entries_;
};

}  // namespace farframe
