#include "server/worker/plan_job.h"

#include "protocol/facts.h"
#include "protocol/problem.h"
#include "protocol/scene/scene_reader.h"
#include "renderer/image/animation.h"
#include "renderer/import/import.h"
#include "server/worker/part_sender.h"
#include "server/worker/pictures.h"

namespace farframe {
namespace {

// Lets the `environment` option name a file that came in the same form or zip as the model.
class PostedSources : public Sources {
 public:
  explicit PostedSources(JobSources& others) : others_(others) {}

  std::shared_ptr<const Model> model(std::string_view source, const ModelOptions& options) override {
    return others_.model(source, options);
  }

  std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) override {
    const auto bundle = open_bundle(others_.input());
    const auto posted = bundle ? bundle->open(std::string(source)) : std::nullopt;
    if (!posted) return others_.image(source, pointer);
    return std::make_shared<const EncodedImage>(EncodedImage{*posted, pointer, true});
  }

 private:
  JobSources& others_;
};

// The camera circles the middle of the scene, as far off as its widest side needs, so that nothing pulses.
std::string make_turntable(Renderer& renderer, Scene scene, int frames, Warnings& warnings) {
  constexpr int milliseconds_a_turn = 3600;
  Camera& camera = scene.settings.camera;
  const std::vector<Instance> instances = flatten(scene.root);
  const Camera first{.projection = camera.projection,
                     .fov = camera.fov,
                     .zoom = camera.zoom,
                     .azimuth = camera.azimuth,
                     .elevation = camera.elevation,
                     .target = instances.empty() ? glm::dvec3(0) : bounds_of(instances, Strays::left_out).center()};
  const auto azimuth_of = [&](int frame) { return first.azimuth - 360.0 * frame / frames; };
  camera = first;
  for (int frame = 0; frame < frames; ++frame) {
    Camera turned = first;
    turned.azimuth = azimuth_of(frame);
    turned = fit_camera(turned, instances, scene.settings.output.width, scene.settings.output.height);
    camera.distance = std::max(camera.distance, turned.distance);
    camera.extent = std::max(camera.extent, turned.extent);
  }
  std::vector<std::string> stills;
  for (int frame = 0; frame < frames; ++frame) {
    camera.azimuth = azimuth_of(frame);
    Timings ignored;
    stills.push_back(make_picture(renderer, scene, warnings, ignored));
  }
  return join_webp_frames(stills, milliseconds_a_turn / frames);
}

std::string make_file(Renderer& renderer, Scene scene, const Field& wanted, Warnings& warnings) {
  OptionValues options;
  const Field given = wanted.require("options");
  for (const auto& [name, value] : given.members()) options.emplace(name, value.string());
  scene.settings = with_options(std::move(scene.settings), options);
  if (const auto frames = wanted.find("frames"))
    return make_turntable(renderer, std::move(scene), static_cast<int>(frames->whole_number(2)), warnings);
  Timings ignored;
  return make_picture(renderer, scene, warnings, ignored);
}

std::string describe(const Model* model, const Scene& scene, Stopwatch& stopwatch, const Warnings& warnings) {
  constexpr size_t longest_warnings = 2000;
  Json::Object facts = geometry_facts(model ? *model->root : scene.root);
  facts.emplace_back("unit", model && !model->unit.empty() ? Json(model->unit) : Json());
  facts.emplace_back("milliseconds", stopwatch.lap());
  facts.emplace_back("warnings", to_json(warnings, longest_warnings));
  return Json(std::move(facts)).dump();
}

}  // namespace

void run_plan_job(const message::Job& job, JobSources& sources, Channel& parent, Renderer& renderer) {
  Stopwatch stopwatch;
  PartSender parts(job, parent);
  const auto [model, document] = sources.read_input();
  if (model) parts.warnings.add(model->warnings);
  PostedSources posted(sources);
  const Scene scene = model ? bare_scene(*model, with_options({}, job.options), posted)
                            : SceneReader(sources).read(*document, job.options, parts.warnings);

  const Field plan(Json::parse(job.plan));
  const auto make = [&](const Field& wanted) {
    return wanted.find("facts") ? describe(model.get(), scene, stopwatch, parts.warnings)
                                : make_file(renderer, scene, wanted, parts.warnings);
  };
  // Nothing is sent until all is made, since a zip that has begun can no longer say what went wrong. After a pause,
  // each file is known to be good, and is made when its turn comes.
  std::vector<std::string> files;
  for (size_t i = 0; parts.taken_before() == 0 && i < plan.size(); ++i) files.push_back(make(plan[i]));
  for (size_t i = parts.taken_before(); i < plan.size(); ++i) {
    const std::string content = files.empty() ? make(plan[i]) : std::move(files[i]);
    if (!parts.send({plan[i].require("name").string(), i + 1 == plan.size()}, content)) return parts.pause();
  }
  parts.finish();
}

}  // namespace farframe
