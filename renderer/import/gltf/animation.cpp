#include <glm/gtc/quaternion.hpp>

#include "base/text.h"
#include "renderer/import/animation_choice.h"
#include "renderer/import/gltf/steps.h"

namespace farframe::gltf {
namespace {

// The two keys around a moment, which are one and the same outside the keys' range.
struct Interval {
  size_t before = 0, after = 0;
  double duration = 0;
  double progress = 0;  // From 0 to 1.
};

Interval find_interval(const Accessor& times, double time) {
  const auto time_of = [&](size_t key) {
    float value = 0;
    times.convert({key, 1}, 1, &value);
    return static_cast<double>(value);
  };
  // Keys are floats, so a key at 0.1 lies just after the double 0.1.
  time = static_cast<float>(glm::clamp(time, -1e30, 1e30));
  size_t before = 0, after = times.count - 1;
  if (!(time > time_of(before))) return {before, before};
  if (!(time < time_of(after))) return {after, after};
  while (after - before > 1) {
    const size_t middle = (before + after) / 2;
    (time_of(middle) <= time ? before : after) = middle;
  }
  const double duration = time_of(after) - time_of(before);
  if (!std::isfinite(duration)) return {before, before};
  return {before, after, duration, (time - time_of(before)) / duration};
}

std::vector<double> turn_between(const std::vector<double>& from, const std::vector<double>& to, double progress) {
  const auto unit = [](const std::vector<double>& q) { return normalize(glm::dquat(q[3], q[0], q[1], q[2])); };
  const glm::dquat turn = slerp(unit(from), unit(to), progress);
  return {turn.x, turn.y, turn.z, turn.w};
}

// `width` is 3 for a vector, 4 for a rotation, and 1 for morph weights, of which each key has a list.
std::vector<double> sample(const Json& sampler, size_t width, double time, Storage& storage) {
  const std::string_view interpolation = sampler["interpolation"].text("LINEAR");
  // A spline's key is three values: the slope coming in, the value, and the slope going out.
  const bool is_spline = interpolation == "CUBICSPLINE";
  const size_t parts = is_spline ? 3 : 1;
  const Accessor& times = storage.accessor(sampler["input"], 1, 1);
  const Accessor& values = storage.accessor(sampler["output"], width, times.count * parts);
  const size_t elements = width == 1 ? values.count / (times.count * parts) : 1;
  const auto read = [&](size_t key, size_t part) {
    storage.budget().spend(elements * width * sizeof(double));
    std::vector<float> numbers(elements * width);
    values.convert({(key * parts + part) * elements, elements}, width, numbers.data());
    return std::vector<double>(numbers.begin(), numbers.end());
  };

  const Interval interval = find_interval(times, time);
  const double t = interval.progress, s = 1 - t;
  std::vector<double> value = read(interval.before, parts / 2);
  if (t == 0 || interpolation == "STEP") return value;
  const std::vector<double> next = read(interval.after, parts / 2);
  if (is_spline) {
    const std::vector<double> leaving = read(interval.before, 2), arriving = read(interval.after, 0);
    for (size_t i = 0; i < value.size(); ++i) {
      value[i] = glm::mix(value[i], next[i], t * t * (3 - 2 * t)) +
                 interval.duration * t * s * (s * leaving[i] - t * arriving[i]);
    }
    return value;
  }
  if (width == 4) return turn_between(value, next, t);
  for (size_t i = 0; i < value.size(); ++i) value[i] = glm::mix(value[i], next[i], t);
  return value;
}

void apply_channel(const Json& channel, const std::vector<Json>& samplers, double time, Storage& storage,
                   Hierarchy& hierarchy, Warnings& warnings) {
  const Json target = channel["target"];
  const std::string_view path = target["path"].text();
  const size_t width = path == "weights"                          ? 1
                       : path == "rotation"                       ? 4
                       : path == "translation" || path == "scale" ? 3
                                                                  : 0;
  if (width == 0) {
    warnings.add("unsupported", "left out the animation of {}",
                 path == "pointer" ? "KHR_animation_pointer" : quote(path));
    return;
  }
  if (!target["node"]) return;
  Pose& pose = hierarchy.pose(target["node"].index(hierarchy.size()));
  std::vector<double> value = sample(channel["sampler"].pick(samplers), width, time, storage);
  if (!std::ranges::all_of(value, [](double number) { return std::isfinite(number); })) {
    channel.fail("has a key that is NaN or infinite");
  }
  if (path == "weights") {
    pose.morph_weights = std::move(value);
  } else if (pose.fixed_matrix) {
    channel.fail("moves a node that is placed by a matrix");
  } else if (path == "rotation") {
    pose.rotation = glm::dvec4(value[0], value[1], value[2], value[3]);
  } else {
    (path == "scale" ? pose.scale : pose.translation) = glm::dvec3(value[0], value[1], value[2]);
  }
}

// The time of its last key. What is wrong with a sampler is told when it is played.
double duration_of(const Json& animation, Storage& storage) {
  double duration = 0;
  Warnings ignored;
  read_or_leave_out("an animation", ignored, [&] {
    for (const Json& sampler : animation["samplers"].items()) {
      const Accessor& times = storage.accessor(sampler["input"], 1, 1);
      float last = 0;
      times.convert({times.count - 1, 1}, 1, &last);
      if (std::isfinite(last)) duration = std::max<double>(duration, last);
    }
  });
  return duration;
}

}  // namespace

void animate(const Json& root, const ModelOptions& options, Storage& storage, Hierarchy& hierarchy, Model& model) {
  const std::vector<Json> animations = root["animations"].items();
  for (const Json& animation : animations) {
    model.animations.emplace_back(animation["name"].text(""));
    model.durations.push_back(duration_of(animation, storage));
  }
  const std::optional<size_t> chosen = choose_animation(options, model.animations);
  if (!chosen) return;
  const std::vector<Json> samplers = animations[*chosen]["samplers"].items();
  for (const Json& channel : animations[*chosen]["channels"].items()) {
    read_or_leave_out("an animation channel", model.warnings,
                      [&] { apply_channel(channel, samplers, *options.time, storage, hierarchy, model.warnings); });
  }
}

}  // namespace farframe::gltf
