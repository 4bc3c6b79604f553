#include "renderer/brep/outlines.h"

#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <ElSLib.hxx>
#include <Geom_Plane.hxx>
#include <ShapeAnalysis_Surface.hxx>
#include <ShapeConstruct_ProjectCurveOnSurface.hxx>
#include <TopExp.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Iterator.hxx>
#include <TopoDS_Vertex.hxx>
#include <algorithm>
#include <span>
#include <unordered_map>

#include "renderer/scene/vectors.h"

namespace farframe::brep {
namespace {

using Uv = glm::dvec2;

// A wire as a polygon in the surface's parameters.
struct Loop {
  size_t first_side = 0, end_side = 0;
  Uv low{HUGE_VAL}, high{-HUGE_VAL}, widest_gap{0};
  double area = 0;

  bool is_closed() const { return all(lessThanEqual(widest_gap, 0.01 * (high - low))); }
};

class OutlineFinder {
 public:
  OutlineFinder(const TopoDS_Face& face, double tolerance)
      : surface_(BRep_Tool::Surface(face)), plane_(Handle(Geom_Plane)::DownCast(surface_)) {
    if (!plane_) projector_.Init(surface_, tolerance);
    period_ = {surface_->IsUPeriodic() ? surface_->UPeriod() : 0, surface_->IsVPeriodic() ? surface_->VPeriod() : 0};
  }

  Outline run(const TopoDS_Face& face) {
    std::vector<Loop> loops;
    for (TopoDS_Iterator wires(face.Oriented(TopAbs_FORWARD)); wires.More(); wires.Next())
      loops.push_back(follow(wires.Value()));
    const auto is_outer = [](const Loop& loop) { return loop.area > 0; };
    const auto outer = std::ranges::max_element(loops, {}, [](const Loop& loop) { return std::abs(loop.area); });
    const bool is_sound = is_whole_ && std::ranges::all_of(loops, &Loop::is_closed) &&
                          std::ranges::count_if(loops, is_outer) == 1 && is_outer(*outer);
    if (is_sound && period_ != Uv(0)) {
      Uv low(0), high(0);
      surface_->Bounds(low.x, high.x, low.y, high.y);
      move_near(*outer, low + period_ / 2.);
      for (Loop& loop : loops) move_near(loop, (outer->low + outer->high) / 2.);
    }
    return {std::move(sides_), is_sound};
  }

 private:
  // The whole periods that are nearest to an offset.
  Uv whole_periods(const Uv& offset) const {
    const auto along = [&](int i) { return period_[i] > 0 ? std::round(offset[i] / period_[i]) * period_[i] : 0; };
    return {along(0), along(1)};
  }

  void move_near(Loop& loop, const Uv& centre) {
    const Uv shift = whole_periods(centre - (loop.low + loop.high) / 2.);
    if (shift == Uv(0)) return;
    for (size_t i = loop.first_side; i < loop.end_side; ++i) sides_[i].pcurve->Translate(gp_Vec2d(shift.x, shift.y));
    loop.low += shift;
    loop.high += shift;
  }

  // On a periodic surface, each side is moved by whole periods to start where the last one ended. That also gives a
  // seam its two places.
  Loop follow(const TopoDS_Shape& wire) {
    Loop loop{sides_.size()};
    std::vector<Uv> points;
    for (TopoDS_Iterator edges(wire); edges.More(); edges.Next()) {
      Side& side = sides_.emplace_back(Side{TopoDS::Edge(edges.Value())});
      const size_t start = points.size();
      trace(side, points);
      if (start == 0 || start == points.size()) continue;
      const Uv shift = whole_periods(points[start - 1] - points[start]);
      if (shift != Uv(0)) side.pcurve->Translate(gp_Vec2d(shift.x, shift.y));
      for (Uv& point : std::span(points).subspan(start)) point += shift;
      loop.widest_gap = max(loop.widest_gap, abs(points[start] - points[start - 1]));
    }
    loop.end_side = sides_.size();
    if (!points.empty()) loop.widest_gap = max(loop.widest_gap, abs(points.front() - points.back()));
    for (size_t i = 0; i < points.size(); ++i) {
      const Uv from = points[i] - points[0], to = points[(i + 1) % points.size()] - points[0];
      loop.area += (from.x * to.y - from.y * to.x) / 2;
      loop.low = min(loop.low, points[i]);
      loop.high = max(loop.high, points[i]);
    }
    return loop;
  }

  // Makes the side's p-curve, and adds some points along it.
  void trace(Side& side, std::vector<Uv>& points) {
    constexpr int steps = 8;
    double first = 0, last = 0;
    const Handle(Geom_Curve) curve = BRep_Tool::Curve(side.edge, first, last);
    if (curve && !plane_) side.pcurve = project(side.edge, curve, first, last);
    if (plane_ ? !curve : !side.pcurve) {
      is_whole_ = false;
      return;
    }
    if (side.edge.Orientation() == TopAbs_REVERSED) std::swap(first, last);
    for (int step = 0; step <= steps; ++step) {
      const double at = std::lerp(first, last, static_cast<double>(step) / steps);
      Uv& point = points.emplace_back();
      plane_ ? ElSLib::PlaneParameters(plane_->Position(), curve->Value(at), point.x, point.y)
             : side.pcurve->Value(at).Coord(point.x, point.y);
    }
  }

  // Null too for an edge that passes over a pole, which has to be split there.
  Handle(Geom2d_Curve) project(const TopoDS_Edge& edge, Handle(Geom_Curve) curve, double first, double last) {
    Handle(Geom2d_Curve) pcurve;
    const auto reach = [](const TopoDS_Vertex& vertex) { return BRep_Tool::Tolerance(vertex); };
    projector_.Perform(curve, first, last, pcurve, reach(TopExp::FirstVertex(edge)), reach(TopExp::LastVertex(edge)));
    return projector_.Status(ShapeExtend_DONE3) || projector_.Status(ShapeExtend_DONE4) ? nullptr : pcurve;
  }

  Handle(Geom_Surface) surface_;
  Handle(Geom_Plane) plane_;
  ShapeConstruct_ProjectCurveOnSurface projector_;
  Uv period_;  // 0 where it has none.
  std::vector<Side> sides_;
  bool is_whole_ = true;
};

}  // namespace

Outline find_outline(const TopoDS_Face& face, double tolerance) try {
  return OutlineFinder(face, tolerance).run(face);
} catch (const Standard_Failure&) {
  return {};
}

void attach(const Outline& outline, const TopoDS_Face& face) {
  const BRep_Builder builder;
  std::unordered_map<const TopoDS_TShape*, std::vector<const Side*>> uses;
  for (const Side& side : outline.sides) {
    if (side.pcurve) uses[side.edge.TShape().get()].push_back(&side);
  }
  const TopoDS_Face forward = TopoDS::Face(face.Oriented(TopAbs_FORWARD));
  for (const auto& [edge, sides] : uses) {
    if (sides.size() == 1) builder.UpdateEdge(sides[0]->edge, sides[0]->pcurve, forward, 0);
    if (sides.size() != 2 || !outline.is_sound) continue;
    const bool is_first_forward = sides[0]->edge.Orientation() == TopAbs_FORWARD;
    const Side &onward = *sides[is_first_forward ? 0 : 1], &back = *sides[is_first_forward ? 1 : 0];
    builder.UpdateEdge(onward.edge, onward.pcurve, back.pcurve, forward, 0);
  }
}

}  // namespace farframe::brep
