#include "renderer/import/files/disk_folder.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "renderer/import/files/namesakes.h"
#include "renderer/import/files/paths.h"

namespace farframe {
namespace {

// Links can make a folder endlessly deep.
constexpr size_t most_folders_searched = 256, most_folders_in_path = 32, most_folders_in_ending = 4;
constexpr std::string_view separators = " _-.";

bool is_among(std::string_view word, std::string_view words) {
  for (size_t at = 0, end = 0; at < words.size(); at = end + 1) {
    end = std::min(words.find(' ', at), words.size());
    if (words.substr(at, end - at) == word) return true;
  }
  return false;
}

bool is_texture_word(std::string_view word) {
  return is_among(word,
                  "texture textures tex texs texturen textura texturas textury texturemaps map maps bitmaps image "
                  "images img imgs sourceimages material materials mat mats mtl skins");
}

// Sets of textures are told apart by size or by kind, as in "Textures_4K" or "png textures".
bool is_qualifier(std::string_view word) {
  const size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  if (digits == word.size()) return true;
  if (digits > 0) return is_among(word.substr(digits), "k px");
  return is_among(word, "png jpg jpeg tga dds tif tiff exr pbr hd high low hires lowres res baked and");
}

// How the words of a name in lower case, without the qualifiers, describe a folder.
enum class Wording { none, textures, other };

Wording wording_of(std::string_view name) {
  Wording wording = Wording::none;
  while (!name.empty()) {
    const std::string_view word = name.substr(0, name.find_first_of(separators));
    name.remove_prefix(std::min(name.size(), word.size() + 1));
    // "1042_textures" belongs to the model "1042".
    if (wording == Wording::none && parse_number(word) && !is_among(word, "512 1024 2048 4096 8192"))
      return Wording::other;
    if (is_qualifier(word)) continue;
    if (!is_texture_word(word.substr(0, word.find_last_not_of("0123456789") + 1))) return Wording::other;
    wording = Wording::textures;
  }
  return wording;
}

// As exporters name the folder of one model's textures: "chair.fbm", "chair_textures", "textures_chair", "chair_files".
bool is_models_own(const std::string& name, std::string_view model) {
  const std::string stem = stem_of(model);
  if (stem.empty()) return false;
  for (const std::string& own : {stem, lower_case(name_of(model))}) {
    if (name.size() <= own.size()) continue;
    const std::string after = name.substr(own.size()), before = name.substr(0, name.size() - own.size());
    // "chair_2_textures" belongs to another model.
    const std::string rest = after.substr(std::min(after.find_first_not_of(separators), after.size()));
    const bool says_textures =
        is_texture_word(rest.substr(0, rest.find_first_of(separators))) && wording_of(rest) == Wording::textures;
    if (name.starts_with(own) && (says_textures || is_among(rest, "fbm files"))) return true;
    const bool is_parted = separators.find(before.back()) != std::string_view::npos;
    if (name.ends_with(own) && is_parted && is_texture_word(before.substr(0, before.size() - 1))) return true;
  }
  return false;
}

}  // namespace

bool is_texture_folder(std::string_view name, std::string_view model) {
  const std::string lower = lower_case(name);
  // SketchUp gives the folder the model's bare name.
  return wording_of(lower) == Wording::textures || is_models_own(lower, model) || lower == stem_of(model);
}

std::optional<Bytes> DiskFolder::open(const std::string& path) try { return read(path); } catch (const Error& refusal) {
  if (refusal.code() == ErrorCode::forbidden) refusals_.emplace(path, refusal.what());
  return std::nullopt;
}

const DiskFolder::Listing& DiskFolder::listing_of(const std::string& folder) {
  const auto [entry, is_new] = listings_.try_emplace(folder);
  Listing& listing = entry->second;
  if (!is_new) return listing;
  try {
    for (std::string& name : read_names(folder)) {
      const bool is_folder = name.ends_with('/');
      if (is_folder) name.pop_back();
      listing.by_loose_name[loose_name(name)].push_back(name);
      (is_folder ? listing.folders : listing.files).push_back(std::move(name));
    }
  } catch (const Error&) {
    // It holds nothing that may be read.
  }
  return listing;
}

const std::vector<std::string>& DiskFolder::searched_folders() {
  if (!searched_.empty()) return searched_;
  const std::string own(folder_of(model_));
  const std::string above = own.empty() ? "../" : std::string(folder_of(own.substr(0, own.size() - 1)));
  struct Place {
    std::string folder;
    bool is_models_own;  // Then so is all that lies under it.
  };
  std::vector<Place> places{{own, false}};
  const auto add = [&](const std::string& folder, const auto& is_searched, bool is_in_own) {
    for (const std::string& name : listing_of(folder).folders) {
      const std::string lower = lower_case(name), path = folder + name + "/";
      if (places.size() < most_folders_searched && path != own && (is_in_own || is_searched(lower)))
        places.push_back({path, is_in_own || is_models_own(lower, model_)});
    }
  };
  add(
      own, [&](const std::string& name) { return is_texture_folder(name, model_); }, false);
  // Downloads often have "source" beside "textures". A folder with the model's bare name there is another model's.
  add(
      above, [&](const std::string& name) { return is_texture_folder(name, model_) && name != stem_of(model_); },
      false);
  for (size_t i = 1; i < places.size(); ++i) {
    const Place place = places[i];
    // As in "textures/4k".
    const auto is_searched = [&](const std::string& name) {
      return is_texture_folder(name, model_) || wording_of(name) == Wording::none;
    };
    add(place.folder, is_searched, place.is_models_own);
  }
  for (Place& place : places) searched_.push_back(std::move(place.folder));
  return searched_;
}

std::vector<std::string> DiskFolder::list() {
  std::vector<std::string> paths;
  for (const std::string& folder : searched_folders()) {
    for (const std::string& name : listing_of(folder).files) paths.push_back(folder + name);
  }
  return paths;
}

std::optional<std::string> DiskFolder::respelled(std::string_view path) {
  if (path.starts_with('/') || std::cmp_greater(std::ranges::count(path, '/'), most_folders_in_path))
    return std::nullopt;
  // The way to the model needs no looking up, and may pass through folders that can't be listed.
  const std::string_view own = folder_of(model_);
  std::string found(folder_of({path.begin(), std::ranges::mismatch(path, own).in1}));
  for (path.remove_prefix(found.size()); !path.empty();) {
    const std::string part(path.substr(0, path.find('/')));
    path.remove_prefix(std::min(path.size(), part.size() + 1));
    if (part == "..") {
      found += "../";
      continue;
    }
    const auto& names = listing_of(found).by_loose_name;
    const auto alike = names.find(loose_name(part));
    if (alike == names.end()) return std::nullopt;
    const std::vector<std::string> namesakes = namesakes_among(alike->second, part);
    if (namesakes.empty()) return std::nullopt;
    found += std::ranges::count(namesakes, part) > 0 ? part : namesakes[0];
    if (!path.empty()) found += '/';
  }
  return found;
}

std::optional<std::string> DiskFolder::moved(std::string_view path) {
  const std::string whole = "/" + as_relative_path(path);
  std::vector<std::string> endings;  // The longest first.
  for (size_t at = whole.rfind('/'); at > 0 && endings.size() < most_folders_in_ending;) {
    at = whole.rfind('/', at - 1);
    endings.insert(endings.begin(), whole.substr(at + 1));
  }
  for (const std::string& ending : endings) {
    for (const std::string& folder : searched_folders()) {
      if (auto found = respelled(folder + ending)) return found;
    }
  }
  return std::nullopt;
}

void DiskFolder::note_found_by_name(std::string_view reference, std::string_view path) {
  notes_.add("found_by_name", "{} is not where the model says, so {} is used", quote(reference), quote(path));
}

void DiskFolder::note_missing(std::string_view reference, const std::string& path) {
  if (const auto refusal = refusals_.find(path); refusal != refusals_.end())
    notes_.add("outside_folder", "{} is not read: {}", quote(reference), refusal->second);
}

Model DiskFolder::with_notes(const std::function<Model()>& read_model) try {
  Model model = read_model();
  model.warnings.add(notes_);
  return model;
} catch (const Error& error) {
  const auto refused = std::ranges::find(notes_.list(), "outside_folder", &Warning::code);
  if (refused == notes_.list().end()) throw;
  throw Error(error.code(), "{}; {}", error.what(), refused->detail);
}

}  // namespace farframe
