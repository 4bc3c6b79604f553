#include "renderer/import/gltf/compression/draco.h"

#include <draco/compression/decode.h>

namespace farframe::gltf {
namespace {

template <class T>
T value_of(draco::StatusOr<T> result, const Json& extension) {
  if (!result.ok()) extension.fail("holds damaged data: " + result.status().error_msg_string());
  return std::move(result).value();
}

Component component_of(const draco::PointAttribute& attribute, const Json& id) {
  constexpr std::pair<draco::DataType, Component> components[] = {
      {draco::DT_INT8, Component::int8},      {draco::DT_UINT8, Component::uint8},
      {draco::DT_INT16, Component::int16},    {draco::DT_UINT16, Component::uint16},
      {draco::DT_INT32, Component::int32},    {draco::DT_UINT32, Component::uint32},
      {draco::DT_FLOAT32, Component::float32}};
  for (const auto& [type, component] : components) {
    if (attribute.data_type() == type) return component;
  }
  id.fail("has a Draco data type that glTF does not allow");
}

}  // namespace

DracoGeometry::DracoGeometry(const Json& extension, const Bytes& packed, Budget& budget) {
  draco::DecoderBuffer buffer;
  buffer.Init(packed.view().data(), packed.size());
  try {
    is_mesh_ = value_of(draco::Decoder::GetEncodedGeometryType(&buffer), extension) == draco::TRIANGULAR_MESH;
    points_ = value_of(draco::Decoder().DecodePointCloudFromBuffer(&buffer), extension);
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    // Draco sizes its arrays by the counts in the stream.
    extension.fail("holds damaged data");
  }
  if (is_mesh_) budget.spend(static_cast<const draco::Mesh&>(*points_).num_faces() * sizeof(draco::Mesh::Face));
}

std::optional<Buffer<uint32_t>> DracoGeometry::triangles() const {
  if (!is_mesh_) return std::nullopt;
  const auto& mesh = static_cast<const draco::Mesh&>(*points_);
  Buffer<uint32_t> indices;
  indices.reserve(size_t{3} * mesh.num_faces());
  for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh.face(face)) indices.push_back(corner.value());
  }
  return indices;
}

Accessor DracoGeometry::attribute(const Json& id, size_t least_width, Budget& budget) const {
  const draco::PointAttribute* attribute = points_->GetAttributeByUniqueId(id.index(UINT32_MAX));
  if (!attribute || !attribute->buffer() || attribute->num_components() < static_cast<int>(least_width)) {
    id.fail("is not in its Draco data");
  }
  Accessor accessor{.count = points_->num_points(),
                    .width = static_cast<size_t>(attribute->num_components()),
                    .component = component_of(*attribute, id)};
  const size_t size = accessor.stride = accessor.element_size();
  if (!attribute->is_mapping_identity() && attribute->indices_map_size() < accessor.count) id.fail("is damaged");
  budget.spend(accessor.count * size);
  Buffer<char> elements(accessor.count * size);
  for (uint32_t point = 0; point < accessor.count; ++point) {
    const draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(point));
    if (attribute->GetBytePos(value) + size > attribute->buffer()->data_size()) id.fail("is damaged");
    std::memcpy(&elements[point * size], attribute->GetAddress(value), size);
  }
  accessor.bytes = share_bytes(std::move(elements));
  return accessor;
}

}  // namespace farframe::gltf
