#include "protocol/facts.h"
#include "renderer/geometry/measure/part_measures.h"
#include "renderer/scene/arrangement.h"

namespace farframe {
namespace {

void add(const Measures& measures, Json::Object& facts) {
  facts.emplace_back("area", measures.has_toolpath ? Json() : Json(measures.area));
  facts.emplace_back("volume", measures.volume ? Json(*measures.volume) : Json());
  if (!measures.volume) facts.emplace_back("no_volume_reason", measures.no_volume_reason);
  facts.emplace_back("watertight", measures.watertight);
  facts.emplace_back("shells", measures.has_toolpath ? Json() : Json(measures.shells));
}

}  // namespace

void add_measures(const Node& root, Json::Object& facts) {
  add(measure_parts(root)[0].measures, facts);
}

void add_parts(const Node& root, Json::Object& facts) {
  constexpr size_t most_parts = 250'000, longest_name = 500;
  const std::vector<MeasuredPart> measured = measure_parts(root);
  if (measured.back().number > most_parts) {
    throw Error(ErrorCode::limit_exceeded,
                "the model has {} parts, and up to {} are listed; the option measures gives "
                "those of the whole",
                measured.back().number, most_parts);
  }
  add(measured[0].measures, facts);
  const glm::dvec3 centre = explosion_centre(root);
  Json::Array parts;
  for (const auto& [node, number, parent, to_model, measures] : measured) {
    if (number == 0) continue;
    Json::Object part{{"part", number},
                      {"parent", parent > 0 ? Json(parent) : Json()},
                      {"name", part_name(*node, number).substr(0, longest_name)},
                      {"triangles", measures.triangles},
                      {"bounds", to_json(measures.bounds)}};
    add(measures, part);
    if (!node->parts.empty()) part.emplace_back("explode", to_json(explosion_offset(*node, to_model, centre)));
    parts.emplace_back(std::move(part));
  }
  facts.emplace_back("parts", std::move(parts));
}

}  // namespace farframe
