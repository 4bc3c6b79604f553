#include <algorithm>

#include "protocol/facts.h"
#include "protocol/problem.h"
#include "protocol/scene/picture_set.h"
#include "server/worker/jobs.h"
#include "server/worker/video/poser.h"
#include "server/worker/video/videos.h"

namespace farframe {
namespace {

// views.json. It is kept as text, a line to a view, which takes a fraction of the memory of its values.
class ViewIndex {
 public:
  // Takes what save() gave.
  void restore(std::string_view saved) {
    const size_t end_of_ids = saved.find('\n');
    const Field ids(Json::parse(saved.substr(0, end_of_ids)));
    for (const auto& [id, name] : ids.members()) ids_.emplace(std::stoul(std::string(id)), name.string());
    lines_ = saved.substr(end_of_ids + 1);
    size_ = std::ranges::count(lines_, '\n') + 1;
  }

  std::string save() const { return as_object(ids_).dump() + '\n' + lines_; }
  size_t size() const { return size_; }

  void add(const std::string& name, Json::Object files, const Shot& shot) {
    Json::Object view = describe_camera(shot);
    view.insert(view.begin(), {{"name", name}, {"files", std::move(files)}});
    Ids seen, own;
    collect_ids(shot, seen);
    // A patch can give an id to another node.
    for (const auto& [id, node] : seen) {
      if (ids_.try_emplace(id, node).first->second != node) own[id] = node;
    }
    if (!own.empty()) view.emplace_back("ids", as_object(own));
    lines_.append(lines_.empty() ? "" : ",\n").append(Json(std::move(view)).dump());
    ++size_;
  }

  std::string finish(const Warnings& warnings) const {
    return fmt::format("{{\"views\": [\n{}\n],\n\"ids\": {},\n\"warnings\": {}}}\n", lines_, as_object(ids_).dump(),
                       to_json(warnings).dump());
  }

 private:
  using Ids = std::map<uint32_t, std::string>;

  static Json as_object(const Ids& ids) {
    Json::Object members;
    for (const auto& [id, name] : ids) members.emplace_back(std::to_string(id), name);
    return members;
  }

  std::string lines_;
  size_t size_ = 0;
  Ids ids_;
};

using Summary = PictureSet::Summary;

// Makes a job's one picture, or else the files of its set, in steps: one for each view, and one for any summary. The
// parent may pause the job after any file, and later give it to any worker, which goes on from the first file not
// taken.
class RenderJob {
 public:
  RenderJob(const message::Job& job, JobSources& sources, Channel& parent, Renderer& renderer)
      : job_(job), sources_(sources), parent_(parent), renderer_(renderer) {}

  void run() {
    if (job_.parts_taken > 0) {
      const Channel::Received paused = parent_.receive().value();
      warnings_ = std::get<message::Paused>(paused.message).warnings;
      index_.restore(map_sealed(paused.file).view());
    }
    subject_ = sources_.read_input();
    if (subject_.model) warnings_.add(subject_.model->warnings);
    set_ = PictureSet(job_.options, subject_.scene.value_or(Json()));
    set_.views().empty() ? send_picture() : send_set();
  }

 private:
  struct File {
    std::string name, content;
  };

  void send_picture() {
    const Scene& scene = scene_for({});
    reader_.reset();
    const std::string type(media_type(scene.settings.output.format));
    Timings timings{{"load", stopwatch_.lap()}};
    const Descriptor picture =
        seal_bytes(set_.is_video() ? video_of(scene, {}) : make_picture(renderer_, scene, warnings_, timings));
    if (set_.is_video()) timings.emplace_back("draw", stopwatch_.lap());
    parent_.send(message::Done{type, warnings_, timings}, picture.get());
  }

  void send_set() {
    using Next = message::PartReply::Next;
    const size_t steps = set_.views().size() + (set_.summary() == Summary::none ? 0 : 1);
    const size_t taken = job_.parts_taken, files_in_view = std::max<size_t>(1, set_.passes().size());
    // A zip that has begun can no longer say what went wrong, so all is made before any is sent. A scene's own views
    // may be too many for that. After a pause, each file is known to be good, and is made when its turn comes.
    std::vector<std::vector<File>> made;
    while (taken == 0 && set_.summary() != Summary::index && made.size() < steps) made.push_back(make(made.size()));
    for (size_t step = taken / files_in_view, first = taken % files_in_view; step < steps; ++step, first = 0) {
      const std::vector<File> files = made.empty() ? make(step) : std::move(made[step]);
      for (size_t i = first; i < files.size(); ++i) {
        parent_.send(message::Part{files[i].name, step + 1 == steps}, seal_bytes(files[i].content).get());
        const Next next = std::get<message::PartReply>(parent_.receive().value().message).next;
        if (next == Next::more) continue;
        if (next == Next::stop) throw Error(ErrorCode::timeout, "its client has gone");
        parent_.send(message::Paused{warnings_}, seal_bytes(index_.save()).get());
        return;
      }
    }
    parent_.send(message::Done{.warnings = warnings_}, seal_bytes({}).get());
  }

