#include "renderer/cpu/cpu_renderer.h"

#include <atomic>
#include <functional>

#include "base/cancellation.h"
#include "base/parallel.h"
#include "renderer/cpu/compose/cavities.h"
#include "renderer/cpu/compose/compose.h"
#include "renderer/cpu/compose/measure.h"
#include "renderer/cpu/shade/opacity.h"
#include "renderer/cpu/shade/shader.h"
#include "renderer/cpu/trace/ground.h"
#include "renderer/cpu/trace/probes.h"
#include "renderer/cpu/trace/tracer.h"
#include "renderer/image/compositing.h"
#include "renderer/plan/sky.h"

namespace farframe {
namespace {

// A large picture is drawn in strips of about this many pixels, to bound the memory that it takes.
constexpr int strip_pixels = 2 << 20;

Buffer<glm::vec4> sky_behind(const Frame& frame, const Band& band) {
  const View& view = frame.list.view;
  const View lens = sky_lens(view);
  PointLists points(frame, static_cast<size_t>(view.width) * band.rows);
  for (int y = band.top; y < band.top + band.rows; ++y) {
    for (int x = 0; x < view.width; ++x)
      points.add(frame.sky_group, sky_point(lens.unproject(glm::vec2(x, y) + 0.5f, 1), 0));
  }
  shade(points.lists()[0], frame);
  return std::move(points.lists()[0].shaded);
}

// What lies behind the scene at each of a band's pixels. Empty if that is just the background colour.
Buffer<glm::vec4> backdrop_of(const Frame& frame, const Band& band, const std::optional<GroundShadow>& ground) {
  Buffer<glm::vec4> backdrop = shows_sky(frame.scene) ? sky_behind(frame, band) : Buffer<glm::vec4>();
  if (!ground) return backdrop;
  const int width = frame.list.view.width;
  backdrop.resize(static_cast<size_t>(width) * band.rows, background_of(frame.scene.settings));
  ground->darken(band.top, backdrop);
  return backdrop;
}

// For a step that fills a cache, which another picture must not find half done.
template <class Step>
decltype(auto) in_one_go(const Step& step) {
  cancellation_point();
  const CancellationScope held_back;
  return step();
}

// Draws some rows. It returns false if they hold too many layers, and is then called for each half of them.
using StripDrawer = std::function<bool(Rows)>;

void draw_rows(Rows rows, const StripDrawer& draw) {
  if (draw(rows)) return;
  if (rows.count == 1)
    throw Error(ErrorCode::limit_exceeded, "more than {} see-through layers lie in one row of pixels", most_layers);
  draw_rows({rows.top, rows.count / 2}, draw);
  draw_rows({rows.top + rows.count / 2, rows.count - rows.count / 2}, draw);
}

void for_each_strip(const View& view, const StripDrawer& draw) {
  const int strip_rows = std::min(8192, strip_pixels / view.width) / Band::most_rows * Band::most_rows;
  for (int top = 0; top < view.height; top += strip_rows)
    draw_rows({top, std::min(strip_rows, view.height - top)}, draw);
}

MaskTest mask_test_for(const Frame& frame) {
  return std::bind_front(find_opacities, std::cref(frame));
}

using StripUser = std::function<void(const DrawableTable&, std::span<const Band>, Rows)>;

// For work that needs all of a strip's bands at once.
void for_each_whole_strip(const Frame& frame, const StripUser& use) {
  for_each_strip(frame.list.view, [&](Rows rows) {
    std::vector<Band> bands(divide_up(rows.count, Band::most_rows));
    const auto keep = [&](size_t i, Band&& band) { bands[i] = std::move(band); };
    if (!find_triangles(frame.list, rows, keep, mask_test_for(frame))) return false;
    use(DrawableTable(frame, bands), bands, rows);
    return true;
  });
}

// Each band goes to `use` as soon as it is found, unless normals must be made for what all of them show.
void for_each_band(const Frame& frame, const std::function<void(const DrawableTable&, const Band&)>& use) {
  if (GeneratedNormals::are_needed(frame)) {
    return for_each_whole_strip(frame, [&](const DrawableTable& table, std::span<const Band> bands, Rows /*rows*/) {
      parallel_for(bands.size(), [&](size_t i) { use(table, bands[i]); });
    });
  }
  const DrawableTable table(frame, {});
  for_each_strip(frame.list.view, [&](Rows rows) {
    return find_triangles(
        frame.list, rows, [&](size_t /*i*/, Band&& band) { use(table, band); }, mask_test_for(frame));
  });
}

SurfaceMaps empty_maps(const View& view, bool with_normals) {
  const size_t pixels = static_cast<size_t>(view.width) * view.height;
  return {view.width,
          view.height,
          std::vector<float>(pixels),
          std::vector(with_normals ? pixels : 0, glm::vec3(0)),
          std::vector<uint32_t>(pixels),
          std::vector<uint8_t>(pixels)};
}

class CpuRenderer : public FrameRenderer {
 public:
  Image draw(const Shot& shot, Warnings& warnings) override { return draw_frame(shot, plan(shot, warnings), warnings); }

