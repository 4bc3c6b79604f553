#include "renderer/import/gcode/comments.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "renderer/import/text_scanner.h"

namespace farframe::gcode {
namespace {

using Kind = Command::Kind;
using Text = std::string_view;

// Leaves what follows the prefix.
bool take_prefix(Text& text, std::initializer_list<Text> prefixes) {
  for (const Text prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text = trim(text.substr(prefix.size()));
    return true;
  }
  return false;
}

bool is_one_of(Text text, std::initializer_list<Text> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

Role role_named(Text written) {
  const std::string name = lower_case(written);
  const auto holds = [&](Text word) { return name.find(word) != Text::npos; };
  if (std::ranges::any_of(std::initializer_list<Text>{"skirt", "brim", "tower", "pillar", "shield", "custom"}, holds))
    return Role::left_out;
  return holds("raft") ? Role::raft : holds("support") ? Role::support : Role::object;
}

std::optional<Role> role_in(Text comment) {
  // PrusaSlicer and its kin, Cura and ideaMaker; Bambu Studio; Simplify3D 4 and Kiri:Moto.
  if (take_prefix(comment, {"TYPE:", "FEATURE:", "feature "})) return role_named(comment);
  // KISSlicer: 'Perimeter Path', and some speeds.
  if (take_prefix(comment, {"'"})) {
    const Text name = comment.substr(0, comment.find('\''));
    if (name.starts_with("Destring") || comment.find("[feed mm/s]") == Text::npos) return std::nullopt;
    return role_named(name);
  }
  // Simplify3D 3 gives the name alone.
  if (is_one_of(comment, {"skirt", "prime pillar", "ooze shield", "raft", "support", "dense support", "outer perimeter",
                          "inner perimeter", "solid layer", "infill", "gap fill", "bridge"}))
    return role_named(comment);
  return std::nullopt;
}

// Simplify3D has "layer 1, Z = 0.2", and Kiri:Moto "; --- layer 0 (0.25 @ 0.25) ---".
bool starts_layer(Text comment) {
  if (take_prefix(comment, {"LAYER:", "LAYER_CHANGE", "CHANGE_LAYER", "BEGIN_LAYER", "; --- layer "})) return true;
  return take_prefix(comment, {"layer "}) && comment.find(", Z =") != Text::npos;
}

using Values = std::map<std::string, Text>;

// Lines such as "; key = value", ";Key: value" and ";   key,value". The first of a key stands.
void collect_values(Text text, bool stops_at_move, Values& values) {
  constexpr size_t longest_key = 32, most_keys = 4096;
  for (const char *at = text.data(), *end = at + text.size(); at < end && values.size() < most_keys;) {
    const char* line_end = find_line_end(at, end);
    Text line = trim({at, line_end});
    at = line_end == end ? end : line_end + 1;
    if (stops_at_move && take_prefix(line, {"G1", "G0", "g1", "g0"})) return;
    if (!take_prefix(line, {";"})) continue;
    if (const size_t split = line.substr(0, longest_key).find_first_of("=:,"); split != Text::npos)
      values.try_emplace(lower_case(trim(line.substr(0, split))), trim(line.substr(split + 1)));
  }
}

void set_colors(Text list, std::vector<std::optional<Color>>& colors) {
  constexpr size_t most_colors = 256;
  for (size_t tool = 0; !list.empty() && tool < most_colors; ++tool) {
    const size_t end = std::min(list.find_first_of(";,"), list.size());
    colors.resize(std::max(colors.size(), tool + 1));
    if (const auto color = filament_color(list.substr(0, end))) colors[tool] = color;
    list.remove_prefix(std::min(end + 1, list.size()));
  }
}

}  // namespace

double leading_number(Text text) {
  text = trim(text);
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.,")));
  // A comma after the point is one between items.
  if (digits.find('.') != std::string::npos) digits.resize(std::min(digits.size(), digits.find(',')));
  std::ranges::replace(digits, ',', '.');
  return parse_number(digits).value_or(0);
}

std::optional<Color> filament_color(Text text) {
  std::string bare(trim(text));
  std::erase(bare, '"');
  std::optional<Color> color = parse_color(bare);
  if (color) color->a = 1;
  return color;
}

void read_comment(Text comment, Commands& commands) {
  const auto add = [&](Kind kind, auto number, double value = 0) {
    commands.list.push_back({.kind = kind, .number = static_cast<uint8_t>(number), .e = value});
  };
  const auto start_object = [&](Label label) {
    add(Kind::object_start, label);
    commands.texts.push_back(comment);
  };
  if (take_prefix(comment, {"WIDTH:", "LINE_WIDTH:"})) {
    add(Kind::width, 0, leading_number(comment));
  } else if (take_prefix(comment, {"HEIGHT:", "LAYER_HEIGHT:"})) {
    add(Kind::height, 0, leading_number(comment));
  } else if (const auto role = role_in(comment)) {
    add(Kind::role, *role);
  } else if (starts_layer(comment)) {
    add(Kind::layer, 0);
  } else if (take_prefix(comment, {"tool H"})) {
    add(Kind::height, 0, leading_number(comment));
    if (const size_t place = comment.find('W'); place != Text::npos)
      add(Kind::width, 0, leading_number(comment.substr(place + 1)));
  } else if (take_prefix(comment, {"stop printing object", "MESH:NONMESH", "PRINTING: NON-OBJECT"})) {
    add(Kind::object_end, 0);
  } else if (take_prefix(comment, {"printing object ", "MESH:", "PRINTING:"})) {
    start_object(Label::comment);
  } else if (take_prefix(comment, {"start printing object, unique label id:"})) {
    start_object(Label::bambu_id);
  } else if (take_prefix(comment, {"COLOR_CHANGE,T"}) && comment.find('#') != Text::npos) {
    add(Kind::color_change, std::min(leading_number(comment), 255.0));
    commands.texts.push_back(comment.substr(comment.find('#'), 7));
  }
}

SlicerSettings read_settings(Text file) {
  constexpr size_t tail_size = 256 << 10;
  Values values;
  collect_values(file, true, values);
  collect_values(file.substr(file.size() - std::min(file.size(), tail_size)), false, values);
  const auto text = [&](const char* key) { return values.contains(key) ? values.at(key) : Text(); };
  const auto number = [&](std::initializer_list<const char*> keys, double most) -> std::optional<double> {
    for (const char* key : keys) {
      if (const double value = leading_number(text(key)); value > 0.01 && value <= most) return value;
    }
    return std::nullopt;
  };

  SlicerSettings settings{
      .filament_diameter = number(
          {"filament_diameter", "filament diameter #1", "fiber_dia_mm", "filamentdiameters", "filamentdiameter"}, 20),
      .layer_height = number({"layer_height", "layer height", "layerheight", "sliceheight"}, 50),
      .is_volumetric = text("use_volumetric_e") == "1" || text("flavor") == "UltiGCode"};
  if (text("flavor") == "Griffin" && !settings.filament_diameter) settings.filament_diameter = 2.85;
  set_colors(text("filament_colour"), settings.colors);
  // In PrusaSlicer an extruder's colour hides its filament's. Bambu Studio and OrcaSlicer write one that they never
  // show.
  if (!values.contains("wall_loops")) set_colors(text("extruder_colour"), settings.colors);
  return settings;
}

}  // namespace farframe::gcode
