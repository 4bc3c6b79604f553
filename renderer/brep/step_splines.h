#pragma once

#include <Geom_Curve.hxx>
#include <Geom_Surface.hxx>

#include "renderer/import/cad/step/space.h"

// STEP's B-splines in all their forms, and its polylines.
namespace farframe::brep {

bool is_spline_curve(const step::Item& curve);
Handle(Geom_Curve) make_spline_curve(const step::Item& curve, const step::Units& units);

bool is_spline_surface(const step::Item& surface);
Handle(Geom_Surface) make_spline_surface(const step::Item& surface, const step::Units& units);

}  // namespace farframe::brep
