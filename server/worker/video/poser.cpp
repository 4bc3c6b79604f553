#include "server/worker/video/poser.h"

#include "base/choice.h"

namespace farframe {

Poser::Poser(JobSources& sources, JobSources::Subject subject, OptionValues options)
    : sources_(sources), subject_(std::move(subject)), options_(std::move(options)) {
  if (subject_.model) shared_.note("", with_options({}, options_).model, subject_.model);
}

Scene Poser::scene_at(double second) {
  options_["time"] = fmt::format("{}", second);
  last_poses_ = std::exchange(poses_, {});
  seconds_ = 0;
  sources_.drop_unused();
  Warnings ignored;
  if (subject_.scene) return reader_.read(*subject_.scene, options_, ignored);
  const Settings settings = with_options({}, options_);
  return bare_scene(*take("", settings.model, sources_.read_input(second).model), settings, sources_);
}

std::shared_ptr<const Model> Poser::model(std::string_view source, const ModelOptions& options) {
  return take(std::string(source), options, sources_.model(source, options));
}

std::shared_ptr<const EncodedImage> Poser::image(std::string_view source, const std::string& pointer) {
  return sources_.image(source, pointer);
}

std::shared_ptr<const Model> Poser::take(const std::string& source, const ModelOptions& options,
                                         std::shared_ptr<const Model> model) {
  if (!model->animations.empty()) {
    const size_t played = choose_by_name_or_number("animation", options.animation.value_or("0"), model->animations, 0);
    if (played < model->durations.size()) seconds_ = std::max(seconds_, model->durations[played]);
  }
  std::shared_ptr<const Model>& pose = poses_[model];
  if (!pose) pose = shared_.share(source, options, std::move(model));
  return pose;
}

}  // namespace farframe
