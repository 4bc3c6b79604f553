#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/bytes.h"

// The scans of a progressive JPEG (ITU-T T.81, annex G), which each hold some bits of some coefficients of every block.
// libjpeg reads one after another into an array for the whole image. Here each keeps its place, so that all can be
// taken through one band of the image while that is in the cache.
namespace farframe::jpeg {

struct Damaged {};

// The coefficients of one component, in a band of the image.
struct Plane {
  using Block = std::array<int16_t, 64>;

  int mcu_columns = 1, mcu_rows = 1;  // Its blocks in a minimum coded unit.
  int stride = 0;                     // The blocks in a row, with those that fill out the last unit.
  int columns = 0, rows = 0;          // The blocks that the image reaches into, in this band.
  Buffer<int16_t> dc;
  Buffer<Block> ac;          // By rows, with no DC.
  Buffer<uint64_t> nonzero;  // For each block, a bit for each AC coefficient in zigzag order.
};

class HuffmanTable {
 public:
  HuffmanTable() = default;
  // Takes one table from the front of a DHT segment, after its number. Throws Damaged.
  explicit HuffmanTable(std::string_view& segment);

  struct Code {
    uint8_t length, symbol;
  };

  // The code at the top of `bits`. What is no code is taken as the symbol 0.
  Code find(uint64_t bits) const {
    const Code code = short_codes_[bits >> (64 - short_length)];
    return code.length != 0 ? code : find_long(bits >> 48);
  }

 private:
  static constexpr int short_length = 10;

  Code find_long(uint32_t bits) const;

  std::array<Code, 1 << short_length> short_codes_{};
  // For each length: the first 16 bits that start with no code so short, and the number of such codes.
  std::array<uint32_t, 17> ends_{}, counts_{};
  std::string_view symbols_;
};

struct Scan {
  struct Member {
    size_t component;
    HuffmanTable table;
    int last_dc = 0;
  };

  // Takes the bytes that follow the scan's header.
  void set_data(std::string_view stuffed);

  // Each adds what the scan holds for the next band, which has this many rows of units. A damaged scan gives wrong
  // coefficients or none, as it does in libjpeg.
  void read_dc(std::span<Plane> planes, int unit_rows);
  void read_ac(Plane& plane);

  std::vector<Member> members;
  int first = 0, last = 0;  // Its coefficients, in zigzag order.
  int low_bit = 0;
  bool is_refinement = false;
  int restart_interval = 0;

  Buffer<uint8_t> data;  // With no stuffing or markers, and with zeros after `size`.
  size_t size = 0;
  std::vector<size_t> restarts;

  size_t next_bit = 0, next_restart = 0;
  int units_since_restart = 0;
  uint32_t empty_blocks = 0;  // Those still to come in which no coefficient becomes nonzero.
};

}  // namespace farframe::jpeg
