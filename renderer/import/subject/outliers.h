#pragma once

#include <map>

#include "renderer/scene/node.h"

namespace farframe {

// The numbers of some primitives, in order, by the number of their instance.
using Outliers = std::map<size_t, std::vector<uint32_t>>;

// The few scraps that lie so far from the rest of a model that a picture of everything would make it a speck: stray
// points, a loose edge, a lost triangle or a spike. Instances that are strays already are passed over.
Outliers find_outliers(std::span<const Instance> instances);

}  // namespace farframe
