#pragma once

#include "renderer/import/gcode/bodies.h"
#include "renderer/import/gcode/comments.h"

namespace farframe::gcode {

// A bead is a rectangle with round ends. This is how much wider it is than a plain rectangle of its area, for each unit
// of its height: 1 - pi / 4.
constexpr float rounding_width = 0.2146f;
constexpr double usual_filament_diameter = 1.75;

// Carries out commands as firmware would, and lays the beads into bodies.
class Printer {
 public:
  Printer(SlicerSettings settings, Bodies& bodies, size_t most_lines);

  // `progress` is the share of the file that these end at.
  void run(const Commands& commands, double progress);

  // Whether any bead's width was worked out from its filament, and whether a guess at the filament's diameter went in.
  bool has_derived_widths() const { return has_derived_widths_; }
  bool has_guessed_diameter() const { return !settings_.filament_diameter && !settings_.is_volumetric; }
  bool has_stated_heights() const { return stated_bead_.y > 0; }
  bool has_left_out_any() const { return has_left_out_any_; }

 private:
  // Where the latest layer lies, and how thick it is.
  struct Level {
    double top = 0, height = 0;
  };

  void move(const Command& command);
  void set_position(const Command& command);
  void set_mode(const Command& command);
  void guess_extrusion_mode(const Commands& commands);
  double filament_for(const Command& command);
  double height_at(double z);
  glm::vec2 bead_for(double filament, double length, double z);
  void lay(Body& body, const glm::dvec3& to, const glm::vec2& bead);
  void start_path(Body& body, const glm::vec2& bead);
  void make_room(Mesh& toolpath) const;

  SlicerSettings settings_;
  Bodies& bodies_;
  size_t most_lines_, line_count_ = 0;
  double progress_ = 1;

  glm::dvec3 position_{0}, offset_{0};  // In millimetres. A coordinate plus its offset is a position.
  double unit_ = 1;
  double extruded_ = 0, retracted_ = 0;
  bool has_relative_moves_ = false, has_relative_extrusion_ = false;
  bool knows_extrusion_mode_ = false;
  uint8_t tool_ = 0;

  glm::vec2 stated_bead_{0};
  std::array<Level, 2> levels_;  // Of the objects, and of the supports.
  Body* laying_ = nullptr;       // Whose last line ends at the nozzle, if any's does.
  bool has_derived_widths_ = false, has_left_out_any_ = false;
};

}  // namespace farframe::gcode
