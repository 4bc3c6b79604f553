// A JPEG's scan can be cut into restart intervals, which are coded each by itself. So libjpeg codes them side by side,
// and an interval of plain background only once, since its bytes are the same wherever it lies.
//
//     the picture's intervals        what libjpeg is given
//     |....|....|....|....|          |....|
//     |....|..AA|BB..|....|    ->    |..AA|
//     |....|....|....|....|          |BB..|

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <stdexcept>

#include <jpeglib.h>

#include "base/parallel.h"
#include "renderer/image/encode.h"

namespace farframe {
namespace {

// A unit is a square of 8 or 16 pixels: JPEG's minimum coded unit. Each interval adds some four bytes to the file.
constexpr size_t largest_unit = 16, interval_width = 128, pixels_in_task = 80 << 10;
constexpr char frame_marker = '\xC0', scan_marker = '\xDA', first_restart_marker = '\xD0', end_marker = '\xD9';

// Writes one file whose every row of units is a restart interval.
class Compressor {
 public:
  Compressor(size_t width, size_t height, size_t unit, int quality) : room_(width * height * 6 + 2048) {
    info_.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr) { throw std::runtime_error("JPEG compression failed"); };
    jpeg_create_compress(&info_);
    info_.image_width = static_cast<JDIMENSION>(width);
    info_.image_height = static_cast<JDIMENSION>(height);
    info_.input_components = sizeof(Pixel);
    info_.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&info_);
    jpeg_set_quality(&info_, quality, TRUE);
    info_.comp_info[0].h_samp_factor = info_.comp_info[0].v_samp_factor = static_cast<int>(unit / DCTSIZE);
    info_.restart_in_rows = 1;
    jpeg_mem_dest(&info_, &data_, &size_);
    jpeg_start_compress(&info_, TRUE);
  }
  Compressor(const Compressor&) = delete;
  ~Compressor() { jpeg_destroy_compress(&info_); }

  void add(std::span<const Pixel*> rows) {
    jpeg_write_scanlines(&info_, reinterpret_cast<JSAMPARRAY>(const_cast<Pixel**>(rows.data())),
                         static_cast<JDIMENSION>(rows.size()));
  }

  std::string_view finish() {
    jpeg_finish_compress(&info_);
    return {reinterpret_cast<const char*>(data_), size_};
  }

 private:
  Buffer<unsigned char> room_;
  unsigned char* data_ = room_.data();
  unsigned long size_ = room_.size();
  jpeg_error_mgr errors_{};
  jpeg_compress_struct info_{};
};

// Reads runs of a picture's units, in the order of the scan, as rows of pixels.
class UnitReader {
 public:
  UnitReader(const Image& image, size_t unit) : image_(image), unit_(unit), across_(divide_up(image.width, unit)) {}

  // They last until the next call. The picture's last row and column fill the units that reach past it.
  std::span<const Pixel*> rows(size_t first, size_t count) {
    const size_t width = image_.width, left = first % across_ * unit_;
    const bool is_in_one_piece = left + count * unit_ <= width;
    for (size_t y = 0; y < unit_; ++y) rows_[y] = is_in_one_piece ? row(first, y) + left : copies_[y];
    for (size_t done = 0; !is_in_one_piece && done < count;) {
      const size_t column = (first + done) % across_, units = std::min(count - done, across_ - column);
      const size_t inside = std::min(units * unit_, width - column * unit_);
      for (size_t y = 0; y < unit_; ++y) {
        const Pixel* from = row(first + done, y) + column * unit_;
        std::fill_n(std::copy_n(from, inside, copies_[y] + done * unit_), units * unit_ - inside, from[inside - 1]);
      }
      done += units;
    }
    return std::span(rows_).first(unit_);
  }

 private:
  const Pixel* row(size_t unit, size_t y) const {
    return image_.row(std::min(static_cast<int>(unit / across_ * unit_ + y), image_.height - 1));
  }

  const Image& image_;
  size_t unit_, across_;
  std::array<const Pixel*, largest_unit> rows_{};
  Pixel copies_[largest_unit][interval_width];
};

