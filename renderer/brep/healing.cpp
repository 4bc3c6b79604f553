// Open CASCADE's own healing takes longer than parsing and meshing together, and runs on one thread. Most of it keeps
// tolerances exact and looks for wires that cross, for modelling. A mesher needs only a sound outline for each face.
// So outlines are found side by side, and only the faces that lack one go to ShapeFix, for a seam, a pole or a turn.

#include "renderer/brep/healing.h"

#include <BRepBuilderAPI_Copy.hxx>
#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <ShapeBuild_Edge.hxx>
#include <ShapeBuild_ReShape.hxx>
#include <ShapeFix_Face.hxx>
#include <ShapeFix_Shape.hxx>
#include <ShapeFix_Shell.hxx>
#include <ShapeFix_Wire.hxx>
#include <TopExp.hxx>
#include <TopExp_Explorer.hxx>
#include <TopTools_IndexedMapOfShape.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Shell.hxx>

#include "base/parallel.h"
#include "renderer/brep/outlines.h"

namespace farframe::brep {
namespace {

constexpr double widest_gap = 1;  // Millimetres.

// What it replaces is noted in `changes`, since other faces have those edges too.
void complete_outline(const TopoDS_Face& face, double tolerance, const Handle(ShapeBuild_ReShape) & changes) try {
  ShapeFix_Face fix;
  fix.SetContext(changes);
  fix.SetPrecision(tolerance);
  fix.SetMaxTolerance(widest_gap);
  fix.FixIntersectingWiresMode() = 0;
  ShapeFix_Wire& wires = *fix.FixWireTool();
  wires.FixSameParameterMode() = wires.FixSelfIntersectionMode() = wires.FixVertexToleranceMode() = 0;
  fix.Init(face);
  fix.Perform();
} catch (const Standard_Failure&) {
  return;  // It will fail to mesh, and be repaired then.
}

void apply(ShapeBuild_ReShape& changes, Body& body) {
  std::vector<Face> faces;
  for (const Face& face : body.faces) {
    const size_t before = faces.size();
    for (TopExp_Explorer pieces(changes.Apply(face.shape), TopAbs_FACE); pieces.More(); pieces.Next())
      faces.push_back({TopoDS::Face(pieces.Current()), face.label, face.color, face.shell});
    if (faces.size() == before) faces.push_back(face);
  }
  body.faces = std::move(faces);
}

void turn_faces_alike(Body& body) {
  const BRep_Builder builder;
  std::vector<TopoDS_Shell> shells(body.faces.back().shell + 1);
  for (TopoDS_Shell& shell : shells) builder.MakeShell(shell);
  for (const Face& face : body.faces) builder.Add(shells[face.shell], face.shape);
  TopTools_IndexedMapOfShape turned;
  for (const TopoDS_Shell& shell : shells) {
    ShapeFix_Shell fix(shell);
    fix.FixFaceOrientation(shell);
    TopExp::MapShapes(fix.Shape(), TopAbs_FACE, turned);
  }
  for (Face& face : body.faces) {
    if (const int index = turned.FindIndex(face.shape)) face.shape.Orientation(turned(index).Orientation());
  }
}

}  // namespace

void heal(Body& body) {
  std::vector<Outline> outlines(body.faces.size());
  parallel_for(outlines.size(), [&](size_t i) { outlines[i] = find_outline(body.faces[i].shape, body.tolerance); });
  for (size_t i = 0; i < outlines.size(); ++i) attach(outlines[i], body.faces[i].shape);
  Handle(ShapeBuild_ReShape) changes;
  for (size_t i = 0; i < outlines.size(); ++i) {
    if (outlines[i].is_sound) continue;
    if (!changes) changes = new ShapeBuild_ReShape;
    complete_outline(body.faces[i].shape, body.tolerance, changes);
  }
  if (changes) apply(*changes, body);
  if (!check_joins(body).are_consistent) turn_faces_alike(body);
}

TopoDS_Shape repaired(const TopoDS_Face& face, double tolerance, bool with_new_pcurves) {
  const TopoDS_Face copy = TopoDS::Face(BRepBuilderAPI_Copy(face).Shape());
  for (TopExp_Explorer edges(copy, TopAbs_EDGE); edges.More() && with_new_pcurves; edges.Next()) {
    const TopoDS_Edge& edge = TopoDS::Edge(edges.Current());
    if (!BRep_Tool::Degenerated(edge)) ShapeBuild_Edge().RemovePCurve(edge, copy);
  }
  ShapeFix_Shape fix(copy);
  fix.SetPrecision(tolerance);
  fix.SetMaxTolerance(widest_gap);
  fix.Perform();
  return fix.Shape();
}

Joins check_joins(const Body& body) {
  TopTools_IndexedMapOfShape edges;
  std::vector<std::array<int, 2>> uses;  // Of each edge: forward and reversed.
  for (const Face& face : body.faces) {
    for (TopExp_Explorer sides(face.shape, TopAbs_EDGE); sides.More(); sides.Next()) {
      const TopoDS_Edge& edge = TopoDS::Edge(sides.Current());
      if (BRep_Tool::Degenerated(edge) || edge.Orientation() > TopAbs_REVERSED) continue;
      const size_t index = edges.Add(edge) - 1;
      if (index == uses.size()) uses.emplace_back();
      ++uses[index][edge.Orientation()];
    }
  }
  Joins joins;
  for (const auto [forward, reversed] : uses) {
    joins.are_closed &= (forward + reversed) % 2 == 0;
    joins.are_consistent &= forward + reversed != 2 || forward == reversed;
  }
  return joins;
}

}  // namespace farframe::brep
