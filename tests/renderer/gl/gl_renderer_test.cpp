#include "renderer/gl/gl_renderer.h"

#include <algorithm>
#include <set>

#include <gtest/gtest.h>

#include "base/cancellation.h"
#include "renderer/cpu/cpu_renderer.h"
#include "renderer/geometry/shapes.h"
#include "renderer/gl/functions.h"
#include "renderer/image/encode.h"

namespace farframe {
namespace {

// What passes between the renderer and the driver.
struct Traffic {
  size_t draw_calls = 0, commands = 0, bytes_sent = 0, bytes_read = 0, programs = 0;
  std::set<GLuint> mesh_buffers, textures;  // Those made and not deleted.
  bool runs_out_of_memory = false, has_run_out = false;
} traffic;

// Has `watcher` see the arguments of each call.
template <auto& function, class Watcher>
void watch(Watcher /*watcher*/) {
  static std::remove_reference_t<decltype(function)> real;
  real = function;
  function = [](auto... arguments) {
    Watcher()(arguments...);
    return real(arguments...);
  };
}

void count_draw_call(GLsizei commands) {
  ++traffic.draw_calls;
  traffic.commands += commands;
}

void watch_driver() {
  watch<gl::glMultiDrawElementsIndirect>([](auto, auto, auto, GLsizei count, auto) { count_draw_call(count); });
  watch<gl::glMultiDrawArraysIndirect>([](auto, auto, GLsizei count, auto) { count_draw_call(count); });
  watch<gl::glLinkProgram>([](auto) { ++traffic.programs; });
  watch<gl::glNamedBufferData>([](GLuint name, GLsizeiptr size, auto, GLenum usage) {
    traffic.bytes_sent += size;
    if (usage == GL_STATIC_DRAW) traffic.mesh_buffers.insert(name);
  });
  watch<gl::glDeleteBuffers>([](auto, const GLuint* name) { traffic.mesh_buffers.erase(*name); });
  watch<gl::glTextureSubImage2D>([](GLuint name, auto, auto, auto, size_t width, size_t height, auto...) {
    traffic.bytes_sent += 4 * width * height;
    traffic.textures.insert(name);
    traffic.has_run_out = traffic.runs_out_of_memory;
  });
  watch<gl::glDeleteTextures>([](auto, const GLuint* name) { traffic.textures.erase(*name); });
  watch<gl::glReadPixels>([](auto, auto, size_t width, size_t height, GLenum format, GLenum type, auto) {
    EXPECT_TRUE(format == GL_RGBA && type == GL_UNSIGNED_BYTE);
    traffic.bytes_read += 4 * width * height;
  });
  static decltype(gl::glGetError) get_error;
  get_error = gl::glGetError;
  gl::glGetError = [] { return std::exchange(traffic.has_run_out, false) ? GLenum{GL_OUT_OF_MEMORY} : get_error(); };
}

MeshPtr mesh_of(Shape shape) {
  Warnings warnings;
  return finish_mesh(make_shape(shape), warnings);
}

// Smooth stripes, which differ with the seed.
std::shared_ptr<const EncodedImage> stripes(int side, int seed = 0) {
  Image image(side, side);
  for (int i = 0; i < side * side; ++i) {
    const auto wave = [&](int place, int phase) {
      return static_cast<uint8_t>(170 + 80 * std::sin(4 * M_PI * place / side + phase + seed));
    };
    image.pixels[i] = {wave(i % side, 0), wave(i / side, 1), wave(i % side, 2), wave(i / side, 3)};
  }
  return std::make_shared<const EncodedImage>(EncodedImage{Bytes(encode_png(image))});
}

// In rows of twenty.
Scene scene_of(const std::vector<Part>& parts, int width = 160, int height = 120) {
  Scene scene;
  scene.settings.output = {width, height};
  for (size_t i = 0; i < parts.size(); ++i) {
    const size_t column = i % 20, row = i / 20;
    scene.root.children.push_back(share({.transform = translation_matrix({column, row, 0}), .parts = {parts[i]}}));
  }
  return scene;
}

Scene textured_ball(int width = 160, int height = 120) {
  Material material{.alpha_mode = AlphaMode::opaque};
  material.texture(TextureSlot::color).image = stripes(1024);
  return scene_of({{mesh_of(Shape::sphere), std::make_shared<const Material>(material)}}, width, height);
}

// Over the channels of the pixels that the first picture covers.
double mean_difference(const Image& one, const Image& other) {
  double sum = 0, count = 0;
  for (size_t i = 0; i < 4 * one.pixels.size(); ++i) {
    if (one.pixels[i / 4].a == 0) continue;
    sum += std::abs(one.bytes()[i] - other.bytes()[i]);
    ++count;
  }
  return sum / count;
}

class GlRenderer : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    context = gl::open_context(gl::Backend::egl);
    watch_driver();
  }
  static void TearDownTestSuite() { context.reset(); }

