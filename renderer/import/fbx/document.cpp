#include "renderer/import/fbx/document.h"

#include <unordered_map>

namespace farframe::fbx {
namespace {

Properties read_properties(const Record& owner) {
  // Before the values come the name, two words for the type, and flags.
  constexpr size_t first_value = 4;
  Properties properties;
  for (const Record& row : owner["Properties70"].children) {
    properties[row.text()] = {
        {row.value(first_value).number, row.value(first_value + 1).number, row.value(first_value + 2).number},
        std::max(row.values.size(), first_value) - first_value,
        row.text(first_value)};
  }
  return properties;
}

// Text files have "Class::name", and binary ones the name, two marks and the class.
std::string_view without_class(std::string_view name) {
  if (const size_t marks = name.find(std::string_view("\0\1", 2)); marks != std::string_view::npos)
    return name.substr(0, marks);
  const size_t colons = name.find("::");
  return colons == std::string_view::npos ? name : name.substr(colons + 2);
}

}  // namespace

const Property* Object::property(std::string_view key) const {
  for (const Properties* list : {&properties, defaults}) {
    if (!list) continue;
    if (const auto found = list->find(key); found != list->end() && found->second.count > 0) return &found->second;
  }
  return nullptr;
}

double Object::number(std::string_view key, double fallback) const {
  return vector(key, glm::dvec3(fallback)).x;
}

glm::dvec3 Object::vector(std::string_view key, const glm::dvec3& fallback) const {
  const Property* found = property(key);
  return found && is_finite(found->numbers) ? found->numbers : fallback;
}

std::vector<const Object*> Object::sources_of(std::string_view wanted_kind, std::string_view wanted_subclass) const {
  std::vector<const Object*> found;
  for (const auto& [source, slot] : sources) {
    if (slot.empty() && source->kind == wanted_kind && (wanted_subclass.empty() || source->subclass == wanted_subclass))
      found.push_back(source);
  }
  return found;
}

Document::Document(std::string_view file, UnpackBudget& budget)
    : file_(file), budget_(budget), records_(parse_records(file, budget)), objects_(1) {
  settings_.properties = read_properties(records_["GlobalSettings"]);
  application_ = read_properties(header()["SceneInfo"])["Original|ApplicationName"].text;
  if (application_.empty()) application_ = header()["Creator"].text();
  for (const Record& type : records_["Definitions"].children)
    defaults_[type.text()] = read_properties(type["PropertyTemplate"]);

  std::unordered_map<int64_t, Object*> by_id{{0, &objects_.front()}};
  for (const Record& record : records_["Objects"].children) {
    budget.spend(sizeof(Object));
    const auto defaults = defaults_.find(record.name);
    objects_.push_back({&record, record.name, record.text(2), without_class(record.text(1)), read_properties(record),
                        defaults == defaults_.end() ? nullptr : &defaults->second});
    by_id.try_emplace(record.value().whole, &objects_.back());
  }
  for (const Record& connection : records_["Connections"].children) {
    const auto source = by_id.find(connection.value(1).whole), destination = by_id.find(connection.value(2).whole);
    if (!connection.text().starts_with('O') || source == by_id.end() || destination == by_id.end()) continue;
    const std::string_view property = connection.text() == "OP" ? connection.text(3) : "";
    destination->second->sources.push_back({source->second, property});
    source->second->destinations.push_back({destination->second, property});
  }
}

}  // namespace farframe::fbx