  Frame plan(const Shot& shot, Warnings& warnings) override {
    Frame frame = in_one_go([&] { return plan_frame(shot, Purpose::color, kept_, warnings); });
    if (frame.lighting.probes.columns > 0)
      frame.probes = find_probes(frame, in_one_go([&] { return RayScene(bvh_cache_, frame); }));
    return frame;
  }

  Image draw_frame(const Shot& shot, const Frame& frame, Warnings& warnings) override {
    return draw_bands(shot, frame, nullptr, warnings);
  }

  std::pair<Image, SurfaceMaps> draw_and_measure(const Shot& shot, Warnings& warnings) override {
    Frame frame = plan(shot, warnings);
    // A line is widened to a whole number of samples, and those of `edges` are not measured.
    if (frame.list.has_strokes) return {draw_frame(shot, frame, warnings), measure(shot, false, warnings)};
    frame.list.with_centres = frame.list.samples > 1;
    SurfaceMaps maps = empty_maps(shot.view, false);
    Image image = draw_bands(shot, frame, &maps, warnings);
    return {std::move(image), std::move(maps)};
  }

  // Fills `maps` too, if it is given.
  Image draw_bands(const Shot& shot, const Frame& frame, SurfaceMaps* maps, Warnings& warnings) {
    const bool has_ground = shot.scene.settings.ground && !shot.instances.empty();
    std::optional<RayScene> ray_scene;
    if (frame.is_traced || has_ground) in_one_go([&] { ray_scene.emplace(bvh_cache_, frame); });
    std::optional<GroundShadow> ground;
    if (has_ground) ground.emplace(bounds_of(shot.instances, Strays::left_out), shot.view, *ray_scene);

    Image image(shot.view.width, shot.view.height);
    std::atomic<bool> shows_anything = false;
    std::optional<CavityMap> cavities;
    if (frame.cavities.cell_size > 0) cavities.emplace(frame);
    const auto finish_band = [&](const DrawableTable& table, const Band& band, GatheredBand& gathered) {
      const std::span pixels(image.row(band.top), image.row(band.top + band.rows));
      if (compose(table, band, gathered, backdrop_of(frame, band, ground), pixels)) shows_anything = true;
      if (cavities) cavities->add(table, band, gathered);
      if (maps) measure_band(table, band.centres ? *band.centres : band, *maps);
    };
    if (!frame.is_traced) {
      for_each_band(frame, [&](const DrawableTable& table, const Band& band) {
        GatheredBand gathered = gather(table, band);
        finish_band(table, band, gathered);
      });
    } else {
      // What rays find is averaged across the borders of bands.
      for_each_whole_strip(frame, [&](const DrawableTable& table, std::span<const Band> bands, Rows rows) {
        std::vector<std::optional<GatheredBand>> gathered(bands.size());
        parallel_for(bands.size(), [&](size_t i) { gathered[i] = gather(table, bands[i]); });
        std::vector<PointLists*> points;
        for (auto& band : gathered) points.push_back(&band->points);
        trace_light(table, *ray_scene, points, rows);
        parallel_for(bands.size(), [&](size_t i) { finish_band(table, bands[i], *gathered[i]); });
      });
    }
    if (cavities) cavities->darken(image);
    if (!shows_anything) warn_that_nothing_shows(frame, warnings);
    return image;
  }

  SurfaceMaps measure(const Shot& shot, bool with_normals, Warnings& warnings) override {
    const Purpose purpose = with_normals ? Purpose::normals : Purpose::depths;
    const Frame frame = in_one_go([&] { return plan_frame(shot, purpose, kept_, warnings); });
    SurfaceMaps maps = empty_maps(shot.view, with_normals);
    std::atomic<bool> shows_anything = false;
    for_each_band(frame, [&](const DrawableTable& table, const Band& band) {
      if (measure_band(table, band, maps)) shows_anything = true;
    });
    if (!shows_anything) warn_that_nothing_shows(frame, warnings);
    return maps;
  }

  void drop_unused() override {
    kept_.drop_unused();
    bvh_cache_.drop_unused();
  }

 private:
  Kept kept_;
  BvhCache bvh_cache_;
};

}  // namespace

std::unique_ptr<FrameRenderer> make_cpu_renderer() {
  return std::make_unique<CpuRenderer>();
}

}  // namespace farframe
