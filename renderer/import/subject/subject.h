#pragma once

#include <map>

#include "renderer/scene/model.h"

namespace farframe {

// Drops, with a warning, the meshes that game engines know by their names as shapes for physics alone. A file that
// holds nothing else keeps them.
void drop_collision_hulls(Model& model);

// Works out what a person would call the model. The other parts are marked as strays, with a warning if they can be
// seen, and a mesh that holds both kinds is split. Also sets `sheet_normal`. `instances` is the model, flattened, and
// is not empty.
void find_subject(Model& model, std::vector<Instance> instances);

// The numbers of some primitives, in order, by the number of their instance.
using Outliers = std::map<size_t, std::vector<uint32_t>>;

// The few scraps that lie so far from the rest of a model that a picture of everything would make it a speck: stray
// points, a loose edge, a lost triangle or a spike. Instances that are strays already are passed over.
Outliers find_outliers(std::span<const Instance> instances);

// Whether it is wholly clear, or scaled until it has no area.
bool shows_nothing(const Instance& instance);

// The numbers of the instances that are wide, level sheets under all the rest, and mostly clear or painted with a
// shadow. Instances that are strays already are passed over.
std::vector<size_t> find_shadow_planes(std::span<const Instance> instances, Axis up);

}  // namespace farframe
