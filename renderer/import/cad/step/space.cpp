#include "renderer/import/cad/step/space.h"

#include <algorithm>
#include <cmath>

namespace farframe::step {
namespace {

double prefix_factor(std::string_view prefix) {
  constexpr std::pair<std::string_view, double> factors[] = {{"KILO", 1e3},   {"HECTO", 1e2},  {"DECA", 10},
                                                             {"DECI", 0.1},   {"CENTI", 1e-2}, {"MILLI", 1e-3},
                                                             {"MICRO", 1e-6}, {"NANO", 1e-9},  {"PICO", 1e-12}};
  const auto* found = std::ranges::find(factors, prefix, &std::pair<std::string_view, double>::first);
  return found == std::end(factors) ? 1 : found->second;
}

double in_base_units(const Item& measure, int depth);

// In millimetres or radians. An inch, say, is given as a measure in another unit.
double size_of(const Item& unit, int depth) {
  if (const Item si = unit.as("SI_UNIT"))
    return prefix_factor(si[si.size() - 2].word()) * (si[si.size() - 1].word() == "METRE" ? 1000 : 1);
  const Item conversion = unit.as("CONVERSION_BASED_UNIT");
  return conversion && depth < 8 ? in_base_units(conversion[conversion.size() - 1], depth + 1) : 1;
}

double in_base_units(const Item& measure, int depth) {
  const Item own = measure.attributes_of("MEASURE_WITH_UNIT", 0);
  return own[0].number() * size_of(own[1], depth);
}

glm::dmat4 frame(const glm::dvec3& origin, const glm::dvec3& z, const glm::dvec3& x_hint) {
  // A hint along the axis gives way to the first of the world's axes that is not.
  for (const glm::dvec3& hint : {x_hint, glm::dvec3(1, 0, 0), glm::dvec3(0, 1, 0)}) {
    const glm::dvec3 y = cross(z, hint);
    if (length(y) > 1e-9) return {{cross(normalize(y), z), 0}, {normalize(y), 0}, {z, 0}, {origin, 1}};
  }
  return translation_matrix(origin);
}

// Unlike an axis placement, it may scale and mirror.
glm::dmat4 read_operator(const Item& item, const Units& units) {
  // Programs differ in how many names they put first.
  const Item own = item.attributes_of("CARTESIAN_TRANSFORMATION_OPERATOR", item.size() - 5);
  const Item third = item.attributes_of("CARTESIAN_TRANSFORMATION_OPERATOR_3D", item.size() - 1)[0];
  glm::dmat4 matrix =
      frame(read_point(own[2], units), read_direction(third, {0, 0, 1}), read_direction(own[0], {1, 0, 0}));
  if (dot(read_direction(own[1], matrix[1]), glm::dvec3(matrix[1])) < 0) matrix[1] = -matrix[1];
  return matrix * scale_matrix(glm::dvec3(own[3] ? own[3].number() : 1));
}

}  // namespace

Units units_of(const Item& context) {
  constexpr size_t most_units = 16;
  Units units;
  const Item assigned = context.attributes_of("GLOBAL_UNIT_ASSIGNED_CONTEXT", 2)[0];
  for (size_t i = 0; i < std::min(assigned.size(), most_units); ++i) {
    const Item unit = assigned[i];
    if (!unit.is_any({"LENGTH_UNIT", "PLANE_ANGLE_UNIT"})) continue;
    const double size = size_of(unit, 0);
    if (!(size > 0) || !std::isfinite(size)) unit.refuse("is a unit with no size");
    (unit.is("LENGTH_UNIT") ? units.millimeters : units.radians) = size;
  }
  if (const Item uncertainty = context.as("GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT")[0][0])
    units.uncertainty = std::clamp(in_base_units(uncertainty, 0), 1e-7, 0.1);
  return units;
}

glm::dvec3 read_triple(const Item& list) {
  return {list[0].number(), list[1].number(), list.size() > 2 ? list[2].number() : 0};
}

glm::dvec3 read_point(const Item& point, const Units& units) {
  return read_triple(point.attributes_of("CARTESIAN_POINT", 1)[0]) * units.millimeters;
}

glm::dvec3 read_direction(const Item& direction, const glm::dvec3& fallback) {
  if (!direction) return fallback;
  const glm::dvec3 way = normalize(read_triple(direction.attributes_of("DIRECTION", 1)[0]));
  return is_finite(way) && way != glm::dvec3(0) ? way : fallback;
}

glm::dmat4 read_placement(const Item& placement, const Units& units) {
  if (placement.is("CARTESIAN_TRANSFORMATION_OPERATOR_3D")) return read_operator(placement, units);
  const Item axes = placement.attributes_of("AXIS2_PLACEMENT_3D", 2);
  return frame(read_point(placement.attributes_of("PLACEMENT", 1)[0], units), read_direction(axes[0], {0, 0, 1}),
               read_direction(axes[1], {1, 0, 0}));
}

}  // namespace farframe::step
