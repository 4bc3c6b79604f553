// What we read of CAD files without Open CASCADE: STEP's syntax, assemblies, styles and triangles, and a FreeCAD
// project, whose parts are zipped here. Any other input stands for a converter's answer.

#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "fuzz/support/walk.h"
#include "renderer/import/cad/freecad.h"
#include "renderer/import/import.h"
#include "renderer/import/reader.h"

bool farframe::fuzz::run(std::string_view input) {
  if (walk_if(is_step, input, "model.step")) return true;
  Files files(input);
  if (files.open(std::string(freecad::document_name))) {
    const Bytes zip = exact_copy(files.zip());
    freecad::read_project(zip.view());
    return true;
  }
  const auto answer = [&](const CadRequest& /*request*/) { return exact_copy(input); };
  try {
    walk(import_model(Bytes(std::string("ISO-10303-21;")), "", {}, files, answer));
  } catch (const Error& error) {
    // A malformed answer is a fault of ours, and is told as one.
    if (error.code() != ErrorCode::render_failed) throw;
    return false;
  }
  return true;
}