  std::vector<File> make(size_t step) {
    if (step == set_.views().size()) return {summary()};
    const PictureSet::View& view = set_.views()[step];
    const Scene& scene = scene_for(view);
    if (set_.is_video()) return {File{view.name, video_of(scene, view.options)}};
    if (view.frames > 0) return {File{view.name, make_turntable(renderer_, scene, view.frames, warnings_)}};
    const Shot shot(scene);
    const Output& output = scene.settings.output;
    const std::vector<Pass> passes = set_.passes().empty() ? std::vector{output.pass} : set_.passes();
    const bool has_index = set_.summary() == Summary::index;
    Timings ignored;
    std::vector<File> files;
    Json::Object names;
    for (std::string& picture : make_pictures(renderer_, shot, passes, warnings_, ignored)) {
      const std::string_view pass = pass_name(passes[files.size()]);
      files.push_back({has_index ? fmt::format("{}.{}.{}", view.name, pass, file_ending(output.format)) : view.name,
                       std::move(picture)});
      names.emplace_back(pass, files.back().name);
    }
    if (has_index && step == index_.size()) index_.add(view.name, names, shot);
    return files;
  }

  // With a `time`, the model stays in that pose.
  std::string video_of(const Scene& scene, const OptionValues& variation) {
    const ModelOptions& model = scene.settings.model;
    if (!model.animation || model.time) {
      if (set_.turntable() > 0) return make_video(renderer_, scene, set_.turntable(), std::nullopt, warnings_);
      throw Error(ErrorCode::invalid_option,
                  "time: a video plays all of its animation; leave this out, or add turntable");
    }
    Poser poser(sources_, subject_, job_.options);
    const auto scene_at = [&](double second) {
      Scene posed = poser.scene_at(second);
      posed.settings = with_options(posed.settings, variation);
      return posed;
    };
    const Scene first = scene_at(0);
    if (!(poser.seconds() > 0))
      throw Error(ErrorCode::invalid_option, "animation: there is none that takes any time; make a turntable instead");
    return make_video(renderer_, first, set_.turntable(), Motion{poser.seconds(), scene_at}, warnings_);
  }

  // Views that differ only in their options share one reading.
  const Scene& scene_for(const PictureSet::View& view) {
    const bool has_own_scene = set_.summary() == Summary::index;
    if (!scene_ || has_own_scene) {
      scene_.reset();
      scene_ = subject_.model ? bare_scene(*subject_.model, with_options({}, job_.options), sources_)
                              : set_.scene(view, *reader_, warnings_);
      settings_ = scene_->settings;
    }
    if (has_own_scene) {
      sources_.drop_unused();
      renderer_.drop_unused();
    }
    if (!view.options.empty()) scene_->settings = with_options(settings_, view.options);
    return *scene_;
  }

  File summary() {
    constexpr size_t longest_warnings = 2000;
    if (set_.summary() == Summary::index) return {"views.json", index_.finish(warnings_)};
    const Model* model = subject_.model.get();
    Json::Object facts = geometry_facts(model ? *model->root : scene_for({}).root);
    facts.emplace_back("unit", model && !model->unit.empty() ? Json(model->unit) : Json());
    if (settings_.model.with_measures) add_measures(model ? *model->root : scene_for({}).root, facts);
    facts.emplace_back("milliseconds", stopwatch_.lap());
    facts.emplace_back("warnings", to_json(warnings_, longest_warnings));
    return {std::string(PictureSet::facts_name), Json(std::move(facts)).dump()};
  }

  const message::Job& job_;
  JobSources& sources_;
  Channel& parent_;
  Renderer& renderer_;
  Stopwatch stopwatch_;
  Warnings warnings_;  // Of all the job's runs.
  ViewIndex index_;
  JobSources::Subject subject_;
  PictureSet set_;
  std::optional<SceneReader> reader_{sources_};  // It keeps arrays for the next view, so one picture lets go of it.
  std::optional<Scene> scene_;
  Settings settings_;  // As the scene was read.
};

}  // namespace

void run_render_job(const message::Job& job, JobSources& sources, Channel& parent, Renderer& renderer) {
  RenderJob(job, sources, parent, renderer).run();
}

}  // namespace farframe
