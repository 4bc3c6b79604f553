#include <algorithm>

#include "base/text.h"
#include "renderer/import/bundle/zip_archive.h"
#include "renderer/import/cad/assemble.h"
#include "renderer/import/cad/freecad.h"
#include "renderer/import/cad/step/assembly.h"
#include "renderer/import/files/companions.h"

namespace farframe {
namespace {

constexpr size_t start_size = 4096;

}  // namespace

// Some programs put a comment first.
bool is_step(std::string_view text) {
  std::string_view start = trim(text.substr(0, start_size));
  while (start.starts_with("/*") && start.find("*/") != std::string_view::npos)
    start = trim(start.substr(start.find("*/") + 2));
  return equal_ignoring_case(start.substr(0, step::signature.size()), step::signature);
}

Model read_step(const ModelFile& file) {
  // A building model has the same syntax, and none of the same entities.
  const std::string header = lower_case(file.bytes.view().substr(0, start_size));
  if (const size_t schema = header.find("file_schema");
      schema < header.size() && header.substr(schema, 24).find("'ifc") != std::string::npos)
    throw Error(ErrorCode::unknown_format, "this is an IFC file, which Farframe does not draw; export it as GLB");
  return cad::assemble(file, "step");
}

std::vector<std::string> step_companions(const ModelFile& file) {
  const Bytes text = cad::unpacked_step(file.bytes, file.budget);
  std::vector<std::string> paths;
  Companions companions(file.folder);
  for (const cad::Definition& definition : cad::decode(cad::outline({"step", text.view()}).view()).definitions) {
    const auto found = definition.file.empty() ? std::nullopt : companions.find(definition.file, file.path);
    if (found && found->path != file.path) paths.push_back(found->path);
  }
  return paths;
}

// Its lines are 80-column cards, the first numbered 1 in the Start section.
bool is_iges(std::string_view text) {
  const std::string_view card = text.substr(0, 80);
  if (card.size() < 80 || card.find_first_of(std::string_view("\n\0", 2)) != std::string_view::npos) return false;
  return card[72] == 'S' && parse_number(trim(card.substr(73))) == 1;
}

Model read_iges(const ModelFile& file) {
  // Its last card is the Terminate section's. Open CASCADE would draw what it had reached.
  const std::string_view text = file.bytes.view();
  const std::string_view end = text.substr(text.size() - std::min(text.size(), start_size));
  const size_t letter = end.find_last_not_of(std::string_view("0123456789 \r\n\x1A\0", 15));
  if (letter == std::string_view::npos || end[letter] != 'T' || end.size() - letter < 8)
    throw Error(ErrorCode::invalid_model, "the IGES file is cut short: it has no Terminate section");
  return cad::assemble(file, "iges");
}

bool is_brep(std::string_view bytes) {
  std::string_view start = trim(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0, start_size));
  return start.starts_with("DBRep_DrawableShape") || start.starts_with("CASCADE Topology V") ||
         start.starts_with("Open CASCADE Topology V");
}

Model read_brep(const ModelFile& file) {
  return cad::assemble(file, "brep");
}

// FreeCAD opens only a zip that starts with its document.
bool is_freecad(std::string_view bytes) {
  constexpr size_t name_size_at = 26, name_at = 30;
  return is_zip(bytes) && bytes.size() > name_at &&
         bytes.substr(name_at, load<uint16_t>(&bytes[name_size_at])) == freecad::document_name;
}

Model read_freecad(const ModelFile& file) {
  return cad::assemble(file, "fcstd");
}

Bytes cad::outline(const CadRequest& request) {
  if (request.format == "fcstd") return Bytes(encode(freecad::read_project(request.file).document));
  if (request.format != "step") return Bytes(encode({}));
  const step::ExchangeFile file(request.file);
  return Bytes(encode(step::read_assembly(file).document));
}

}  // namespace farframe
