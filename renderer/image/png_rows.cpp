#include <algorithm>
#include <array>

#include <isa-l/igzip_lib.h>

#include "base/parallel.h"
#include "renderer/image/codecs.h"
#include "renderer/image/png_filters.h"

namespace farframe::codecs {
namespace {

// The bytes that a file's IDAT chunks inflate to. A copy goes on from the same place.
class Inflater {
 public:
  explicit Inflater(std::string_view file) : chunks_(file.substr(8)) { isal_inflate_init(state_.get()); }
  Inflater(const Inflater& other)
      : chunks_(other.chunks_),
        unread_header_(other.unread_header_),
        state_(std::make_unique<inflate_state>(*other.state_)) {}
  Inflater& operator=(const Inflater&) = delete;

  bool read(uint8_t* out, size_t size) {
    state_->next_out = out;
    state_->avail_out = static_cast<uint32_t>(size);
    while (true) {
      const uint32_t waiting = state_->avail_in + state_->avail_out;
      if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) return false;
      if (state_->avail_out == 0) return true;
      if (state_->avail_in == 0 ? !next_chunk() : waiting == state_->avail_in + state_->avail_out) return false;
    }
  }

 private:
  bool next_chunk() {
    constexpr size_t framing = 12;
    while (chunks_.size() >= framing) {
      const uint32_t size = __builtin_bswap32(load<uint32_t>(chunks_.data()));
      if (size > chunks_.size() - framing) return false;
      const std::string_view chunk = chunks_.substr(0, size + framing);
      chunks_.remove_prefix(chunk.size());
      if (chunk.substr(4, 4) != "IDAT") continue;
      const uint32_t skipped = std::min(size, unread_header_);
      unread_header_ -= skipped;
      state_->next_in = const_cast<uint8_t*>(unsigned_data(chunk) + 8 + skipped);
      state_->avail_in = size - skipped;
      return true;
    }
    return false;
  }

  std::string_view chunks_;
  uint32_t unread_header_ = 2;  // Without zlib's header, ISA-L spends no time on its checksum.
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

// Turns a batch of filtered rows into pixels.
class RowDecoder {
 public:
  RowDecoder(const PngLayout& layout, int width)
      : layout_(layout),
        width_(width),
        filters_(layout.depth < 8 ? static_cast<int>(divide_up(width, 8 / layout.depth)) : width, layout.channels,
                 layout.depth == 16 ? 2 : 1),
        colored_(width) {}

  size_t row_size() const { return filters_.row_size(); }
  bool take(const uint8_t* rows, int count) { return filters_.take(rows, count); }

  // It lasts until the next call.
  const Pixel* row(int index) {
    const Pixel* in = filters_.row(index);
    if (layout_.palette) {
      const Pixel* palette = layout_.palette->data();
      const int depth = layout_.depth, mask = (1 << depth) - 1;
      if (depth == 8) {
        std::transform(in, in + width_, colored_.data(), [&](const Pixel& index) { return palette[index.r]; });
      } else {
        for (int x = 0; x < width_; ++x)
          colored_[x] = palette[in[x * depth / 8].r >> (8 - depth - x * depth % 8) & mask];
      }
    } else if (const std::optional<Pixel> clear = layout_.clear_color) {
      std::replace_copy(in, in + width_, colored_.data(), *clear, Pixel{clear->r, clear->g, clear->b, 0});
    } else {
      return in;
    }
    return colored_.data();
  }

