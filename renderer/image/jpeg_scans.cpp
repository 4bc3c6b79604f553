#include "renderer/image/jpeg_scans.h"

#include <bit>

// Nothing here is SIMD, but counting bits and shifting by a variable have faster instructions on newer processors.
#define HWY_TARGET_INCLUDE "renderer/image/jpeg_scans.cpp"
#include "base/simd/wide_targets.h"

HWY_BEFORE_NAMESPACE();
namespace farframe::HWY_NAMESPACE {
namespace {

using jpeg::HuffmanTable;
using jpeg::Plane;
using jpeg::Scan;

// Where each coefficient of the zigzag order lies in its block. A damaged run can overshoot by fifteen.
constexpr auto places = [] {
  std::array<uint8_t, 64 + 16> made{};
  for (int diagonal = 0, next = 0; diagonal < 15; ++diagonal) {
    for (int step = 0; step <= diagonal; ++step) {
      const int y = diagonal % 2 == 1 ? step : diagonal - step, x = diagonal - y;
      if (x < 8 && y < 8) made[next++] = static_cast<uint8_t>(8 * y + x);
    }
  }
  return made;
}();

// The first `count` of some bits, which may be none.
HWY_INLINE uint64_t top(uint64_t bits, int count) {
  return bits >> 1 >> (63 - count);
}

// A number of `count` bits whose first is zero stands for a negative one.
HWY_INLINE int signed_value(uint64_t bits, int count) {
  return static_cast<int>(top(bits, count)) - (static_cast<int>(~bits >> 63 << count) - static_cast<int>(~bits >> 63));
}

// A scan's place, held in registers.
class Reader {
 public:
  HWY_INLINE explicit Reader(Scan& scan)
      : empty_blocks(scan.empty_blocks), scan_(scan), data_(scan.data.data()), next_bit_(scan.next_bit) {}
  HWY_INLINE void save() const {
    scan_.empty_blocks = empty_blocks;
    scan_.next_bit = next_bit_;
  }

  // At least 57 bits, from the top.
  HWY_INLINE uint64_t peek() const { return __builtin_bswap64(load<uint64_t>(data_ + next_bit_ / 8)) << next_bit_ % 8; }
  HWY_INLINE void skip(int count) { next_bit_ += count; }

  // Shifts up to 63 more bits into `bits`.
  HWY_INLINE void append(uint64_t& bits, int count) {
    if (HWY_UNLIKELY(count > 32)) {
      bits = bits << 32 | peek() >> 32;
      skip(32);
      count -= 32;
    }
    bits = bits << count | top(peek(), count);
    skip(count);
  }

  // Returns whether there is any data for the next unit. The zeros after the end are enough for one.
  HWY_INLINE bool start_unit() {
    if (scan_.restart_interval != 0 && scan_.units_since_restart++ == scan_.restart_interval) {
      scan_.units_since_restart = 1;
      next_bit_ =
          8 * (scan_.next_restart < scan_.restarts.size() ? scan_.restarts[scan_.next_restart++] : scan_.size + 1);
      empty_blocks = 0;
      for (Scan::Member& member : scan_.members) member.last_dc = 0;
    }
    return next_bit_ <= 8 * scan_.size;
  }

  // If a code ends the block, this reads how many blocks it stands for, the present one among them.
  HWY_INLINE bool ends_block(HuffmanTable::Code code, uint64_t after) {
    const int run = code.symbol >> 4;
    if ((code.symbol & 15) != 0 || run == 15) return false;
    empty_blocks = (1u << run) + top(after, run);
    skip(code.length + run);
    return true;
  }

  uint32_t empty_blocks;

