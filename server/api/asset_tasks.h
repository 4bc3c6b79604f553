#pragma once

#include "server/pool/task.h"
#include "server/store/store.h"

// Where the store meets the pool.
namespace farframe {

// Lets a worker read stored assets, and nothing else.
FileOpener asset_opener(Store& store);

// The asset ids among the options' values and in the start of a scene's text.
std::vector<std::string> assets_named_in(const OptionValues& options, std::string_view scene = {});

// Draws a stored model or scene. Throws `not_found` or `damaged`.
Async<Task> asset_task(Store& store, std::string id, OptionValues options);

// Makes it a job that gives the facts with the parts and their measures.
void ask_for_parts(message::Job& job);

// The id, then what an `inspect` job found.
Json::Object asset_facts(const std::string& id, const Result& inspected);

}  // namespace farframe
