#include "renderer/import/bundle/bundle.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/choice.h"
#include "base/limits.h"
#include "base/text.h"
#include "renderer/import/bundle/layout.h"
#include "renderer/import/bundle/unpack.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/foreign_formats.h"
#include "renderer/import/import.h"

namespace farframe {
namespace {

constexpr size_t most_models = 1000;

using Paths = std::vector<std::string>;

bool is_hidden(const std::string& path) {
  return ("/" + path).find("/.") != std::string::npos || ("/" + path).find("/__MACOSX/") != std::string::npos;
}

// Lower for a format that keeps more of a model's look.
size_t rank_of(const std::string& path) {
  constexpr std::string_view best_first[] = {"glb", "gltf", "3mf", "obj", "fbx", "dae", "ply", "off"};
  const size_t rank = std::ranges::find(best_first, ending_of(path)) - std::begin(best_first);
  return rank + (ending_of(path) == "stl");
}

// For each distinct model, the files that hold it, best first.
std::vector<Paths> group_by_model(const Paths& paths) {
  std::map<std::string, Paths> by_stem;
  for (const std::string& path : paths) by_stem[stem_of(path)].push_back(path);
  std::vector<Paths> models;
  for (auto& [stem, namesakes] : by_stem) {
    std::ranges::stable_sort(namesakes, {}, rank_of);
    const auto same_format = [](const std::string& a, const std::string& b) { return ending_of(a) == ending_of(b); };
    if (std::ranges::adjacent_find(namesakes, same_format) == namesakes.end()) {
      models.push_back(namesakes);
      continue;
    }
    // As in "chair/model.obj" and "table/model.obj", it is the folders that tell these apart.
    std::map<std::string_view, Paths> by_folder;
    for (const std::string& path : namesakes) by_folder[folder_of(path)].push_back(path);
    for (const auto& [folder, files] : by_folder) models.push_back(files);
  }
  return models;
}

// A model is the main one if all the others lie in folders below its own.
const Paths* main_model(const std::vector<Paths>& models) {
  const Paths& top = *std::ranges::min_element(models, {}, [](const Paths& m) { return folder_of(m[0]).size(); });
  const std::string_view folder = folder_of(top[0]);
  const auto is_below = [&](const Paths& m) { return m[0].starts_with(folder) && folder_of(m[0]) != folder; };
  return std::ranges::count_if(models, is_below) + 1 == std::ssize(models) ? &top : nullptr;
}

const std::string& named_entry(const Paths& files, const Paths& models, const std::string& entry) {
  const std::string wanted = as_relative_path(entry);
  if (const auto exact = std::ranges::find(files, wanted); exact != files.end()) return *exact;
  const auto matches = [&](const std::string& path) {
    return lower_case("/" + path).ends_with(lower_case("/" + wanted));
  };
  if (std::ranges::count_if(models, matches) == 1) return *std::ranges::find_if(models, matches);
  const Paths& choices = models.empty() ? files : models;
  return choices[choose_by_name_or_number("entry", wanted, choices)];
}

Error placed_in(const std::string& path, const Error& error) {
  if (std::string_view(error.what()).starts_with(quote(path))) return error;
  return {error.code(), "in {}: {}", quote(path), error.what()};
}

struct BundleReader {
  const ModelFile& bundle;
  Model (*read)(ModelFile);
  std::vector<Error> failures;

  ModelFile open(const std::string& path) const {
    ModelFile file = bundle;
    file.bytes = bundle.folder.open(path).value_or(Bytes());
    file.path = path;
    return file;
  }

  // The parts of a STEP assembly are not models of their own.
  Paths without_parts(const Paths& paths) const {
    if (paths.size() < 2) return paths;
    std::set<std::string> parts;
    for (const std::string& path : paths) {
      if (!has_ending(path, cad::step_endings)) continue;
      try {
        for (std::string& part : step_companions(open(path))) parts.insert(std::move(part));
      } catch (const Error&) {
        bundle.budget->spend(0);  // Any other fault shows when the file is read.
      }
    }
    Paths rest = paths;
    std::erase_if(rest, [&](const std::string& path) { return parts.contains(path); });
    return rest.empty() ? paths : rest;
  }

