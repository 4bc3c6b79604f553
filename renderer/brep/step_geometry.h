#pragma once

#include <Geom_Curve.hxx>
#include <Geom_Surface.hxx>

#include "renderer/import/cad/step/space.h"

// STEP's curves and surfaces, in millimetres. Each function throws an Error or a Standard_Failure for what it can't
// make.
namespace farframe::brep {

Handle(Geom_Curve) make_curve(const step::Item& curve, const step::Units& units, int depth = 0);

// One that is trimmed to a rectangle is given whole.
Handle(Geom_Surface) make_surface(const step::Item& surface, const step::Units& units, int depth = 0);

// The parameters of the stretch of a curve that runs forward from one point to another. It may replace the curve by
// one of the same shape on which there is such a stretch. If the points are one, it is the whole way round.
std::pair<double, double> find_stretch(Handle(Geom_Curve) & curve, const gp_Pnt& from, const gp_Pnt& to,
                                       double tolerance);

}  // namespace farframe::brep
