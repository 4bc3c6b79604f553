#include <algorithm>
#include <cstdio>

// This declares the entropy decoder, which we replace for progressive files.
#define JPEG_INTERNALS
#include <jpeglib.h>

#include "base/parallel.h"
#include "renderer/image/codecs.h"
#include "renderer/image/jpeg_scans.h"

namespace farframe::codecs {
namespace {

using jpeg::Damaged;
using jpeg::Plane;
using jpeg::Scan;

// A scan of a few bytes can take a pass over the whole image.
constexpr int most_scans = 500;

// libjpeg's state. Whatever it can't get past throws Damaged.
class Decompressor {
 public:
  explicit Decompressor(std::string_view file) {
    state.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr) { throw Damaged(); };
    // It gets past flaws such as stray bytes between segments, but would make up the rest of a file that is cut short.
    errors_.emit_message = [](j_common_ptr common, int /*level*/) {
      if (common->err->msg_code == JWRN_JPEG_EOF) throw Damaged();
    };
    progress_.progress_monitor = [](j_common_ptr common) {
      if (reinterpret_cast<j_decompress_ptr>(common)->input_scan_number > most_scans) throw Damaged();
    };
    jpeg_create_decompress(&state);
    state.progress = &progress_;
    jpeg_mem_src(&state, unsigned_data(file), file.size());
  }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() { jpeg_destroy_decompress(&state); }

  // Gets ready to give rows of the size in `header`, once the file's own has been read.
  void start(const ImageHeader& header) {
    const bool has_inks = state.jpeg_color_space == JCS_CMYK || state.jpeg_color_space == JCS_YCCK;
    state.out_color_space = has_inks ? JCS_CMYK : JCS_EXT_RGBA;
    state.scale_denom = 1 << header.halvings;
    jpeg_start_decompress(&state);
    row_.resize(state.output_width);
  }

  // Gives rows until there are no more, or the entropy decoder has no more blocks for now.
  void read_rows(const TakePixels& take) {
    for (JSAMPROW bytes = &row_[0].r;
         state.output_scanline < state.output_height && jpeg_read_scanlines(&state, &bytes, 1) == 1;) {
      // Inks are stored inverted, so each channel is its ink times black.
      for (Pixel& pixel : std::span(row_).first(state.out_color_space == JCS_CMYK ? row_.size() : 0)) {
        const auto inked = [&](uint8_t ink) { return static_cast<uint8_t>(ink * pixel.a / 255); };
        pixel = {inked(pixel.r), inked(pixel.g), inked(pixel.b), 255};
      }
      take(row_.data());
    }
  }

  jpeg_decompress_struct state{};

 private:
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  Buffer<Pixel> row_;
};

// The start of the next marker, in or after a scan's data. A stuffed zero, a restart or a fill byte is none.
size_t find_marker(std::string_view file, size_t at) {
  for (; (at = file.find('\xFF', at)) < file.size() - 1; ++at) {
    const uint8_t code = file[at + 1];
    if (code != 0 && code != 0xFF && (code & 0xF8) != JPEG_RST0) return at;
  }
  throw Damaged();
}

// A progressive file, taken apart.
class ProgressiveFile {
 public:
  ProgressiveFile(std::string_view file, std::span<const jpeg_component_info> components, bool has_detail)
      : components_(components) {
    enum Marker : uint8_t {
      sequential_frame = 0xC1,
      progressive_frame = 0xC2,
      tables = 0xC4,
      scan = 0xDA,
      interval = 0xDD
    };
    int scan_count = 0;
    for (size_t start = find_marker(file, 2), end; static_cast<uint8_t>(file[start + 1]) != JPEG_EOI; start = end) {
      const size_t length = number_at(file.substr(start + 2)), data_start = start + 2 + length;
      end = find_marker(file, data_start);
      if (length < 2) throw Damaged();
      const std::string_view content = file.substr(start + 4, length - 2);
      const uint8_t marker = file[start + 1];
      if (marker == tables) {
        read_tables(content);
      } else if (marker == interval) {
        restart_interval_ = number_at(content);
      } else if (marker == scan) {
        if (++scan_count > most_scans) throw Damaged();
        Scan next = read_scan_header(content);
        if (next.first == 0 || has_detail)
          scans.emplace_back(std::move(next)).set_data(file.substr(data_start, end - data_start));
      } else {
        sequential_header +=
            {'\xFF', static_cast<char>(marker == progressive_frame ? uint8_t{sequential_frame} : marker)};
        sequential_header += file.substr(start + 2, length);
      }
    }
    const auto count = static_cast<char>(components.size());
    sequential_header += {'\xFF', static_cast<char>(scan), 0, static_cast<char>(6 + 2 * count), count};
    for (const jpeg_component_info& component : components)
      sequential_header += {static_cast<char>(component.component_id), 0};
    sequential_header += {0, 63, 0};
  }

