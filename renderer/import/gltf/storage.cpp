#include "renderer/import/gltf/storage.h"

#include <set>

#include "base/data_uri.h"
#include "base/text.h"
#include "renderer/import/gltf/compression/meshopt.h"

namespace farframe::gltf {
namespace {

Component component_of(const Json& owner) {
  const Json type = owner["componentType"];
  const size_t code = type.whole();
  if (code < static_cast<size_t>(Component::int8) || code > static_cast<size_t>(Component::float32)) {
    type.fail(fmt::format("can't be {}", code));
  }
  return static_cast<Component>(code);
}

// MAT2 and MAT3 are missing because nothing that is drawn can be stored as one.
size_t width_of(const Json& type) {
  constexpr std::pair<std::string_view, size_t> widths[] = {
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  for (const auto& [name, width] : widths) {
    if (type.text() == name) return width;
  }
  type.fail(fmt::format("can't be {}", quote(type.text())));
}

}  // namespace

Storage::Storage(const Json& root, const ModelFile& file, const std::optional<Bytes>& binary_chunk,
                 Companions& companions)
    : buffers_(root["buffers"].items()),
      views_(root["bufferViews"].items()),
      accessors_(root["accessors"].items()),
      buffer_bytes_(buffers_.size()),
      view_bytes_(views_.size()),
      made_accessors_(accessors_.size()) {
  budget_.add_input(file.bytes.size());
  std::set<std::string> counted_paths;
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (meshopt_extension(buffers_[i])["fallback"].flag(false)) continue;
    const std::string_view uri = buffers_[i]["uri"].text("");
    if (uri.empty()) {
      if (i == 0) buffer_bytes_[i] = binary_chunk;
    } else if (is_data_uri(uri)) {
      buffer_bytes_[i] = decode_data_uri(uri);
    } else if (const auto companion = companions.find(uri, file.path)) {
      buffer_bytes_[i] = companion->bytes;
      if (counted_paths.insert(companion->path).second) budget_.add_input(companion->bytes.size());
    }
  }
}

const Bytes& Storage::view(const Json& reference) {
  const size_t index = reference.index(views_.size());
  return view_bytes_[index].get([&] {
    const Json compressed = meshopt_extension(views_[index]);
    return compressed ? decode_meshopt(compressed, range_of_buffer(compressed), budget_)
                      : range_of_buffer(views_[index]);
  });
}

const Accessor& Storage::accessor(const Json& reference, size_t least_width, size_t least_count) {
  const size_t index = reference.index(accessors_.size());
  const Accessor& accessor = made_accessors_[index].get([&] { return make_accessor(accessors_[index]); });
  if (accessor.width < least_width) {
    reference.fail(
        fmt::format("needs {} numbers in each element, but accessors[{}] has {}", least_width, index, accessor.width));
  }
  if (accessor.count < least_count) {
    reference.fail(fmt::format("needs {} elements, but accessors[{}] has {}", least_count, index, accessor.count));
  }
  return accessor;
}

Bytes Storage::range_of_buffer(const Json& range) const {
  const size_t index = range["buffer"].index(buffers_.size());
  const std::optional<Bytes>& buffer = buffer_bytes_[index];
  if (!buffer) {
    const std::string_view uri = buffers_[index]["uri"].text("");
    if (uri.empty()) buffers_[index].fail("has no data: neither a \"uri\" nor a GLB file's binary chunk");
    if (is_data_uri(uri)) buffers_[index].fail("has a damaged data: URI");
    buffers_[index].fail(
        fmt::format("is in {}, which did not come with it; send both in a zip, or export a GLB file", quote(uri)));
  }
  const size_t offset = range["byteOffset"].whole(0), length = range["byteLength"].whole();
  if (offset + length > buffer->size()) {
    range.fail(fmt::format("runs to byte {} of buffers[{}], which ends at byte {}; the data may be cut short",
                           offset + length, index, buffer->size()));
  }
  return buffer->slice(offset, length);
}

// Sets the bytes and the stride of `layout` from the "bufferView" and "byteOffset" of `json`.
Accessor Storage::locate(const Json& json, Accessor layout) {
  const Json reference = json["bufferView"];
  const Bytes& bytes = view(reference);
  const size_t size = layout.element_size(), offset = json["byteOffset"].whole(0);
  layout.stride = reference.pick(views_)["byteStride"].whole(0);
  if (layout.stride == 0) layout.stride = size;
  if (layout.stride < size) {
    json.fail(fmt::format("has elements of {} bytes, but they are only {} apart", size, layout.stride));
  }
  const size_t room = bytes.size() < offset + size ? 0 : (bytes.size() - offset - size) / layout.stride + 1;
  if (layout.count > room) {
    json.fail(
        fmt::format("counts {} elements, but bufferViews[{}] has room for {}", layout.count, reference.whole(), room));
  }
  layout.bytes = bytes.slice(std::min(offset, bytes.size()));
  return layout;
}

Accessor Storage::make_accessor(const Json& json) {
  Accessor accessor{.count = json["count"].whole(),
                    .width = width_of(json["type"]),
                    .component = component_of(json),
                    .normalized = json["normalized"].flag(false)};
  const Json sparse = json["sparse"];
  const bool has_view = static_cast<bool>(json["bufferView"]);
  if (has_view) accessor = locate(json, accessor);
  if (has_view && !sparse) return accessor;

  const size_t size = accessor.element_size();
  budget_.spend(accessor.count * size);
  Buffer<char> elements(accessor.count * size, 0);
  for (size_t i = 0; has_view && i < accessor.count; ++i) {
    std::memcpy(&elements[i * size], accessor.bytes.data() + i * accessor.stride, size);
  }
  if (sparse) apply_sparse(sparse, accessor, elements);
  accessor.bytes = share_bytes(std::move(elements));
  accessor.stride = size;
  return accessor;
}

void Storage::apply_sparse(const Json& sparse, const Accessor& layout, Buffer<char>& elements) {
  const size_t count = sparse["count"].index(layout.count + 1), size = layout.element_size();
  if (count == 0) return;
  const Accessor places = locate(sparse["indices"], {.count = count, .component = component_of(sparse["indices"])});
  const Accessor values =
      locate(sparse["values"], {.count = count, .width = layout.width, .component = layout.component});
  for (size_t i = 0; i < count; ++i) {
    size_t place = 0;
    std::memcpy(&place, places.bytes.data() + i * places.stride, places.element_size());
    if (place >= layout.count) sparse.fail(fmt::format("replaces element {} of only {}", place, layout.count));
    std::memcpy(&elements[place * size], values.bytes.data() + i * values.stride, size);
  }
}

}  // namespace farframe::gltf
