#include "renderer/import/threemf/package.h"

#include "base/error.h"
#include "base/text.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/threemf/xml.h"

namespace farframe::threemf {
namespace {

std::string key_of(std::string_view name) {
  return lower_case(as_relative_path(percent_decode(name)));
}

struct RelationshipsReader : XmlHandler {
  std::string model;

  void start(const Element& element) override {
    if (model.empty() && element["Type"].ends_with("/3dmodel")) model = element["Target"];
  }
};

}  // namespace

Package::Package(Folder& zip) : zip_(zip) {
  for (const std::string& path : zip.list()) paths_[key_of(path)] = path;
}

std::optional<std::string> Package::locate(std::string_view name) const {
  const auto found = paths_.find(key_of(name));
  return found == paths_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Bytes> Package::open(std::string_view name) const {
  const auto path = locate(name);
  return path ? zip_.open(*path) : std::nullopt;
}

std::vector<std::string> Package::find_all(std::string_view start, std::string_view end) const {
  std::vector<std::string> found;
  for (const auto& [key, path] : paths_) {
    if (key.starts_with(start) && key.ends_with(end)) found.push_back(path);
  }
  return found;
}

std::string Package::root_model() const {
  RelationshipsReader relationships;
  const auto file = open("_rels/.rels");
  try {
    if (file) parse_xml(*file, "_rels/.rels", relationships);
  } catch (const Error&) {
    // The model is nearly always in its usual place.
  }
  for (const std::string& name : {relationships.model, std::string("3D/3dmodel.model")}) {
    if (const auto path = locate(name)) return *path;
  }
  const std::vector<std::string> models = find_all("", ".model");
  if (models.size() == 1) return models[0];
  throw Error(ErrorCode::invalid_model, "the 3MF file lacks its main part, \"3D/3dmodel.model\"");
}

}  // namespace farframe::threemf
