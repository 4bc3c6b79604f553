#include "server/api/asset_tasks.h"

#include "base/text.h"
#include "protocol/scene/scene_reader.h"

namespace farframe {

FileOpener asset_opener(Store& store) {
  return [&store](message::FileRequest request) -> Async<OpenedFile> {
    if (request.kind != message::FileRequest::Kind::source || !is_asset_id(request.source)) {
      throw Error(ErrorCode::invalid_scene,
                  "expected an asset id or a data: URI, but found {}; the server opens no paths or URLs",
                  quote(request.source));
    }
    OpenedAsset opened = co_await store.open_asset(request.source);
    co_return OpenedFile{std::move(opened.content), opened.asset.name()};
  };
}

std::vector<std::string> assets_named_in(const OptionValues& options, std::string_view scene) {
  // A scene is not parsed here, so its ids are only a hint.
  constexpr size_t most_searched = 64 << 10, most_hints = 32;
  std::vector<std::string> ids;
  for (const auto& [name, value] : options) {
    if (name != "name" && is_asset_id(value)) ids.push_back(value);
  }
  scene = scene.substr(0, looks_like_json(scene) ? most_searched : 0);
  for (size_t at = scene.find('"'); at != std::string_view::npos && ids.size() < most_hints;
       at = scene.find('"', at + 1)) {
    const std::string_view text = scene.substr(at + 1, scene.find('"', at + 1) - at - 1);
    if (is_asset_id(text)) ids.emplace_back(text);
  }
  return ids;
}

Async<Task> asset_task(Store& store, std::string id, OptionValues options) {
  OpenedAsset opened = co_await store.open_asset(id);
  const auto file = std::make_shared<const Descriptor>(std::move(opened.content));
  Task task{{std::move(options), opened.size, opened.asset.name(), id}, file, asset_opener(store)};
  task.assets = assets_named_in(task.job.options);
  task.assets.push_back(id);
  co_return task;
}

void ask_for_parts(message::Job& job) {
  job.kind = message::Job::Kind::parts;
  job.options["measures"] = "true";
}

Json::Object asset_facts(const std::string& id, const Result& inspected) {
  const Json found = Json::parse(inspected.content.view());
  if (!found.object()) throw std::runtime_error("a worker's facts are malformed");
  Json::Object facts{{"id", id}};
  for (const auto& fact : *found.object()) {
    if (fact.first != "id") facts.push_back(fact);
  }
  return facts;
}

}  // namespace farframe
