#include <cmath>

#include "protocol/scene/parts.h"

namespace farframe {
namespace {

glm::dmat4 read_scale(const Field& field) {
  return scale_matrix(field.json().number() ? glm::dvec3(field.number()) : field.vector<3>());
}

glm::dmat4 read_step(const Field& step) {
  step.allow_keys({"rotate", "scale", "translate"});
  if (step.members().size() != 1)
    step.fail("a step has exactly one of rotate, scale and translate, so that the order is clear");
  const auto [kind, value] = step.members()[0];
  return kind == "rotate"  ? read_rotation(value)
         : kind == "scale" ? read_scale(value)
                           : translation_matrix(value.vector<3>());
}

}  // namespace

glm::dvec3 read_direction(const Field& field) {
  const glm::dvec3 direction = field.vector<3>();
  if (length(direction) == 0) field.expected("a direction that is not zero");
  return normalize(direction);
}

glm::dmat4 read_rotation(const Field& field) {
  if (field.json().object()) {
    field.allow_keys({"axis", "degrees"});
    const double half = glm::radians(field.require("degrees").number()) / 2;
    return rotation_matrix({read_direction(field.require("axis")) * std::sin(half), std::cos(half)});
  }
  if (!field.json().array() || field.size() != 4 || length(field.vector<4>()) == 0) {
    field.expected(R"(a quaternion [x, y, z, w] or {"axis": [x, y, z], "degrees": d})");
  }
  return rotation_matrix(field.vector<4>());
}

glm::dmat4 read_matrix(const Field& field) {
  glm::dmat4 matrix(1);
  const bool has_rows = (field.size() == 3 || field.size() == 4) && field[0].json().array();
  if (has_rows) {
    for (int row = 0; row < static_cast<int>(field.size()); ++row) matrix[row] = field[row].vector<4>();
    matrix = transpose(matrix);
  } else if (field.size() == 16) {
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = field[i].number();
  } else {
    field.expected("four rows of four numbers, or 16 numbers column by column");
  }
  const glm::dvec4 bottom = transpose(matrix)[3];
  if (distance(bottom, glm::dvec4(0, 0, 0, 1)) > 1e-6) {
    field.fail("the bottom row is {}, {}, {}, {} and must be 0, 0, 0, 1; the matrix is probably transposed, since {}",
               bottom.x, bottom.y, bottom.z, bottom.w,
               has_rows ? "nested lists are read as rows" : "16 numbers are read column by column");
  }
  return glm::dmat4(glm::dmat4x3(matrix));
}

glm::dmat4 read_placement(const Field& node) {
  if (const auto matrix = node.find("matrix")) {
    node.forbid_beside("matrix", {"transform", "scale", "rotation", "translation"});
    return read_matrix(*matrix);
  }
  glm::dmat4 placement(1);
  if (const auto steps = node.find("transform")) {
    node.forbid_beside("transform", {"scale", "rotation", "translation"});
    for (size_t i = 0; i < steps->size(); ++i) placement = read_step((*steps)[i]) * placement;
    return placement;
  }
  if (const auto scale = node.find("scale")) placement = read_scale(*scale);
  if (const auto rotation = node.find("rotation")) placement = read_rotation(*rotation) * placement;
  if (const auto offset = node.find("translation")) placement = translation_matrix(offset->vector<3>()) * placement;
  return placement;
}

}  // namespace farframe