  // The start of a file that would hold the same image in one scan.
  std::string sequential_header = "\xFF\xD8";
  std::vector<Scan> scans;

 private:
  static int number_at(std::string_view bytes) {
    if (bytes.size() < 2) throw Damaged();
    return __builtin_bswap16(load<uint16_t>(bytes.data()));
  }

  void read_tables(std::string_view content) {
    while (!content.empty()) {
      const uint8_t name = content[0];
      content.remove_prefix(1);
      tables_[name >> 4 & 1][name & 3] = jpeg::HuffmanTable(content);
    }
  }

  Scan read_scan_header(std::string_view content) const {
    const uint8_t* bytes = unsigned_data(content);
    const size_t count = content.empty() ? 0 : bytes[0];
    if (count == 0 || count > components_.size() || content.size() != 2 * count + 4) throw Damaged();
    const uint8_t* ending = bytes + 1 + 2 * count;
    Scan scan{{}, ending[0], ending[1], ending[2] & 15, ending[2] >> 4 != 0, restart_interval_};
    const bool is_dc = scan.first == 0;
    if (scan.low_bit > 13 || (is_dc ? scan.last != 0 : count != 1 || scan.first > scan.last || scan.last > 63))
      throw Damaged();
    for (const uint8_t* member = bytes + 1; member < ending; member += 2) {
      const auto component = std::ranges::find(components_, member[0], &jpeg_component_info::component_id);
      if (component == components_.end()) throw Damaged();
      scan.members.push_back({static_cast<size_t>(component - components_.begin()),
                              is_dc ? tables_[0][member[1] >> 4 & 3] : tables_[1][member[1] & 3]});
    }
    return scan;
  }

  std::span<const jpeg_component_info> components_;
  jpeg::HuffmanTable tables_[2][4];
  int restart_interval_ = 0;
};

// Some rows of minimum coded units, which libjpeg takes one at a time as if it had read them from a sequential file.
struct Band {
  Band(const jpeg_decompress_struct& state, int most_rows, bool has_detail)
      : columns(static_cast<int>(state.MCUs_per_row)) {
    for (const jpeg_component_info& component : std::span(state.comp_info, state.num_components)) {
      Plane& plane = planes.emplace_back(Plane{component.MCU_width, component.MCU_height, columns * component.MCU_width,
                                               static_cast<int>(component.width_in_blocks)});
      plane.dc.resize(static_cast<size_t>(plane.stride) * plane.mcu_rows * most_rows);
      plane.ac.resize(has_detail ? plane.dc.size() : 0);
      plane.nonzero.resize(plane.ac.size());
    }
  }

  void place(const jpeg_decompress_struct& state, int top, int most_rows) {
    rows = std::clamp(static_cast<int>(state.MCU_rows_in_scan) - top, 0, most_rows);
    next_row = 0;
    for (size_t i = 0; i < planes.size(); ++i) {
      const int step = planes[i].mcu_rows;
      planes[i].rows = std::clamp(static_cast<int>(state.comp_info[i].height_in_blocks) - top * step, 0, rows * step);
    }
  }

  void read_dc(std::span<Scan> scans) {
    for (Plane& plane : planes) std::ranges::fill(plane.dc, 0);
    for (Scan& scan : scans) {
      if (scan.first == 0) scan.read_dc(planes, rows);
    }
  }

