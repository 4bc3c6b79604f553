#include "server/worker/ready_assets.h"

#include <algorithm>

#include "protocol/facts.h"
#include "renderer/image/decode.h"

namespace farframe {
namespace {

// Each entry may hold a mapped file, and a process can have only so many.
constexpr size_t most_entries = 1024;

size_t ready_size(const EncodedImage& image) {
  const ImageHeader header = read_image_header(image.bytes.view()).value_or(ImageHeader{});
  // Light needs wider numbers than colours do. Smaller copies add a third.
  const size_t pixel_size =
      header.has_floats || image.bytes.view().starts_with("#?") ? 4 * sizeof(float) : sizeof(Pixel);
  const size_t pixels = std::min(static_cast<size_t>(header.width) * header.height, size_t{1} << 32);
  return image.bytes.size() + pixels * pixel_size * 4 / 3;
}

size_t ready_size(const Model& model) {
  const Contents contents(*model.root);
  size_t size = contents.nodes * sizeof(Node) + contents.materials.size() * sizeof(Material);
  for (const Mesh* mesh : contents.meshes) size += sizeof(Mesh) + mesh->memory_size();
  for (const EncodedImage* image : contents.images) size += ready_size(*image);
  return size;
}

}  // namespace

template <class Pointer>
Pointer ReadyAssets::find_or_load(const std::string& key, const std::optional<ModelOptions>& options,
                                  const std::function<Pointer()>& load) {
  const auto is_wanted = [&](const auto& entry) { return entry.key == key && entry.options == options; };
  const auto known = std::ranges::find_if(entries_, is_wanted);
  if (known != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, known);
    return std::static_pointer_cast<typename Pointer::element_type>(known->thing);
  }
  loans_.remove_if([](const Loan& loan) { return loan.thing.expired(); });
  if (const auto lent = std::ranges::find_if(loans_, is_wanted); lent != loans_.end()) {
    if (const auto thing = lent->thing.lock()) return std::static_pointer_cast<typename Pointer::element_type>(thing);
  }
  Pointer loaded = load();
  if (!loaded) return loaded;
  loans_.push_front({key, options, loaded});
  if (const size_t size = ready_size(*loaded); size <= budget_) {
    entries_.push_front({key, options, loaded, size});
    used_ += size;
    trim();
  }
  return loaded;
}

ReadyAssets::ModelPtr ReadyAssets::model(const std::string& key, const ModelOptions& options,
                                         const std::function<ModelPtr()>& load) {
  return find_or_load(key, options, load);
}

ReadyAssets::ImagePtr ReadyAssets::image(const std::string& key, const std::function<ImagePtr()>& load) {
  return find_or_load(key, std::nullopt, load);
}

void ReadyAssets::forget(std::string_view asset) {
  entries_.remove_if([&](const Entry& entry) {
    const bool is_gone = entry.key.starts_with(asset);
    if (is_gone) used_ -= entry.size;
    return is_gone;
  });
}

void ReadyAssets::set_budget(size_t budget) {
  budget_ = budget;
  trim();
}

void ReadyAssets::trim() {
  for (; used_ > budget_ || entries_.size() > most_entries; entries_.pop_back()) used_ -= entries_.back().size;
}

}  // namespace farframe
