#pragma once

#include <Geom2d_Curve.hxx>
#include <TopoDS_Edge.hxx>
#include <TopoDS_Face.hxx>
#include <vector>

namespace farframe::brep {

// An edge as a curve in the parameters of a face's surface: a p-curve.
struct Side {
  TopoDS_Edge edge;
  Handle(Geom2d_Curve) pcurve;  // Null on a plane, which needs none, and if the edge can't be projected.
};

struct Outline {
  std::vector<Side> sides;
  // Each wire is closed in the parameters, one runs anticlockwise, and the others are holes. That is all that the
  // mesher needs.
  bool is_sound = false;
};

// It only reads the face, so faces that share edges may be done side by side. Each wire must have its edges in order.
Outline find_outline(const TopoDS_Face& face, double tolerance);

// Gives the edges their p-curves.
void attach(const Outline& outline, const TopoDS_Face& face);

}  // namespace farframe::brep
