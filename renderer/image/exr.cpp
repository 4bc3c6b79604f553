#include <algorithm>
#include <climits>

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfRgbaFile.h>

#include "base/limits.h"
#include "base/parallel.h"
#include "renderer/image/codecs.h"

namespace farframe::codecs {
namespace {

class MemoryStream : public Imf::IStream {
 public:
  explicit MemoryStream(std::string_view file) : Imf::IStream("image"), file_(file) {}

  bool read(char* data, int size) override {
    if (size < 0 || at_ > file_.size() || static_cast<size_t>(size) > file_.size() - at_)
      throw Iex::InputExc("cut short");
    at_ += file_.copy(data, size, at_);
    return at_ < file_.size();
  }
  uint64_t tellg() override { return at_; }
  void seekg(uint64_t place) override { at_ = place; }

 private:
  std::string_view file_;
  uint64_t at_ = 0;
};

// The channels to read as red, green, blue and alpha. A grey image has only the first and the last.
std::array<std::string, 4> choose_channels(const Imf::ChannelList& channels) {
  std::optional<std::string> layer;
  std::string grey;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    const std::string name = channel.name(), prefix = name.substr(0, name.rfind('.') + 1);
    if (name == "Y" || grey.empty() || grey == "A") grey = name;
    if (name != prefix + "R" || !channels.findChannel(prefix + "G")) continue;
    // A renderer's file has many layers. Blender calls the finished picture Combined.
    if (!layer || prefix.empty() || (!layer->empty() && prefix.ends_with("Combined."))) layer = prefix;
  }
  if (!layer) return {grey, "", "", grey == "A" ? "" : "A"};
  return {*layer + "R", *layer + "G", *layer + "B", *layer + "A"};
}

// Only this interface rebuilds colours from luminance and subsampled chroma. It is limited to half floats.
void read_luminance_and_chroma(std::string_view file, int first, int last, std::span<glm::vec4> row,
                               const TakeRow& take) {
  MemoryStream stream(file);
  Imf::RgbaInputFile input(stream, 0);
  const Imath::V2i corner = input.dataWindow().min;
  std::vector<Imf::Rgba> halves(row.size());
  input.setFrameBuffer(halves.data() - corner.x, 1, 0);
  for (int y = first; y < last; ++y) {
    input.readPixels(corner.y + y);
    std::ranges::transform(halves, row.begin(), [](const Imf::Rgba& value) {
      return glm::vec4(float{value.r}, float{value.g}, float{value.b}, float{value.a});
    });
    take(y, row);
  }
}

void read_rows(std::string_view file, const ImageHeader& header, int first, int last, const TakeRow& take) {
  MemoryStream stream(file);
  Imf::InputFile input(stream, 0);
  const Imath::Box2i window = input.header().dataWindow();
  if (window.size() != Imath::V2i(header.width - 1, header.height - 1)) throw Iex::InputExc("two sizes");
  std::vector<glm::vec4> row(header.width, glm::vec4(0, 0, 0, 1));
  if (input.header().channels().findChannel("RY")) return read_luminance_and_chroma(file, first, last, row, take);

  const auto names = choose_channels(input.header().channels());
  Imf::FrameBuffer buffer;
  for (int i = 0; i < 4; ++i) {
    if (names[i].empty()) continue;
    // With no stride between rows, each lands in the same place.
    char* const start = reinterpret_cast<char*>(&row[0][i]) - ptrdiff_t{window.min.x} * ptrdiff_t{sizeof(glm::vec4)};
    buffer.insert(names[i], Imf::Slice(Imf::FLOAT, start, sizeof(glm::vec4), 0, 1, 1, i == 3 ? 1 : 0));
  }
  input.setFrameBuffer(buffer);
  for (int y = first; y < last; ++y) {
    input.readPixels(window.min.y + y);
    if (names[1].empty()) {
      for (glm::vec4& value : row) value.g = value.b = value.r;
    }
    take(y, row);
  }
}

}  // namespace

// The library sets aside as much memory as an attribute claims to need, so the headers are walked here first.
std::optional<ImageHeader> read_exr_header(std::string_view file) {
  constexpr uint32_t has_deep_data = 0x800, has_many_parts = 0x1000;
  if (file.size() < 8 || (load<uint32_t>(&file[4]) & has_deep_data) != 0) return std::nullopt;
  const bool is_multipart = (load<uint32_t>(&file[4]) & has_many_parts) != 0;
  file.remove_prefix(8);
  const auto take_word = [&] {
    const std::string_view word = file.substr(0, file.find('\0'));
    file.remove_prefix(std::min(file.size(), word.size() + 1));
    return word;
  };
  std::optional<ImageHeader> header;
  do {
    for (std::string_view name = take_word(); !name.empty(); name = take_word()) {
      take_word();
      if (file.size() < 4 || load<uint32_t>(file.data()) > file.size() - 4) return std::nullopt;
      const std::string_view value = file.substr(4, load<uint32_t>(file.data()));
      file.remove_prefix(4 + value.size());
      if (header || name != "dataWindow" || value.size() != sizeof(glm::ivec4)) continue;
      const auto box = load<glm::ivec4>(value.data());
      const auto span = [](int64_t low, int64_t high) {
        return static_cast<int>(std::clamp<int64_t>(high - low + 1, 0, INT_MAX));
      };
      header = {"exr", span(box[0], box[2]), span(box[1], box[3]), true};
    }
  } while (is_multipart && !file.empty() && file[0] != '\0');
  return header;
}

bool decode_exr(std::string_view file, const ImageHeader& header, RowOrder order, const TakeRow& take) {
  [[maybe_unused]] static const bool is_limited = [] {
    Imf::Header::setMaxImageSize(limits::texture_side, limits::texture_side);
    Imf::Header::setMaxTileSize(limits::texture_side / 4, limits::texture_side / 4);
    return true;
  }();
  // No compression packs more scan lines together than this, and tiles are seldom taller.
  const size_t band = order == RowOrder::side_by_side ? 256 : header.height;
  try {
    parallel_runs(header.height, band, [&](size_t first, size_t last) {
      read_rows(file, header, static_cast<int>(first), static_cast<int>(last), take);
    });
  } catch (const std::exception&) {
    return false;
  }
  return true;
}

}  // namespace farframe::codecs
