#include "renderer/import/import.h"

#include "renderer/import/obj/obj.h"
#include "renderer/import/stl/stl.h"
#include "renderer/import/text_scanner.h"
#include "renderer/scene/text.h"

namespace farframe {
namespace {

struct Format {
  std::string_view ending;
  bool is_text;
  bool (*recognizes)(std::string_view bytes);
  Model (*read)(const ModelFile&);
};

// The surest signatures come first.
constexpr Format formats[] = {
    {"stl", true, is_text_stl, read_text_stl},
    {"obj", true, is_obj, read_obj},
    {"stl", false, is_binary_stl, read_binary_stl},
};

Model read_as(const Format& format, ModelFile file, const Bytes& text) {
  if (format.is_text) file.bytes = text;
  Model model = format.read(file);
  model.format = format.ending;
  return model;
}

Model read_any(const ModelFile& file) {
  const Bytes text = decode_text(file.bytes);
  for (const Format& format : formats) {
    if (format.recognizes((format.is_text ? text : file.bytes).view())) return read_as(format, file, text);
  }
  if (trim(text.view()).empty()) throw Error(ErrorCode::empty_model, "the file is empty");
  // A damaged file gets a better message from the reader that its name points to.
  for (const Format& format : formats) {
    if (!format.is_text && !is_plain_text(text.view()) &&
        lower_case(file.path).ends_with(fmt::format(".{}", format.ending))) {
      return read_as(format, file, text);
    }
  }
  throw Error(ErrorCode::unknown_format, "this is not a JSON scene, an STL file or an OBJ file; it starts with {}",
              quote(text.view().substr(0, 24)));
}

}  // namespace

Model import_model(const Bytes& file, const std::string& path, const ModelOptions& options, Folder& folder) {
  Model model = read_any({file, path, options, folder});
  if (flatten(*model.root).empty()) {
    throw Error(ErrorCode::empty_model, "the {} file holds no triangles, lines or points to draw", model.format);
  }
  return model;
}

}  // namespace farframe
