#include "tests/renderer/import/one_triangle.h"

// assimp's importers leak a little, mostly when they refuse a file.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libassimp";
}

namespace farframe::test {
namespace {

std::string three_ds() {
  const auto chunk = [](uint16_t kind, const std::string& body) {
    return raw(kind) + raw<uint32_t>(body.size() + 6) + body;
  };
  const std::string mesh = chunk(0x4110, raw<uint16_t>(3) + raw(std::array<float, 9>{0, 0, 0, 2, 0, 0, 0, 1, 0})) +
                           chunk(0x4120, raw(std::array<uint16_t, 5>{1, 0, 1, 2, 0}));
  return chunk(0x4D4D,
               chunk(0x0002, raw(3)) + chunk(0x3D3D, chunk(0x4000, std::string("a\0", 2) + chunk(0x4100, mesh))));
}

std::string lightwave() {
  const auto big = [](auto value) {
    const std::string bytes = raw(value);
    return std::string(bytes.rbegin(), bytes.rend());
  };
  const auto chunk = [&](const std::string& kind, const std::string& body) {
    return kind + big(static_cast<uint32_t>(body.size())) + body;
  };
  std::string points;
  for (const float number : {0.f, 0.f, 0.f, 2.f, 0.f, 0.f, 0.f, 1.f, 0.f}) points += big(number);
  return chunk("FORM", "LWO2" + chunk("LAYR", std::string(18, '\0')) + chunk("PNTS", points) +
                           chunk("POLS", "FACE" + std::string("\0\3\0\0\0\1\0\2", 8)));
}

std::string milkshape() {
  std::string file = "MS3D000000" + raw(4) + raw<uint16_t>(3);
  for (const glm::dvec3& corner : triangle) file += '\0' + raw(glm::vec3(corner)) + "\xFF\1";
  file += raw(std::array<uint16_t, 5>{1, 0, 0, 1, 2}) + std::string(62, '\0');
  return file + raw<uint16_t>(1) + std::string(33, '\0') + raw(std::array<uint16_t, 2>{1, 0}) + '\xFF' +
         std::string(16, '\0');
}

const std::string directx = "xof 0303txt 0032\nMesh { 3; 0;0;0;, 2;0;0;, 0;1;0;; 1; 3;0,1,2;; }\n";

TEST(OlderFormats, AreKnownByTheirContent) {
  for (const auto& [format, file] : std::map<std::string, std::string>{
           {"3ds", three_ds()}, {"lwo", lightwave()}, {"ms3d", milkshape()}, {"x", directx}}) {
    const Model model = import(file);
    EXPECT_EQ(model.format, format);
    EXPECT_THAT(corners_of(model), ::testing::UnorderedElementsAreArray(triangle)) << format;
    EXPECT_EQ(model.up, format == "3ds" ? Axis::z : Axis::y);
  }
}

TEST(Assimp, ItsOtherImportersDoNotRun) {
  const std::string ac3d =
      "AC3Db\nOBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\nnumsurf 1\nSURF 0x0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\nkids 0\n";
  EXPECT_THAT([&] { import(ac3d, "a.ac"); }, refused(ErrorCode::unknown_format));
}

TEST(Assimp, EveryTruncationIsHandled) {
  for (const std::string& file : {three_ds(), lightwave(), milkshape(), directx}) {
    expect_every_truncation_is_handled(file);
  }
}

}  // namespace
}  // namespace farframe::test
