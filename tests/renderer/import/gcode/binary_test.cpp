#include "renderer/import/gcode/packing.h"
#include "tests/renderer/import/gcode/prints.h"
#include "tests/support/archives.h"

namespace farframe::test {
namespace {

using namespace std::string_literals;

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// With the longest match that a plain search finds.
std::string heatshrunk(const std::string& text, size_t window_bits) {
  std::string bits, packed;
  for (size_t at = 0; at < text.size();) {
    size_t best = 1, best_back = 0;
    for (size_t back = 1; back <= std::min(at, size_t{1} << window_bits); ++back) {
      size_t length = 0;
      while (length < 16 && at + length < text.size() && text[at + length] == text[at + length - back]) ++length;
      if (length > best) std::tie(best, best_back) = std::pair(length, back);
    }
    bits += best > 1 ? fmt::format("0{:0{}b}{:04b}", best_back - 1, window_bits, best - 1)
                     : fmt::format("1{:08b}", static_cast<uint8_t>(text[at]));
    at += best;
  }
  bits.resize((bits.size() + 7) / 8 * 8, '0');
  for (size_t at = 0; at < bits.size(); at += 8) packed += static_cast<char>(std::stoi(bits.substr(at, 8), nullptr, 2));
  return packed;
}

struct Block {
  uint16_t type, compression, encoding;
  std::string content;
};

std::string file_of(const std::vector<Block>& blocks, bool has_checksums) {
  std::string file = "GCDE" + bytes_of<uint32_t>(1) + bytes_of<uint16_t>(has_checksums);
  for (const auto& [type, compression, encoding, content] : blocks) {
    const std::string data = compression == 0   ? content
                             : compression == 1 ? deflated(content, 15)
                                                : heatshrunk(content, compression == 2 ? 11 : 12);
    std::string block = bytes_of(type) + bytes_of(compression) + bytes_of<uint32_t>(content.size());
    if (compression != 0) block += bytes_of<uint32_t>(data.size());
    block += bytes_of(encoding) + std::string(type == 5 ? 4 : 0, 1) + data;
    file += block;
    if (has_checksums) file += bytes_of<uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(block.data()), block.size()));
  }
  return file;
}

// "G1X30E1\n", in MeatPack with no spaces.
const std::string packed_move = "\xFF\xFF\xFB\xFF\xFF\xF7\x1D\x3E\xB0\xC1";

std::string sample(uint16_t compression, bool has_checksums) {
  return file_of({{0, 0, 0, "Producer=A test\n"},
                  {5, 0, 0, "not a picture"},
                  {2, compression, 0, "layer_height=0.25\nfilament_colour=#FF0000\n"},
                  {1, compression, 0, gcode_start + tube_at(0, 0)},
                  {1, compression, 2, packed_move}},
                 has_checksums);
}

TEST(BinaryGcode, EveryCompressionGivesWhatTheTextDoes) {
  const Corners expected = corners_of(import(gcode_start + tube_at(0, 0) + "G1 X30 E1\n"));
  for (const uint16_t compression : {0, 1, 2, 3}) {
    for (const bool has_checksums : {false, true}) {
      const Model model = import(sample(compression, has_checksums));
      EXPECT_EQ(model.format, "bgcode");
      EXPECT_EQ(corners_of(model), expected);
      EXPECT_EQ(part_at(model, 0).material->color, Color(1, 0, 0, 1));
    }
  }
}

TEST(BinaryGcode, MeatPackKeepsTheOrderOfWholeCharacters) {
  const std::string on = "\xFF\xFF\xFB", off = "\xFF\xFF\xFA";
  EXPECT_EQ(gcode::unpack_meatpack(on + "\x1D\xFBY\x5FZ\xFF;a\x0C\xCA" + off + "; b\n"), "G1 YZ5;a\n.\n; b\n");
}

TEST(BinaryGcode, RefusesDamageAndBombs) {
  std::string damaged = sample(3, true), newer = sample(0, false), bomb = file_of({{1, 3, 0, "G1"}}, false);
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_THAT([&] { import(damaged); }, refused(ErrorCode::invalid_model, "checksum"));
  newer[4] = 2;
  EXPECT_THAT([&] { import(newer); }, refused(ErrorCode::invalid_model, "version 2"));
  EXPECT_THAT([&] { import(bomb.replace(14, 4, bytes_of<uint32_t>(100))); },
              refused(ErrorCode::invalid_model, "stated size"));
  EXPECT_THAT([&] { import(bomb.replace(14, 4, bytes_of<uint32_t>(1 << 30))); }, refused(ErrorCode::limit_exceeded));
}

TEST(BinaryGcode, SurvivesEveryTruncation) {
  const std::string file = sample(3, true);
  EXPECT_THAT([&] { import(file.substr(0, file.size() - 5)); }, refused(ErrorCode::invalid_model, "cut short"));
  expect_every_truncation_is_handled(file, "a.bgcode");
}

}  // namespace
}  // namespace farframe::test