 private:
  Scan& scan_;
  const uint8_t* data_;
  size_t next_bit_;
};

// Each code is a run of zeros and the size of the coefficient after them.
HWY_INLINE void read_first_bits(Reader& reader, const Scan& scan, Plane::Block& block, uint64_t& nonzero) {
  const HuffmanTable& table = scan.members[0].table;
  uint64_t found = 0;
  for (int k = scan.first; reader.empty_blocks == 0 && k <= scan.last; ++k) {
    const uint64_t bits = reader.peek();
    const HuffmanTable::Code code = table.find(bits);
    if (reader.ends_block(code, bits << code.length)) break;
    const int size = code.symbol & 15;
    k += code.symbol >> 4;
    block[places[k]] = static_cast<int16_t>(signed_value(bits << code.length, size) * (1 << scan.low_bit));
    found |= uint64_t{size != 0} << (k & 63);
    reader.skip(code.length + size);
  }
  nonzero |= found;
}

// Each code is a run of coefficients that are still zero, and then one that becomes 1 or -1. After it comes one more
// bit for each coefficient on the way that was not zero. Masks find both kinds with no walk over the block, and the
// further bits are gathered to be added at the end.
HWY_INLINE void refine(Reader& reader, const Scan& scan, Plane::Block& block, uint64_t& nonzero) {
  const HuffmanTable& table = scan.members[0].table;
  const int one = 1 << scan.low_bit;
  const uint64_t range = (~uint64_t{0} << scan.first) & (~uint64_t{0} >> (63 - scan.last)), known = nonzero & range;
  uint64_t zeros_ahead = range & ~known, known_ahead = known, further_bits = 0, found = 0;
  while (reader.empty_blocks == 0 && (zeros_ahead | known_ahead) != 0) {
    const uint64_t bits = reader.peek();
    const HuffmanTable::Code code = table.find(bits);
    if (reader.ends_block(code, bits << code.length)) break;
    const int is_new = (code.symbol & 15) != 0;
    int run = code.symbol >> 4;
    for (; HWY_UNLIKELY(run > 3); --run) zeros_ahead &= zeros_ahead - 1;
    // Most runs are short, and a branch on their length could not be guessed.
    HWY_UNROLL(3)
    for (int i = 0; i < 3; ++i) zeros_ahead &= zeros_ahead - (run > i);
    const uint64_t target = zeros_ahead & -zeros_ahead, passed = known_ahead & (target - 1);
    reader.skip(code.length + is_new);
    reader.append(further_bits, __builtin_popcountll(passed));
    zeros_ahead ^= target;
    known_ahead ^= passed;
    if (!is_new || target == 0) continue;
    block[places[__builtin_ctzll(target)]] =
        static_cast<int16_t>((static_cast<int>(bits << code.length >> 63) * 2 - 1) * one);
    found |= target;
  }
  nonzero |= found;
  if (known == 0) return;
  reader.append(further_bits, __builtin_popcountll(known_ahead));
  further_bits <<= 64 - __builtin_popcountll(known);
  for (uint64_t left = known; further_bits != 0; left &= left - 1, further_bits <<= 1) {
    int16_t& value = block[places[__builtin_ctzll(left)]];
    value = static_cast<int16_t>(value + ((value >> 15 | 1) * one & static_cast<int64_t>(further_bits) >> 63));
  }
}

HWY_INLINE void read_dc_of(Reader& reader, const Scan& scan, Scan::Member& member, int16_t& dc) {
  const uint64_t bits = reader.peek();
  if (scan.is_refinement) {
    dc = static_cast<int16_t>(dc | bits >> 63 << scan.low_bit);
    return reader.skip(1);
  }
  const HuffmanTable::Code code = member.table.find(bits);
  const int size = code.symbol & 15;
  member.last_dc = static_cast<int16_t>(member.last_dc + signed_value(bits << code.length, size));
  dc = static_cast<int16_t>(member.last_dc * (1 << scan.low_bit));
  reader.skip(code.length + size);
}

}  // namespace

void read_ac_scan(Scan& scan, Plane& plane) {
  Reader reader(scan);
  for (int y = 0; y < plane.rows; ++y) {
    for (int i = y * plane.stride, end = i + plane.columns; i < end; ++i) {
      if (!reader.start_unit()) continue;
      if (scan.is_refinement) {
        refine(reader, scan, plane.ac[i], plane.nonzero[i]);
      } else {
        read_first_bits(reader, scan, plane.ac[i], plane.nonzero[i]);
      }
      reader.empty_blocks -= reader.empty_blocks != 0;
    }
  }
  reader.save();
}

// In a scan of one component, a unit is one block.
void read_dc_scan(Scan& scan, std::span<Plane> planes, int unit_rows) {
  Reader reader(scan);
  const Plane& first = planes[scan.members[0].component];
  const bool is_alone = scan.members.size() == 1;
  const int columns = is_alone ? first.columns : first.stride / first.mcu_columns;
  for (int row = 0; row < (is_alone ? first.rows : unit_rows); ++row) {
    for (int column = 0; column < columns; ++column) {
      if (!reader.start_unit()) continue;
      for (Scan::Member& member : scan.members) {
        Plane& plane = planes[member.component];
        const int across = is_alone ? 1 : plane.mcu_columns, down = is_alone ? 1 : plane.mcu_rows;
        for (int y = row * down; y < (row + 1) * down; ++y) {
          for (int x = column * across; x < (column + 1) * across; ++x)
            read_dc_of(reader, scan, member, plane.dc[y * plane.stride + x]);
        }
      }
    }
  }
  reader.save();
}

}  // namespace farframe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace farframe {
namespace {

HWY_EXPORT(read_ac_scan);
HWY_EXPORT(read_dc_scan);

}  // namespace

