#include "renderer/gl/gl_renderer.h"

#include "base/cancellation.h"
#include "renderer/gl/surface_pass.h"
#include "renderer/gl/target.h"

namespace farframe {
namespace {

bool is_of_surfaces(const Instance& instance) {
  const Part& part = *instance.part;
  return part.mesh->primitive == Primitive::triangles && !(part.material && part.material->wireframe);
}

bool suits_depth_test(const Shot& shot, const Frame& frame) {
  return !frame.is_traced && !shot.scene.settings.ground && std::ranges::all_of(shot.instances, is_of_surfaces) &&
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
    if (suits_depth_test(shot, frame) && device_->surfaces.can_hold(frame)) {
      if (auto image = draw_tiles(frame, warnings)) return std::move(*image);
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

  // Gives nothing if the device fails.
  std::optional<Image> draw_tiles(const Frame& frame, Warnings& warnings) {
    const View& view = frame.list.view;
    const gl::DrawOrder order(frame);
    Image image(view.width, view.height);
    bool shows_anything = false;
    device_->surfaces.drop_unused();
    for (int top = 0; top < view.height; top += gl::Target::most_rows) {
      for (int left = 0; left < view.width; left += gl::Target::most_columns) {
        // Another picture may be drawn here, so a tile counts on nothing that the one before left on the device.
        cancellation_point();
        const CancellationScope held_back;
        const View tile = view.cropped(left, top, std::min(gl::Target::most_columns, view.width - left),
                                       std::min(gl::Target::most_rows, view.height - top));
        try {
          device_->target.begin(frame, tile);
          device_->surfaces.draw(frame, order, tile, programs_);
          shows_anything |= device_->target.finish(programs_.for_composing(), tile, image, left, top);
        } catch (const gl::Failure& failure) {
          warnings.add("device_failed", "{}, so the processor drew the picture", failure.what());
          start_afresh();
          return std::nullopt;
        } catch (...) {
          start_afresh();
          throw;
        }
      }
    }
    if (!shows_anything) warn_that_nothing_shows(frame, warnings);
    return image;
  }

  // After a failure, nothing on the device can be trusted. Freeing it all also gives the next picture the most room.
  void start_afresh() {
    // The tile's query may be under way, and deleting it would not end it.
    gl::glEndQuery(GL_ANY_SAMPLES_PASSED);
    device_ = std::make_unique<Device>();
    gl::forget_errors();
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
