#include "renderer/import/import.h"

#include <algorithm>

#include "base/text.h"
#include "renderer/import/bundle/bundle.h"
#include "renderer/import/bundle/multipart.h"
#include "renderer/import/bundle/zip_archive.h"
#include "renderer/import/files/disk_folder.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/foreign_formats.h"
#include "renderer/import/reader.h"
#include "renderer/import/subject/subject.h"
#include "renderer/import/text_scanner.h"
#include "renderer/import/up_hints.h"

namespace farframe {
namespace {

// How far a format's own up axis can be trusted.
enum class Up {
  declared,   // The file states it, or every program agrees.
  specified,  // The format fixes it, but tools for surveys leave a map's axes as they are.
  assumed,    // Each program does as it likes.
};

struct Format {
  std::string_view endings;  // With spaces between. The first is Model::format, unless the reader sets that.
  bool is_text;              // Its functions get the file as UTF-8.
  bool (*recognizes)(std::string_view bytes);
  Model (*read)(const ModelFile&);
  Up up = Up::declared;
};

// The surest signatures come first.
constexpr Format formats[] = {
    {"glb", false, is_glb, read_gltf, Up::specified},
    {"gltf", true, is_gltf, read_gltf, Up::specified},
    {"3mf", false, is_3mf, read_3mf},
    {"fcstd", false, is_freecad, read_freecad},
    {cad::step_endings, true, is_step, read_step},
    {"brep brp", false, is_brep, read_brep},
    {"iges igs", true, is_iges, read_iges},
    {"bgcode bgc", false, is_binary_gcode, read_binary_gcode},
    {"ply", true, is_ply, read_ply, Up::assumed},
    {"fbx", true, is_fbx, read_fbx},
    {"dae", true, is_collada, read_collada},
    {"amf", true, is_amf, read_amf},
    {"x3d x3dz", true, is_x3d, read_x3d},
    {"3ds", false, is_3ds, read_3ds},
    {"lwo", false, is_lightwave, read_lightwave},
    {"ms3d", false, is_milkshape, read_milkshape},
    {"x", false, is_directx, read_directx},
    {"gcode gco", true, is_gcode, read_gcode},
    {"off", true, is_off, read_off, Up::assumed},
    {"stl", true, is_text_stl, read_text_stl},
    {"obj", true, is_obj, read_obj, Up::assumed},
    {"stl", false, is_binary_stl, read_binary_stl},
};

Model read_as(const Format& format, ModelFile file, const Bytes& text) {
  if (format.is_text) file.bytes = text;
  Model model = format.read(file);
  if (model.format.empty()) model.format = format.endings.substr(0, format.endings.find(' '));
  model.unit = file.options.unit.value_or(model.unit);
  drop_collision_hulls(model);
  std::vector<Instance> instances = flatten(*model.root);
  if (instances.empty()) {
    throw Error(ErrorCode::empty_model, "the {} file holds no triangles, lines or points to draw", model.format);
  }
  const auto named = format.up == Up::assumed ? up_named_in(text.view(), instances) : std::nullopt;
  model.up = format.up != Up::declared && is_in_map_coordinates(instances) ? Axis::z : named.value_or(model.up);
  find_subject(model, std::move(instances));
  return model;
}

[[noreturn]] void refuse_unknown(std::string_view text) {
  std::vector<std::string_view> endings;
  for (const Format& format : formats) {
    const std::string_view ending = format.endings.substr(0, format.endings.find(' '));
    if (std::ranges::find(endings, ending) == endings.end()) endings.push_back(ending);
  }
  std::string start(text.substr(0, 24));
  std::ranges::replace_if(
      start, [](unsigned char c) { return c > '~'; }, '?');
  throw Error(ErrorCode::unknown_format, "this is not a JSON scene, a zip or a model file ({}); it starts with {}",
              list_choices(endings), quote(start));
}

// A damaged file gets a better message from the reader that its name points to.
Model read_by_name(const ModelFile& file, const Bytes& text) {
  for (const Format& format : formats) {
    if (format.is_text != is_plain_text(text.view()) || !has_ending(file.path, format.endings)) continue;
    try {
      return read_as(format, file, text);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::empty_model) throw;
    }
  }
  if (const ForeignFormat* foreign = has_model_ending(file.path) ? nullptr : foreign_format_named({&file.path, 1})) {
    throw refusal_of(*foreign);
  }
  refuse_unknown(text.view());
}

Model read_by_content(const ModelFile& file) {
  const Bytes text = decode_text(file.bytes);
  if (trim(text.view()).empty()) throw Error(ErrorCode::empty_model, "the file is empty");
  // What we refuse goes first, because STL and OBJ have no signature and could claim it.
  if (is_gzip(file.bytes.view())) throw nested_archive_error();
  if (is_zip(file.bytes.view()) && !is_3mf(file.bytes.view()) && !is_freecad(file.bytes.view())) {
    ZipArchive(file.bytes, file.budget).list();  // A damaged one says so instead.
    throw nested_archive_error();
  }
  if (const ForeignFormat* foreign = foreign_format_of(file.bytes.view(), text.view())) throw refusal_of(*foreign);
  for (const Format& format : formats) {
    if (format.recognizes((format.is_text ? text : file.bytes).view())) return read_as(format, file, text);
  }
  return read_by_name(file, text);
}

Model read_one_model(ModelFile file) {
  if (is_gzip(file.bytes.view())) file.bytes = gunzip(file.bytes.view(), *file.budget);
  return read_by_content(file);
}

std::unique_ptr<Folder> open_zip_bundle(const Bytes& file, const std::shared_ptr<UnpackBudget>& budget) {
  if (!is_zip(file.view()) || is_freecad(file.view())) return nullptr;
  auto zip = std::make_unique<ZipArchive>(file, budget);
  return is_3mf_package(*zip) ? nullptr : std::move(zip);
}

std::unique_ptr<Folder> open_bundle(const Bytes& file, const std::shared_ptr<UnpackBudget>& budget) {
  if (!is_multipart(file.view())) return open_zip_bundle(file, budget);
  auto form = std::make_unique<MultipartForm>(file);
  // A form is also how a browser sends one zip.
  auto zip = open_zip_bundle(form->only_file().value_or(Bytes()), budget);
  return zip ? std::move(zip) : std::move(form);
}

}  // namespace

Model import_model(const Bytes& file, const std::string& path, const ModelOptions& options, Folder& folder,
                   const CadConverter& converter) {
  const auto budget = std::make_shared<UnpackBudget>(file.size());
  if (const auto bundle = open_bundle(file, budget))
    return read_bundle({{}, "", options, *bundle, budget, converter}, read_one_model);
  const auto read = [&] { return read_one_model({file, path, options, folder, budget, converter}); };
  auto* disk = dynamic_cast<DiskFolder*>(&folder);
  return disk ? disk->with_notes(read) : read();
}

std::unique_ptr<Folder> open_bundle(const Bytes& file) {
  return open_bundle(file, std::make_shared<UnpackBudget>(file.size()));
}

std::vector<std::string> form_field_names(const Bytes& file) {
  return is_multipart(file.view()) ? MultipartForm(file).field_names() : std::vector<std::string>();
}

bool has_model_ending(std::string_view path) {
  return std::ranges::any_of(formats, [&](const Format& format) { return has_ending(path, format.endings); });
}

}  // namespace farframe
