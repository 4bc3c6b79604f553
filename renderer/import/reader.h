#pragma once

#include "renderer/import/cad/converter.h"
#include "renderer/import/files/folder.h"
#include "renderer/scene/model.h"

// Each format has a function that knows it by its content, and a reader. They are defined in the format's folder.
namespace farframe {

class UnpackBudget;

// What import_model hands to the reader of one format.
struct ModelFile {
  Bytes bytes;
  std::string path;
  const ModelOptions& options;
  Folder& folder;
  // What the whole upload may still unpack to, for formats that are archives.
  std::shared_ptr<UnpackBudget> budget;
  CadConverter converter;
};

// Whether this UTF-8 text is a JSON object with the top-level key "asset", which every glTF file has and no scene does.
// It allocates nothing and does not check that the JSON is valid.
bool is_gltf(std::string_view text);
bool is_glb(std::string_view bytes);
// Reads either form.
Model read_gltf(const ModelFile& file);

bool is_3mf(std::string_view bytes);
// Whether the files of a zip are those of a 3MF.
bool is_3mf_package(Folder& zip);
Model read_3mf(const ModelFile& file);

bool is_ply(std::string_view bytes);
Model read_ply(const ModelFile& file);

// Binary or text, from version 7.
bool is_fbx(std::string_view bytes);
Model read_fbx(const ModelFile& file);

bool is_collada(std::string_view text);
Model read_collada(const ModelFile& file);

bool is_gcode(std::string_view text);
Model read_gcode(const ModelFile& file);

bool is_binary_gcode(std::string_view bytes);
Model read_binary_gcode(const ModelFile& file);

bool is_off(std::string_view text);
Model read_off(const ModelFile& file);

bool is_binary_stl(std::string_view bytes);
Model read_binary_stl(const ModelFile& file);

bool is_text_stl(std::string_view text);
Model read_text_stl(const ModelFile& file);

bool is_obj(std::string_view text);
Model read_obj(const ModelFile& file);

// The formats that a CadConverter meshes for us.
bool is_step(std::string_view text);
Model read_step(const ModelFile& file);
// The paths of the files in the folder that a STEP assembly is made of, without those that they name in turn.
std::vector<std::string> step_companions(const ModelFile& file);

bool is_iges(std::string_view text);
Model read_iges(const ModelFile& file);

bool is_brep(std::string_view bytes);
Model read_brep(const ModelFile& file);

bool is_freecad(std::string_view bytes);
Model read_freecad(const ModelFile& file);

// The formats that assimp reads for us. It sees the one file, and only that format's importer runs.
bool is_3ds(std::string_view bytes);
Model read_3ds(const ModelFile& file);

bool is_lightwave(std::string_view bytes);
Model read_lightwave(const ModelFile& file);

bool is_milkshape(std::string_view bytes);
Model read_milkshape(const ModelFile& file);

bool is_directx(std::string_view bytes);
Model read_directx(const ModelFile& file);

bool is_amf(std::string_view text);
Model read_amf(const ModelFile& file);

bool is_x3d(std::string_view text);
Model read_x3d(const ModelFile& file);

}  // namespace farframe
