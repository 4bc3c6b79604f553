#include "renderer/import/threemf/filaments.h"

#include <algorithm>

#include "base/text.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/threemf/xml.h"

namespace farframe::threemf {
namespace {

constexpr size_t most_filaments = 272;  // The most that PrusaSlicer's paint can name.

using Colors = std::vector<std::optional<Color>>;

std::optional<Color> filament_color(std::string_view text) {
  auto color = parse_color(text);
  // Clear filament has no alpha at all, but it can be seen.
  if (color) color->a = std::max(color->a, 0.4f);
  return color;
}

// Filaments count from 1.
void set_color(Colors& colors, size_t filament, const std::optional<Color>& color) {
  if (filament == 0 || filament > most_filaments) return;
  colors.resize(std::max(colors.size(), filament));
  if (color) colors[filament - 1] = color;
}

void set_colors(Colors& colors, const JsonValue& list) {
  size_t filament = 0;
  for (const JsonValue& item : items_of(list)) set_color(colors, ++filament, filament_color(text_of(item)));
}

// PrusaSlicer mixes a colour by taking filaments in turn, layer by layer, and numbers each mix as a further extruder.
void set_extruders(Colors& colors, const JsonValue& extruders) {
  for (const JsonValue& extruder : items_of(extruders)) {
    std::optional<Color> color = filament_color(text_of(extruder["color"]));
    Color sum(0);
    float total = 0;
    for (const JsonValue& component : items_of(extruder["components"])) {
      const size_t index = index_of(component["extruder"]).value_or(0) - size_t{1};
      if (index >= colors.size()) continue;
      const std::optional<Color>& ingredient = colors[index];
      const auto share = static_cast<float>(std::clamp(number_of(component["ratio"]).value_or(1), 0.0, 1e6));
      if (!ingredient) continue;
      sum += share * *ingredient;
      total += share;
    }
    if (!color && total > 0) color = sum / total;
    set_color(colors, index_of(extruder["id"]).value_or(0), color);
  }
}

// An extruder's colour, where one is set, hides its filament's.
Colors read_prusa(const Bytes& file, const JsonValue& mixes) {
  Colors colors;
  const auto set_from = [&](std::string_view key) {
    std::string list(setting(file, key));
    std::erase(list, '"');
    size_t filament = 0;
    for (const std::string_view item : split_list(list, ';', most_filaments))
      set_color(colors, ++filament, filament_color(item));
  };
  set_from("filament_colour");
  set_extruders(colors, mixes["physical_extruders"]);
  set_from("extruder_colour");
  set_extruders(colors, mixes["virtual_extruders"]);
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
  if (const JsonPart bambu(package, "Metadata/project_settings.config"); bambu) {
    Colors colors;
    set_colors(colors, bambu.root()["filament_colour"]);
    return colors;
  }
  const auto prusa = package.open("Metadata/Slic3r_PE.config");
  const JsonPart mixes(package, "Metadata/Prusa_Slicer_full_spectrum.json");
  return prusa || mixes ? read_prusa(prusa.value_or(Bytes()), mixes.root()) : read_cura(package);
}

Colors read_prusa3_colors(const JsonValue& printer) {
  Colors colors;
  set_colors(colors, printer["configuration"]["filament_settings"]["filament_colour"]);
  set_colors(colors, printer["configuration"]["project_settings"]["extruder_colour"]);
  set_extruders(colors, printer["virtual_extruders"]);
  return colors;
}

}  // namespace farframe::threemf