  void read_ac(std::span<Scan> scans, size_t component) {
    Plane& plane = planes[component];
    std::memset(plane.ac.data(), 0, plane.ac.size() * sizeof(Plane::Block));
    std::ranges::fill(plane.nonzero, 0);
    for (Scan& scan : scans) {
      if (scan.first > 0 && scan.members[0].component == component) scan.read_ac(plane);
    }
  }

  // Stands in for libjpeg's entropy decoder, which returns false to say that its data has yet to come.
  static boolean give_unit(j_decompress_ptr state, JBLOCKROW* blocks) {
    Band& band = *static_cast<Band*>(state->client_data);
    if (band.next_row == band.rows) return FALSE;
    for (const Plane& plane : band.planes) {
      for (int y = 0; y < plane.mcu_rows; ++y) {
        const int start = (band.next_row * plane.mcu_rows + y) * plane.stride + band.next_column * plane.mcu_columns;
        for (int i = start; i < start + plane.mcu_columns; ++i, ++blocks) {
          if (!plane.ac.empty()) std::memcpy(**blocks, plane.ac[i].data(), sizeof(JBLOCK));
          (**blocks)[0] = plane.dc[i];
        }
      }
    }
    if (++band.next_column == band.columns) band.next_column = 0, ++band.next_row;
    return TRUE;
  }

  std::vector<Plane> planes;
  int columns, rows = 0;
  int next_column = 0, next_row = 0;
};

// While libjpeg turns one band into pixels, other cores, if they are free, read the components of the next.
void read_progressive(std::string_view file, std::span<const jpeg_component_info> components, const ImageHeader& header,
                      const TakePixels& take) {
  // At an eighth of the size, a block is its DC coefficient alone.
  const bool has_detail = header.halvings < 3;
  ProgressiveFile parts(file, components, has_detail);
  Decompressor jpeg(parts.sequential_header);
  jpeg_read_header(&jpeg.state, TRUE);
  jpeg.start(header);
  jpeg.state.entropy->decode_mcu = Band::give_unit;

  constexpr size_t band_blocks = 3000;
  const auto band_rows =
      static_cast<int>(divide_up(band_blocks, size_t{jpeg.state.MCUs_per_row} * jpeg.state.blocks_in_MCU));
  Band ready(jpeg.state, band_rows, has_detail), next(jpeg.state, band_rows, has_detail);
  jpeg.state.client_data = &ready;
  const auto rows = static_cast<int>(jpeg.state.MCU_rows_in_scan);
  for (int top = 0; top < rows + band_rows; top += band_rows, std::swap(ready, next)) {
    next.place(jpeg.state, top, band_rows);
    const size_t ac_tasks = has_detail ? components.size() : 0;
    parallel_for(ac_tasks + 2, [&](size_t task) {
      if (task < ac_tasks) return next.read_ac(parts.scans, task);
      task == ac_tasks ? next.read_dc(parts.scans) : jpeg.read_rows(take);
    });
  }
}

}  // namespace

std::optional<ImageHeader> read_jpeg_header(std::string_view file) try {
  Decompressor jpeg(file);
  jpeg_read_header(&jpeg.state, TRUE);
  return ImageHeader{"jpeg", static_cast<int>(jpeg.state.image_width), static_cast<int>(jpeg.state.image_height)};
} catch (const Damaged&) {
  return std::nullopt;
}

bool decode_jpeg(std::string_view file, const ImageHeader& header, const TakePixels& take) try {
  Decompressor jpeg(file);
  jpeg_read_header(&jpeg.state, TRUE);
  const std::span components(jpeg.state.comp_info, jpeg.state.num_components);
  if (jpeg.state.progressive_mode && !jpeg.state.arith_code) {
    read_progressive(file, components, header, take);
  } else {
    jpeg.start(header);
    jpeg.read_rows(take);
  }
  return true;
} catch (const Damaged&) {
  return false;
}

}  // namespace farframe::codecs
