#include "base/text.h"
#include "renderer/import/assimp/convert.h"
#include "renderer/import/reader.h"

namespace farframe {
namespace {

// The start tag of the outermost element, in lower case. Empty unless the text is XML with that element.
std::string root_tag(std::string_view text, std::string_view name) {
  const std::string start = lower_case(trim(text.substr(0, 8192)));
  size_t at = start.starts_with('<') ? 0 : std::string::npos;
  while (at < start.size() && (start[at + 1] == '?' || start[at + 1] == '!'))
    at = start.find('<', start.compare(at, 4, "<!--") == 0 ? start.find("-->", at) : at + 1);
  if (at == std::string::npos) return "";
  const std::string tag = start.substr(at + 1, start.find('>', at) - at - 1);
  return tag.substr(0, tag.find_first_of(" \t\r\n")) == name ? tag : "";
}

}  // namespace

bool is_amf(std::string_view text) {
  return !root_tag(text, "amf").empty();
}

Model read_amf(const ModelFile& file) {
  const assimp::Format format{.ending = "amf", .name = "AMF"};
  Model model = assimp::convert(*assimp::load_scene(file.bytes.view(), format), format, file);
  model.up = Axis::z;
  model.unit = "millimeter";
  const std::string tag = root_tag(file.bytes.view(), "amf");
  for (const auto& [written, unit] :
       {std::pair{"inch", "inch"}, {"feet", "foot"}, {"meter", "meter"}, {"micron", "micron"}}) {
    for (const char mark : {'"', '\''}) {
      if (tag.find(fmt::format("{0}{1}{0}", mark, written)) != std::string::npos) model.unit = unit;
    }
  }
  return model;
}

bool is_x3d(std::string_view text) {
  return !root_tag(text, "x3d").empty();
}

Model read_x3d(const ModelFile& file) {
  // assimp would give an empty scene.
  if (lower_case(file.bytes.view().substr(file.bytes.view().rfind("</") + 1, 4)) != "/x3d")
    throw Error(ErrorCode::invalid_model, "the X3D file is cut short: it does not end with </X3D>");
  const assimp::Format format{.ending = "x3d", .name = "X3D"};
  Model model = assimp::convert(*assimp::load_scene(file.bytes.view(), format), format, file);
  model.unit = "meter";
  return model;
}

}  // namespace farframe
