#include "renderer/import/threemf/sliced.h"

#include "base/choice.h"
#include "base/text.h"
#include "renderer/import/gcode/gcode.h"
#include "renderer/import/threemf/project.h"
#include "renderer/import/threemf/xml.h"

namespace farframe::threemf {
namespace {

std::vector<std::string> gcode_paths(const Package& package) {
  const std::vector<std::string> paths = package.find_all("metadata/", ".gcode");
  return paths.empty() ? package.find_all("3d/", ".gcode") : paths;
}

// Bambu Studio and OrcaSlicer name each "Metadata/plate_N.gcode". Plates count from 0 here.
std::map<size_t, std::string> gcode_by_plate(const Package& package) {
  constexpr size_t most_plates = 1000;
  std::map<size_t, std::string> plates;
  const std::vector<std::string> paths = gcode_paths(package);
  for (const std::string& path : paths) {
    const size_t start = path.rfind('_') + 1;
    const size_t number = parse_index(std::string_view(path).substr(start, path.rfind('.') - start)).value_or(0);
    if (number >= 1 && number <= most_plates) plates.try_emplace(number - 1, path);
  }
  if (plates.empty()) plates.emplace(0, paths.at(0));
  return plates;
}

struct NameReader : XmlHandler {
  gcode::ObjectNames names;

  void start(const Element& element) override {
    if (element.name == "object" && names.size() < gcode::most_objects)
      names.try_emplace(std::string(element["identify_id"]), element["name"]);
  }
};

gcode::ObjectNames read_object_names(const Package& package, Warnings& warnings) {
  constexpr std::string_view path = "Metadata/slice_info.config";
  NameReader reader;
  try {
    if (const auto file = package.open(path)) parse_xml(*file, path, reader);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::limit_exceeded) throw;
    warnings.add("invalid_settings", "left out the slicer's object names: {}", error.what());
  }
  return reader.names;
}

}  // namespace

bool holds_gcode(const Package& package) {
  return !gcode_paths(package).empty();
}

Model read_sliced(const Package& package, const ModelOptions& options) {
  Warnings warnings;
  const std::map<size_t, std::string> sliced = gcode_by_plate(package);
  std::vector<std::string> plates;
  for (const Plate& plate : read_project(package, warnings).plates) plates.push_back(plate.name);
  while (plates.size() <= sliced.rbegin()->first) plates.push_back(fmt::format("Plate {}", plates.size() + 1));

  const size_t plate =
      options.plate ? choose_by_name_or_number("plate", *options.plate, plates) : sliced.begin()->first;
  if (!sliced.contains(plate))
    throw Error(ErrorCode::empty_model, "plate {} was not sliced, so the file holds nothing of it", plate + 1);
  if (!options.plate && sliced.size() > 1)
    warnings.add("other_plates", "drew plate {} of {}; the plate option picks another", plate + 1, plates.size());

  const Bytes text = decode_text(package.open(sliced.at(plate)).value_or(Bytes()));
  Model model = gcode::read_print(text.view(), options, read_object_names(package, warnings));
  model.plates = std::move(plates);
  model.warnings.add(warnings);
  return model;
}

}  // namespace farframe::threemf
