#pragma once

#include <span>

#include "renderer/import/threemf/document.h"
#include "renderer/import/threemf/project.h"

namespace farframe::threemf {

// Adds the beds of PrusaSlicer 2.9, or the beds, volumes, colours and paint of PrusaSlicer 3. Throws an Error.
void read_prusa_project(const Package& package, Project& project);

// Moves the project's paint onto the meshes of the root part.
void apply_paint(Project& project, Document& root);

// A plate for each bed, or none if the project has only one.
std::vector<Plate> plates_from_beds(const Project& project, const Document& root, std::span<const Reference> items);

}  // namespace farframe::threemf
