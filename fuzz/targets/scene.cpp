// Scene JSON, with its data: URIs and its views' patches. The files beside it are options, each under its name.

#include "fuzz/support/files.h"
#include "fuzz/support/inline_sources.h"
#include "fuzz/support/target.h"
#include "fuzz/support/walk.h"
#include "protocol/scene/picture_set.h"
#include "renderer/import/reader.h"

bool farframe::fuzz::run(std::string_view input) {
  const Files files(input);
  if (!looks_like_json(files.main.view()) || is_gltf(files.main.view())) return false;
  OptionValues options;
  for (const auto& [name, value] : files.others) options[name] = value.view();
  const Json document = Json::parse(files.main.view());
  InlineSources sources;
  SceneReader reader(sources);
  Warnings warnings;
  const PictureSet set(options, document);
  if (set.views().empty()) walk(reader.read(document, options, warnings));
  for (const PictureSet::View& view : set.views()) attempt([&] { walk(set.scene(view, reader, warnings)); });
  return true;
}
