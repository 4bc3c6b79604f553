#include "server/worker/render_job.h"

#include <chrono>

#include "protocol/scene/scene_reader.h"
#include "renderer/import/gltf/gltf.h"
#include "renderer/import/import.h"
#include "renderer/scene/text.h"
#include "server/worker/job_sources.h"
#include "server/worker/parent_files.h"
#include "server/worker/pictures.h"

namespace farframe {
namespace {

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
  JobSources sources(parent);
  return bare_scene(model, settings, sources);
}

}  // namespace

void run_render_job(const message::Job& job, const Descriptor& input, Channel& parent, Renderer& renderer) {
  Stopwatch stopwatch;
  message::Done done;
  const Bytes bytes = map_file(input.get(), job.input_size);
  const Scene scene = load_scene(job, bytes, parent, done.warnings);
  done.timings.emplace_back("load", stopwatch.lap());
  const Descriptor picture = seal_bytes(make_picture(renderer, scene, done.warnings, done.timings));
  done.media_type = media_type(scene.settings.output.format);
  parent.send(std::move(done), picture.get());
}

}  // namespace farframe