  Model read_file(const std::string& path) const {
    try {
      return read(open(path));
    } catch (const Error& error) {
      throw placed_in(path, error);
    }
  }

  std::optional<NamedModel> read_first_good(const Paths& paths) {
    for (const std::string& path : paths) {
      try {
        return NamedModel{path, read_file(path)};
      } catch (const Error& error) {
        bundle.budget->spend(0);  // A bomb ends it all.
        failures.push_back(error);
      }
    }
    return std::nullopt;
  }

  Model read_all(const std::vector<Paths>& models) {
    if (models.size() > most_models) {
      throw Error(ErrorCode::limit_exceeded, "the upload holds {} models; up to {} are laid out, or name one as entry",
                  models.size(), most_models);
    }
    std::vector<NamedModel> good;
    size_t primitives = 0, instances = 0;
    for (const Paths& paths : models) {
      auto named = read_first_good(paths);
      if (!named) continue;
      for (const Instance& instance : flatten(*named->model.root)) {
        primitives += instance.part->mesh->primitive_count();
        ++instances;
      }
      if (primitives > limits::primitives || instances > limits::nodes) {
        throw Error(ErrorCode::limit_exceeded,
                    "together the models have more than {} triangles or {} nodes; name one as entry",
                    limits::primitives, limits::nodes);
      }
      good.push_back(std::move(*named));
    }
    if (good.empty()) throw Error(failures[0]);
    Model model = good.size() == 1 ? std::move(good[0].model) : lay_out(good);
    for (const Error& failure : failures) model.warnings.add("unreadable_file", "left out a file: {}", failure.what());
    return model;
  }

  // No name is a model's, so the content decides.
  Model read_unnamed(const Paths& files) {
    constexpr size_t most_tried = 16;
    if (files.size() == 1 && !foreign_format_named(files)) return read_file(files[0]);
    for (size_t i = 0; i < std::min(files.size(), most_tried); ++i) {
      if (auto named = read_first_good({files[i]})) return std::move(named->model);
    }
    for (const std::string& path : files) {
      if (has_ending(path, "zip")) throw placed_in(path, nested_archive_error());
    }
    if (const ForeignFormat* foreign = foreign_format_named(files)) {
      const auto is_it = [&](const std::string& path) { return has_ending(path, foreign->endings); };
      throw Error(ErrorCode::unknown_format, "the upload holds no model that Farframe draws: {} is {}; {}",
                  quote(*std::ranges::find_if(files, is_it)), foreign->name, foreign->advice);
    }
    const auto damaged = std::ranges::find(failures, ErrorCode::invalid_model, &Error::code);
    if (damaged != failures.end()) throw Error(*damaged);
    throw Error(ErrorCode::unknown_format, "none of the upload's {} files, such as {}, is a model", files.size(),
                quote(files[0]));
  }
};

}  // namespace

Model read_bundle(const ModelFile& bundle, Model (*read)(ModelFile)) {
  const ModelOptions& options = bundle.options;
  Paths files = bundle.folder.list(), model_files;
  std::erase_if(files, is_hidden);
  if (files.empty()) throw Error(ErrorCode::empty_model, "the upload holds no files");
  std::ranges::copy_if(files, std::back_inserter(model_files), has_model_ending);

  BundleReader reader{bundle, read};
  if (options.entry) return reader.read_file(named_entry(files, model_files, *options.entry));
  if (model_files.empty()) return reader.read_unnamed(files);

  const std::vector<Paths> models = group_by_model(reader.without_parts(model_files));
  const Paths* main = models.size() > 1 ? main_model(models) : nullptr;
  std::optional<NamedModel> chosen = main ? BundleReader(reader).read_first_good(*main) : std::nullopt;
  Model model = chosen ? std::move(chosen->model) : reader.read_all(models);
  if (chosen) {
    model.warnings.add("other_models",
                       "drew {} and left out {} more in the folders below it; the entry option picks one",
                       quote(chosen->name), models.size() - 1);
  }
  for (const std::string& path : files) {
    if (has_ending(path, "zip")) model.warnings.add("unreadable_file", "left out the inner zip {}", quote(path));
  }
  return model;
}

Error nested_archive_error() {
  return {ErrorCode::unknown_format, "an archive inside an archive is not opened; send the inner one by itself"};
}

}  // namespace farframe