 private:
  const PngLayout& layout_;
  int width_;
  Unfilterer filters_;
  Buffer<Pixel> colored_;
};

// One core inflates a block of rows while another, if it is free, works on the block before.
bool read_in_order(std::string_view file, const PngLayout& layout, const TakePixels& take) {
  constexpr size_t block_size = 256 << 10;
  constexpr int batch = Unfilterer::batch;
  RowDecoder decoder(layout, layout.width);
  Inflater inflater(file);
  const size_t row_size = decoder.row_size();
  const int block_rows = std::min(layout.height, batch * static_cast<int>(divide_up(block_size, batch * row_size)));
  const auto rows_from = [&](int top) { return std::clamp(layout.height - top, 0, block_rows); };
  Buffer<uint8_t> ready(block_rows * row_size + Unfilterer::overrun), next(ready.size());
  bool is_inflated = inflater.read(ready.data(), block_rows * row_size), is_decoded = true;
  for (int top = 0; top < layout.height && is_inflated && is_decoded; top += block_rows, std::swap(ready, next)) {
    const auto decode = [&] {
      for (int first = 0; first < rows_from(top); first += batch) {
        const int count = std::min(batch, rows_from(top) - first);
        if (!decoder.take(&ready[first * row_size], count)) return false;
        for (int y = 0; y < count; ++y) take(decoder.row(y));
      }
      return true;
    };
    if (rows_from(top + block_rows) == 0) return decode();
    parallel_for(2, [&](size_t stage) {
      if (stage == 0) is_inflated = inflater.read(next.data(), rows_from(top + block_rows) * row_size);
      if (stage == 1) is_decoded = decode();
    });
  }
  return false;
}

// One of the seven small images that an interlaced file holds, one after another.
class Pass {
 public:
  struct Grid {
    int left, top, step_x, step_y;

    int columns(const PngLayout& layout) const { return (layout.width - left + step_x - 1) / step_x; }
    int rows(const PngLayout& layout) const { return (layout.height - top + step_y - 1) / step_y; }
  };

  Pass(const PngLayout& layout, const Grid& grid, const Inflater& inflater)
      : grid_(grid),
        columns_(grid.columns(layout)),
        rows_(grid.rows(layout)),
        inflater_(inflater),
        decoder_(layout, columns_),
        filtered_(batch * decoder_.row_size() + Unfilterer::overrun) {}

  // Takes another inflater from the start of this pass to its end.
  bool skip(Inflater& other) {
    for (int y = 0; y < rows_; y += batch) {
      if (!other.read(filtered_.data(), std::min(batch, rows_ - y) * decoder_.row_size())) return false;
    }
    return true;
  }

  // Sets the pixels that this pass has for a row of the whole image. The rows come in order.
  bool fill(int image_y, Pixel* out) {
    if (image_y % grid_.step_y != grid_.top) return true;
    const int y = image_y / grid_.step_y, count = std::min(batch, rows_ - y);
    if (y % batch == 0 &&
        !(inflater_.read(filtered_.data(), count * decoder_.row_size()) && decoder_.take(filtered_.data(), count)))
      return false;
    const Pixel* in = decoder_.row(y % batch);
    for (int x = 0, step = grid_.step_x, left = grid_.left, end = columns_; x < end; ++x) out[left + x * step] = in[x];
    return true;
  }

 private:
  static constexpr int batch = Unfilterer::batch;

  Grid grid_;
  int columns_, rows_;
  Inflater inflater_;
  RowDecoder decoder_;
  Buffer<uint8_t> filtered_;
};

// The passes are read side by side, each from its own place in the file. Finding those places inflates half of the
// file twice, but the image is never held whole.
bool read_interlaced(std::string_view file, const PngLayout& layout, const TakePixels& take) {
  constexpr Pass::Grid adam7[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                  {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  Inflater scout(file);
  std::vector<Pass> passes;
  passes.reserve(std::size(adam7));
  for (const Pass::Grid& grid : adam7) {
    if (grid.columns(layout) == 0 || grid.rows(layout) == 0) continue;
    if (!passes.empty() && !passes.back().skip(scout)) return false;
    passes.emplace_back(layout, grid, scout);
  }
  Buffer<Pixel> row(layout.width);
  for (int y = 0; y < layout.height; ++y) {
    if (!std::ranges::all_of(passes, [&](Pass& pass) { return pass.fill(y, row.data()); })) return false;
    take(row.data());
  }
  return true;
}

}  // namespace

bool read_png_rows(std::string_view file, const PngLayout& layout, const TakePixels& take) {
  return (layout.is_interlaced ? read_interlaced : read_in_order)(file, layout, take);
}

}  // namespace farframe::codecs
