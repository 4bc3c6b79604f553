#include "renderer/cpu/gather/whole_pixels.h"

namespace farframe {

std::vector<WholePixels> sort_by_group(const DrawableTable& table, Buffer<WholePixel> pixels) {
  std::vector<WholePixels> sorted;
  if (pixels.empty()) return sorted;
  // The sky has the last group.
  if (table.frame().sky_group == 1) {
    sorted.push_back({0, std::move(pixels)});
    return sorted;
  }
  std::vector<uint32_t> list_of_group(table.frame().groups.size(), UINT32_MAX);
  for (auto run = pixels.begin(); run != pixels.end();) {
    const DrawableRecord& record = table.record_of(run->id);
    const auto end = std::find_if(run, pixels.end(), [&](const WholePixel& pixel) { return !record.holds(pixel.id); });
    uint32_t& list = list_of_group[record.surface->group];
    if (list == UINT32_MAX) {
      list = static_cast<uint32_t>(sorted.size());
      sorted.push_back({record.surface->group});
    }
    Buffer<WholePixel>& own = sorted[list].pixels;
    own.resize(own.size() + (end - run));
    std::copy_backward(run, end, own.end());
    run = end;
  }
  return sorted;
}

}  // namespace farframe
