#include "renderer/import/assimp/convert.h"
#include "renderer/import/reader.h"

namespace farframe {
namespace {

Model read_as(const assimp::Format& format, const ModelFile& file) {
  return assimp::convert(*assimp::load_scene(file.bytes.view(), format), format, file);
}

// assimp would draw what it had reached.
void check_size(const ModelFile& file, std::string_view name, size_t declared) {
  if (declared <= file.bytes.size()) return;
  throw Error(ErrorCode::invalid_model, "the {} file is cut short: it ends at byte {} of {}", name, file.bytes.size(),
              declared);
}

}  // namespace

// A chunk is a two-byte kind and a four-byte size. The outermost starts with a version, the meshes or the keyframes.
bool is_3ds(std::string_view bytes) {
  if (bytes.size() < 12 || !bytes.starts_with("MM")) return false;
  const auto first = load<uint16_t>(&bytes[6]);
  return (first == 0x0002 || first == 0x3D3D || first == 0xB000) &&
         load<uint32_t>(&bytes[8]) < load<uint32_t>(&bytes[2]);
}

Model read_3ds(const ModelFile& file) {
  check_size(file, "3DS", file.bytes.size() < 6 ? 6 : load<uint32_t>(file.bytes.data() + 2));
  Model model = read_as({.ending = "3ds", .name = "3DS", .root_converts = true}, file);
  model.up = Axis::z;
  return model;
}

bool is_lightwave(std::string_view bytes) {
  if (bytes.size() < 12 || !bytes.starts_with("FORM")) return false;
  const std::string_view kind = bytes.substr(8, 4);
  return kind == "LWO2" || kind == "LWOB" || kind == "LXOB";
}

Model read_lightwave(const ModelFile& file) {
  check_size(file, "LightWave",
             file.bytes.size() < 8 ? 8 : size_t{8} + __builtin_bswap32(load<uint32_t>(file.bytes.data() + 4)));
  if (file.bytes.view().substr(8).starts_with("LWOB")) {
    throw Error(ErrorCode::unknown_format, "LightWave 5 objects are too old to read; export LWO2, OBJ or glTF");
  }
  return read_as({.ending = "lwo", .name = "LightWave", .projects_textures = true}, file);
}

bool is_milkshape(std::string_view bytes) {
  return bytes.starts_with("MS3D000000");
}

Model read_milkshape(const ModelFile& file) {
  return read_as({.ending = "ms3d", .name = "MilkShape"}, file);
}

bool is_directx(std::string_view bytes) {
  return bytes.starts_with("xof 03");
}

Model read_directx(const ModelFile& file) {
  return read_as({.ending = "x", .name = "DirectX", .alpha_is_opacity = true}, file);
}

}  // namespace farframe
