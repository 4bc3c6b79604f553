#include "renderer/brep/step_topology.h"

#include <BRepLib_MakeFace.hxx>
#include <BRep_Builder.hxx>
#include <BRep_Tool.hxx>
#include <Geom_Line.hxx>
#include <Geom_Plane.hxx>
#include <Geom_ToroidalSurface.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Edge.hxx>
#include <TopoDS_Vertex.hxx>
#include <TopoDS_Wire.hxx>
#include <algorithm>
#include <map>
#include <set>

#include "renderer/brep/step_geometry.h"

namespace farframe::brep {
namespace {

using step::Item;
using Edges = std::vector<TopoDS_Shape>;

class BodyBuilder {
 public:
  BodyBuilder(const step::Units& units, const step::Styles& styles) : units_(units), styles_(styles) {}

  Body run(const Item& item) {
    body_.kind = step::is_solid(item) ? Body::Kind::solid : Body::Kind::shells;
    body_.tolerance = units_.uncertainty;
    if (step::is_solid(item)) {
      add_shell(item.attributes_of("MANIFOLD_SOLID_BREP", 1)[0]);
      for (const Item& cavity : item.attributes_of("BREP_WITH_VOIDS", 2)[0].items()) add_shell(cavity);
    } else if (item.type().ends_with("SURFACE_MODEL")) {
      for (const Item& shell : item[1].items()) add_shell(shell);
    } else if (item.type().ends_with("SHELL")) {
      add_shell(item);
    } else {
      body_.kind = Body::Kind::loose_faces;
      for (const Item& face : item.is("GEOMETRIC_SET") ? item[1].items() : std::vector{item}) {
        if (face.type().ends_with("FACE")) add_face(face, {}, false);
      }
    }
    return std::move(body_);
  }

 private:
  void add_shell(Item shell) {
    std::optional<Color> color = styles_.of(shell);
    const bool is_oriented = shell.type().starts_with("ORIENTED_"), is_reversed = is_oriented && shell[3].is_false();
    if (is_oriented) shell = shell[2];
    if (!seen_.insert(shell.id()).second) return;
    if (!color) color = styles_.of(shell);
    if (!shell) body_.lost.emplace_back(fmt::format("set #{}", shell.id()), "it is missing");
    for (const Item& face : shell[1].items()) add_face(face, color, is_reversed);
    ++shell_;
  }

  void add_face(Item item, std::optional<Color> color, bool is_reversed) {
    if (item.is("ORIENTED_FACE")) {
      is_reversed ^= item[3].is_false();
      item = item[2];
    }
    if (!seen_.insert(item.id()).second) return;
    if (const auto own = styles_.of(item)) color = own;
    std::string label = fmt::format("#{}", item.id());
    try {
      TopoDS_Face face =
          item.type().ends_with("_SURFACE") && !item.is("FACE_SURFACE") ? bounded_surface(item) : face_of(item);
      if (is_reversed) face.Reverse();
      body_.faces.push_back({face, std::move(label), color, shell_});
    } catch (const Error& error) {
      body_.lost.emplace_back(std::move(label), error.what());
    } catch (const Standard_Failure&) {
      body_.lost.emplace_back(std::move(label), "its geometry is not valid");
    }
  }

  // Open CASCADE has a face's wires run as they would if it faced the same way as its surface.
  TopoDS_Face face_of(const Item& item) {
    if (!item) item.refuse("is missing");
    const Item bounds = item.attributes_of("FACE", 1)[0], own = item.attributes_of("FACE_SURFACE", 2);
    const Handle(Geom_Surface) surface = own[0] ? make_surface(own[0], units_) : plane_through(bounds[0]);
    // Some programs mean the inside of a torus's spindle by a negative radius.
    const bool is_reversed = own[1].is_false() != (own[0].is("TOROIDAL_SURFACE") && own[0][2].number() < 0);
    std::vector<Edges> loops;
    for (const Item& bound : bounds.items()) {
      Edges edges = edges_of(bound[1]);
      if (bound[2].is_false() != is_reversed) reverse(edges);
      if (!edges.empty()) loops.push_back(std::move(edges));
    }
    return TopoDS::Face(make_face(item, surface, loops).Oriented(is_reversed ? TopAbs_REVERSED : TopAbs_FORWARD));
  }

