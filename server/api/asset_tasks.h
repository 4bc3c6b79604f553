#pragma once

#include "server/pool/task.h"
#include "server/store/asset_store.h"

// Where the store meets the pool.
namespace farframe {

// Lets a worker read stored assets, and nothing else.
FileOpener asset_opener(const AssetStore& store);

// The asset ids among the options' values and in the start of a scene's text.
std::vector<std::string> assets_named_in(const OptionValues& options, std::string_view scene = {});

// Throws `not_found` or `damaged`.
Asset require_asset(const AssetStore& store, std::string_view id);

struct AssetTask {
  Asset asset;
  Task task;
  std::function<void()> slow_check;  // If it is set, it has to pass, off the network thread, before the task is run.
};
// Draws a stored model or scene. Throws `not_found` or `damaged`.
AssetTask asset_task(const AssetStore& store, std::string_view id, OptionValues options);

// The id, then what an `inspect` job found.
Json::Object asset_facts(const std::string& id, const Result& inspected);

}  // namespace farframe
