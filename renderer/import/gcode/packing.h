#pragma once

#include <span>
#include <string>
#include <string_view>

// The two ways of packing that binary G-code has of its own.
namespace farframe::gcode {

// Unpacks a heatshrink stream into `unpacked`. False unless it fills that.
bool unpack_heatshrink(std::string_view packed, int window_bits, int length_bits, std::span<char> unpacked);

// The text is at most twice as long as what was packed.
std::string unpack_meatpack(std::string_view packed);

}  // namespace farframe::gcode
