// Zips, gzip and multipart forms as they come, and loose files that are zipped here.

#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "fuzz/support/walk.h"
#include "renderer/import/bundle/multipart.h"
#include "renderer/import/bundle/zip_archive.h"
#include "renderer/import/import.h"
#include "renderer/import/reader.h"

bool farframe::fuzz::run(std::string_view input) {
  Files files(input);
  const bool is_loose = files.main.size() == 0 && !files.others.empty() && !is_3mf_package(files);
  const Bytes file = is_loose ? exact_copy(files.zip()) : files.main;
  if (!is_zip(file.view()) && !is_gzip(file.view()) && !is_multipart(file.view())) return false;
  Folder none;
  attempt([&] { import_and_walk(file, "", none); });
  const auto bundle = open_bundle(file);
  const auto paths = bundle ? bundle->list() : std::vector<std::string>();
  for (const std::string& path : paths) {
    expect(!path.starts_with('/') && ("/" + path + "/").find("/../") == std::string::npos, "a path stays inside");
    attempt([&] { expect(bundle->open(path).has_value(), "a listed file can be opened"); });
  }
  if (!paths.empty()) walk(import_model(file, "", {.entry = paths.back().substr(paths.back().size() / 2)}, none));
  return true;
}
