#include "renderer/import/up_hints.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "renderer/import/subject/primitives.h"

namespace farframe {
namespace {

enum class Habit {
  y_up,
  z_up,
  // It works with Z up, but has a switch to turn a model as it is saved, or lets the user choose.
  either,
};

// The first that is named decides. Blender leads, since it also writes the name of the file that it had open. It turns
// an OBJ to Y up, but not a PLY, which is where it writes "created".
constexpr std::pair<std::string_view, Habit> habits[] = {
    {"y up", Habit::y_up},
    {"up axis y", Habit::y_up},
    {"z up", Habit::z_up},
    {"up axis z", Habit::z_up},
    {"created by blender", Habit::z_up},
    {"created in blender", Habit::z_up},
    {"blender", Habit::y_up},
    {"tinkercad", Habit::z_up},
    {"ifcopenshell", Habit::z_up},
    {"ifcconvert", Habit::z_up},
    {"freecad", Habit::z_up},
    {"openscad", Habit::z_up},
    {"cadquery", Habit::z_up},
    {"build123d", Habit::z_up},
    {"solvespace", Habit::z_up},
    {"onshape", Habit::z_up},
    {"catia", Habit::z_up},
    {"autocad", Habit::z_up},
    {"microstation", Habit::z_up},
    {"slic3r", Habit::z_up},
    {"prusaslicer", Habit::z_up},
    {"superslicer", Habit::z_up},
    {"orcaslicer", Habit::z_up},
    {"bambustudio", Habit::z_up},
    {"bambu studio", Habit::z_up},
    {"cura", Habit::z_up},
    {"simplify3d", Habit::z_up},
    {"ideamaker", Habit::z_up},
    {"chitubox", Habit::z_up},
    {"netfabb", Habit::z_up},
    {"materialise", Habit::z_up},
    {"rhino", Habit::either},
    {"rhinoceros", Habit::either},
    {"autodesk atf", Habit::either},
    {"fusion 360", Habit::either},
    {"revit", Habit::either},
    {"archicad", Habit::either},
    {"open cascade", Habit::either},
    {"opencascade", Habit::either},
    {"solidworks", Habit::either},
    {"shapr3d", Habit::either},
    {"sketchup", Habit::either},
    {"cloudcompare", Habit::either},
};

// The words of the comments before the first vertex or element, in lower case and each between spaces.
std::string leading_comments(std::string_view text) {
  std::string words = " ";
  for (std::string_view rest = text.substr(0, 4096); !rest.empty();) {
    const std::string line = lower_case(trim(rest.substr(0, rest.find_first_of("\r\n"))));
    rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size() - 1) + 1);
    if (line.starts_with("v ") || line.starts_with("end_header")) break;
    const bool is_comment = line.starts_with('#') || line.starts_with("comment") || line.starts_with("obj_info");
    // These name a file or an object, which may be a rhino.
    const bool is_name = line.find("texturefile") != std::string::npos ||
                         (line.starts_with("# object ") && !line.starts_with("# object export"));
    if (!is_comment || is_name) continue;
    for (const unsigned char c : line + " ") {
      if (std::isalnum(c) || !words.ends_with(' ')) words += std::isalnum(c) ? static_cast<char>(c) : ' ';
    }
  }
  return words;
}

bool rests_on_z_plane_alone(std::span<const Instance> instances) {
  const Box<double> box = bounds_of(instances);
  const double tolerance = 1e-3 * box.longest_side();
  return std::abs(box.min.z) <= tolerance && std::abs(box.min.y) > tolerance && box.size().z > tolerance;
}

}  // namespace

std::optional<Axis> up_named_in(std::string_view text, std::span<const Instance> instances) {
  const std::string words = leading_comments(text);
  for (const auto& [name, habit] : habits) {
    if (words.find(fmt::format(" {} ", name)) == std::string::npos) continue;
    if (habit != Habit::either) return habit == Habit::z_up ? Axis::z : Axis::y;
    if (rests_on_z_plane_alone(instances)) return Axis::z;
  }
  return std::nullopt;
}

bool is_in_map_coordinates(std::span<const Instance> instances) {
  // National grids and UTM put every place at least this far from their origin. The height allows for feet.
  constexpr double nearest_to_origin = 1e5, highest = 3e4;
  // One vertex rules out nearly every model.
  const Instance& middle = instances[instances.size() / 2];
  const Mesh& mesh = *middle.part->mesh;
  const glm::dvec3 place = abs(transform_point(middle.transform, mesh.position_at(mesh.corner_count() / 2)));
  if (std::max(place.x, place.y) < nearest_to_origin || place.z > highest) return false;
  // A town in millimetres has such numbers too, but it does not lie far off for its size. A survey may have a few
  // points at the origin, so this goes by the middle half of a sample.
  const std::vector<PlacedPrimitive> sample = sample_primitives(instances, 128);
  Box<double> box;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values;
    for (const PlacedPrimitive& primitive : sample) values.push_back(primitive.corners[0][axis]);
    std::ranges::sort(values);
    box.min[axis] = values[values.size() / 4];
    box.max[axis] = values[values.size() * 3 / 4];
  }
  const glm::dvec3 offset = abs(box.center());
  return std::min(offset.x, offset.y) > std::max(6 * box.longest_side(), 5 * offset.z);
}

}  // namespace farframe
