#include "renderer/brep/step_geometry.h"

#include <ElCLib.hxx>
#include <GeomConvert_CompCurveToBSplineCurve.hxx>
#include <Geom_BSplineCurve.hxx>
#include <Geom_Circle.hxx>
#include <Geom_ConicalSurface.hxx>
#include <Geom_CylindricalSurface.hxx>
#include <Geom_Ellipse.hxx>
#include <Geom_Hyperbola.hxx>
#include <Geom_Line.hxx>
#include <Geom_OffsetCurve.hxx>
#include <Geom_OffsetSurface.hxx>
#include <Geom_Parabola.hxx>
#include <Geom_Plane.hxx>
#include <Geom_SphericalSurface.hxx>
#include <Geom_SurfaceOfLinearExtrusion.hxx>
#include <Geom_SurfaceOfRevolution.hxx>
#include <Geom_ToroidalSurface.hxx>
#include <Geom_TrimmedCurve.hxx>
#include <ShapeAnalysis_Curve.hxx>
#include <algorithm>
#include <numbers>

#include "renderer/brep/body.h"
#include "renderer/brep/step_splines.h"

namespace farframe::brep {
namespace {

using std::numbers::pi;
using step::Item;
using step::Units;

constexpr int deepest = 6;

gp_Ax2 axes_of(const Item& placement, const Units& units) {
  const glm::dmat4 frame = step::read_placement(placement, units);
  return {to_xyz(frame[3]), to_xyz(frame[2]), to_xyz(frame[0])};
}

gp_Dir direction_of(const Item& direction) {
  return to_xyz(step::read_direction(direction, {0, 0, 1}));
}

// Packaged builds of Open CASCADE leave out many of its own checks.
double length_of(const Item& number, const Units& units) {
  if (number.number() == 0) number.refuse("has a radius of zero");
  return std::abs(number.number()) * units.millimeters;
}

[[noreturn]] void refuse_kind(const Item& item) {
  item.refuse(item ? fmt::format("is a {}, which is not read", item.type().substr(0, 64)) : "is missing");
}

Handle(Geom_Curve) make_ellipse(const Item& curve, const Units& units) {
  gp_Ax2 axes = axes_of(curve[1], units);
  const double first = length_of(curve[2], units), second = length_of(curve[3], units);
  // Open CASCADE has the longer axis first.
  if (first < second) axes.SetXDirection(axes.YDirection());
  return new Geom_Ellipse(axes, std::max(first, second), std::min(first, second));
}

// An end is given as a point, as a parameter, or as both.
gp_Pnt trim_point(const Item& choices, const Item& basis, const Geom_Curve& curve, const Units& units) {
  for (const Item& choice : {choices[0], choices[1]}) {
    if (choice.is("CARTESIAN_POINT")) return to_xyz(step::read_point(choice, units));
  }
  const double parameter = choices[0].number();
  if (basis.is("LINE")) return curve.Value(parameter * basis[2][2].number() * units.millimeters);
  if (!basis.is_any({"CIRCLE", "ELLIPSE"})) return curve.Value(parameter);
  const bool is_turned = basis.is("ELLIPSE") && basis[2].number() < basis[3].number();
  return curve.Value(parameter * units.radians - (is_turned ? pi / 2 : 0));
}

Handle(Geom_Curve) make_trimmed(const Item& curve, const Units& units, int depth) {
  Handle(Geom_Curve) basis = make_curve(curve[1], units, depth + 1);
  const gp_Pnt from = trim_point(curve[2], curve[1], *basis, units), to = trim_point(curve[3], curve[1], *basis, units);
  if (curve[4].is_false()) basis = basis->Reversed();
  const auto [first, last] = find_stretch(basis, from, to, units.uncertainty);
  return new Geom_TrimmedCurve(basis, first, last);
}

Handle(Geom_Curve) make_composite(const Item& curve, const Units& units, int depth) {
  constexpr double widest_gap = 1;
  GeomConvert_CompCurveToBSplineCurve joined;
  for (const Item& segment : curve.attributes_of("COMPOSITE_CURVE", 1)[0].items()) {
    // Composites within composites could stand for any number of pieces.
    auto piece = Handle(Geom_BoundedCurve)::DownCast(make_curve(segment[2], units, depth + deepest / 2));
    if (piece && segment[1].is_false()) piece->Reverse();
    if (!piece || !joined.Add(piece, widest_gap, true)) curve.refuse("has segments that do not join");
  }
  if (!joined.BSplineCurve()) curve.refuse("has no segments");
  return joined.BSplineCurve();
}

Handle(Geom_Surface) make_cone(const Item& surface, const Units& units) {
  const double angle = surface[3].number() * units.radians;
  if (!(std::abs(angle) < pi / 2)) surface.refuse("is a cone that opens by a right angle or more");
  const double radius = std::abs(surface[2].number()) * units.millimeters;
  if (std::abs(angle) < 1e-10)
    return new Geom_CylindricalSurface(axes_of(surface[1], units), length_of(surface[2], units));
  return new Geom_ConicalSurface(axes_of(surface[1], units), angle, radius);
}

Handle(Geom_Surface) make_revolution(const Item& surface, const Units& units, int depth) {
  Handle(Geom_Curve) profile = make_curve(surface[1], units, depth + 1);
  const gp_Ax1 axis(to_xyz(step::read_point(surface[2][1], units)), direction_of(surface[2][2]));
  // A whole circle or ellipse about its own diameter would cover the surface twice.
  const auto conic = Handle(Geom_Conic)::DownCast(profile);
  if (conic && conic->IsClosed() && gp_Lin(axis).Contains(conic->Location(), Precision::Confusion())) {
    const double start =
        profile->IsKind(STANDARD_TYPE(Geom_Circle)) || !axis.Direction().IsNormal(conic->XAxis().Direction(), 1e-6)
            ? conic->XAxis().Direction().AngleWithRef(axis.Direction().Reversed(), conic->Axis().Direction())
            : pi / 2;
    profile = new Geom_TrimmedCurve(conic, start, start + pi);
  }
  return new Geom_SurfaceOfRevolution(profile, axis);
}

}  // namespace

Handle(Geom_Curve) make_curve(const Item& curve, const Units& units, int depth) {
  if (depth > deepest) curve.refuse("is defined by itself");
  if (curve.is("LINE")) return new Geom_Line(to_xyz(step::read_point(curve[1], units)), direction_of(curve[2][1]));
  if (curve.is("CIRCLE")) return new Geom_Circle(axes_of(curve[1], units), length_of(curve[2], units));
  // The curves on its surfaces are not read: checking them costs as much as making them.
  if (curve.is_any({"SURFACE_CURVE", "SEAM_CURVE", "INTERSECTION_CURVE", "BOUNDED_SURFACE_CURVE"}))
    return make_curve(curve.attributes_of("SURFACE_CURVE", 1)[0], units, depth + 1);
  if (is_spline_curve(curve)) return make_spline_curve(curve, units);
  if (curve.is("ELLIPSE")) return make_ellipse(curve, units);
  if (curve.is("TRIMMED_CURVE")) return make_trimmed(curve, units, depth);
  if (curve.is("COMPOSITE_CURVE")) return make_composite(curve, units, depth);
  if (curve.is("HYPERBOLA"))
    return new Geom_Hyperbola(axes_of(curve[1], units), length_of(curve[2], units), length_of(curve[3], units));
  if (curve.is("PARABOLA")) {
    gp_Ax2 axes = axes_of(curve[1], units);
    if (curve[2].number() < 0) axes.SetXDirection(axes.XDirection().Reversed());
    return new Geom_Parabola(axes, length_of(curve[2], units));
  }
  if (!curve.is("OFFSET_CURVE_3D")) refuse_kind(curve);
  return new Geom_OffsetCurve(make_curve(curve[1], units, depth + 1), curve[2].number() * units.millimeters,
                              direction_of(curve[4]));
}

Handle(Geom_Surface) make_surface(const Item& surface, const Units& units, int depth) {
  if (depth > deepest) surface.refuse("is defined by itself");
  const auto axes = [&] { return gp_Ax3(axes_of(surface[1], units)); };
  if (surface.is("PLANE")) return new Geom_Plane(axes());
  if (surface.is("CYLINDRICAL_SURFACE")) return new Geom_CylindricalSurface(axes(), length_of(surface[2], units));
  if (surface.is("CONICAL_SURFACE")) return make_cone(surface, units);
  if (surface.is("SPHERICAL_SURFACE")) return new Geom_SphericalSurface(axes(), length_of(surface[2], units));
  if (surface.is_any({"TOROIDAL_SURFACE", "DEGENERATE_TOROIDAL_SURFACE"})) {
    return new Geom_ToroidalSurface(axes(), std::abs(surface[2].number()) * units.millimeters,
                                    length_of(surface[3], units));
  }
  if (is_spline_surface(surface)) return make_spline_surface(surface, units);
  if (surface.is("SURFACE_OF_LINEAR_EXTRUSION"))
    return new Geom_SurfaceOfLinearExtrusion(make_curve(surface[1], units, depth + 1), direction_of(surface[2][1]));
  if (surface.is("SURFACE_OF_REVOLUTION")) return make_revolution(surface, units, depth);
  if (surface.is("RECTANGULAR_TRIMMED_SURFACE")) {
    const Handle(Geom_Surface) basis = make_surface(surface[1], units, depth + 1);
    return surface[6].is_false() == surface[7].is_false() ? basis : basis->UReversed();
  }
  if (!surface.is("OFFSET_SURFACE")) refuse_kind(surface);
  return new Geom_OffsetSurface(make_surface(surface[1], units, depth + 1), surface[2].number() * units.millimeters,
                                true);
}

std::pair<double, double> find_stretch(Handle(Geom_Curve) & curve, const gp_Pnt& from, const gp_Pnt& to,
                                       double tolerance) {
  const auto parameter_of = [&](const gp_Pnt& point) {
    double parameter = 0;
    gp_Pnt nearest;
    ShapeAnalysis_Curve().Project(curve, point, tolerance, nearest, parameter, false);
    return curve->IsPeriodic() ? parameter : std::clamp(parameter, curve->FirstParameter(), curve->LastParameter());
  };
  const double start = curve->FirstParameter(), end = curve->LastParameter();
  const bool is_bounded = !curve->IsPeriodic() && curve->IsKind(STANDARD_TYPE(Geom_BoundedCurve));
  const auto is_at = [&](double parameter, const gp_Pnt& point) {
    return is_bounded && curve->Value(parameter).IsEqual(point, tolerance);
  };
  double first = is_at(start, from) ? start : parameter_of(from), last = is_at(end, to) ? end : parameter_of(to);
  if (!curve->IsPeriodic() && first < last) return {first, last};

  const double reach =
      std::max(tolerance, 1e-4 * (is_bounded ? curve->Value(start).Distance(curve->Value((start + end) / 2)) : 0));
  const bool is_closed = is_bounded && curve->Value(start).IsEqual(curve->Value(end), reach);
  if (is_closed && curve->Value(start).IsEqual(from, reach)) first = start;
  if (is_closed && curve->Value(end).IsEqual(to, reach)) last = end;
  if (is_closed && first < last) return {first, last};
  // The stretch passes the place where a closed spline starts.
  if (const auto spline = Handle(Geom_BSplineCurve)::DownCast(curve); spline && is_closed) spline->SetPeriodic();
  if (curve->IsPeriodic()) {
    ElCLib::AdjustPeriodic(curve->FirstParameter(), curve->LastParameter(), Precision::PConfusion(), first, last);
    return {first, last};
  }
  if (first == last) return is_bounded ? std::pair(start, end) : std::pair(first, first + Precision::Confusion());
  // The file has the curve's direction wrong.
  const std::pair stretch(curve->ReversedParameter(first), curve->ReversedParameter(last));
  curve = curve->Reversed();
  return stretch;
}

}  // namespace farframe::brep
