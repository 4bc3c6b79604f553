#include "server/worker/render_job.h"

#include "protocol/problem.h"
#include "protocol/scene/views.h"
#include "server/worker/pictures.h"

namespace farframe {
namespace {

// views.json. It is kept as text, a line to a view, which takes a fraction of the memory of its values.
class ViewIndex {
 public:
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
  Ids ids_;
};

void send_views(const Views& views, JobSources& sources, Channel& parent, Renderer& renderer) {
  message::Done done;
  SceneReader reader(sources);
  ViewIndex index;
  for (size_t view = 0; view < views.size(); ++view) {
    const Scene scene = views.scene(view, reader, done.warnings);
    sources.drop_unused();
    renderer.drop_unused();
    const Shot shot(scene);
    const Output& output = scene.settings.output;
    const std::vector<Pass> passes = views.passes().empty() ? std::vector{output.pass} : views.passes();
    Timings ignored;
    const std::vector<std::string> pictures = make_pictures(renderer, shot, passes, done.warnings, ignored);
    Json::Object files;
    for (size_t i = 0; i < passes.size(); ++i) {
      const std::string name =
          fmt::format("{}.{}.{}", views.name(view), pass_name(passes[i]), file_ending(output.format));
      send_part(parent, name, pictures[i]);
      files.emplace_back(pass_name(passes[i]), name);
    }
    index.add(views.name(view), std::move(files), shot);
  }
  send_part(parent, "views.json", index.finish(done.warnings));
  parent.send(std::move(done), seal_bytes({}).get());
}

}  // namespace

void send_part(Channel& parent, std::string name, std::string_view content) {
  parent.send(message::Part{std::move(name)}, seal_bytes(content).get());
  if (!std::get<message::PartReply>(parent.receive().value().message).wants_more)
    throw Error(ErrorCode::timeout, "its client has gone");
}

void run_render_job(const message::Job& job, JobSources& sources, Channel& parent, Renderer& renderer) {
  Stopwatch stopwatch;
  const auto [model, document] = sources.read_input();
  if (document && Views::are_asked_for(*document))
    return send_views(Views(*document, job.options), sources, parent, renderer);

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
