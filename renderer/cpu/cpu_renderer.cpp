#include "renderer/cpu/cpu_renderer.h"

#include <atomic>
#include <functional>

#include "base/cancellation.h"
#include "base/parallel.h"
#include "base/weak_cache.h"
#include "renderer/cpu/compose/compose.h"
#include "renderer/cpu/gather/measure.h"
#include "renderer/cpu/trace/ground.h"
#include "renderer/cpu/trace/tracer.h"
#include "renderer/image/compositing.h"

namespace farframe {
namespace {

// A large picture is drawn in strips of about this many pixels, to bound the memory that it takes.
constexpr int strip_pixels = 2 << 20;

PointList sky_behind(const Frame& frame, const Band& band) {
  const View& view = frame.list.view;
  // An orthographic camera looks one way only, so its sky is that of an ordinary lens.
  View lens = view;
  if (!view.perspective) lens.focal = glm::vec2(1.87f, -1.87f) * static_cast<float>(view.height);
  lens.perspective = true;
  PointLists points(frame, static_cast<size_t>(view.width) * band.rows);
  for (int y = band.top; y < band.top + band.rows; ++y) {
    for (int x = 0; x < view.width; ++x)
      points.add(frame.sky_group, sky_point(lens.unproject(glm::vec2(x, y) + 0.5f, 1), 0));
  }
  return std::move(points.lists()[0]);
}

// What lies behind the scene at each of a band's pixels. Empty if that is just the background colour.
Buffer<glm::vec4> backdrop_of(const Frame& frame, const Band& band, const PointList& sky, const GroundShadow* ground) {
  Buffer<glm::vec4> backdrop(sky.shaded, sky.shaded + sky.size);
  if (!ground) return backdrop;
  const int width = frame.list.view.width;
  backdrop.resize(static_cast<size_t>(width) * band.rows, background_of(frame.scene.settings));
  for (int i = 0; i < std::ssize(backdrop); ++i) {
    const float clear = 1 - ground->darkness_at(band.corner_of(i, width) + 0.5f);
    // A page lays alpha over itself in sRGB, and a colour behind the shadow is darkened to match.
    const float alpha = 1 - clear * (1 - backdrop[i].a);
    backdrop[i] = clear == 1 ? backdrop[i] : glm::vec4(glm::vec3(backdrop[i]) * std::pow(clear, 2.2f), alpha);
  }
  return backdrop;
}

// For a step that fills a cache or uses the device, which another picture must not find half done.
template <class Step>
decltype(auto) in_one_go(const Step& step) {
  cancellation_point();
  const CancellationScope held_back;
  return step();
}

class CpuRenderer : public Renderer {
 public:
  explicit CpuRenderer(Visibility visibility)
      : visibility_(visibility), finder_(visibility == Visibility::cpu ? make_cpu_finder() : make_gl_finder()) {}

  Image draw(const Shot& shot, Warnings& warnings) override {
    const Settings& settings = shot.scene.settings;
    Frame frame = in_one_go([&] { return plan_frame(shot, Purpose::color, textures_, warnings); });
    if (const auto& panorama = settings.environment.image) {
      in_one_go([&] {
        frame.environment = &environments_.find_or_make(panorama, [&] { return load_environment(*panorama); });
      });
    }
    const bool has_ground = settings.ground && !shot.instances.empty();
    const bool has_sky = settings.environment.visible && shot.scene.environment() != Environment::Kind::none;
    std::optional<RayScene> ray_scene;
    if (frame.is_traced || has_ground) in_one_go([&] { ray_scene.emplace(make_ray_scene(bvh_cache_, frame)); });
    std::optional<GroundShadow> ground;

    Image image(shot.view.width, shot.view.height);
    for_each_strip(frame, warnings, [&](Rows rows, const std::vector<Band>& bands) {
      const DrawableTable table(frame, bands);
      std::vector<std::optional<GatheredBand>> gathered(bands.size());
      std::vector<PointList> skies(bands.size());
      parallel_for(bands.size(), [&](size_t i) {
        gathered[i] = gather(table, bands[i]);
        if (has_sky) skies[i] = sky_behind(frame, bands[i]);
      });

      std::vector<PointList*> lists;
      for (auto& band : gathered) {
        for (PointList& list : band->points.lists()) lists.push_back(&list);
      }
      const size_t surface_lists = lists.size();
      if (ray_scene) {
        const RayCaster caster(*ray_scene, table);
        if (frame.is_traced) trace_light(caster, shader_, lists, rows);
        if (has_ground && !ground) ground.emplace(bounds_of(shot.instances, Strays::left_out), shot.view, caster);
      }
      for (size_t i = 0; has_sky && i < skies.size(); ++i) lists.push_back(&skies[i]);
      const Buffer<glm::vec4> colors = shader_.shade(lists, frame, ShaderOutput::display_color);

      parallel_for(bands.size(), [&](size_t i) {
        const Band& band = bands[i];
        compose(frame, *gathered[i], backdrop_of(frame, band, skies[i], ground ? &*ground : nullptr),
                {image.row(band.top), image.row(band.top + band.rows)});
      });
      return std::ranges::any_of(std::span(lists).first(surface_lists), [](const PointList* list) {
        return std::any_of(list->shaded, list->shaded + list->size, [](const glm::vec4& color) { return color.a > 0; });
      });
    });
    return image;
  }

