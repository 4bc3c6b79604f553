#include "renderer/import/threemf/filaments.h"

#include <algorithm>

#include <simdjson.h>

#include "renderer/import/paths.h"
#include "renderer/import/text_scanner.h"
#include "renderer/import/threemf/xml.h"
#include "renderer/scene/text.h"

namespace farframe::threemf {
namespace {

constexpr size_t most_filaments = 256;

using Colors = std::vector<std::optional<Color>>;

std::optional<Color> filament_color(std::string_view text) {
  auto color = parse_color(text);
  // Clear filament has no alpha at all, but it can be seen.
  if (color) color->a = std::max(color->a, 0.4f);
  return color;
}

Colors read_bambu(const Bytes& file) {
  const Bytes text = decode_text(file);
  simdjson::dom::parser parser;
  simdjson::dom::element settings;
  if (parser.parse(simdjson::padded_string(text.view())).get(settings)) {
    throw Error(ErrorCode::invalid_model, "\"Metadata/project_settings.config\" is not JSON");
  }
  Colors colors;
  simdjson::dom::array list;
  if (settings["filament_colour"].get(list)) return colors;
  for (const simdjson::dom::element item : list) {
    std::string_view color;
    if (colors.size() < most_filaments) colors.push_back(item.get(color) ? std::nullopt : filament_color(color));
  }
  return colors;
}

// The value on a line "key = value", which PrusaSlicer puts after "; ". Empty if there is none.
std::string_view setting(const Bytes& file, std::string_view key) {
  for (TextScanner scanner(file.view()); !scanner.at_end(); scanner.next_line()) {
    std::string_view word = scanner.word();
    if (word == ";") word = scanner.word();
    if (word == key && scanner.word() == "=") return scanner.rest_of_line();
  }
  return {};
}

// An extruder's colour, where one is set, hides its filament's.
Colors read_prusa(const Bytes& file) {
  Colors colors;
  for (const char* key : {"filament_colour", "extruder_colour"}) {
    std::string list(setting(file, key));
    std::erase(list, '"');
    for (size_t i = 0, at = 0; at < list.size() && i < most_filaments; ++i) {
      const size_t end = std::min(list.find(';', at), list.size());
      if (i == colors.size()) colors.emplace_back();
      if (const auto color = filament_color(trim(std::string_view(list).substr(at, end - at)))) colors[i] = color;
      at = end + 1;
    }
  }
  return colors;
}

struct CuraMaterialReader : XmlHandler {
  std::optional<Color> color;

  void start(const Element&) override {}
  void end(std::string_view name, std::string_view text) override {
    if (name == "color_code") color = filament_color(text);
  }
};

// Each extruder lists numbered containers. One is its material's file name, with the printer and nozzle added.
Colors read_cura(const Package& package) {
  std::vector<std::string> extruders = package.find_all("cura/", ".extruder.cfg");
  extruders.resize(std::min(extruders.size(), most_filaments));
  const std::vector<std::string> materials = package.find_all("cura/", ".xml.fdm_material");
  Colors colors;
  for (const std::string& extruder : extruders) {
    const Bytes file = package.open(extruder).value_or(Bytes());
    const size_t position = parse_index(setting(file, "position")).value_or(most_filaments);
    const std::string containers[] = {lower_case(setting(file, "3")), lower_case(setting(file, "4"))};
    std::string best;
    for (const std::string& path : materials) {
      const std::string id = stem_of(stem_of(path));
      const bool matches = containers[0].starts_with(id) || containers[1].starts_with(id);
      if (matches && path.size() > best.size()) best = path;
    }
    if (best.empty() || position >= most_filaments) continue;
    CuraMaterialReader material;
    parse_xml(package.open(best).value_or(Bytes()), best, material);
    colors.resize(std::max(colors.size(), position + 1));
    colors[position] = material.color;
  }
  return colors;
}

}  // namespace

Colors read_filament_colors(const Package& package) {
  if (const auto file = package.open("Metadata/project_settings.config")) return read_bambu(*file);
  if (const auto file = package.open("Metadata/Slic3r_PE.config")) return read_prusa(*file);
  return read_cura(package);
}

}  // namespace farframe::threemf
