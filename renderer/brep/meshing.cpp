#include "renderer/brep/meshing.h"

#include <BRepAdaptor_Surface.hxx>
#include <BRepBndLib.hxx>
#include <BRepGProp.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <GProp_GProps.hxx>
#include <Geom2d_Line.hxx>
#include <Geom2d_TrimmedCurve.hxx>
#include <Poly_PolygonOnTriangulation.hxx>
#include <Poly_Triangulation.hxx>
#include <TopExp_Explorer.hxx>
#include <TopTools_MapOfShape.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Compound.hxx>
#include <TopoDS_Edge.hxx>
#include <algorithm>
#include <map>

#include "base/parallel.h"
#include "renderer/brep/healing.h"

namespace farframe::brep {
namespace {

// How far a mesh may stray, as a share of the model's diagonal: half a pixel when that fills a picture of 1024.
constexpr double model_deflection = 4e-4;
// And as a share of its own body's, for a small one that is looked at by itself.
constexpr double body_deflection = 2.5e-3;
// Radians. It gives the smallest hole about 24 sides, for those who zoom in.
constexpr double angular_deflection = 0.5;

// The mesher tells the two sides of a cone's seam apart by where their p-curves start. A line starts at infinity, where
// the least slant misleads it, and it then takes minutes to fail.
void trim_seams_of_cones(const TopoDS_Shape& shape) {
  for (TopExp_Explorer faces(shape, TopAbs_FACE); faces.More(); faces.Next()) {
    const TopoDS_Face face = TopoDS::Face(faces.Current().Oriented(TopAbs_FORWARD));
    TopLoc_Location ignored;
    if (!BRep_Tool::Surface(face, ignored) || BRepAdaptor_Surface(face, false).GetType() != GeomAbs_Cone) continue;
    for (TopExp_Explorer edges(face, TopAbs_EDGE); edges.More(); edges.Next()) {
      const TopoDS_Edge& edge = TopoDS::Edge(edges.Current());
      if (edge.Orientation() != TopAbs_FORWARD || !BRep_Tool::IsClosed(edge, face)) continue;
      double first = 0, last = 0;
      const auto trimmed = [&](const TopoDS_Shape& side) -> Handle(Geom2d_Curve) {
        const Handle(Geom2d_Curve) pcurve = BRep_Tool::CurveOnSurface(TopoDS::Edge(side), face, first, last);
        const bool is_line = pcurve->IsKind(STANDARD_TYPE(Geom2d_Line)) && first < last;
        return is_line ? Handle(Geom2d_Curve)(new Geom2d_TrimmedCurve(pcurve, first, last)) : pcurve;
      };
      const Handle(Geom2d_Curve) onward = trimmed(edge), back = trimmed(edge.Reversed());
      BRep_Builder().UpdateEdge(edge, onward, back, face, 0);
      BRep_Builder().Range(edge, face, first, last);
    }
  }
}

void triangulate(const TopoDS_Shape& shape, double deflection, double angle) try {
  trim_seams_of_cones(shape);
  IMeshTools_Parameters parameters;
  parameters.Deflection = std::max(deflection, 10 * Precision::Confusion());
  parameters.Angle = angle;
  parameters.InParallel = true;
  const BRepMesh_IncrementalMesh mesher(shape, parameters);
} catch (const Standard_Failure&) {
  return;  // Each face that has no triangles is tried by itself.
}

// At a pole or a tip, the surface has no normal. A point a little further into the face has.
glm::dvec3 normal_at(const BRepAdaptor_Surface& surface, const gp_Pnt2d& uv, const gp_XY& middle) {
  for (const double inward : {0., 1e-4, 1e-2}) {
    const gp_XY at = uv.XY() + (middle - uv.XY()) * inward;
    gp_Pnt point;
    gp_Vec along_u, along_v;
    surface.D1(at.X(), at.Y(), point, along_u, along_v);
    const gp_Vec normal = along_u.Crossed(along_v);
    if (normal.Magnitude() > 1e-7 * std::max(along_u.SquareMagnitude(), along_v.SquareMagnitude()))
      return normalize(to_vector(normal.XYZ()));
  }
  return glm::dvec3(0);
}

void add_normals(const TopoDS_Face& face, const Poly_Triangulation& triangles, FaceMesh& mesh) {
  TopLoc_Location ignored;
  const size_t first = mesh.normals.size();
  mesh.normals.resize(mesh.positions.size(), glm::vec3(0));
  if (!triangles.HasUVNodes() || !BRep_Tool::Surface(face, ignored)) return;
  const BRepAdaptor_Surface surface(face, false);
  gp_XY middle;
  for (int i = 1; i <= triangles.NbNodes(); ++i) middle += triangles.UVNode(i).XY() / triangles.NbNodes();
  const double sign = face.Orientation() == TopAbs_REVERSED ? -1 : 1;
  for (int i = 0; i < triangles.NbNodes(); ++i)
    mesh.normals[first + i] = sign * normal_at(surface, triangles.UVNode(i + 1), middle);
}

// The nodes along an edge. A seam has two such runs, which the mesher stores in either order.
Handle(Poly_PolygonOnTriangulation)
    run_along(const TopoDS_Edge& edge, const TopoDS_Face& face, const Handle(Poly_Triangulation) & triangles,
              const TopLoc_Location& location) {
  const auto& one = BRep_Tool::PolygonOnTriangulation(edge, triangles, location);
  const TopoDS_Edge reversed = TopoDS::Edge(edge.Reversed());
  const auto& other = BRep_Tool::PolygonOnTriangulation(reversed, triangles, location);
  if (one == other) return one;
  gp_Pnt2d start, end;
  BRep_Tool::UVPoints(edge, face, start, end);
  return start.Distance(triangles->UVNode(one->Node(1))) < start.Distance(triangles->UVNode(other->Node(1))) ? one
                                                                                                             : other;
}

// The mesher may leave a hole and report nothing, as beside a slit with no width. In the surface's parameters, the
// triangles' area should be exactly that of the polygon along the edges.
double misfit_of(const TopoDS_Face& face, const Handle(Poly_Triangulation) & triangles,
                 const TopLoc_Location& location) {
  if (!triangles->HasUVNodes()) return 0;
  const auto twice_area = [&](int a, int b, int c) {
    const gp_XY start = triangles->UVNode(a).XY();
    return (triangles->UVNode(b).XY() - start).Crossed(triangles->UVNode(c).XY() - start);
  };
  double covered = 0, enclosed = 0;
  for (int i = 1; i <= triangles->NbTriangles(); ++i) {
    const Poly_Triangle& triangle = triangles->Triangle(i);
    covered += std::abs(twice_area(triangle(1), triangle(2), triangle(3)));
  }
  const TopoDS_Face forward = TopoDS::Face(face.Oriented(TopAbs_FORWARD));
  for (TopExp_Explorer edges(forward, TopAbs_EDGE); edges.More(); edges.Next()) {
    const TopoDS_Edge& edge = TopoDS::Edge(edges.Current());
    const auto run = run_along(edge, forward, triangles, location);
    if (!run) return 0;
    const int sign = edge.Orientation() == TopAbs_FORWARD ? 1 : edge.Orientation() == TopAbs_REVERSED ? -1 : 0;
    for (int i = 1; i < run->NbNodes(); ++i) enclosed += sign * twice_area(1, run->Node(i), run->Node(i + 1));
  }
  return covered > 0 ? std::abs(covered - std::abs(enclosed)) / std::max(covered, std::abs(enclosed)) : 0;
}

bool add_face(const TopoDS_Face& face, FaceMesh& mesh) {
  TopLoc_Location location;
  const Handle(Poly_Triangulation)& triangles = BRep_Tool::Triangulation(face, location);
  if (!triangles || triangles->NbTriangles() == 0) return false;
  const auto vertex = [before = mesh.positions.size()](int node) { return static_cast<uint32_t>(before + node - 1); };
  for (int i = 1; i <= triangles->NbNodes(); ++i)
    mesh.positions.push_back(to_vector(triangles->Node(i).Transformed(location).XYZ()));
  add_normals(face, *triangles, mesh);
  const bool is_reversed = (face.Orientation() == TopAbs_REVERSED) != (location.Transformation().ScaleFactor() < 0);
  for (int i = 1; i <= triangles->NbTriangles(); ++i) {
    for (const int corner : {1, is_reversed ? 3 : 2, is_reversed ? 2 : 3})
      mesh.indices.push_back(vertex(triangles->Triangle(i)(corner)));
  }
  for (TopExp_Explorer edges(face, TopAbs_EDGE); edges.More(); edges.Next()) {
    const TopoDS_Edge& edge = TopoDS::Edge(edges.Current());
    const Handle(Poly_PolygonOnTriangulation)& run = BRep_Tool::PolygonOnTriangulation(edge, triangles, location);
    if (!run || BRep_Tool::Degenerated(edge) || BRep_Tool::IsClosed(edge, face)) continue;
    std::vector<uint32_t>& vertices = mesh.edges.emplace_back(edge, std::vector<uint32_t>()).second;
    for (int i = 1; i <= run->NbNodes(); ++i) vertices.push_back(vertex(run->Node(i)));
  }
  mesh.misfit = std::max(mesh.misfit, misfit_of(face, triangles, location));
  // A BREP file may bring triangles of its own.
  return std::ranges::all_of(mesh.indices, [&](uint32_t index) { return index < mesh.positions.size(); });
}

// Empty unless every face in the shape has triangles.
FaceMesh take_mesh(const TopoDS_Shape& shape) try {
  FaceMesh mesh{shape};
  for (TopExp_Explorer faces(shape, TopAbs_FACE); faces.More(); faces.Next()) {
    if (!add_face(TopoDS::Face(faces.Current()), mesh)) return {};
  }
  return mesh.indices.empty() ? FaceMesh() : mesh;
} catch (const Standard_Failure&) {
  return {};
}

// Tries repaired copies until one fits. Its sides may then not meet its neighbours' exactly. Chords that cross in a
// narrow face part when they are shorter.
FaceMesh best_mesh(const TopoDS_Face& face, double tolerance, double deflection) {
  const auto fault = [](const FaceMesh& mesh) { return mesh.indices.empty() ? HUGE_VAL : mesh.misfit; };
  FaceMesh best = take_mesh(face);
  for (const auto& [with_new_pcurves, fineness] : {std::pair(false, 1), {true, 2}, {false, 4}}) {
    if (fault(best) < 1e-3) break;
    try {
      const TopoDS_Shape copy = repaired(face, tolerance, with_new_pcurves);
      triangulate(copy, deflection / (fineness * fineness), angular_deflection / fineness);
      if (FaceMesh mesh = take_mesh(copy); fault(mesh) < fault(best) / 2) best = std::move(mesh);
    } catch (const Standard_Failure&) {
      continue;
    }
  }
  return best;
}

// Modellers leave faces with no width, whose absence makes no hole.
bool is_sliver(const TopoDS_Face& face, double deflection) try {
  GProp_GProps area, outline;
  BRepGProp::SurfaceProperties(face, area);
  BRepGProp::LinearProperties(face, outline);
  return std::abs(area.Mass()) < 0.01 * deflection * outline.Mass() && outline.Mass() < 100 * deflection;
} catch (const Standard_Failure&) {
  return false;
}

}  // namespace

// Points along the edges tell it well enough, but for a body such as a dome.
Box<double> box_of(const Body& body) {
  Box<double> box;
  for (const Face& face : body.faces) {
    for (TopExp_Explorer edges(face.shape, TopAbs_EDGE); edges.More(); edges.Next()) {
      TopLoc_Location location;
      double first = 0, last = 0;
      const Handle(Geom_Curve)& curve = BRep_Tool::Curve(TopoDS::Edge(edges.Current()), location, first, last);
      for (const double share : {0., 0.33, 0.67}) {
        if (curve) box.add(to_vector(curve->Value(std::lerp(first, last, share)).Transformed(location).XYZ()));
      }
    }
  }
  if (body.faces.size() > 8 && !box.empty()) return box;
  Bnd_Box exact;
  for (const Face& face : body.faces) BRepBndLib::Add(face.shape, exact);
  if (!exact.IsVoid() && !exact.IsOpen())
    box = {to_vector(exact.CornerMin().XYZ()), to_vector(exact.CornerMax().XYZ())};
  return box;
}

std::vector<FaceMesh> mesh_faces(Body& body, double body_diagonal, double model_diagonal) {
  const BRep_Builder builder;
  TopoDS_Compound all;
  builder.MakeCompound(all);
  for (const Face& face : body.faces) builder.Add(all, face.shape);
  const double deflection =
      std::min(model_deflection * std::max(model_diagonal, body_diagonal), body_deflection * body_diagonal);
  if (!body.faces.empty()) triangulate(all, deflection, angular_deflection);
  std::vector<FaceMesh> meshes(body.faces.size());
  parallel_for(meshes.size(),
               [&](size_t i) { meshes[i] = best_mesh(body.faces[i].shape, body.tolerance, deflection); });
  for (size_t i = 0; i < meshes.size(); ++i) {
    const bool is_empty = meshes[i].indices.empty();
    if ((is_empty || meshes[i].misfit > 0.01) && !is_sliver(body.faces[i].shape, deflection))
      body.lost.emplace_back(body.faces[i].label, is_empty ? "it can't be meshed" : "only a part of it can be meshed");
  }
  return meshes;
}

std::vector<cad::Patch> join_by_color(const Body& body, std::span<const FaceMesh> meshes) {
  std::vector<cad::Patch> patches;
  std::vector<std::vector<glm::dvec3>> positions;
  std::map<std::array<float, 4>, size_t> places;
  TopTools_MapOfShape drawn;
  for (size_t i = 0; i < meshes.size(); ++i) {
    const FaceMesh& face = meshes[i];
    const Color color = body.faces[i].color.value_or(Color(-1));
    const size_t place = places.try_emplace({color.r, color.g, color.b, color.a}, patches.size()).first->second;
    if (place == patches.size()) {
      patches.push_back({{}, body.faces[i].color});
      positions.emplace_back();
    }
    Mesh& mesh = patches[place].mesh;
    const auto before = static_cast<uint32_t>(positions[place].size());
    positions[place].insert(positions[place].end(), face.positions.begin(), face.positions.end());
    mesh.normals.insert(mesh.normals.end(), face.normals.begin(), face.normals.end());
    for (const uint32_t index : face.indices) mesh.indices.push_back(before + index);
    for (const auto& [edge, run] : face.edges) {
      if (!drawn.Add(edge)) continue;
      for (size_t end = 1; end < run.size(); ++end)
        mesh.edges.insert(mesh.edges.end(), {before + run[end - 1], before + run[end]});
    }
  }
  // One origin for all, so that the patches' common vertices round alike.
  Mesh whole;
  std::vector<glm::dvec3> all;
  for (const auto& some : positions) all.insert(all.end(), some.begin(), some.end());
  set_positions(whole, all);
  auto next = whole.positions.begin();
  for (size_t place = 0; place < patches.size(); ++place) {
    patches[place].mesh.origin = whole.origin;
    patches[place].mesh.positions.assign(next, next + std::ssize(positions[place]));
    next += std::ssize(positions[place]);
  }
  return patches;
}

}  // namespace farframe::brep
