#include "renderer/brep/measures.h"

#include <BRepAdaptor_Surface.hxx>
#include <BRepGProp_Domain.hxx>
#include <BRepGProp_Face.hxx>
#include <BRepGProp_Sinert.hxx>
#include <BRepGProp_Vinert.hxx>
#include <BRep_Tool.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <algorithm>

#include "base/parallel.h"
#include "renderer/brep/healing.h"

namespace farframe::brep {
namespace {

// The volume is that of the cone from one point to the surface, so a closed shell's adds up to what it holds.
struct Sums {
  void add(const Sums& other) {
    area += other.area;
    volume += other.volume;
    vector_area += other.vector_area;
    box.add(other.box);
  }

  double area = 0, volume = 0;
  glm::dvec3 vector_area{0};  // Zero for a closed shell.
  Box<double> box;
};

Sums of_triangles(const FaceMesh& mesh, const glm::dvec3& apex) {
  Sums sums;
  for (const glm::dvec3& position : mesh.positions) sums.box.add(position);
  for (size_t i = 0; i + 2 < mesh.indices.size(); i += 3) {
    const auto corner = [&](size_t number) { return mesh.positions[mesh.indices[i + number]]; };
    const glm::dvec3 facing = cross(corner(1) - corner(0), corner(2) - corner(0)) / 2.;
    sums.area += length(facing);
    sums.vector_area += facing;
    sums.volume += dot(facing, corner(0) - apex) / 3;
  }
  return sums;
}

std::optional<Sums> of_surface(const TopoDS_Shape& shape, const glm::dvec3& apex) try {
  Sums sums;
  for (TopExp_Explorer faces(shape, TopAbs_FACE); faces.More(); faces.Next()) {
    const TopoDS_Face& face = TopoDS::Face(faces.Current());
    if (!BRep_Tool::Surface(face)) return std::nullopt;
    BRepGProp_Face surface(face);
    BRepGProp_Domain outline(face);
    // One fixed rule does for a plane or a quadric. A spline needs more points where it has more spans.
    constexpr double relative_error = 1e-4;
    const bool is_simple = BRepAdaptor_Surface(face, false).GetType() <= GeomAbs_Torus;
    const auto integrate = [&](auto integral) {
      outline.Init(face);
      integral.SetLocation(to_xyz(apex));
      is_simple ? integral.Perform(surface, outline) : void(integral.Perform(surface, outline, relative_error));
      return integral.Mass();
    };
    sums.area += integrate(BRepGProp_Sinert());
    sums.volume += integrate(BRepGProp_Vinert());
  }
  return sums;
} catch (const Standard_Failure&) {
  return std::nullopt;
}

// Quadrature can go astray on a face whose outline is faulty, and the triangles are then nearer to the truth.
Sums of_face(const FaceMesh& mesh, const glm::dvec3& apex) {
  Sums sums = of_triangles(mesh, apex);
  const std::optional<Sums> exact = of_surface(mesh.meshed, apex);
  if (exact && std::abs(exact->area - sums.area) < 0.03 * sums.area) {
    sums.area = exact->area;
    sums.volume = exact->volume;
  }
  return sums;
}

// A shell within the largest is a cavity, whichever way it faces.
double volume_within(const std::vector<Sums>& shells) {
  const Sums& outer = *std::ranges::max_element(shells, {}, [](const Sums& shell) { return std::abs(shell.volume); });
  double volume = 0;
  for (const Sums& shell : shells) {
    const bool is_cavity = &shell != &outer && all(lessThanEqual(outer.box.min, shell.box.min)) &&
                           all(lessThanEqual(shell.box.max, outer.box.max));
    volume += is_cavity ? -std::abs(shell.volume) : std::abs(shell.volume);
  }
  return volume;
}

}  // namespace

std::optional<StatedMeasures> measure(const Body& body, std::span<const FaceMesh> meshes) {
  const auto first = std::ranges::find_if(meshes, [](const FaceMesh& mesh) { return !mesh.positions.empty(); });
  if (body.kind == Body::Kind::loose_faces || first == meshes.end()) return std::nullopt;
  std::vector<Sums> faces(meshes.size()), shells(body.faces.back().shell + 1);
  parallel_for(faces.size(), [&](size_t i) { faces[i] = of_face(meshes[i], first->positions[0]); });
  Sums whole;
  for (size_t i = 0; i < faces.size(); ++i) {
    shells[body.faces[i].shell].add(faces[i]);
    whole.add(faces[i]);
  }
  const bool is_solid = body.kind == Body::Kind::solid;
  // Some programs give each face of a solid its own edges. It is closed all the same if nothing is missing.
  const bool is_closed = check_joins(body).are_closed || (is_solid && length(whole.vector_area) < 1e-4 * whole.area);
  StatedMeasures measures{is_solid ? 1 : shells.size(), is_closed && body.lost.empty(), whole.area};
  if (!body.lost.empty()) {
    measures.no_volume_reason = fmt::format("the face {} leaves a hole", body.lost[0].first);
  } else if (!is_closed) {
    measures.no_volume_reason = "its surfaces do not enclose a solid";
  } else if (length(whole.vector_area) > 0.01 * whole.area || !(volume_within(shells) > 0)) {
    measures.no_volume_reason = "its faces do not fit together";
  } else {
    measures.volume = volume_within(shells);
  }
  return measures;
}

}  // namespace farframe::brep
