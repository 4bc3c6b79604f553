#pragma once

#include <map>

#include "renderer/brep/body.h"
#include "renderer/import/cad/document.h"

namespace farframe::brep {

struct Label {
  std::string name;
  std::optional<Color> color;
};
// A shape has its label wherever it is placed.
using Labels = std::map<const TopoDS_TShape*, Label>;

// `colors` is empty, or has one for each face, in Open CASCADE's order.
Labels paint_faces(const TopoDS_Shape& shape, std::span<const Color> colors);

// Turns compounds into a document's definitions, and lists the bodies in them.
class ShapeTree {
 public:
  explicit ShapeTree(cad::Document& document) : document_(document) {}

  void add(uint32_t definition, const TopoDS_Shape& shape, const Labels& labels);

  size_t body_count() const { return bodies_.size(); }
  // With the number of its definition. Any thread may call it.
  std::pair<uint32_t, Body> body(size_t index) const;

 private:
  struct Found {
    uint32_t definition;
    TopoDS_Shape shape;
    Body body;  // Its faces are those of `shape`, which other bodies may share.
  };

  cad::Use use_of(const TopoDS_Shape& shape, const Labels& labels, int depth);
  uint32_t define(const TopoDS_Shape& shape, const Labels& labels, int depth);
  uint32_t define_body(const TopoDS_Shape& shape, const Labels& labels);

  cad::Document& document_;
  std::map<std::pair<Handle(TopoDS_TShape), TopAbs_Orientation>, uint32_t> defined_;
  std::vector<Found> bodies_;
};

}  // namespace farframe::brep
