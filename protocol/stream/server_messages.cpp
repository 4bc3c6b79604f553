#include "protocol/stream/server_messages.h"

#include <cmath>

#include "protocol/facts.h"
#include "protocol/problem.h"

namespace farframe::stream {
namespace {

constexpr size_t longest_warnings = 16 << 10, longest_name = 4096;

Json::Object describe_pose(const Camera& camera, const Box<double>& bounds) {
  const glm::dmat4& pose = *camera.pose;
  const glm::dvec3 position = pose[3], forward = -normalize(glm::dvec3(pose[2])), up = pose[1];
  // A client turns about the target, so one that was not given is put as deep as the scene's middle.
  const double depth = bounds.empty() ? 0 : dot(bounds.center() - position, forward);
  const bool is_level = std::abs(pose[0].y) < 1e-12 && up.y > 1e-6;
  return {{"position", to_json(position)},
          {"target", to_json(camera.target.value_or(position + forward * (depth > 0 ? depth : 1)))},
          {"up", to_json(is_level ? glm::dvec3(0, 1, 0) : up)}};
}

}  // namespace

Json pinned_camera(const Camera& camera, const Box<double>& bounds) {
  const bool is_perspective = camera.projection == Projection::perspective;
  Json::Object members = camera.pose ? describe_pose(camera, bounds)
                                     : Json::Object{{"azimuth", *camera.azimuth},
                                                    {"elevation", *camera.elevation},
                                                    {"target", to_json(*camera.target)},
                                                    {"distance", *camera.distance}};
  members.emplace(members.begin(), "projection", is_perspective ? "perspective" : "orthographic");
  if (const auto& lens = camera.intrinsics; lens && is_perspective) {
    members.emplace_back("intrinsics",
                         Json::Object{{"fx", lens->fx}, {"fy", lens->fy}, {"cx", lens->cx}, {"cy", lens->cy}});
  } else {
    members.emplace_back("fov", camera.fov);
  }
  members.emplace_back("zoom", camera.zoom);
  if (const auto& [top, right, bottom, left] = camera.margins; camera.margins != Margins())
    members.emplace_back("margin", Json::Array{top, right, bottom, left});
  if (!is_perspective) members.emplace_back("extent", *camera.extent);
  if (camera.near) members.emplace_back("near", *camera.near);
  if (camera.far) members.emplace_back("far", *camera.far);
  return members;
}

std::string loaded_message(const Json& seq, const Loaded& loaded) {
  // What a worker sends must fit in one packet, beside the stream's options.
  constexpr size_t longest_animations = 8 << 10;
  const auto& [bounds, camera, warnings, animations, is_transparent] = loaded;
  Json::Array listed;
  size_t length = 0;
  for (const auto& [name, duration] : animations) {
    const Json animation = Json::Object{{"name", name}, {"duration", duration}};
    if ((length += animation.dump().size()) > longest_animations) break;
    listed.push_back(animation);
  }
  return Json(Json::Object{{"type", "loaded"},
                           {"seq", seq},
                           {"bounds", to_json(bounds)},
                           {"camera", pinned_camera(camera, bounds)},
                           {"animations", std::move(listed)},
                           {"transparent", is_transparent},
                           {"warnings", to_json(warnings, longest_warnings)}})
      .dump();
}

std::string picked_message(const Json& seq, const std::optional<Hit>& hit) {
  return Json(Json::Object{{"type", "picked"},
                           {"seq", seq},
                           {"node", hit && !hit->name.empty() ? hit->name.substr(0, longest_name) : Json()},
                           {"position", hit ? to_json(hit->position) : Json()},
                           {"pointer", hit ? hit->pointer : Json()},
                           {"part", hit && hit->part > 0 ? hit->part : Json()},
                           {"part_name", hit && hit->part > 0 ? hit->part_name.substr(0, longest_name) : Json()},
                           {"normal", hit && hit->normal ? to_json(*hit->normal) : Json()},
                           {"snapped", hit && !hit->snapped.empty() ? hit->snapped : Json()}})
      .dump();
}

std::string error_message(const Json& seq, const Error& error) {
  Json::Object members{{"type", "error"}, {"seq", seq}, {"code", code_name(error.code())}, {"detail", error.what()}};
  if (error.pointer()) members.emplace_back("pointer", *error.pointer());
  return Json(std::move(members)).dump();
}

std::string frame_head(uint32_t number, double seq, bool is_final, const message::StreamFrame& frame) {
  Json::Object members{{"frame", number},
                       {"seq", seq},
                       {"width", frame.width},
                       {"height", frame.height},
                       {"format", is_final         ? "png"
                                  : frame.is_video ? "vp9"
                                                   : "jpeg"},
                       {"final", is_final},
                       {"render_ms", std::round(frame.milliseconds * 100) / 100}};
  if (frame.is_video) members.emplace_back("key", frame.is_key);
  if (is_final) members.emplace_back("warnings", to_json(frame.warnings, longest_warnings));
  const std::string text = Json(std::move(members)).dump();
  const auto length = static_cast<uint32_t>(text.size());
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + text;
}

Error deleted_asset(std::string_view id) {
  return {ErrorCode::not_found, "the asset {} has been deleted", id};
}

}  // namespace farframe::stream
