#include "renderer/brep/step_splines.h"

#include <Geom_BSplineCurve.hxx>
#include <Geom_BSplineSurface.hxx>
#include <ShapeCustom_Surface.hxx>
#include <numeric>

#include "renderer/brep/body.h"

namespace farframe::brep {
namespace {

using step::Item;

template <class T>
NCollection_Array1<T> array_over(const std::vector<T>& values) {
  return NCollection_Array1<T>(values[0], 1, static_cast<int>(values.size()));
}

// A spline along one parameter, as Open CASCADE takes it.
class Basis {
 public:
  // `spline` has either the two lists, or a type that implies them.
  Basis(const Item& spline, double stated_degree, size_t pole_count, const Item& multiplicities, const Item& knots) {
    if (stated_degree < 1 || stated_degree > Geom_BSplineCurve::MaxDegree() || pole_count < 2)
      spline.refuse("has too few control points, or a degree that is not from 1 to 25");
    degree = static_cast<int>(stated_degree);
    if (knots.size() > 0) {
      read(multiplicities, knots);
    } else {
      imply(spline, static_cast<int>(pole_count));
    }
    const int64_t total = std::reduce(repeats_.begin(), repeats_.end(), int64_t{0});
    const auto count = static_cast<int64_t>(pole_count);
    is_periodic = total != count + degree + 1 && repeats_.front() == repeats_.back() && total - repeats_[0] == count;
    if (knots_.size() < 2 || (total != count + degree + 1 && !is_periodic))
      spline.refuse("has knots that do not fit its control points");
    choose_poles(pole_count);
  }

  TColStd_Array1OfReal knots() const { return array_over(knots_); }
  TColStd_Array1OfInteger multiplicities() const { return array_over(repeats_); }
  int size() const { return static_cast<int>(poles.size()); }

  int degree;
  bool is_periodic;
  std::vector<size_t> poles;  // The numbers of those that are used.

 private:
  // Knots that are as good as equal become one.
  void read(const Item& multiplicities, const Item& knots) {
    constexpr int most_repeats = 1000;
    for (size_t i = 0; i < knots.size(); ++i) {
      const double knot = knots[i].number(), repeats = multiplicities[i].number();
      if (repeats < 1 || repeats > most_repeats) knots.refuse("has a knot's multiplicity out of range");
      if (knots_.empty() || knot - knots_.back() > Epsilon(std::abs(knots_.back()))) {
        knots_.push_back(knot);
        repeats_.push_back(0);
      }
      repeats_.back() = std::min(repeats_.back() + static_cast<int>(repeats), most_repeats);
    }
  }

  void imply(const Item& spline, int pole_count) {
    const bool is_bezier = spline.is_any({"BEZIER_CURVE", "BEZIER_SURFACE"});
    const bool is_clamped = !spline.is_any({"UNIFORM_CURVE", "UNIFORM_SURFACE"});
    const int count = is_bezier ? (pole_count - 1) / degree + 1 : pole_count + 1 + (is_clamped ? -degree : degree);
    knots_.resize(std::max(count, 2));
    std::iota(knots_.begin(), knots_.end(), is_clamped ? 0 : -degree);
    repeats_.assign(knots_.size(), is_bezier ? degree : 1);
    if (is_clamped) repeats_.front() = repeats_.back() = degree + 1;
  }

  // A knot that is repeated too often breaks the spline in two, with a spare pole for each repeat.
  void choose_poles(size_t pole_count) {
    std::vector<bool> is_spare(pole_count);
    size_t before = 0;
    for (size_t i = 0; i < repeats_.size() && !is_periodic; ++i) {
      const bool is_end = i == 0 || i + 1 == repeats_.size();
      const int excess = std::max(0, repeats_[i] - degree - is_end);
      for (size_t pole = before; pole < std::min(before + excess, pole_count); ++pole) is_spare[pole] = true;
      before += repeats_[i];
      repeats_[i] -= excess;
    }
    for (size_t pole = 0; pole < pole_count; ++pole) {
      if (!is_spare[pole]) poles.push_back(pole);
    }
  }

  std::vector<double> knots_;
  std::vector<int> repeats_;
};

}  // namespace

bool is_spline_curve(const Item& curve) {
  return curve.is_any({"B_SPLINE_CURVE_WITH_KNOTS", "B_SPLINE_CURVE", "BEZIER_CURVE", "UNIFORM_CURVE",
                       "QUASI_UNIFORM_CURVE", "POLYLINE"});
}

Handle(Geom_Curve) make_spline_curve(const Item& curve, const step::Units& units) {
  const bool is_polyline = curve.is("POLYLINE");
  const Item own = curve.attributes_of("B_SPLINE_CURVE", 1),
             knots = curve.attributes_of("B_SPLINE_CURVE_WITH_KNOTS", 6);
  const Item points = own[is_polyline ? 0 : 1], given_weights = curve.as("RATIONAL_B_SPLINE_CURVE")[0];
  const Basis basis(curve, is_polyline ? 1 : own[0].number(), points.size(), knots[0], knots[1]);
  TColgp_Array1OfPnt poles(1, basis.size());
  TColStd_Array1OfReal weights(1, basis.size());
  for (int i = 0; i < basis.size(); ++i) {
    poles(i + 1) = to_xyz(step::read_point(points[basis.poles[i]], units));
    weights(i + 1) = given_weights ? given_weights[basis.poles[i]].number() : 1;
  }
  return new Geom_BSplineCurve(poles, weights, basis.knots(), basis.multiplicities(), basis.degree, basis.is_periodic);
}

bool is_spline_surface(const Item& surface) {
  return surface.is_any({"B_SPLINE_SURFACE_WITH_KNOTS", "B_SPLINE_SURFACE", "BEZIER_SURFACE", "UNIFORM_SURFACE",
                         "QUASI_UNIFORM_SURFACE"});
}

Handle(Geom_Surface) make_spline_surface(const Item& surface, const step::Units& units) {
  const Item own = surface.attributes_of("B_SPLINE_SURFACE", 1);
  const Item knots = surface.attributes_of("B_SPLINE_SURFACE_WITH_KNOTS", 8);
  const Item points = own[2], given_weights = surface.as("RATIONAL_B_SPLINE_SURFACE")[0];
  for (const Item& row : points.items()) {
    if (row.size() != points[0].size() || row.id() != surface.id()) surface.refuse("has uneven rows of control points");
  }
  const Basis u(surface, own[0].number(), points.size(), knots[0], knots[2]);
  const Basis v(surface, own[1].number(), points[0].size(), knots[1], knots[3]);
  TColgp_Array2OfPnt poles(1, u.size(), 1, v.size());
  TColStd_Array2OfReal weights(1, u.size(), 1, v.size());
  for (int i = 0; i < u.size(); ++i) {
    for (int j = 0; j < v.size(); ++j) {
      poles(i + 1, j + 1) = to_xyz(step::read_point(points[u.poles[i]][v.poles[j]], units));
      weights(i + 1, j + 1) = given_weights ? given_weights[u.poles[i]][v.poles[j]].number() : 1;
    }
  }
  const Handle(Geom_Surface) spline =
      new Geom_BSplineSurface(poles, weights, u.knots(), v.knots(), u.multiplicities(), v.multiplicities(), u.degree,
                              v.degree, u.is_periodic, v.is_periodic);
  // A face may cross the line where a closed surface meets itself.
  const Handle(Geom_Surface) periodic = ShapeCustom_Surface(spline).ConvertToPeriodic(false);
  return periodic ? periodic : spline;
}

}  // namespace farframe::brep