// The codes of each length count up from where the shorter ones ended.
jpeg::HuffmanTable::HuffmanTable(std::string_view& segment) {
  if (segment.size() < 16) throw Damaged();
  for (int length = 1; length <= 16; ++length) {
    const uint32_t count = static_cast<uint8_t>(segment[length - 1]);
    counts_[length] = counts_[length - 1] + count;
    ends_[length] = ends_[length - 1] + (count << (16 - length));
  }
  symbols_ = segment.substr(16, counts_[16]);
  if (symbols_.size() < counts_[16] || ends_[16] > 1 << 16) throw Damaged();
  segment.remove_prefix(16 + symbols_.size());
  constexpr int unread = 16 - short_length;
  for (uint32_t bits = 0; bits < ends_[short_length] >> unread; ++bits) short_codes_[bits] = find_long(bits << unread);
}

jpeg::HuffmanTable::Code jpeg::HuffmanTable::find_long(uint32_t bits) const {
  for (uint8_t length = bits < ends_[short_length] ? 1 : short_length + 1; length <= 16; ++length) {
    if (bits >= ends_[length]) continue;
    return {length,
            static_cast<uint8_t>(symbols_[counts_[length - 1] + ((bits - ends_[length - 1]) >> (16 - length))])};
  }
  return {16, 0};
}

// A data byte of 0xFF is followed by a zero. Otherwise 0xFF is a restart marker, or padding before one.
void jpeg::Scan::set_data(std::string_view stuffed) {
  constexpr size_t longest_unit = 512;
  data.resize(stuffed.size() + longest_unit);
  while (!stuffed.empty()) {
    const size_t run = stuffed.copy(reinterpret_cast<char*>(&data[size]), stuffed.find('\xFF'));
    size += run;
    const size_t code = stuffed.find_first_not_of('\xFF', run);
    if (code == std::string_view::npos) break;
    if (stuffed[code] == 0) {
      data[size++] = 0xFF;
    } else {
      restarts.push_back(size);
    }
    stuffed.remove_prefix(code + 1);
  }
  std::fill_n(&data[size], longest_unit, 0);
}

void jpeg::Scan::read_dc(std::span<Plane> planes, int unit_rows) {
  HWY_DYNAMIC_DISPATCH(read_dc_scan)(*this, planes, unit_rows);
}

void jpeg::Scan::read_ac(Plane& plane) {
  HWY_DYNAMIC_DISPATCH(read_ac_scan)(*this, plane);
}

}  // namespace farframe
#endif
