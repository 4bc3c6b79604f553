#pragma once

#include "renderer/brep/body.h"
#include "renderer/import/cad/document.h"

namespace farframe::brep {

struct FaceMesh {
  TopoDS_Shape meshed;  // The face, or a repaired copy. Null if it could not be meshed.
  std::vector<glm::dvec3> positions;
  Buffer<glm::vec3> normals;  // The surface's own.
  Buffer<uint32_t> indices;
  std::vector<std::pair<TopoDS_Shape, std::vector<uint32_t>>> edges;  // Each as a run of vertices, without seams.
  double misfit = 0;  // The share of the face that the triangles miss, or of them that lies outside it.
};

// Roughly, and quickly.
Box<double> box_of(const Body& body);

// One for each face. Those that can't be meshed are added to `body.lost`.
std::vector<FaceMesh> mesh_faces(Body& body, double body_diagonal, double model_diagonal);

std::vector<cad::Patch> join_by_color(const Body& body, std::span<const FaceMesh> meshes);

}  // namespace farframe::brep
