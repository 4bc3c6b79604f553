#pragma once

#include "renderer/import/cad/document.h"

// FreeCAD's FCStd: a zip with the objects in Document.xml, their looks in GuiDocument.xml, and a BREP file for each.
namespace farframe::freecad {

constexpr std::string_view document_name = "Document.xml";

// An object's shape, which a CAD kernel has yet to mesh. Its file repeats the object's placement, which is to be
// ignored.
struct Shape {
  uint32_t definition;
  Bytes file;
  std::vector<Color> face_colors;  // Empty if they all have the definition's.
};

struct Project {
  cad::Document document;
  std::vector<Shape> shapes;
};

// What FreeCAD showed when the file was saved. Nothing is recomputed.
Project read_project(std::string_view bytes);

}  // namespace farframe::freecad
