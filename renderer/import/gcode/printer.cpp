#include "renderer/import/gcode/printer.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "renderer/import/gcode/arcs.h"
#include "renderer/import/gcode/gcode.h"

namespace farframe::gcode {
namespace {

using Kind = Command::Kind;

constexpr double least_bead = 0.005, largest_bead = 100;

glm::bvec3 axes_of(const Command& command) {
  return {command.given & Command::has_x, command.given & Command::has_y, command.given & Command::has_z};
}

float stated_size(double size) {
  return size > 0 ? static_cast<float>(std::clamp(size, least_bead, largest_bead)) : 0;
}

[[noreturn]] [[gnu::noinline]] void refuse_position() {
  throw Error(ErrorCode::limit_exceeded, "the G-code extrudes more than {} m from the origin", farthest_bead / 1000);
}

[[noreturn]] [[gnu::noinline]] void refuse_lines(size_t most) {
  throw Error(
      ErrorCode::limit_exceeded,
      "the G-code extrudes along more than {} lines, counting those of its arcs; that is the limit for its size", most);
}

[[gnu::always_inline]] inline void check_position(const glm::dvec3& position) {
  if (!(std::max({std::abs(position.x), std::abs(position.y), std::abs(position.z)}) <= farthest_bead))
    refuse_position();
}

}  // namespace

Printer::Printer(SlicerSettings settings, Bodies& bodies, size_t most_lines)
    : settings_(std::move(settings)), bodies_(bodies), most_lines_(most_lines) {
  settings_.colors.resize(256);
}

// The length of filament that a move lays down. One that only makes up for a retraction lays none.
[[gnu::always_inline]] inline double Printer::filament_for(const Command& command) {
  if ((command.given & Command::has_e) == 0) return 0;
  const double given = command.e * unit_;
  const double fed = has_relative_extrusion_ || has_relative_moves_ ? given : given - extruded_;
  extruded_ = has_relative_extrusion_ || has_relative_moves_ ? extruded_ + given : given;
  if (fed <= 0) {
    retracted_ -= fed;
    return 0;
  }
  return std::abs(fed - std::exchange(retracted_, 0)) < 0.002 * fed ? 0 : fed;
}

// Where no comment gives a layer's height, it is the rise from the layer before.
double Printer::height_at(double z) {
  constexpr double least_rise = 0.03, usual_height = 0.2;
  Level& level = levels_[bodies_.is_in_support()];
  if (level.height > 0 && (laying_ || std::abs(z - level.top) < least_rise)) return level.height;
  const double usual = settings_.layer_height.value_or(level.height > 0 ? level.height : usual_height);
  const bool is_known = settings_.layer_height.has_value();
  // Objects that are printed one at a time each start from the bed.
  const double rise = z > level.top ? z - level.top : z;
  const bool is_likely = rise >= least_rise && rise <= (is_known ? 3.5 * usual : std::max(1.2, 3 * usual));
  // Unmarked supports may have layers between the object's.
  const double least = is_known && !bodies_.has_roles() && rise < z ? usual : 0;
  level = {z, is_likely ? std::clamp(rise, least, largest_bead) : usual};
  return level.height;
}

[[gnu::always_inline]] inline glm::vec2 Printer::bead_for(double filament, double length, double z) {
  if (stated_bead_.x > 0 && stated_bead_.y > 0) return stated_bead_;
  const double height = stated_bead_.y > 0 ? stated_bead_.y : height_at(z);
  if (stated_bead_.x > 0) return {stated_bead_.x, height};
  has_derived_widths_ = true;
  const double diameter = settings_.filament_diameter.value_or(usual_filament_diameter);
  const double volume = filament * (settings_.is_volumetric ? 1 : std::numbers::pi / 4 * diameter * diameter);
  return {std::min(volume / (length * height) + rounding_width * height, largest_bead), height};
}

// A vector that doubles would copy a large print several times over, so this aims at the size that it will reach.
void Printer::make_room(Mesh& toolpath) const {
  const auto count = static_cast<double>(toolpath.positions.size());
  const auto room = static_cast<size_t>(std::clamp(1.1 * count / progress_, 1.5 * count, 16 * count)) + 64;
  toolpath.positions.reserve(room);
  toolpath.beads.reserve(room);
  toolpath.indices.reserve(2 * room);
}

void Printer::start_path(Body& body, const glm::vec2& bead) {
  check_position(position_);
  Mesh& toolpath = body.toolpath;
  const std::optional<Color>& color = settings_.colors[tool_];
  if (body.filaments.empty() || body.filaments.back().tool != tool_ || body.filaments.back().color != color)
    body.filaments.push_back({toolpath.positions.size(), tool_, color});
  toolpath.positions.emplace_back(position_);
  toolpath.beads.push_back(bead);
  laying_ = &body;
}

[[gnu::always_inline]] inline void Printer::lay(Body& body, const glm::dvec3& to, const glm::vec2& bead) {
  if (++line_count_ > most_lines_) refuse_lines(most_lines_);
  check_position(to);
  Mesh& toolpath = body.toolpath;
  if (toolpath.positions.size() + 2 > toolpath.positions.capacity()) make_room(toolpath);
  if (laying_ != &body) start_path(body, bead);
  const auto vertex = static_cast<uint32_t>(toolpath.positions.size());
  toolpath.positions.emplace_back(to);
  toolpath.beads.push_back(bead);
  toolpath.indices.push_back(vertex - 1);
  toolpath.indices.push_back(vertex);
}

[[gnu::always_inline]] inline void Printer::move(const Command& command) {
  const glm::dvec3 given = glm::dvec3(command.x, command.y, command.z) * unit_;
  const glm::dvec3 to = mix(position_, given + (has_relative_moves_ ? position_ : offset_), axes_of(command));
  const double filament = filament_for(command);
  const bool is_arc = command.kind != Kind::line;
  if (!is_arc && to == position_) return;
  Body* body = filament > 0 && (command.given & Command::is_left_out) == 0 ? bodies_.current() : nullptr;
  if (body && is_arc) {
    const Arc arc(command, unit_, position_, to);
    if (arc.length() == 0) body = nullptr;
    const glm::vec2 bead = body ? bead_for(filament, arc.length(), to.z) : glm::vec2(0);
    for (int line = 1; body && line <= arc.line_count(); ++line) lay(*body, arc.end_of_line(line), bead);
  } else if (const double across = distance(glm::dvec2(to), glm::dvec2(position_)); body && across > 0) {
    lay(*body, to, bead_for(filament, across, to.z));
  } else {
    body = nullptr;
    has_left_out_any_ |= filament > 0;
  }
  laying_ = body;
  position_ = to;
}

// With no axis named, each of G28 and G92 applies to all.
void Printer::set_position(const Command& command) {
  const bool is_home = command.kind == Kind::home;
  const bool names_none = axes_of(command) == glm::bvec3(false) && (is_home || (command.given & Command::has_e) == 0);
  const glm::bvec3 axes = names_none ? glm::bvec3(true) : axes_of(command);
  if (is_home) {
    position_ = mix(position_, glm::dvec3(0), axes);
    offset_ = mix(offset_, glm::dvec3(0), axes);
    laying_ = nullptr;
    return;
  }
  offset_ = mix(offset_, position_ - glm::dvec3(command.x, command.y, command.z) * unit_, axes);
  if (names_none || (command.given & Command::has_e) != 0) extruded_ = command.e * unit_;
}

void Printer::set_mode(const Command& command) {
  switch (command.kind) {
    case Kind::set_unit:
      unit_ = command.e;
      break;
    case Kind::set_relative_moves:
      has_relative_moves_ = command.number != 0;
      break;
    case Kind::set_relative_extrusion:
      has_relative_extrusion_ = command.number != 0;
      break;
    case Kind::set_volumetric:
      settings_.is_volumetric = command.number != 0;
      break;
    case Kind::tool:
      tool_ = command.number;
      laying_ = nullptr;
      break;
    case Kind::width:
      stated_bead_.x = stated_size(command.e);
      break;
    case Kind::height:
      stated_bead_.y = stated_size(command.e);
      break;
    case Kind::role:
      bodies_.set_role(static_cast<Role>(command.number));
      [[fallthrough]];
    case Kind::layer:
      if (!bodies_.drop_purge_line()) break;
      has_left_out_any_ |= line_count_ > 0;
      laying_ = nullptr;
      levels_ = {};
      break;
    case Kind::object_end:
      bodies_.end_object();
      break;
    default:
      break;
  }
}

// A macro at the start may have set it. Absolute values nearly always rise from one move to the next.
void Printer::guess_extrusion_mode(const Commands& commands) {
  constexpr size_t fewest = 3;
  size_t count = 0, rises = 0;
  double last = 0;
  for (const Command& command : commands.list) {
    if (command.kind == Kind::set_relative_extrusion) {
      knows_extrusion_mode_ = true;
      return;
    }
    if (command.kind > Kind::set_position || (command.given & Command::has_e) == 0) continue;
    if (command.kind != Kind::set_position && command.e > 0 && (command.given & (Command::has_x | Command::has_y))) {
      ++count;
      rises += command.e > last;
    }
    last = command.e;
  }
  knows_extrusion_mode_ = count >= fewest;
  has_relative_extrusion_ = knows_extrusion_mode_ && 10 * rises < 7 * count;
}

void Printer::run(const Commands& commands, double progress) {
  progress_ = progress;
  if (!knows_extrusion_mode_) guess_extrusion_mode(commands);
  auto text = commands.texts.begin();
  for (const Command& command : commands.list) {
    if (command.kind <= Kind::counter_clockwise_arc) {
      move(command);
    } else if (command.kind <= Kind::home) {
      set_position(command);
    } else if (command.kind == Kind::object_start) {
      bodies_.start_object(static_cast<Label>(command.number), *text++);
    } else if (command.kind == Kind::object_name) {
      bodies_.name_object(*text++);
    } else if (command.kind == Kind::color_change) {
      settings_.colors[command.number] = filament_color(*text++);
      laying_ = nullptr;
    } else {
      set_mode(command);
    }
  }
}

}  // namespace farframe::gcode