  // The oldest files have surfaces with outlines, in place of faces.
  TopoDS_Face bounded_surface(const Item& item) {
    if (!item.is("CURVE_BOUNDED_SURFACE")) return make_face(item, make_surface(item, units_), {});
    std::vector<Edges> loops;
    for (const Item& boundary : item[2].items()) {
      Edges& edges = loops.emplace_back();
      for (const Item& segment : boundary[1].items()) {
        const Handle(Geom_Curve) curve = make_curve(segment[2], units_);
        const double first = curve->FirstParameter(), last = curve->LastParameter();
        if (Precision::IsInfinite(last - first)) segment.refuse("has no end");
        edges.push_back(
            make_edge(curve, first, last, make_vertex(curve->Value(first)), make_vertex(curve->Value(last))));
        if (segment[1].is_false()) edges.back().Reverse();
      }
    }
    return make_face(item, make_surface(item[1], units_), loops);
  }

  TopoDS_Face make_face(const Item& item, const Handle(Geom_Surface) & surface, const std::vector<Edges>& loops) {
    TopoDS_Face face;
    if (loops.empty()) {
      double u1 = 0, u2 = 0, v1 = 0, v2 = 0;
      surface->Bounds(u1, u2, v1, v2);
      if (Precision::IsInfinite(u2 - u1) || Precision::IsInfinite(v2 - v1)) item.refuse("has no outline");
      return BRepLib_MakeFace(surface, units_.uncertainty);
    }
    builder_.MakeFace(face, surface, Precision::Confusion());
    for (const Edges& edges : loops) {
      TopoDS_Wire wire;
      builder_.MakeWire(wire);
      for (const TopoDS_Shape& edge : edges) builder_.Add(wire, edge);
      builder_.Add(face, wire);
    }
    return face;
  }

  // By Newell's method, for a polygon that comes with no surface.
  Handle(Geom_Surface) plane_through(const Item& bound) {
    const Item corners = bound[1][1];
    const glm::dvec3 origin = step::read_point(corners[0], units_);
    glm::dvec3 normal(0);
    for (size_t i = 2; i < corners.size(); ++i)
      normal += cross(step::read_point(corners[i - 1], units_) - origin, step::read_point(corners[i], units_) - origin);
    if (!is_finite(normalize(normal))) bound.refuse("has no area");
    return new Geom_Plane(to_xyz(origin), to_xyz(normalize(bound[2].is_false() ? -normal : normal)));
  }

  static void reverse(Edges& edges) {
    std::ranges::reverse(edges);
    for (TopoDS_Shape& edge : edges) edge.Reverse();
  }

  // A loop that is one vertex, such as a cone's tip, has none. Healing finds the tip again.
  Edges edges_of(const Item& loop) {
    Edges edges;
    if (loop.is("VERTEX_LOOP")) return edges;
    if (!loop) loop.refuse("is missing");
    const std::vector<Item> members = loop.attributes_of(loop.is("POLY_LOOP") ? "POLY_LOOP" : "PATH", 1)[0].items();
    for (size_t i = 0; i < members.size(); ++i) {
      const TopoDS_Shape edge =
          loop.is("POLY_LOOP") ? side(members[i], members[(i + 1) % members.size()]) : edge_of(members[i]);
      if (!edge.IsNull()) edges.push_back(edge);
    }
    return edges;
  }

