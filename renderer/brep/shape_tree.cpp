#include "renderer/brep/shape_tree.h"

#include <BRepBuilderAPI_Copy.hxx>
#include <BRep_Builder.hxx>
#include <TopExp.hxx>
#include <TopExp_Explorer.hxx>
#include <TopTools_IndexedMapOfShape.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Compound.hxx>
#include <TopoDS_Iterator.hxx>

#include "base/limits.h"

namespace farframe::brep {
namespace {

Label label_of(const TopoDS_Shape& shape, const Labels& labels) {
  const auto found = labels.find(shape.TShape().get());
  return found == labels.end() ? Label() : found->second;
}

glm::dmat4 to_matrix(const gp_Trsf& transform) {
  glm::dmat4 matrix(1);
  for (int column = 0; column < 4; ++column) {
    for (int row = 0; row < 3; ++row) matrix[column][row] = transform.Value(row + 1, column + 1);
  }
  return matrix;
}

TopoDS_Compound empty_compound() {
  TopoDS_Compound compound;
  BRep_Builder().MakeCompound(compound);
  return compound;
}

}  // namespace

Labels paint_faces(const TopoDS_Shape& shape, std::span<const Color> colors) {
  Labels labels;
  TopTools_IndexedMapOfShape faces;
  if (!colors.empty()) TopExp::MapShapes(shape, TopAbs_FACE, faces);
  if (std::cmp_not_equal(faces.Extent(), colors.size())) return labels;
  for (int i = 0; i < faces.Extent(); ++i) labels[faces(i + 1).TShape().get()].color = colors[i];
  return labels;
}

void ShapeTree::add(uint32_t definition, const TopoDS_Shape& shape, const Labels& labels) {
  if (shape.IsNull() || shape.ShapeType() > TopAbs_FACE) return;
  const cad::Use use = use_of(shape, labels, 0);
  document_.definitions[definition].uses.push_back(use);
}

cad::Use ShapeTree::use_of(const TopoDS_Shape& shape, const Labels& labels, int depth) {
  const std::pair key(shape.TShape(), shape.Orientation());
  if (!defined_.contains(key)) {
    const TopoDS_Shape unplaced = shape.Located({});
    const uint32_t index =
        shape.ShapeType() < TopAbs_SOLID ? define(unplaced, labels, depth) : define_body(unplaced, labels);
    defined_[key] = index;
  }
  return {defined_[key], "", to_matrix(shape.Location())};
}

uint32_t ShapeTree::define(const TopoDS_Shape& shape, const Labels& labels, int depth) {
  if (depth > limits::node_depth)
    throw Error(ErrorCode::limit_exceeded, "nodes are nested more than {} deep", limits::node_depth);
  const Label label = label_of(shape, labels);
  cad::Definition definition{.name = label.name, .is_body = label.name.empty(), .color = label.color};
  TopoDS_Compound loose = empty_compound();
  for (TopoDS_Iterator members(shape); members.More(); members.Next()) {
    const TopoDS_Shape& member = members.Value();
    if (member.ShapeType() == TopAbs_FACE) BRep_Builder().Add(loose, member);
    if (member.ShapeType() < TopAbs_FACE) definition.uses.push_back(use_of(member, labels, depth + 1));
  }
  if (loose.NbChildren() > 0) definition.uses.push_back({define_body(loose, labels)});
  return document_.add(std::move(definition));
}

uint32_t ShapeTree::define_body(const TopoDS_Shape& shape, const Labels& labels) {
  using enum Body::Kind;
  const bool is_solid = shape.ShapeType() == TopAbs_SOLID;
  Body body{is_solid ? solid : shape.ShapeType() == TopAbs_SHELL ? shells : loose_faces};
  size_t shell = 0;
  const auto add_faces = [&](const TopoDS_Shape& holder) {
    for (TopExp_Explorer faces(holder, TopAbs_FACE); faces.More(); faces.Next()) {
      const Label own = label_of(faces.Current(), labels);
      body.faces.push_back({TopoDS::Face(faces.Current()), std::to_string(body.faces.size() + 1),
                            own.color ? own.color : label_of(holder, labels).color, shell});
    }
    ++shell;
  };
  for (TopoDS_Iterator members(shape); is_solid && members.More(); members.Next()) add_faces(members.Value());
  if (!is_solid) add_faces(shape);
  const Label label = label_of(shape, labels);
  const uint32_t index = document_.add({.name = label.name, .is_body = true, .color = label.color});
  bodies_.push_back({index, shape, std::move(body)});
  return index;
}

std::pair<uint32_t, Body> ShapeTree::body(size_t index) const {
  const Found& found = bodies_[index];
  // Meshing writes to faces and edges, and only reads their geometry.
  const BRepBuilderAPI_Copy copy(found.shape, false, true);
  Body body = found.body;
  for (Face& face : body.faces)
    face.shape = TopoDS::Face(copy.ModifiedShape(face.shape).Oriented(face.shape.Orientation()));
  return {found.definition, std::move(body)};
}

}  // namespace farframe::brep