bool is_plain(std::span<const Pixel*> rows, size_t width) {
  return std::memcmp(rows[0], rows[0] + 1, (width - 1) * sizeof(Pixel)) == 0 &&
         std::ranges::all_of(rows.subspan(1),
                             [&](const Pixel* row) { return std::memcmp(row, rows[0], width * sizeof(Pixel)) == 0; });
}

size_t segment_end(std::string_view file, size_t start) {
  return start + 2 + __builtin_bswap16(load<uint16_t>(&file[start + 2]));
}

size_t find_segment(std::string_view file, char marker) {
  size_t start = 2;
  while (file.at(start + 1) != marker) start = segment_end(file, start);
  return start;
}

// What lies between a scan's markers. Within that, a zero follows each 0xFF.
std::vector<std::string_view> split_scan(std::string_view scan) {
  std::vector<std::string_view> intervals;
  for (size_t start = 0, at = 0; (at = scan.find('\xFF', at)) != std::string_view::npos; at += 2) {
    if (scan[at + 1] == 0) continue;
    intervals.push_back(scan.substr(start, at - start));
    start = at + 2;
  }
  return intervals;
}

// Consecutive intervals, of as many units each.
struct Task {
  size_t first_unit, intervals, units_in_interval;
  std::string header;  // Of a file that holds the distinct ones.
  std::string bytes;   // Each interval and the restart marker after it.
};

void run(Task& task, const Image& image, size_t unit, int quality) {
  UnitReader reader(image, unit);
  const size_t units = task.units_in_interval;
  const auto rows_of = [&](size_t interval) { return reader.rows(task.first_unit + interval * units, units); };
  std::vector<size_t> distinct, sources;
  Pixel background{};
  size_t background_source = SIZE_MAX;
  for (size_t i = 0; i < task.intervals; ++i) {
    const std::span<const Pixel*> rows = rows_of(i);
    const bool is_background = is_plain(rows, units * unit);
    if (!is_background || background_source == SIZE_MAX || *rows[0] != background) {
      if (is_background) std::tie(background, background_source) = std::pair(*rows[0], distinct.size());
      distinct.push_back(i);
    }
    sources.push_back(is_background ? background_source : distinct.size() - 1);
  }

  Compressor compressor(units * unit, distinct.size() * unit, unit, quality);
  for (const size_t interval : distinct) compressor.add(rows_of(interval));
  const std::string_view file = compressor.finish();
  task.header = file.substr(0, segment_end(file, find_segment(file, scan_marker)));
  const std::vector<std::string_view> coded = split_scan(file.substr(task.header.size()));
  size_t number = task.first_unit / (interval_width / unit);
  for (const size_t source : sources)
    task.bytes.append(coded.at(source)).append({'\xFF', static_cast<char>(first_restart_marker + number++ % 8)});
}

std::string big_endian(int value) {
  return {static_cast<char>(value >> 8), static_cast<char>(value)};
}

}  // namespace

std::string encode_jpeg(const Image& image, int quality) {
  // Halved colour resolution smears thin coloured lines, which matters to someone who asks for high quality.
  const size_t unit = quality >= 90 ? 8 : 16, units = divide_up(image.width, unit) * divide_up(image.height, unit);
  std::vector<Task> tasks;
  for (size_t done = 0; done < units; done += tasks.back().intervals * tasks.back().units_in_interval) {
    const size_t in_interval = std::min(interval_width / unit, units - done);
    tasks.push_back(
        {done, std::min(pixels_in_task / (interval_width * unit), (units - done) / in_interval), in_interval});
  }
  parallel_for(tasks.size(), [&](size_t i) { run(tasks[i], image, unit, quality); });

  std::string file = std::move(tasks[0].header);
  file.replace(find_segment(file, frame_marker) + 5, 4, big_endian(image.height) + big_endian(image.width));
  for (const Task& task : tasks) file += task.bytes;
  file.back() = end_marker;
  return file;
}

}  // namespace farframe
