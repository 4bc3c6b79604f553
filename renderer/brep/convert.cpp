#include "renderer/brep/convert.h"

#include <Message.hxx>
#include <Message_Messenger.hxx>
#include <Standard_Failure.hxx>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/brep/healing.h"
#include "renderer/brep/measures.h"
#include "renderer/brep/meshing.h"
#include "renderer/brep/shape_files.h"
#include "renderer/brep/shape_tree.h"
#include "renderer/brep/step_topology.h"
#include "renderer/import/cad/freecad.h"

namespace farframe::brep {
namespace {

using Boxes = std::vector<std::optional<Box<double>>>;  // By definition.

// Works out the boxes that are not yet known. The readers have refused a tree that is too deep.
const Box<double>& enclose(const cad::Document& document, uint32_t index, Boxes& boxes) {
  if (boxes[index]) return *boxes[index];
  Box<double> whole;
  for (const cad::Use& use : document.definitions[index].uses) {
    const Box<double>& part = enclose(document, use.definition, boxes);
    for (int corner = 0; corner < 8 && !part.empty(); ++corner)
      whole.add(
          transform_point(use.transform, mix(part.min, part.max, glm::bvec3(corner & 1, corner & 2, corner & 4))));
  }
  return boxes[index].emplace(whole);
}

double diagonal_of(const Box<double>& box) {
  return is_finite(box.size()) ? length(box.size()) : 0;
}

// Fills in the definitions of `count` bodies, side by side. `make` gives a body and the number of its definition.
template <class Make>
void mesh_bodies(cad::Document& document, size_t count, bool with_measures, const Make& make) {
  std::vector<std::pair<uint32_t, Body>> bodies(count);
  Boxes boxes(document.definitions.size());
  parallel_for(count, [&](size_t i) {
    bodies[i] = make(i);
    boxes[bodies[i].first] = box_of(bodies[i].second);
  });
  const double model_diagonal = diagonal_of(enclose(document, 0, boxes));
  std::vector<Warnings> warnings(count);
  parallel_for(count, [&](size_t i) {
    auto [index, body] = std::move(bodies[i]);
    cad::Definition& definition = document.definitions[index];
    const std::vector<FaceMesh> meshes = mesh_faces(body, diagonal_of(*boxes[index]), model_diagonal);
    definition.patches = join_by_color(body, meshes);
    if (with_measures) definition.measures = measure(body, meshes);
    const std::string owner = definition.name.empty() ? "" : " of " + quote(definition.name);
    for (const auto& [label, cause] : body.lost)
      warnings[i].add("missing_face", "the face {}{} leaves a hole: {}", label, owner, cause);
  });
  for (const Warnings& some : warnings) document.warnings.add(some);
}

cad::Document convert_step(const CadRequest& request) {
  const step::ExchangeFile file(request.file);
  step::Assembly assembly = step::read_assembly(file);
  mesh_bodies(assembly.document, assembly.bodies.size(), request.with_measures, [&](size_t i) {
    Body body = build_body(assembly.bodies[i], assembly.styles);
    heal(body);
    return std::pair(assembly.bodies[i].definition, std::move(body));
  });
  return std::move(assembly.document);
}

cad::Document convert_shapes(const CadRequest& request) {
  cad::Document document;
  ShapeTree tree(document);
  if (request.format == "fcstd") {
    freecad::Project project = freecad::read_project(request.file);
    document = std::move(project.document);
    for (const freecad::Shape& saved : project.shapes) {
      const TopoDS_Shape shape = read_brep_file(saved.file.view()).Located({});
      tree.add(saved.definition, shape, paint_faces(shape, saved.face_colors));
    }
  } else if (request.format == "iges") {
    const auto [shape, labels] = read_iges_file(request.file, document.warnings);
    tree.add(0, shape, labels);
  } else {
    tree.add(0, read_brep_file(request.file), {});
  }
  mesh_bodies(document, tree.body_count(), request.with_measures, [&](size_t i) { return tree.body(i); });
  return document;
}

}  // namespace

cad::Document convert(const CadRequest& request) try {
  // It would print its remarks.
  Message::DefaultMessenger()->ChangePrinters().Clear();
  return request.format == "step" ? convert_step(request) : convert_shapes(request);
} catch (const Standard_Failure& failure) {
  throw Error(ErrorCode::invalid_model, "the {} file can't be read: Open CASCADE says {}", request.format,
              quote(failure.GetMessageString()));
}

}  // namespace farframe::brep
