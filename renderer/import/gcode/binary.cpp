#include <isa-l/crc.h>

#include "base/parallel.h"
#include "renderer/import/bundle/unpack.h"
#include "renderer/import/gcode/gcode.h"
#include "renderer/import/gcode/packing.h"
#include "renderer/import/reader.h"
#include "renderer/import/text_scanner.h"

// Prusa's binary G-code is a row of blocks, each packed by itself. They are turned back into the text that they hold.
namespace farframe {
namespace {

enum BlockType : uint16_t { gcode_block = 1, slicer_settings = 2, printer_settings = 3, thumbnail = 5 };
enum Compression : uint16_t { stored, deflate, heatshrink_11, heatshrink_12 };

constexpr size_t file_header_size = 10;

struct Block {
  size_t offset;
  uint16_t type, compression, encoding;
  size_t unpacked_size;
  std::string_view data;
  std::string_view checked;  // All that its checksum covers.
  std::optional<uint32_t> checksum;
};

[[noreturn]] void refuse_block(size_t offset, std::string_view fault) {
  throw Error(ErrorCode::invalid_model, "the binary G-code's block at byte {} {}", offset, fault);
}

// Those that hold G-code or settings.
std::vector<Block> find_blocks(std::string_view file, UnpackBudget& budget) {
  if (!is_binary_gcode(file) || file.size() < file_header_size)
    throw Error(ErrorCode::invalid_model, "this is not binary G-code, which starts with \"GCDE\" and a version");
  const auto version = load<uint32_t>(&file[4]);
  const auto checksum_type = load<uint16_t>(&file[8]);
  if (version != 1 || checksum_type > 1) {
    throw Error(ErrorCode::invalid_model,
                "this binary G-code has version {} and checksum type {}; 1 and 0 or 1 are known", version,
                checksum_type);
  }
  std::vector<Block> blocks;
  for (size_t at = file_header_size; at < file.size();) {
    Block block{.offset = at};
    const auto take = [&](size_t size) {
      if (size > file.size() - at) refuse_block(block.offset, "is cut short");
      return file.data() + std::exchange(at, at + size);
    };
    block.type = load<uint16_t>(take(2));
    block.compression = load<uint16_t>(take(2));
    if (block.type > thumbnail || block.compression > heatshrink_12)
      refuse_block(block.offset, "has an unknown type or compression");
    block.unpacked_size = load<uint32_t>(take(4));
    const size_t size = block.compression == stored ? block.unpacked_size : load<uint32_t>(take(4));
    block.encoding = load<uint16_t>(take(block.type == thumbnail ? 6 : 2));
    block.data = {take(size), size};
    block.checked = file.substr(block.offset, at - block.offset);
    if (checksum_type == 1) block.checksum = load<uint32_t>(take(4));
    if (block.type != gcode_block && block.type != slicer_settings && block.type != printer_settings) continue;
    // Even an empty block takes time, and neither MeatPack nor the marks of comments more than double one.
    budget.spend(1024 + 2 * block.unpacked_size);
    blocks.push_back(block);
  }
  return blocks;
}

// Each line "key=value" becomes a comment, as in a text file.
std::string as_comments(std::string_view settings) {
  std::string comments = ";";
  for (const char c : settings) {
    comments += c;
    if (TextScanner::is_line_end(c)) comments += ';';
  }
  return comments + '\n';
}

std::string text_of(const Block& block) {
  const auto* checked = reinterpret_cast<const unsigned char*>(block.checked.data());
  if (block.checksum && *block.checksum != crc32_gzip_refl(0, checked, block.checked.size()))
    refuse_block(block.offset, "is damaged: its checksum is wrong");
  if (block.encoding > (block.type == gcode_block ? 2 : 0)) {
    // Newer slicers keep a second copy of their settings as JSON.
    if (block.type != gcode_block) return {};
    refuse_block(block.offset, "has an unknown encoding");
  }
  std::string text = block.compression == stored ? std::string(block.data) : std::string(block.unpacked_size, '\0');
  const bool is_whole =
      block.compression == stored ||
      (block.compression == deflate
           ? inflate_zlib(block.data, text)
           : gcode::unpack_heatshrink(block.data, block.compression == heatshrink_11 ? 11 : 12, 4, text));
  if (!is_whole) refuse_block(block.offset, "is damaged: it does not unpack to its stated size");
  if (block.type != gcode_block) return as_comments(text);
  return block.encoding == 0 ? text : gcode::unpack_meatpack(text);
}

}  // namespace

bool is_binary_gcode(std::string_view bytes) {
  using namespace std::string_view_literals;
  return bytes.size() >= 8 && bytes.starts_with("GCDE") && bytes.substr(5, 3) == "\0\0\0"sv;
}

Model read_binary_gcode(const ModelFile& file) {
  const std::vector<Block> blocks = find_blocks(file.bytes.view(), *file.budget);
  std::vector<std::string> texts(blocks.size());
  parallel_for(blocks.size(), [&](size_t i) { texts[i] = text_of(blocks[i]); });
  size_t size = 0;
  for (const std::string& text : texts) size += text.size();
  std::string whole;
  whole.reserve(size);
  for (std::string& text : texts) whole += std::exchange(text, {});
  return gcode::read_print(whole, file.options);
}

}  // namespace farframe
