#include "server/worker/pictures.h"

#include <algorithm>

#include "renderer/image/compositing.h"
#include "renderer/image/encode.h"
#include "renderer/image/reduce.h"

namespace farframe {
namespace {

template <class List>
std::string to_npy(std::string_view type, std::initializer_list<int> shape, const List& values) {
  return npy_header(type, shape)
      .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(values[0]));
}

Image show_map(const SurfaceMaps& maps, Pass pass, const Settings& settings) {
  const auto show = pass == Pass::depth ? show_depths : pass == Pass::normal ? show_normals : show_ids;
  return show(maps, to_pixel(background_of(settings)));
}

std::string encode_map(const SurfaceMaps& maps, Pass pass, const Settings& settings, Warnings& warnings) {
  const Output& output = settings.output;
  if (output.format == ImageFormat::npy) {
    if (pass == Pass::depth) return to_npy("<f4", {maps.height, maps.width}, maps.depths);
    if (pass == Pass::normal) return to_npy("<f4", {maps.height, maps.width, 3}, maps.normals);
    return to_npy("<u4", {maps.height, maps.width}, maps.ids);
  }
  if (pass == Pass::depth && output.depth_scale) {
    if (output.format != ImageFormat::png)
      throw Error(ErrorCode::invalid_option, "depth_scale makes a 16-bit PNG, so the format must be png");
    return encode_gray16_png(quantize_depths(maps, *output.depth_scale, warnings), maps.width, maps.height);
  }
  return encode_image(show_map(maps, pass, settings), output.format, output.quality);
}

// A draft is never supersampled.
Image draw_color(Renderer& renderer, const Shot& shot, Warnings& warnings) {
  const int factor = shot.is_draft ? 1 : shot.scene.settings.output.supersample;
  if (factor == 1) return renderer.draw(shot, warnings);
  Shot large = shot;
  large.magnification = factor;
  large.view = shot.view.resized(shot.view.width * factor, shot.view.height * factor);
  return reduce(renderer.draw(large, warnings), factor);
}

Json rows_of(const glm::dmat4& matrix) {
  Json::Array rows;
  for (int row = 0; row < 4; ++row)
    rows.emplace_back(Json::Array{matrix[0][row], matrix[1][row], matrix[2][row], matrix[3][row]});
  return rows;
}

}  // namespace

std::string encode_image(const Image& image, ImageFormat format, int quality) {
  switch (format) {
    case ImageFormat::jpeg:
      return encode_jpeg(image, quality);
    case ImageFormat::webp:
      return encode_webp(image, quality);
    case ImageFormat::npy:
      return to_npy("|u1", {image.height, image.width, 4}, image.pixels);
    case ImageFormat::webm:
    case ImageFormat::gif:
      throw Error(ErrorCode::invalid_option, "format: one of a scene's views can't be a video");
    case ImageFormat::png:
      break;
  }
  return encode_png(image);
}

Image draw_image(Renderer& renderer, const Shot& shot, Warnings& warnings) {
  const Pass pass = shot.scene.settings.output.pass;
  if (pass == Pass::color) return draw_color(renderer, shot, warnings);
  return show_map(renderer.measure(shot, pass == Pass::normal, warnings), pass, shot.scene.settings);
}

std::vector<std::string> make_pictures(Renderer& renderer, const Shot& shot, std::span<const Pass> passes,
                                       Warnings& warnings, Timings& timings) {
  const Settings& settings = shot.scene.settings;
  const auto count = [&](Pass pass) { return std::ranges::count(passes, pass); };
  Stopwatch stopwatch;
  const bool has_color = count(Pass::color) > 0, has_maps = count(Pass::color) < std::ssize(passes);
  Image image;
  SurfaceMaps maps;
  if (has_color && has_maps && count(Pass::normal) == 0 && settings.output.supersample == 1) {
    std::tie(image, maps) = renderer.draw_and_measure(shot, warnings);
  } else {
    if (has_color) image = draw_color(renderer, shot, warnings);
    if (has_maps) maps = renderer.measure(shot, count(Pass::normal) > 0, warnings);
  }
  timings.emplace_back("draw", stopwatch.lap());
  std::vector<std::string> files;
  for (const Pass pass : passes) {
    files.push_back(pass == Pass::color ? encode_image(image, settings.output.format, settings.output.quality)
                                        : encode_map(maps, pass, settings, warnings));
  }
  timings.emplace_back("encode", stopwatch.lap());
  return files;
}

std::string make_picture(Renderer& renderer, const Scene& scene, Warnings& warnings, Timings& timings) {
  Stopwatch stopwatch;
  const Shot shot(scene);
  timings.emplace_back("frame", stopwatch.lap());
  return std::move(make_pictures(renderer, shot, {&scene.settings.output.pass, 1}, warnings, timings)[0]);
}

Json::Object describe_camera(const Shot& shot) {
  const View& view = shot.view;
  const glm::dmat4 extrinsics = scale_matrix(glm::dvec3(1, -1, -1) * view.unit) * view.from_world;
  // An orthographic camera's fx and fy are pixels to a world unit.
  const glm::dvec2 focal = glm::dvec2(view.focal.x, -view.focal.y) / (view.perspective ? 1 : view.unit);
  return {{"width", view.width},
          {"height", view.height},
          {"projection", view.perspective ? "perspective" : "orthographic"},
          {"intrinsics",
           Json::Object{{"fx", focal.x}, {"fy", focal.y}, {"cx", view.center.x - 0.5}, {"cy", view.center.y - 0.5}}},
          {"extrinsics", rows_of(extrinsics)}};
}

void collect_ids(const Shot& shot, std::map<uint32_t, std::string>& names) {
  for (const Instance& instance : shot.instances) {
    const bool is_part = shot.scene.settings.output.numbers_parts && instance.part_number > 0;
    names.try_emplace(instance.id, is_part ? part_name(*instance.node, instance.part_number) : *instance.name);
  }
}

}  // namespace farframe
