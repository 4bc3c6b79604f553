#pragma once

#include <functional>
#include <map>

#include "protocol/json/field.h"
#include "renderer/scene/material.h"
#include "renderer/scene/scene.h"

// The parts of the scene reader that keep nothing between scenes.
namespace farframe {

// A quaternion, or an axis and degrees.
glm::dmat4 read_rotation(const Field& field);

// A list of three numbers that are not all zero, scaled to unit length.
glm::dvec3 read_direction(const Field& field);

// Rows of four numbers, or sixteen numbers column by column. The bottom row must be 0, 0, 0, 1.
glm::dmat4 read_matrix(const Field& field);

// From whichever of its ways of being placed a node uses.
glm::dmat4 read_placement(const Field& node);

using ImageReader = std::function<std::shared_ptr<const EncodedImage>(const Field& source)>;

Material read_material(const Field& field, const ImageReader& read_image);

std::vector<Section> read_sections(const Field& field);

// Adds the sections that the scene's settings ask for, across the bounds of what it shows.
void place_sections(Scene& scene);

using ModelsByRoot = std::map<const Node*, const Model*>;

// Gives the scene its models' own camera and lights, where its settings ask for them, and its sheet_normal.
void use_model_extras(const ModelsByRoot& models, Scene& scene);

}  // namespace farframe
