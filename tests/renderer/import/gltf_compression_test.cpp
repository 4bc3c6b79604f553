#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "tests/support/gltf_writer.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;

// Marks the newest accessor's view as packed, with `packed` as its data.
void pack_last_view(GltfWriter& file, const std::vector<uint8_t>& packed, nlohmann::json extension,
                    const std::string& name = "EXT_meshopt_compression") {
  const size_t view = file.json["accessors"].back()["bufferView"];
  extension.update(file.json["bufferViews"][file.add_view(bytes_of(packed))]);
  extension["count"] = file.json["accessors"].back()["count"];
  file.json["bufferViews"][view]["buffer"] = 1;
  file.json["bufferViews"][view]["extensions"][name] = extension;
  file.json["buffers"][1]["extensions"][name]["fallback"] = true;
}

template <class T>
size_t add_packed(GltfWriter& file, const std::string& type, const std::vector<T>& numbers, const std::string& filter) {
  const size_t accessor = file.add(type, numbers, true), stride = numbers.size() / 3 * sizeof(T);
  std::vector<uint8_t> packed(meshopt_encodeVertexBufferBound(3, stride));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), numbers.data(), 3, stride));
  pack_last_view(file, packed, {{"mode", "ATTRIBUTES"}, {"byteStride", stride}, {"filter", filter}});
  return accessor;
}

TEST(GltfCompression, MeshoptViewsAreUnpackedAndUnfiltered) {
  GltfWriter file;
  // The top byte is a power of two for the rest.
  file.attribute("POSITION") =
      add_packed<uint32_t>(file, "VEC3", {0, 0, 0, 0x02000003, 0, 0, 0, 0xFF000001, 0}, "EXPONENTIAL");
  file.json["accessors"].back()["componentType"] = 5126;
  file.attribute("NORMAL") = add_packed<int8_t>(file, "VEC4", {0, 0, 127, 0, 0, 63, 63, 0, 0, 0, 127, 0}, "OCTAHEDRAL");
  // Four bits for each channel: luma 5, orange 3, green -1, and full alpha.
  file.attribute("COLOR_0") = add_packed<uint8_t>(file, "VEC4", {5, 3, 255, 15, 0, 0, 0, 15, 0, 0, 0, 15}, "COLOR");
  const std::vector<uint32_t> indices = {0, 1, 2};
  file.primitive()["indices"] = file.add("SCALAR", indices);
  std::vector<uint8_t> packed(100);
  packed.resize(meshopt_encodeIndexBuffer(packed.data(), packed.size(), indices.data(), 3));
  pack_last_view(file, packed, {{"mode", "TRIANGLES"}, {"byteStride", 4}});

  const Model model = file.read();
  EXPECT_EQ(corners_of(model), (Corners{{0, 0, 0}, {12, 0, 0}, {0, 0.5, 0}}));
  EXPECT_THAT(first_part(model).mesh->normals, ElementsAre(near(0, 0, 1), near(0, 1, 0), near(0, 0, 1)));
  EXPECT_THAT(first_part(model).mesh->colors.at(0), near(9 / 15.0, 4 / 15.0, 3 / 15.0));

  file.json["bufferViews"][1]["extensions"]["EXT_meshopt_compression"]["byteStride"] = 260;
  EXPECT_THAT(file.reading(), refused(ErrorCode::invalid_model, "260 bytes"));
}

TEST(GltfCompression, MeshoptVersion1IsDecodedInEveryChannelMode) {
  // clang-format off
  std::vector<uint8_t> packed = {
      0xA1, 0xAB, 0xA8, 0xA9,            // Of each channel only the low byte changes: literal, then two sets of widths.
      2, 4, 1,                           // x: +1, +2, -1.
      2, 0x70, 0, 0, 0, 4,               // y: two bits each: -1, a whole byte of +2, 0.
      0, 0x05, 0, 0x10, 0x30};           // z: one bit each: a whole byte, 0, a whole byte.
  const std::vector<uint8_t> tail = {10, 0, 0, 0,  0, 1, 0, 0,  8, 0, 0, 0,  /* Modes. */ 0, 1, 0x42};
  // clang-format on
  packed.resize(packed.size() + 24 - tail.size());
  packed.insert(packed.end(), tail.begin(), tail.end());
  const auto file_with = [](const std::vector<uint8_t>& stream) {
    GltfWriter file;
    file.json["accessors"][0]["componentType"] = 5125;
    pack_last_view(file, stream, {{"mode", "ATTRIBUTES"}, {"byteStride", 12}}, "KHR_meshopt_compression");
    return file;
  };
  EXPECT_EQ(corners_of(file_with(packed).read()), (Corners{{11, 255, 9}, {13, 257, 9}, {12, 257, 10}}));
  while (!packed.empty()) {
    packed.pop_back();
    EXPECT_THAT(file_with(packed).reading(), refused(ErrorCode::invalid_model, "damaged"));
  }
}

TEST(GltfCompression, DracoMeshesAreDecodedAndEveryTruncationIsRefused) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(2);
  const int positions = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const int colors = builder.AddAttribute(draco::GeometryAttribute::COLOR, 3, draco::DT_UINT8);
  const glm::vec3 corners[] = {{0, 0, 0}, {3, 0, 0}, {3, 2, 0}, {0, 2, 0}};
  const uint8_t orange[] = {255, 51, 0};
  for (uint32_t face = 0; face < 2; ++face) {
    builder.SetAttributeValuesForFace(positions, draco::FaceIndex(face), corners, &corners[face + 1],
                                      &corners[face + 2]);
    builder.SetPerFaceAttributeValueForFace(colors, draco::FaceIndex(face), orange);
  }
  draco::EncoderBuffer packed;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());

  GltfWriter file;
  file.set(R"("accessors": [{"type": "VEC3", "componentType": 5126, "count": 4},
                            {"type": "VEC3", "componentType": 5121, "count": 4, "normalized": true}])");
  file.attribute("COLOR_0") = 1;
  file.primitive()["extensions"]["KHR_draco_mesh_compression"] = {
      {"bufferView", file.add_view({packed.data(), packed.size()})},
      {"attributes", {{"POSITION", positions}, {"COLOR_0", colors}}}};
  const Model model = file.read();
  EXPECT_EQ(area_of(model), 6);
  EXPECT_THAT(first_part(model).mesh->colors.at(3), near(1, 0.2, 0));
  for (size_t size = 0; size < packed.size(); ++size) {
    file.json["bufferViews"][1]["byteLength"] = size;
    EXPECT_THAT(file.reading(), refused(ErrorCode::invalid_model, "damaged")) << size;
  }
}

}  // namespace
}  // namespace farframe::test
