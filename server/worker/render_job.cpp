#include "server/worker/render_job.h"

#include <chrono>

#include "protocol/scene/scene_reader.h"
#include "renderer/image/encode.h"
#include "renderer/import/gltf/gltf.h"
#include "renderer/import/import.h"
#include "renderer/scene/text.h"
#include "server/worker/job_sources.h"
#include "server/worker/parent_files.h"

namespace farframe {
namespace {

class Stopwatch {
 public:
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::milli>(now - std::exchange(last_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

Scene load_scene(const message::Job& job, const Bytes& input, Channel& parent, Warnings& warnings) {
  if (const Bytes text = decode_text(input); looks_like_json(text.view()) && !is_gltf(text.view())) {
    JobSources sources(parent);
    return SceneReader(sources).read(Json::parse(text.view()), job.options, warnings);
  }
  const Settings settings = with_options({}, job.options);
  ParentFolder beside(parent, "");
  const Model model =
      import_model(input, job.input_path.empty() ? settings.name : job.input_path, settings.model, beside);
  warnings.add(model.warnings);
  return bare_scene(model, settings);
}

std::string encode(const Image& image, const Output& output) {
  switch (output.format) {
    case ImageFormat::jpeg:
      return encode_jpeg(image, output.quality);
    case ImageFormat::webp:
      return encode_webp(image, output.quality);
    case ImageFormat::png:
      break;
  }
  return encode_png(image);
}

}  // namespace

void run_render_job(const message::Job& job, const Descriptor& input, Channel& parent, Renderer& renderer) {
  Stopwatch stopwatch;
  message::Done done;
  const Bytes bytes = map_file(input.get(), job.input_size);
  const Scene scene = load_scene(job, bytes, parent, done.warnings);
  done.timings.emplace_back("load", stopwatch.lap());
  const Image image = renderer.render(scene, done.warnings);
  done.timings.emplace_back("draw", stopwatch.lap());
  const Descriptor picture = seal_bytes(encode(image, scene.settings.output));
  done.timings.emplace_back("encode", stopwatch.lap());
  done.media_type = media_type(scene.settings.output.format);
  parent.send(std::move(done), picture.get());
}

}  // namespace farframe