  SurfaceMaps measure(const Shot& shot, bool with_normals, Warnings& warnings) override {
    const Purpose purpose = with_normals ? Purpose::normals : Purpose::depths;
    const Frame frame = in_one_go([&] { return plan_frame(shot, purpose, textures_, warnings); });
    const size_t pixels = static_cast<size_t>(shot.view.width) * shot.view.height;
    SurfaceMaps maps{shot.view.width,
                     shot.view.height,
                     std::vector<float>(pixels),
                     std::vector(with_normals ? pixels : 0, glm::vec3(0)),
                     std::vector<uint32_t>(pixels),
                     std::vector<uint8_t>(pixels)};
    for_each_strip(frame, warnings, [&](Rows /*rows*/, const std::vector<Band>& bands) {
      const DrawableTable table(frame, bands);
      std::atomic<bool> shows_anything = false;
      parallel_for(bands.size(), [&](size_t i) {
        if (measure_band(table, bands[i], maps)) shows_anything = true;
      });
      return shows_anything.load();
    });
    return maps;
  }

  void drop_unused() override {
    textures_.drop_unused();
    environments_.drop_unused();
    bvh_cache_.drop_unused();
    finder_->drop_unused();
  }

 private:
  // `use` gets each strip of the picture, and returns whether anything shows in it.
  using StripUser = std::function<bool(Rows, const std::vector<Band>&)>;

  void for_each_strip(const Frame& frame, Warnings& warnings, const StripUser& use) {
    const View& view = frame.list.view;
    const int strip_rows = std::min(8192, strip_pixels / view.width) / Band::most_rows * Band::most_rows;
    bool shows_anything = false;
    for (int top = 0; top < view.height; top += strip_rows) {
      shows_anything |= find_rows(frame, {top, std::min(strip_rows, view.height - top)}, use);
    }
    if (frame.is_empty) {
      warnings.add("empty_scene", "the scene has nothing visible to draw");
    } else if (!shows_anything) {
      warnings.add(
          "out_of_view",
          "nothing shows: the scene is out of the camera's view, too small, edge on, facing away or wholly clear");
    }
  }

  bool find_rows(const Frame& frame, Rows rows, const StripUser& use) {
    const auto find = [&] { return finder_->find(frame.list, rows); };
    if (const auto bands = visibility_ == Visibility::gl ? in_one_go(find) : find()) return use(rows, *bands);
    if (rows.count == 1) {
      throw Error(ErrorCode::limit_exceeded, "more than {} see-through layers lie in one row of pixels",
                  Finder::most_layers);
    }
    const int half = rows.count / 2;
    const bool shows_above = find_rows(frame, {rows.top, half}, use);
    return find_rows(frame, {rows.top + half, rows.count - half}, use) || shows_above;
  }

  Visibility visibility_;
  TextureCache textures_;
  WeakCache<EncodedImage, ReadyEnvironment> environments_;
  BvhCache bvh_cache_;
  std::unique_ptr<Finder> finder_;
  Shader shader_;
};

}  // namespace

std::unique_ptr<Renderer> make_cpu_renderer(Visibility visibility) {
  return std::make_unique<CpuRenderer>(visibility);
}

}  // namespace farframe
