#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace farframe::gcode {

// What an extrusion is for.
enum class Role : uint8_t { object, support, raft, left_out };

// The ways in which a file can say which object follows. Some files use several, of which the last here counts.
enum class Label : uint8_t { none, bambu_id, marlin_number, klipper_name, comment };

// A line that matters to what is printed. Its meaning depends on the lines before it, but its reading does not.
struct Command {
  enum class Kind : uint8_t {
    line,
    clockwise_arc,
    counter_clockwise_arc,
    set_position,
    home,
    set_unit,            // `e` is its length in millimetres.
    set_relative_moves,  // `number` is 0 or 1.
    set_relative_extrusion,
    set_volumetric,
    tool,    // `number`
    role,    // `number`
    width,   // `e`
    height,  // `e`
    layer,
    // Each of these takes the next of the texts.
    object_start,  // `number` is a Label.
    object_name,
    color_change,  // Of the tool `number`.
    object_end,
  };

  // Bits of `given`.
  static constexpr uint16_t has_x = 1, has_y = 2, has_z = 4, has_i = 8, has_j = 16, has_e = 32, has_r = 64, has_p = 128,
                            is_left_out = 256;

  Kind kind;
  uint8_t number;  // Of an arc, its P.
  uint16_t given;
  float x, y, z, i, j;  // An arc's R is in `i`.
  double e;
};

// The commands of some whole lines.
struct Commands {
  // `piece` lies within `file`.
  void read(std::string_view file, std::string_view piece);

  Buffer<Command> list;
  std::vector<std::string_view> texts;

 private:
  std::string padded_;
};

}  // namespace farframe::gcode
