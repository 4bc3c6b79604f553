#include "renderer/gl/target.h"

#include "renderer/image/compositing.h"
#include "renderer/plan/sky.h"

namespace farframe::gl {
namespace {

// The framebuffer of the samples is bound.
Tile describe_tile(const Frame& frame, const View& view, const glm::ivec2& corner) {
  const double near = view.near, far = view.far;
  Tile tile{.lighting = frame.lighting,
            .cavity_search = frame.cavities,
            .background = background_of(frame.scene.settings),
            .sample_xs = glm::vec4(0),
            .sample_ys = glm::vec4(0),
            .corner = corner,
            .size = {view.width, view.height},
            .center = view.center,
            .focal = view.focal,
            .sky_focal = shows_sky(frame.scene) ? sky_lens(frame.list.view).focal : glm::vec2(0),
            .depth_line = glm::dvec2(1, far) * ((view.perspective ? near : 1) / (far - near)),
            .farthest_depth = view.perspective ? 0 : 0.5f,
            .nearness_per_depth = static_cast<float>((far - near) * (view.perspective ? 1 / (near * far) : 2)),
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

// Runs a program for each texel that is used, and binds the results for later passes.
void run_pass(GLuint program, const Canvas& canvas, const glm::ivec2& used, GLuint unit) {
  canvas.draw_to(used);
  glUseProgram(program);
  glBindTextureUnit(unit, 0);
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glBindTextureUnit(unit, canvas.color);
}

}  // namespace

void Canvas::make_room(const glm::ivec2& wanted, GLenum color_format, int samples, bool has_depth) {
  const glm::ivec2 needed = max(size, wanted);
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

void Canvas::draw_to(const glm::ivec2& used) const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glViewport(0, 0, used.x, used.y);
  glEnable(GL_SCISSOR_TEST);
  glScissor(0, 0, used.x, used.y);
}

CavityCells::CavityCells(const Frame& frame) {
  const glm::ivec2 size = glm::ivec2(frame.list.view.width, frame.list.view.height) / frame.cavities.cell_size + 1;
  for (Canvas* canvas : {&nearness, &sharp_shades, &soft_shades}) canvas->make_room(size, GL_RG32F);
  glClearTexImage(nearness.color, 0, GL_RED, GL_FLOAT, &frame.cavities.nothing);
}

void Target::begin(const Frame& frame, const View& view, const glm::ivec2& corner) {
  const bool has_one = frame.list.samples == 1;
  Canvas& samples = has_one ? one_sample_ : four_samples_;
  size_ = {view.width, view.height};
  samples.make_room(size_, GL_RGBA16F, frame.list.samples, true);
  samples.draw_to(size_);
  glBindTextureUnit(has_one ? one_color_unit : four_colors_unit, samples.color);
  glBindTextureUnit(has_one ? one_depth_unit : four_depths_unit, samples.depth);
  const Tile tile = describe_tile(frame, view, corner);
  glBindBufferBase(GL_UNIFORM_BUFFER, tile_binding, tile_.fill(std::vector{tile}));
  // Depth runs down from 1 at the near plane. In perspective, floats then have the precision that distant things need.
  glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
  glDepthRange(tile.farthest_depth, 1);
  glDisable(GL_DITHER);
  glClearDepth(0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void Target::resolve_nearness(const Programs& programs, const CavityCells& cells) {
  nearness_.make_room(size_, GL_RG32F);
  run_pass(programs.for_cavities(resolving_pass), nearness_, size_, nearness_unit);
  run_pass(programs.for_cavities(picking_pass), cells.nearness, cells.nearness.size, cell_nearness_unit);
}

void Target::shade_cells(const Programs& programs, const CavityCells& cells) {
  run_pass(programs.for_cavities(shading_pass), cells.sharp_shades, cells.nearness.size, sharp_shades_unit);
  run_pass(programs.for_cavities(softening_pass), cells.soft_shades, cells.nearness.size, soft_shades_unit);
}

void Target::finish(const Programs& programs, const TileAreas& tile, Image& image) {
  pixels_.make_room(size_, GL_RGBA8);
  pixels_.draw_to(size_);
  glUseProgram(programs.for_composing());
  glDrawArrays(GL_TRIANGLES, 0, 3);
  const auto& [corner, size] = tile.kept;
  const glm::ivec2 start = corner - tile.drawn.corner;
  glPixelStorei(GL_PACK_ROW_LENGTH, image.width);
  glReadPixels(start.x, start.y, size.x, size.y, GL_RGBA, GL_UNSIGNED_BYTE, image.row(corner.y) + corner.x);
}

}  // namespace farframe::gl