  void SetUp() override { traffic = {}; }

  // Counts from zero.
  Image draw(const Shot& shot) {
    traffic.draw_calls = traffic.commands = traffic.bytes_sent = traffic.bytes_read = traffic.programs = 0;
    return renderer->draw(shot, warnings);
  }
  Image draw(const Scene& scene) { return draw(Shot(scene)); }

  static Image draw_on_cpu(const Shot& shot) {
    Warnings ignored;
    return make_cpu_renderer()->draw(shot, ignored);
  }

  static inline std::unique_ptr<gl::Context> context;
  std::unique_ptr<Renderer> renderer = make_gl_renderer(*context, make_cpu_renderer());
  Warnings warnings;
};

TEST_F(GlRenderer, DrawsCopiesAsInstances) {
  const MeshPtr box = mesh_of(Shape::box), cone = mesh_of(Shape::cone);
  std::vector<Part> parts;
  for (int i = 0; i < 400; ++i) parts.push_back({i % 2 == 0 ? box : cone});
  draw(scene_of(parts));
  EXPECT_EQ(traffic.draw_calls, 1);
  EXPECT_EQ(traffic.commands, 2);
}

TEST_F(GlRenderer, DrawsManyMeshesAndMaterialsInOneCallForEachSide) {
  std::vector<Part> parts;
  for (float i = 0; i < 400; ++i) {
    const Material material{.color = Color(i / 400, 0.5, 0.5, 1), .roughness = 0.3f + i / 800};
    parts.push_back({mesh_of(Shape::box), std::make_shared<const Material>(material)});
  }
  Scene scene = scene_of(parts);
  scene.root.holds_model = true;
  EXPECT_LT(mean_difference(draw_on_cpu(Shot(scene)), draw(scene)), 1);
  EXPECT_EQ(traffic.draw_calls, 2);
  EXPECT_EQ(traffic.commands, 2 * 400);
}

TEST_F(GlRenderer, LeavesOutPartsThatAreOutOfView) {
  std::vector<Part> parts;
  for (int i = 0; i < 400; ++i) parts.push_back({mesh_of(Shape::box)});
  Scene scene = scene_of(parts, 100, 100);
  scene.settings.camera = {
      .projection = Projection::orthographic, .extent = 2.5, .pose = translation_matrix({10, 10, 5})};
  draw(scene);
  EXPECT_EQ(traffic.commands, 3 * 3);
}

TEST_F(GlRenderer, SendsMeshesAndTexturesOnce) {
  Scene scene = textured_ball();
  draw(scene);
  EXPECT_GT(traffic.bytes_sent, 128 * 128 * 4);
  scene.settings.camera.azimuth = 210;
  draw(scene);
  EXPECT_EQ(traffic.draw_calls, 1);
  EXPECT_LT(traffic.bytes_sent, 4096);
  EXPECT_EQ(traffic.programs, 0);
}

TEST_F(GlRenderer, ReadsBackOnlyFinishedPixels) {
  for (const glm::ivec2 size : {glm::ivec2(161, 119), glm::ivec2(4100, 20), glm::ivec2(20, 2200)}) {
    draw(scene_of({{mesh_of(Shape::box)}}, size.x, size.y));
    EXPECT_EQ(traffic.bytes_read, 4 * size.x * size.y);
  }
}

TEST_F(GlRenderer, FreesWhatWasKeptForASceneThatIsGone) {
  draw(textured_ball());
  EXPECT_EQ(traffic.mesh_buffers.size(), 1);
  EXPECT_EQ(traffic.textures.size(), 1);
  renderer->drop_unused();
  EXPECT_TRUE(traffic.mesh_buffers.empty());
  EXPECT_TRUE(traffic.textures.empty());
}

