#include "renderer/draw/renderer.h"

#include "renderer/draw/compose.h"
#include "renderer/draw/gl_finder.h"
#include "renderer/scene/parallel.h"
#include "renderer/visibility/cpu_finder.h"

namespace farframe {
namespace {

// A large picture is drawn in strips of about this many pixels, to bound the memory that it takes.
constexpr int strip_pixels = 2 << 20;

Color background_of(const Settings& settings) {
  const Color& color = settings.background;
  return settings.output.format == ImageFormat::jpeg ? Color(mix(glm::vec3(1), glm::vec3(color), color.a), 1) : color;
}

}  // namespace

Renderer::Renderer(Visibility visibility) {
  if (visibility == Visibility::cpu) {
    finder_ = std::make_unique<CpuFinder>();
  } else {
    finder_ = std::make_unique<GlFinder>();
  }
}

Image Renderer::render(const Scene& scene, Warnings& warnings) {
  const Output& output = scene.settings.output;
  const std::vector<Instance> instances = flatten(scene.root);
  const Camera camera = fit_camera(scene.settings.camera, instances, output.width, output.height);
  const View view = make_view(camera, instances, output.width, output.height);
  const Frame frame = plan_frame(instances, view, scene.settings, textures_, warnings);

  Image image(output.width, output.height);
  const int strip_rows = std::min(8192, strip_pixels / output.width) / Band::most_rows * Band::most_rows;
  bool shows_anything = false;
  for (int top = 0; top < output.height; top += strip_rows) {
    shows_anything |= draw_rows(scene, frame, {top, std::min(strip_rows, output.height - top)}, image);
  }
  if (instances.empty()) {
    warnings.add("empty_scene", "the scene has nothing visible to draw");
  } else if (!shows_anything) {
    warnings.add("out_of_view",
                 "nothing shows: the scene is out of the camera's view, too small, edge on or facing away");
  }
  return image;
}

bool Renderer::draw_rows(const Scene& scene, const Frame& frame, Rows rows, Image& image) {
  std::optional<std::vector<Band>> bands = finder_->find(frame.list, rows);
  if (!bands) {
    if (rows.count == 1) {
      throw Error(ErrorCode::limit_exceeded, "more than {} see-through layers lie in one row of pixels",
                  Finder::most_layers);
    }
    const int half = rows.count / 2;
    const bool shows_above = draw_rows(scene, frame, {rows.top, half}, image);
    return draw_rows(scene, frame, {rows.top + half, rows.count - half}, image) || shows_above;
  }

  const Smoothing smoothing(frame, *bands);
  std::vector<std::optional<GatheredBand>> gathered(bands->size());
  parallel_for(bands->size(), [&](size_t i) { gathered[i] = gather(frame, smoothing, (*bands)[i]); });

  std::vector<PointList*> lists;
  for (auto& band : gathered) {
    for (PointList& list : band->points.lists()) lists.push_back(&list);
  }
  const Buffer<glm::vec4> colors = shader_.shade(lists, frame, scene);

  const Color background = background_of(scene.settings);
  parallel_for(bands->size(), [&](size_t i) {
    const Band& band = (*bands)[i];
    compose(*gathered[i], frame.list.samples, background, {image.row(band.top), image.row(band.top + band.rows)});
  });
  return !lists.empty();
}

void Renderer::drop_unused() {
  textures_.drop_unused();
  finder_->drop_unused();
}

}  // namespace farframe
