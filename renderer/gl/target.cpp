#include "renderer/gl/target.h"

#include "renderer/gl/inputs.h"
#include "renderer/image/compositing.h"
#include "renderer/plan/sky.h"

namespace farframe::gl {
namespace {

// The framebuffer of the samples is bound.
Tile describe_tile(const Frame& frame, const View& view) {
  const double near = view.near, far = view.far;
  Tile tile{.lighting = frame.lighting,
            .background = background_of(frame.scene.settings),
            .sample_xs = glm::vec4(0),
            .sample_ys = glm::vec4(0),
            .size = {view.width, view.height},
            .center = view.center,
            .focal = view.focal,
            .sky_focal = shows_sky(frame.scene) ? sky_lens(frame.list.view).focal : glm::vec2(0),
            .depth_line = glm::dvec2(1, far) * ((view.perspective ? near : 1) / (far - near)),
            .samples = frame.list.samples,
            .features = frame.features};
  for (int sample = 0; tile.samples > 1 && sample < tile.samples; ++sample) {
    GLfloat place[2] = {};
    glGetMultisamplefv(GL_SAMPLE_POSITION, sample, place);
    tile.sample_xs[sample] = place[0];
    tile.sample_ys[sample] = place[1];
  }
  return tile;
}

}  // namespace

void Target::Surfaces::make_room(const View& tile, GLenum color_format, int samples, bool has_depth) {
  const glm::ivec2 needed = max(size, glm::ivec2(tile.width, tile.height));
  if (needed == size) return;
  *this = {};
  const auto make = [&](GLenum format) {
    return samples == 1 ? make_texture(format, needed.x, needed.y)
                        : make_multisample_texture(format, needed.x, needed.y, samples);
  };
  color = make(color_format);
  if (has_depth) depth = make(GL_DEPTH_COMPONENT32F);
  framebuffer = make_framebuffer(color, depth);
  check_errors();
  size = needed;
}

void Target::begin(const Frame& frame, const View& tile) {
  const bool has_one = frame.list.samples == 1;
  Surfaces& samples = has_one ? one_sample_ : four_samples_;
  samples.make_room(tile, GL_RGBA16F, frame.list.samples, true);
  glBindFramebuffer(GL_FRAMEBUFFER, samples.framebuffer);
  glBindTextureUnit(has_one ? one_sample_unit : four_samples_unit, samples.color);
  glViewport(0, 0, tile.width, tile.height);
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, 0, tile.width, tile.height);
  glDisable(GL_DITHER);
  glClearDepth(0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glBindBufferBase(GL_UNIFORM_BUFFER, tile_binding, tile_.fill(std::vector{describe_tile(frame, tile)}));
  glBeginQuery(GL_ANY_SAMPLES_PASSED, any_samples_);
}

bool Target::finish(GLuint program, const View& tile, Image& image, int left, int top) {
  glEndQuery(GL_ANY_SAMPLES_PASSED);
  pixels_.make_room(tile, GL_RGBA8, 1, false);
  glBindFramebuffer(GL_FRAMEBUFFER, pixels_.framebuffer);
  glUseProgram(program);
  glBindVertexArray(no_vertices_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glPixelStorei(GL_PACK_ROW_LENGTH, image.width);
  glReadPixels(0, 0, tile.width, tile.height, GL_RGBA, GL_UNSIGNED_BYTE, image.row(top) + left);
  GLuint any_samples = 0;
  glGetQueryObjectuiv(any_samples_, GL_QUERY_RESULT, &any_samples);
  check_errors();
  return any_samples != 0;
}

}  // namespace farframe::gl
