#include "renderer/import/threemf/paint.h"

#include <charconv>

namespace farframe::threemf {
namespace {

using Corners = std::array<uint32_t, 3>;

// A code is a tree in hex digits, read from the right. A digit's low two bits count the sides of a triangle that are
// halved. With none, its high bits are a filament, where 3 means "add the digits that follow". Otherwise they say at
// which corner the cut is anchored, and the pieces follow.
struct Decoder {
  std::string_view code;
  bool is_prusas;
  Buffer<glm::dvec3>& vertices;
  std::vector<Patch>& patches;
  bool malformed = false;

  uint32_t next_digit() {
    uint32_t digit = 0;
    malformed = malformed || code.empty() ||
                std::from_chars(&code.back(), code.data() + code.size(), digit, 16).ec != std::errc();
    if (!malformed) code.remove_suffix(1);
    return digit;
  }

  // After an E, PrusaSlicer writes a byte to add, low digit first. After an F, Bambu Studio writes one more digit.
  uint32_t read_rest_of_filament() {
    uint32_t sum = next_digit();
    if (is_prusas && sum == 14) {
      sum += next_digit();
      return sum + 16 * next_digit();
    }
    for (uint32_t more = sum; more == 15; sum += more) more = next_digit();
    return sum;
  }

  uint32_t midpoint(uint32_t a, uint32_t b) {
    vertices.push_back((vertices[a] + vertices[b]) / 2.0);
    return static_cast<uint32_t>(vertices.size() - 1);
  }

  void read(const Corners& corners, int depth) {
    constexpr int deepest = 64;
    const uint32_t digit = next_digit(), halved = digit & 3, high = digit >> 2;
    malformed = malformed || depth > deepest || (halved > 0 && high == 3);
    if (malformed) return;
    if (halved == 0) {
      patches.push_back({corners, high == 3 ? high + read_rest_of_filament() : high});
      return;
    }
    const auto read_each = [&](std::initializer_list<Corners> pieces) {
      for (const Corners& piece : pieces) read(piece, depth + 1);
    };
    const uint32_t a = corners[high], b = corners[(high + 1) % 3], c = corners[(high + 2) % 3];
    if (halved == 1) {
      const uint32_t bc = midpoint(b, c);
      return read_each({{bc, c, a}, {a, b, bc}});
    }
    const uint32_t ab = midpoint(a, b), ca = midpoint(c, a);
    if (halved == 2) return read_each({{b, c, ca}, {ab, b, ca}, {a, ab, ca}});
    const uint32_t bc = midpoint(b, c);
    read_each({{ab, bc, ca}, {bc, c, ca}, {ab, b, bc}, {a, ab, ca}});
  }
};

}  // namespace

bool decode_paint(const PaintedTriangle& paint, const Corners& corners, Buffer<glm::dvec3>& vertices,
                  std::vector<Patch>& patches) {
  patches.clear();
  Decoder decoder{paint.code, paint.is_prusas, vertices, patches};
  decoder.read(corners, 0);
  return !decoder.malformed && decoder.code.find_first_not_of('0') == std::string_view::npos;
}

}  // namespace farframe::threemf
