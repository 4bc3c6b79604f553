#include "renderer/gl/gl_renderer.h"

#include "base/cancellation.h"
#include "renderer/gl/surface_pass.h"
#include "renderer/gl/target.h"

namespace farframe {
namespace {

bool suits_depth_test(const Frame& frame) {
  return !frame.is_traced && !frame.scene.settings.ground && !frame.list.has_strokes &&
         std::ranges::all_of(frame.list.steps, [](const Step& step) {
           return step.kind == Step::Kind::nearest || step.kind == Step::Kind::cover;
         });
}

class GlRenderer : public Renderer {
 public:
  GlRenderer(gl::Compiling compiling, std::unique_ptr<FrameRenderer> fallback)
      : fallback_(std::move(fallback)), programs_(compiling) {}

  Image draw(const Shot& shot, Warnings& warnings) override {
    const Frame frame = fallback_->plan(shot, warnings);
    try {
      if (suits_depth_test(frame) && device_->surfaces.can_hold(frame)) return draw_tiles(frame, warnings);
    } catch (const gl::Failure& failure) {
      warnings.add("device_failed", "{}, so the processor drew the picture", failure.what());
      // Nothing on the device can be trusted now. Freeing it all also gives the next picture the most room.
      device_ = std::make_unique<Device>();
      gl::forget_errors();
    }
    return fallback_->draw_frame(shot, frame, warnings);
  }

  SurfaceMaps measure(const Shot& shot, bool with_normals, Warnings& warnings) override {
    return fallback_->measure(shot, with_normals, warnings);
  }

  void drop_unused() override {
    fallback_->drop_unused();
    device_->surfaces.drop_unused();
  }

 private:
  // All that takes up the device's memory.
  struct Device {
    gl::SurfacePass surfaces;
    gl::Target target;
  };

  Image draw_tiles(const Frame& frame, Warnings& warnings) {
    device_->surfaces.drop_unused();
    const gl::DrawOrder order(frame);
    const std::vector<gl::TileAreas> tiles = gl::lay_tiles(frame);
    std::optional<gl::CavityCells> cells;
    if (frame.cavities.cell_size > 0) cells.emplace(frame);

    const auto draw_samples = [&](const gl::Area& area) {
      // Another picture may be drawn here, so a tile counts on nothing that was left on the device but its cells.
      gl::check_errors();
      cancellation_point();
      const CancellationScope held_back;
      const View view = frame.list.view.cropped(area.corner.x, area.corner.y, area.size.x, area.size.y);
      device_->target.begin(frame, view, area.corner);
      device_->surfaces.draw(frame, order, view, programs_);
      if (cells) device_->target.resolve_nearness(programs_, *cells);
    };
    // A wide cavity can lie across tiles. So before the first is finished, the others are drawn once for their depth.
    for (size_t i = 1; cells && i < tiles.size(); ++i) draw_samples(tiles[i].drawn);

    Image image(frame.list.view.width, frame.list.view.height);
    bool shows_anything = false;
    for (const gl::TileAreas& tile : tiles) {
      draw_samples(tile.drawn);
      if (cells) gl::Target::shade_cells(programs_, *cells);
      device_->target.finish(programs_, tile, image);
      shows_anything |= device_->surfaces.drew_anything();
    }
    gl::check_errors();
    if (!shows_anything) warn_that_nothing_shows(frame, warnings);
    return image;
  }

  std::unique_ptr<FrameRenderer> fallback_;
  gl::Programs programs_;
  std::unique_ptr<Device> device_ = std::make_unique<Device>();
};

}  // namespace

std::unique_ptr<Renderer> make_gl_renderer(const gl::Context& context, std::unique_ptr<FrameRenderer> fallback) {
  const bool is_gpu = context.backend == gl::Backend::gpu;
  return std::make_unique<GlRenderer>(is_gpu ? gl::Compiling::general : gl::Compiling::specialized,
                                      std::move(fallback));
}

}  // namespace farframe
