#include <isa-l/igzip_lib.h>

#include "renderer/image/codecs.h"

namespace farframe::codecs {
namespace {

using Channels = int16_t __attribute__((vector_size(16)));
using Octets = uint8_t __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));
using HalfOctets = uint8_t __attribute__((vector_size(8)));

Channels widen(const void* pixel) {
  const auto octets = reinterpret_cast<Octets>(Words{load<uint32_t>(pixel)});
  return reinterpret_cast<Channels>(
      __builtin_shufflevector(octets, Octets{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
}

Channels magnitude(Channels value) {
  return value > -value ? value : -value;
}

enum Filter { none, sub, up, average, paeth };

// `in` may be read one byte past its end.
template <Filter filter>
void unfilter(const uint8_t* in, size_t pixel_size, const Pixel* above, Pixel* out, int width) {
  const uint32_t alpha = pixel_size == 3 ? 0xff000000 : 0;
  Channels left{}, corner{};
  for (int x = 0; x < width; ++x, in += pixel_size) {
    const Channels top = widen(above + x);
    Channels guess = filter == sub ? left : filter == up ? top : filter == average ? (left + top) >> 1 : Channels{};
    if constexpr (filter == paeth) {
      const Channels to_left = magnitude(top - corner), to_top = magnitude(left - corner),
                     to_corner = magnitude(top - corner + left - corner);
      const Channels least = to_top < to_corner ? to_top : to_corner;
      guess = to_left > least ? (to_top > to_corner ? corner : top) : left;
    }
    left = (widen(in) + guess) & 0xff;
    corner = top;
    const auto octets = __builtin_convertvector(left, HalfOctets);
    const uint32_t packed = load<uint32_t>(&octets) | alpha;
    std::memcpy(out + x, &packed, sizeof packed);
  }
}

// The bytes that a file's IDAT chunks inflate to.
class Inflater {
 public:
  explicit Inflater(std::string_view chunks) : chunks_(chunks) {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_ZLIB;
  }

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
      const std::string_view type = chunks_.substr(4, 4);
      if (size > chunks_.size() - framing || type == "tRNS") return false;
      state_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(chunks_.data() + 8));
      state_->avail_in = size;
      chunks_.remove_prefix(size + framing);
      if (type == "IDAT") return true;
    }
    return false;
  }

  std::string_view chunks_;
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

}  // namespace

bool decode_plain_png(std::string_view file, Image& image) {
  using namespace std::string_view_literals;
  constexpr size_t signature_size = 8, kind_offset = 24;
  const std::string_view kind = file.substr(kind_offset, 5);
  if (kind != "\x08\x02\0\0\0"sv && kind != "\x08\x06\0\0\0"sv) return false;
  const size_t pixel_size = kind[1] == 2 ? 3 : 4, row_size = 1 + pixel_size * image.width;
  const int batch = static_cast<int>((256 << 10) / row_size) + 1;
  Buffer<uint8_t> rows(batch * row_size + 1, 0);
  const std::vector<Pixel> blank(image.width);
  Inflater inflater(file.substr(signature_size));
  for (int y = 0; y < image.height; ++y) {
    if (y % batch == 0 && !inflater.read(rows.data(), std::min(batch, image.height - y) * row_size)) return false;
    const uint8_t* row = &rows[y % batch * row_size];
    constexpr decltype(&unfilter<none>) filters[] = {unfilter<none>, unfilter<sub>, unfilter<up>, unfilter<average>,
                                                     unfilter<paeth>};
    if (row[0] >= std::size(filters)) return false;
    filters[row[0]](row + 1, pixel_size, y == 0 ? blank.data() : image.row(y - 1), image.row(y), image.width);
  }
  return true;
}

}  // namespace farframe::codecs
