#include "server/worker/render_job.h"

#include <algorithm>

#include "protocol/problem.h"
#include "protocol/scene/views.h"
#include "server/worker/part_sender.h"
#include "server/worker/pictures.h"

namespace farframe {
namespace {

// views.json. It is kept as text, a line to a view, which takes a fraction of the memory of its values.
class ViewIndex {
 public:
  // Takes what save() gave, or nothing.
  explicit ViewIndex(std::string_view saved) {
    if (saved.empty()) return;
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

void send_views(const Views& views, JobSources& sources, PartSender& parts, Renderer& renderer) {
  SceneReader reader(sources);
  ViewIndex index(parts.saved().view());
  const size_t files_in_view = std::max<size_t>(1, views.passes().size());
  size_t first_pass = parts.taken_before() % files_in_view;
  for (size_t view = parts.taken_before() / files_in_view; view < views.size(); ++view) {
    const Scene scene = views.scene(view, reader, parts.warnings);
    sources.drop_unused();
    renderer.drop_unused();
    const Shot shot(scene);
    const Output& output = scene.settings.output;
    const std::vector<Pass> passes = views.passes().empty() ? std::vector{output.pass} : views.passes();
    Timings ignored;
    const std::vector<std::string> pictures = make_pictures(renderer, shot, passes, parts.warnings, ignored);
    Json::Object files;
    for (const Pass pass : passes) {
      files.emplace_back(pass_name(pass),
                         fmt::format("{}.{}.{}", views.name(view), pass_name(pass), file_ending(output.format)));
    }
    if (view == index.size()) index.add(views.name(view), files, shot);
    for (size_t i = std::exchange(first_pass, 0); i < passes.size(); ++i) {
      if (!parts.send({*files[i].second.string()}, pictures[i])) return parts.pause(index.save());
    }
  }
  parts.send({"views.json", true}, index.finish(parts.warnings)) ? parts.finish() : parts.pause(index.save());
}

}  // namespace

void run_render_job(const message::Job& job, JobSources& sources, Channel& parent, Renderer& renderer) {
  Stopwatch stopwatch;
  PartSender parts(job, parent);
  const auto [model, document] = sources.read_input();
  if (document && Views::are_asked_for(*document))
    return send_views(Views(*document, job.options), sources, parts, renderer);

  message::Done done;
  if (model) done.warnings.add(model->warnings);
  const Scene scene = model ? bare_scene(*model, with_options({}, job.options), sources)
                            : SceneReader(sources).read(*document, job.options, done.warnings);
  done.timings.emplace_back("load", stopwatch.lap());
  const Descriptor picture = seal_bytes(make_picture(renderer, scene, done.warnings, done.timings));
  done.media_type = media_type(scene.settings.output.format);
  parent.send(std::move(done), picture.get());
}

}  // namespace farframe
