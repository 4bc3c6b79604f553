#pragma once

#include "renderer/image/encode.h"
#include "tests/support/models.h"

namespace farframe::test {

using Corners = std::vector<glm::dvec3>;

inline const Part& part_at(const Model& model, size_t index) {
  return *flatten(*model.root).at(index).part;
}

inline const Mesh& first_mesh(const Model& model) {
  return *part_at(model, 0).mesh;
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

inline std::string one_pixel_png() {
  Image image(1, 1);
  image.pixels[0] = {0, 255, 0, 255};
  return encode_png(image);
}

}  // namespace farframe::test
