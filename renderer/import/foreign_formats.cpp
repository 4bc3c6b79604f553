#include "renderer/import/foreign_formats.h"

#include <algorithm>

#include "base/text.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/text_scanner.h"

namespace farframe {
namespace {

using namespace std::string_view_literals;
using Text = std::string_view;

bool has_at(Text start, size_t offset, Text signature) {
  return start.size() >= offset && start.substr(offset).starts_with(signature);
}

bool starts_with_any(Text start, std::initializer_list<Text> signatures) {
  return std::ranges::any_of(signatures, [&](Text signature) { return start.starts_with(signature); });
}

bool is_markup_with(Text start, Text tag) {
  return trim(start).starts_with('<') && is_plain_text(start) && lower_case(start).find(tag) != Text::npos;
}

bool is_blender(Text start) {
  return starts_with_any(start, {"BLENDER-v", "BLENDER_v", "BLENDER-V", "BLENDER_V", "BLENDER17-"});
}

// "BM" could start an STL header too, so the size of the second header must follow.
bool is_bitmap(Text start) {
  return start.starts_with("BM") && has_at(start, 6, "\0\0\0\0"sv) && has_at(start, 15, "\0\0\0"sv) && start[14] != 0;
}

bool is_image(Text start) {
  return starts_with_any(start, {"\x89PNG\r\n", "\xFF\xD8\xFF", "GIF87a", "GIF89a", "II*\0"sv, "MM\0*"sv, "8BPS\0"sv,
                                 "#?RADIANCE", "#?RGBE", "v/1\x01"}) ||
         (start.starts_with("RIFF") && has_at(start, 8, "WEBP")) || has_at(start, 4, "ftypheic") ||
         has_at(start, 4, "ftypavif") || is_bitmap(start);
}

constexpr Text export_mesh = "export it as STL, 3MF or GLB";
constexpr Text export_solid = "export it as STEP, STL, 3MF or GLB";
constexpr Text export_scene = "export it as GLB";
constexpr Text repack = "unpack it, and send the model or a zip";
constexpr Text send_model = "send a 3D model, such as an STL, 3MF or GLB file";

// Those most like a model come first.
constexpr ForeignFormat foreign_formats[] = {
    {"a USD or USDZ file", export_scene, "usd usda usdc usdz",
     [](Text s) {
       return starts_with_any(s, {"#usda ", "PXR-USDC"});
     }},
    {"a Blender file", export_scene, "blend blend1", is_blender},
    {"a SketchUp file", export_scene, "skp",
     [](Text s) { return s.starts_with("\xFF\xFE\xFF\x0ES\0k\0e\0t\0c\0h\0U\0p\0"sv); }},
    {"a SolidWorks file", export_solid, "sldprt sldasm", nullptr},
    {"a SolidWorks, Inventor, 3ds Max or other compound document", export_solid, "ipt iam max",
     [](Text s) { return s.starts_with("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"); }},
    {"a Rhino file", export_solid, "3dm", [](Text s) { return s.starts_with("3D Geometry File Format "); }},
    {"an AutoCAD DWG file", export_mesh, "dwg",
     [](Text s) { return s.starts_with("AC10") && has_at(s, 6, "\0\0\0\0\0"sv) && !has_at(s, 11, "\0\0\0\0\0\0"sv); }},
    {"a DXF file", export_mesh, "dxf", nullptr},
    {"a Fusion file", export_solid, "f3d f3z", nullptr},
    {"a CATIA file", export_solid, "catpart catproduct", [](Text s) { return s.starts_with("V5_CFV2\0"sv); }},
    {"a Parasolid file", export_solid, "x_t x_b", [](Text s) { return s.starts_with("**ABCDEFGHIJKLMNOPQRSTUVWXYZ"); }},
    {"an OpenSCAD program", export_mesh, "scad", nullptr},
    {"a VRML file, or X3D that is not XML", export_scene, "wrl vrml x3dv x3db", nullptr},
    {"a Maya file", export_scene, "ma mb", [](Text s) { return s.starts_with("//Maya ASCII"); }},
    {"a Cinema 4D file", export_scene, "c4d", nullptr},
    {"a ZBrush file", export_scene, "ztl zpr", nullptr},
    {"an Alembic file", export_scene, "abc", [](Text s) { return s.starts_with("Ogawa\xFF"); }},
    {"a sliced file for a resin printer", "send the STL that it was sliced from", "ctb sl1 sl1s goo photon", nullptr},
    {"a RAR archive", repack, "rar", [](Text s) { return s.starts_with("Rar!\x1A\x07"); }},
    {"a 7z archive", repack, "7z", [](Text s) { return s.starts_with("7z\xBC\xAF\x27\x1C"); }},
    {"a tar archive", repack, "tar tgz",
     [](Text s) { return has_at(s, 257, "ustar\0"sv) || has_at(s, 257, "ustar  \0"sv); }},
    {"an xz or bzip2 archive", repack, "xz bz2",
     [](Text s) {
       return s.starts_with(
                  "\xFD"
                  "7zXZ") ||
              (s.starts_with("BZh") && has_at(s, 4, "1AY&SY"));
     }},
    {"a compressed Blender file or other Zstandard data", "export it as GLB, or unpack it", "zst",
     [](Text s) { return s.starts_with("\x28\xB5\x2F\xFD"); }},
    {"a Git LFS pointer", "fetch the file itself with \"git lfs pull\"", "",
     [](Text s) { return s.starts_with("version https://git-lfs"); }},
    {"a material library", "send it in a zip with its OBJ file", "mtl", nullptr},
    {"a web page", "download the model file itself, not the page that links to it", "html htm",
     [](Text s) { return is_markup_with(s, "<!doctype html") || is_markup_with(s, "<html"); }},
    {"a PDF document", send_model, "pdf", [](Text s) { return s.starts_with("%PDF-"); }},
    {"an SVG drawing", send_model, "svg", [](Text s) { return is_markup_with(s, "<svg"); }},
    {"an image", send_model, "png jpg jpeg gif webp bmp tif tiff tga psd hdr exr heic avif", is_image},
};

}  // namespace

const ForeignFormat* foreign_format_of(std::string_view bytes, std::string_view text) {
  constexpr size_t start_size = 2048;
  for (const ForeignFormat& format : foreign_formats) {
    if (!format.recognizes) continue;
    if (format.recognizes(bytes.substr(0, start_size))) return &format;
    if (text.data() != bytes.data() && format.recognizes(text.substr(0, start_size))) return &format;
  }
  return nullptr;
}

const ForeignFormat* foreign_format_named(std::span<const std::string> paths) {
  for (const ForeignFormat& format : foreign_formats) {
    if (std::ranges::any_of(paths, [&](Text path) { return has_ending(path, format.endings); })) return &format;
  }
  return nullptr;
}

Error refusal_of(const ForeignFormat& format) {
  return {ErrorCode::unknown_format, "this is {}, which Farframe does not draw; {}", format.name, format.advice};
}

}  // namespace farframe
