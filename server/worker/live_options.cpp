#include "server/worker/live_options.h"

#include <algorithm>
#include <cmath>

#include "protocol/json/patch.h"
#include "protocol/scene/settings.h"

namespace farframe {
namespace {

const std::vector<std::string_view>& camera_options() {
  static const auto names = keys_in(Option::Place::camera, {"camera"});
  return names;
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

}  // namespace

OptionValues changed_options(OptionValues options, const stream::NewOptions& changes) {
  // They travel with each message to and from a worker.
  constexpr size_t most_bytes = 96 << 10;
  // An earlier `resize` would override it.
  if (const auto size = changes.changes.find("size"); size != changes.changes.end() && size->second) {
    for (const char* side : {"width", "height"}) options.erase(side);
  }
  for (const auto& [name, value] : changes.changes) {
    if (is_among(find_option(name).name, {"adaptive", "codec", "window", "quality"}))
      throw Error(ErrorCode::invalid_option, "{}: this is settled when the stream opens, by its query", name);
    if (value) {
      options[name] = *value;
    } else {
      options.erase(name);
    }
  }
  size_t bytes = 0;
  for (const auto& [name, value] : options) bytes += name.size() + value.size();
  if (bytes > most_bytes) {
    throw Error(ErrorCode::limit_exceeded,
                "a stream's options may take up to {} bytes; name a group, not all its parts", most_bytes);
  }
  check_options(options, Use::stream);
  return options;
}

bool differ_only_in(OptionValues before, OptionValues after, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    before.erase(name);
    after.erase(name);
  }
  return before == after;
}

bool only_moves_sliders(const OptionValues& before, const OptionValues& after) {
  return before.contains("time") == after.contains("time") && before.contains("explode") == after.contains("explode") &&
         differ_only_in(before, after, {"time", "explode"});
}

bool names_camera_option(const stream::NewOptions& changes) {
  return std::ranges::any_of(camera_options(), [&](auto name) { return changes.changes.contains(std::string(name)); });
}

void drop_camera_options(OptionValues& options) {
  for (const std::string_view name : camera_options()) options.erase(std::string(name));
}

bool is_automatic(const Camera& camera) {
  const bool lacks_extent = camera.projection == Projection::orthographic && !camera.extent;
  return camera.pose ? lacks_extent : !(camera.azimuth && camera.elevation && camera.target && camera.distance);
}

Camera camera_to_fit(const Shot& shot, const Json& given) {
  const Camera& now = shot.camera;
  const auto& [top, right, bottom, left] = now.margins;
  const double fov =
      now.intrinsics ? glm::degrees(2 * std::atan(shot.view.height / (2 * now.intrinsics->fy))) : now.fov;
  Json::Object keys{{"projection", now.projection == Projection::perspective ? "perspective" : "orthographic"},
                    {"fov", std::clamp(fov, 0.1, 179.0)},
                    {"margin", Json::Array{top, right, bottom, left}}};
  if (!given.find("view")) {
    const glm::dvec3 back = now.pose ? normalize(glm::dvec3((*now.pose)[2])) : glm::dvec3();
    keys.emplace_back("azimuth", now.pose ? glm::degrees(std::atan2(back.x, back.z)) : *now.azimuth);
    keys.emplace_back("elevation", now.pose ? glm::degrees(std::asin(std::clamp(back.y, -1.0, 1.0))) : *now.elevation);
  }
  Json camera = std::move(keys);
  for (const auto& [key, value] : *given.object()) camera = with_member(camera, key, value);
  return read_camera(Field(camera, "/camera"));
}

}  // namespace farframe
