#pragma once

#include "renderer/brep/body.h"

namespace farframe::brep {

// Makes the faces of a STEP body fit to mesh, with as little work as will do. They go on sharing their edges.
void heal(Body& body);

// A copy of the face after all of Open CASCADE's repairs, for one that did not mesh. It may come in pieces.
TopoDS_Shape repaired(const TopoDS_Face& face, double tolerance, bool with_new_pcurves);

// How the faces of each shell meet.
struct Joins {
  bool are_closed = true;      // Every edge has a face on each side.
  bool are_consistent = true;  // Faces that meet face the same way.
};
Joins check_joins(const Body& body);

}  // namespace farframe::brep