TEST_F(GlRenderer, DoesNotKeepABlockForOneSmallMesh) {
  const Part box{mesh_of(Shape::box)};
  const Image alone = draw(scene_of({box}));
  const Part other_box{mesh_of(Shape::box)};
  draw(scene_of({other_box, {mesh_of(Shape::sphere)}}));
  EXPECT_EQ(traffic.mesh_buffers.size(), 2);
  renderer->drop_unused();
  EXPECT_EQ(traffic.mesh_buffers.size(), 1);
  EXPECT_EQ(draw(scene_of({other_box})).pixels, alone.pixels);
}

TEST_F(GlRenderer, GivesTheSamePictureAfterAFinerOne) {
  Scene scene = textured_ball(40, 40);
  const Image first = draw(scene);
  scene.settings.output = {500, 500};
  EXPECT_LT(mean_difference(draw_on_cpu(Shot(scene)), draw(scene)), 1);
  scene.settings.output = {40, 40};
  EXPECT_EQ(draw(scene).pixels, first.pixels);
}

TEST_F(GlRenderer, DrawsADraftWithOneSample) {
  const Scene scene = textured_ball();
  Shot shot(scene);
  shot.is_draft = true;
  const Image draft = draw(shot);
  EXPECT_EQ(traffic.draw_calls, 1);
  EXPECT_TRUE(std::ranges::all_of(draft.pixels, [](const Pixel& pixel) { return pixel.a % 255 == 0; }));
  EXPECT_LT(mean_difference(draw_on_cpu(shot), draft), 1);
}

TEST_F(GlRenderer, CanDrawAnotherPictureBetweenTiles) {
  const Scene wide = textured_ball(4100, 60), other = scene_of({{mesh_of(Shape::cone)}});
  const Image expected = draw(wide);
  int others = 0;
  CancellationToken token([] { return true; });
  const CancellationScope scope(token, [&] {
    const CancellationScope held_back;
    draw(other);
    ++others;
  });
  EXPECT_EQ(draw(wide).pixels, expected.pixels);
  EXPECT_GE(others, 3);
}

TEST_F(GlRenderer, HandsOverIfTheDeviceFailsAndThenRecovers) {
  const Scene scene = textured_ball();
  const Image on_device = draw(scene);
  // As a texture is sent, in the middle of a tile.
  traffic.runs_out_of_memory = true;
  const Scene other = textured_ball();
  EXPECT_EQ(draw(other).pixels, draw_on_cpu(Shot(other)).pixels);
  ASSERT_EQ(warnings.list().size(), 1);
  EXPECT_EQ(warnings.list()[0].code, "device_failed");
  EXPECT_TRUE(traffic.mesh_buffers.empty() && traffic.textures.empty());

  traffic.runs_out_of_memory = false;
  EXPECT_EQ(draw(scene).pixels, on_device.pixels);
  EXPECT_EQ(traffic.draw_calls, 1);
}

TEST_F(GlRenderer, OnAGpuDrawsAnyMaterialWithTheProgramsThatItStartsWith) {
  gl::Context as_gpu;
  as_gpu.backend = gl::Backend::gpu;
  renderer = make_gl_renderer(as_gpu, make_cpu_renderer());

  Material everything{.alpha_mode = AlphaMode::mask,
                      .alpha_cutoff = 0.3f,
                      .metallic = 0.5f,
                      .emissive = glm::vec3(0.1f),
                      .clearcoat = 1,
                      .clearcoat_roughness = 0.5f,
                      .sheen = glm::vec3(0.5f),
                      .sheen_roughness = 0.5f,
                      .iridescence = 1,
                      .anisotropy = 0.5f};
  for (int slot = 0; slot < std::ssize(everything.textures); ++slot)
    everything.textures[slot].image = stripes(16, slot);
  const Material materials[] = {{},
                                {.shading = Shading::phong},
                                {.shading = Shading::unlit},
                                {.shading = Shading::specular_glossiness, .specular = glm::vec3(0.5f)},
                                {.metallic = 1},
                                everything};
  for (const Material& material : materials) {
    Scene scene = scene_of({{mesh_of(Shape::sphere), std::make_shared<const Material>(material)}}, 80, 80);
    if (material.shading == Shading::phong) scene.lights = {{.intensity = 2}};
    EXPECT_LT(mean_difference(draw_on_cpu(Shot(scene)), draw(scene)), 1.5) << &material - materials;
    EXPECT_EQ(traffic.draw_calls, 1);
    EXPECT_EQ(traffic.programs, 0);
  }
  EXPECT_TRUE(warnings.list().empty());
}

}  // namespace
}  // namespace farframe
