#include <algorithm>
#include <set>

#include "base/choice.h"
#include "base/text.h"
#include "renderer/import/bundle/zip_archive.h"
#include "renderer/import/reader.h"
#include "renderer/import/threemf/assembly.h"
#include "renderer/import/threemf/prusa.h"
#include "renderer/import/threemf/sliced.h"
#include "renderer/import/units.h"

namespace farframe {
namespace {

using namespace threemf;

// Without a build, the objects that are not part of another.
std::vector<Reference> build_items(const Document& root, Warnings& warnings) {
  if (!root.build.empty() || root.objects.empty()) return root.build;
  warnings.add("empty_build", "the 3MF file places no objects, so all were drawn where they lie");
  std::set<uint32_t> used;
  for (const auto& [id, object] : root.objects) {
    for (const Reference& component : object.components) used.insert(component.path.empty() ? component.object : none);
  }
  std::vector<Reference> items;
  for (const auto& [id, object] : root.objects) {
    if (!used.contains(id)) items.push_back({.object = id});
  }
  return items;
}

// The items on each plate.
std::vector<std::vector<Reference>> sort_onto_plates(const std::vector<Reference>& items,
                                                     const std::vector<Plate>& plates) {
  std::map<std::pair<uint32_t, uint32_t>, size_t> plate_of;
  for (size_t i = 0; i < plates.size(); ++i) {
    for (const auto& instance : plates[i].instances) plate_of.try_emplace(instance, i);
  }
  std::vector<std::vector<Reference>> sorted(plates.size());
  std::map<uint32_t, uint32_t> seen;
  for (const Reference& item : items) {
    if (const size_t* plate = find_in(plate_of, {item.object, seen[item.object]++})) sorted[*plate].push_back(item);
  }
  return sorted;
}

struct Selection {
  std::vector<Reference> items;
  size_t plate = 0;
};

// Plates lie far apart, so a picture of all would show specks. The default is the first that holds anything.
Selection items_to_draw(const std::vector<Reference>& items, const std::vector<Plate>& plates,
                        const std::optional<std::string>& wanted, Model& model) {
  for (const Plate& plate : plates) model.plates.push_back(plate.name);
  const auto sorted = sort_onto_plates(items, plates);
  const auto first_used = std::ranges::find_if(sorted, [](const auto& on_plate) { return !on_plate.empty(); });
  if (wanted) {
    const size_t chosen =
        choose_by_name_or_number("plate", *wanted, plates.empty() ? std::vector<std::string>{"Plate 1"} : model.plates);
    if (first_used == sorted.end() && chosen == 0) return {items};
    if (sorted[chosen].empty()) throw Error(ErrorCode::empty_model, "plate {} is empty", chosen + 1);
    return {sorted[chosen], chosen};
  }
  if (first_used == sorted.end()) return {items};
  if (first_used->size() < items.size()) {
    model.warnings.add("other_plates", "drew plate {} of {}, with {} of the {} objects; the plate option picks another",
                       first_used - sorted.begin() + 1, plates.size(), first_used->size(), items.size());
  }
  return {*first_used, static_cast<size_t>(first_used - sorted.begin())};
}

}  // namespace

bool is_3mf_package(Folder& zip) {
  const Package package(zip);
  if (!package.find_all("3d/", ".model").empty()) return true;
  return package.locate("_rels/.rels") && (!package.find_all("", ".model").empty() || holds_gcode(package));
}

bool is_3mf(std::string_view bytes) {
  if (!is_zip(bytes)) return false;
  try {
    ZipArchive zip(Bytes(bytes, nullptr), nullptr);
    return is_3mf_package(zip);
  } catch (const Error&) {
    return false;
  }
}

Model read_3mf(const ModelFile& file) {
  ZipArchive zip(file.bytes, file.budget);
  const Package package(zip);
  // Only a toolpath has layers.
  if (holds_gcode(package) && (file.options.layer || package.find_all("", ".model").empty()))
    return read_sliced(package, file.options);
  const std::string path = package.root_model();
  Document root = parse_document(package.open(path).value_or(Bytes()), path);
  if (holds_gcode(package) && root.objects.empty()) return read_sliced(package, file.options);

  Model model{.unit = millimeters_in(root.unit) ? root.unit : "millimeter", .up = Axis::z};
  if (!root.unit.empty() && root.unit != model.unit) {
    model.warnings.add("unknown_unit", "took the unit {} as millimetres", quote(root.unit));
  }
  Project project = read_project(package, model.warnings);
  const std::vector<Reference> all_items = build_items(root, model.warnings);
  if (project.plates.empty()) project.plates = plates_from_beds(project, root, all_items);
  const auto [items, plate] = items_to_draw(all_items, project.plates, file.options.plate, model);
  if (plate < project.beds.size() && !project.beds[plate].filaments.empty())
    project.filaments = project.beds[plate].filaments;
  apply_paint(project, root);
  model.root = assemble(std::move(root), items, project, package, zip, model.warnings);
  if (holds_gcode(package) && flatten(*model.root).empty()) return read_sliced(package, file.options);
  return model;
}

}  // namespace farframe
