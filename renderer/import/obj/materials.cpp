#include "renderer/import/obj/materials.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "renderer/import/obj/mtl.h"
#include "renderer/import/text_scanner.h"

namespace farframe::obj {
namespace {

// Exporters change case and blanks in one file and not the other.
std::string loosely(std::string_view name) {
  std::string loose = lower_case(name);
  std::erase_if(loose, [](char c) { return TextScanner::is_space(c) || c == '_' || c == '"'; });
  return loose;
}

// What exporters write for faces that have no material.
bool means_none(std::string_view name) {
  constexpr std::string_view names[] = {"", "(null)", "none", "default"};
  return std::ranges::count(names, loosely(name)) > 0;
}

class Libraries {
 public:
  explicit Libraries(Companions& companions) : companions_(companions) {}

  // The arguments must outlive this.
  void add(std::string_view text, std::string_view path) {
    for (const Definition& definition : split_library(text, path)) {
      by_loose_name_.try_emplace(loosely(definition.name),
                                 &by_name_.try_emplace(definition.name, definition).first->second);
    }
  }

  bool open(std::string_view reference, std::string_view referrer) {
    const auto file = companions_.find(reference, referrer);
    if (!file) return false;
    const auto [entry, is_new] = texts_.try_emplace(file->path);
    if (!is_new) return true;
    entry->second = decode_text(file->bytes);
    add(entry->second.view(), entry->first);
    return true;
  }

  // One statement may name several files, and a name may hold spaces. Returns the names that were not found.
  std::vector<std::string_view> open_all(std::string_view statement, std::string_view referrer) {
    std::vector<std::string_view> missing;
    if (open(statement, referrer)) return missing;
    TextScanner scanner(statement);
    while (!scanner.at_line_end()) {
      const char* start = scanner.remaining().data();
      std::string_view word;
      do {
        word = scanner.word();
      } while (!loosely(word).ends_with(".mtl") && !scanner.at_line_end());
      const std::string_view name = trim({start, word.data() + word.size()});
      if (!open(name, referrer)) missing.push_back(name);
    }
    return missing;
  }

  const Definition* find(std::string_view name) const {
    if (const auto exact = by_name_.find(name); exact != by_name_.end()) return &exact->second;
    const auto loose = by_loose_name_.find(loosely(name));
    return loose == by_loose_name_.end() ? nullptr : loose->second;
  }

  // Null unless there is just one.
  const Definition* only_material() const { return by_name_.size() == 1 ? &by_name_.begin()->second : nullptr; }

 private:
  Companions& companions_;
  std::map<std::string, Bytes> texts_;
  std::map<std::string_view, Definition> by_name_;
  std::map<std::string, const Definition*> by_loose_name_;
};

}  // namespace

std::map<std::string_view, MaterialPtr> load_materials(const ModelFile& file, const Contents& contents,
                                                       const std::set<std::string_view>& names, Companions& companions,
                                                       UdimTiles& images, Warnings& warnings) {
  const std::vector<std::string_view>& libraries = contents.libraries;
  Libraries known(companions);
  if (contents.defines_materials) known.add(file.bytes.view(), file.path);
  std::vector<std::string_view> missing;
  for (const std::string_view statement : libraries) {
    std::ranges::copy(known.open_all(without_comment(statement), file.path), std::back_inserter(missing));
  }
  // The pair may have been renamed since it was saved.
  const bool names_any = !std::ranges::all_of(names, means_none);
  if (names_any && !file.path.empty() && (libraries.empty() || !missing.empty())) {
    known.open(std::filesystem::path(file.path).filename().replace_extension("mtl").string(), file.path);
  }
  for (const std::string_view name : missing) {
    warnings.add("missing_file", "the material library {} did not come with the model", quote(name));
  }

  std::map<std::string_view, const Definition*> definitions;
  std::map<const Definition*, MtlMaterial> classics;
  std::array<std::vector<ClassicMaterial*>, 2> by_opacity_keyword;
  for (const std::string_view name : names) {
    // Some scanners write a library of one material and no "usemtl".
    const Definition* definition =
        name.empty() && names.size() == 1 ? known.only_material() : known.find(without_comment(name));
    if (!definition) {
      if (missing.empty() && !means_none(name))
        warnings.add("missing_material", "no library defines the material {}", quote(name));
      continue;
    }
    definitions[name] = definition;
    if (classics.contains(definition)) continue;
    MtlMaterial& classic = classics[definition] = read_material(*definition, images, warnings);
    by_opacity_keyword[classic.opacity_from_tr].push_back(&classic);
  }
  for (const auto& group : by_opacity_keyword) mend_opacities(group, warnings);

  std::map<std::string_view, MaterialPtr> materials;
  for (const auto& [name, definition] : definitions) materials[name] = to_pbr(classics[definition]);
  return materials;
}

}  // namespace farframe::obj