  TopoDS_Shape edge_of(Item item) {
    bool is_reversed = false;
    for (int depth = 0; depth < 4 && item.is("ORIENTED_EDGE"); ++depth) {
      is_reversed ^= item[4].is_false();
      item = item[3];
    }
    if (!item.is("EDGE_CURVE")) item.refuse("is missing, or is not an edge");
    // An edge runs the way of its curve.
    const bool is_against_curve = item[4].is_false();
    auto known = edges_.find({item.id(), 0});
    if (known == edges_.end()) {
      const TopoDS_Vertex from = vertex_at(item[is_against_curve ? 2 : 1][1]),
                          to = vertex_at(item[is_against_curve ? 1 : 2][1]);
      known = edges_.emplace(std::pair(item.id(), 0), edge_between(make_curve(item[3], units_), from, to)).first;
    }
    return known->second.Oriented(is_reversed != is_against_curve ? TopAbs_REVERSED : TopAbs_FORWARD);
  }

  TopoDS_Shape side(const Item& from, const Item& to) {
    if (from.id() > to.id()) return side(to, from).Reversed();
    const auto [known, is_new] = edges_.try_emplace({from.id(), to.id()});
    const TopoDS_Vertex start = vertex_at(from), end = vertex_at(to);
    const gp_Vec way(BRep_Tool::Pnt(start), BRep_Tool::Pnt(end));
    if (is_new && way.Magnitude() > Precision::Confusion())
      known->second = make_edge(new Geom_Line(BRep_Tool::Pnt(start), way), 0, way.Magnitude(), start, end);
    return known->second;
  }

  // Null if it has no length.
  TopoDS_Edge edge_between(Handle(Geom_Curve) curve, const TopoDS_Vertex& from, const TopoDS_Vertex& to) {
    const gp_Pnt start = BRep_Tool::Pnt(from), end = BRep_Tool::Pnt(to);
    const auto [first, last] = find_stretch(curve, start, end, units_.uncertainty);
    const bool is_point = start.IsEqual(end, Precision::Confusion()) &&
                          start.IsEqual(curve->Value((first + last) / 2), Precision::Confusion());
    return is_point ? TopoDS_Edge() : make_edge(curve, first, last, from, to);
  }

  TopoDS_Edge make_edge(const Handle(Geom_Curve) & curve, double first, double last, const TopoDS_Vertex& from,
                        const TopoDS_Vertex& to) {
    TopoDS_Edge edge;
    builder_.MakeEdge(edge, curve, Precision::Confusion());
    builder_.Add(edge, from.Oriented(TopAbs_FORWARD));
    builder_.Add(edge, to.Oriented(TopAbs_REVERSED));
    builder_.Range(edge, first, last);
    // A vertex must reach the ends of all its edges.
    builder_.UpdateVertex(from, 1.001 * BRep_Tool::Pnt(from).Distance(curve->Value(first)));
    builder_.UpdateVertex(to, 1.001 * BRep_Tool::Pnt(to).Distance(curve->Value(last)));
    return edge;
  }

  TopoDS_Vertex vertex_at(const Item& point) {
    TopoDS_Vertex& vertex = vertices_[point.id()];
    if (vertex.IsNull()) vertex = make_vertex(to_xyz(step::read_point(point, units_)));
    return vertex;
  }

  TopoDS_Vertex make_vertex(const gp_Pnt& point) {
    TopoDS_Vertex vertex;
    builder_.MakeVertex(vertex, point, Precision::Confusion());
    return vertex;
  }

  const step::Units& units_;
  const step::Styles& styles_;
  BRep_Builder builder_;
  Body body_;
  size_t shell_ = 0;
  std::set<uint64_t> seen_;
  std::unordered_map<uint64_t, TopoDS_Vertex> vertices_;         // By the id of the point.
  std::map<std::pair<uint64_t, uint64_t>, TopoDS_Shape> edges_;  // By its id, or by those of a polygon's corners.
};

}  // namespace

Body build_body(const step::Body& source, const step::Styles& styles) {
  return BodyBuilder(source.units, styles).run(source.item);
}

}  // namespace farframe::brep
