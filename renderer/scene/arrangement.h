#pragma once

#include "renderer/scene/scene.h"

namespace farframe {

// A model's tree with its parts hidden, highlighted and moved apart. Each keeps its number.
// Throws `invalid_option` for a number that is no part's.
NodePtr arrange(const NodePtr& root, const Arrangement& arrangement);

// How far `explode=1` moves the meshes that a node holds, which is as far as they lie from the model's centre.
// `to_model` includes the node's own transform.
glm::dvec3 explosion_offset(const Node& node, const glm::dmat4& to_model, const glm::dvec3& model_centre);
glm::dvec3 explosion_centre(const Node& root);

}  // namespace farframe
