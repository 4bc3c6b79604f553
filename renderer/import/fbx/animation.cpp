#include <algorithm>
#include <bit>

#include "renderer/import/animation_choice.h"
#include "renderer/import/dcc/geometry.h"
#include "renderer/import/dcc/keys.h"
#include "renderer/import/fbx/steps.h"

namespace farframe::fbx {
namespace {

// The bits of KeyAttrFlags.
enum KeyFlag : uint32_t {
  constant = 0x2,
  cubic = 0x8,
  holds_next_value = 0x100,  // With `constant`.
  weighted_leaving = 0x1000000,
  weighted_arriving = 0x2000000,
};

class Player {
 public:
  Player(const Document& document, const Object& stack, double time) : document_(document) {
    // FBX 2019.5 brought a coarser tick, which a file has to ask for.
    const Record& header = document.header();
    const Record& definition = header["OtherFlags"]["TCDefinition"];
    const bool is_coarse =
        header["FBXHeaderVersion"].value().whole >= 1004 && definition && definition.value().whole != 127;
    ticks_per_second_ = is_coarse ? 141'120'000 : 46'186'158'000;
    floats_as_bits_ = document.is_text() && header["FBXVersion"].value().whole >= 7200;
    const double start = stack.number("LocalStart", 0) / ticks_per_second_;
    const double stop = stack.number("LocalStop", 0) / ticks_per_second_;
    time_ = start + std::max(time, 0.0);
    if (stop > start) time_ = std::min(time_, stop);
    duration_ = std::max(0.0, (stop > start ? stop : last_key_time(stack)) - start);
  }

  double duration() const { return duration_; }

  // A layer above the first adds to those below, or overrides them, by its weight.
  void play(const Object& layer, bool is_first) const {
    if (layer.number("Mute", 0) != 0) return;
    const double weight = is_first ? 1 : layer.number("Weight", 100) / 100;
    const bool adds = !is_first && layer.number("BlendMode", 0) == 0;
    document_.budget().spend(layer.sources.size());
    for (const Object* node : layer.sources_of("AnimationCurveNode")) {
      document_.budget().spend((node->sources.size() + node->destinations.size() + node->properties.size()) *
                               sizeof(Property));
      const auto values = sample_components(*node);
      for (const auto& [target, key] : node->destinations) {
        if (key.empty()) continue;
        const bool is_scale = key == "Lcl Scaling";
        glm::dvec3 numbers = target->vector(key, glm::dvec3(is_scale));
        for (int i = 0; i < 3; ++i) {
          if (!values[i]) continue;
          const double layered = !adds ? *values[i] : is_scale ? numbers[i] * *values[i] : numbers[i] + *values[i];
          numbers[i] = glm::mix(numbers[i], layered, weight);
        }
        target->properties[key] = {numbers, 3};
      }
    }
  }

 private:
  double last_key_time(const Object& stack) const {
    double last = 0;
    for (const Object* layer : stack.sources_of("AnimationLayer")) {
      document_.budget().spend(layer->sources.size());
      for (const Object* node : layer->sources_of("AnimationCurveNode")) {
        document_.budget().spend(node->sources.size());
        for (const auto& [curve, component] : node->sources) {
          if (curve->kind != "AnimationCurve") continue;
          const Buffer<double> times = document_.array((*curve->record)["KeyTime"]);
          if (!times.empty()) last = std::max(last, times.back() / ticks_per_second_);
        }
      }
    }
    return last;
  }

  // A curve node has a property "d|X", "d|Y" or "d|Z" for each component, or one for a plain number. A curve may drive
  // each.
  std::array<std::optional<double>, 3> sample_components(const Object& node) const {
    const auto component = [](std::string_view key) { return key == "d|Y" ? 1 : key == "d|Z" ? 2 : 0; };
    std::array<std::optional<double>, 3> values;
    for (const auto& [key, property] : node.properties) {
      if (key.starts_with("d|")) values[component(key)] = property.numbers.x;
    }
    for (const auto& [curve, key] : node.sources) {
      if (curve->kind != "AnimationCurve") continue;
      if (const auto value = sample(*curve->record)) values[component(key)] = value;
    }
    return values;
  }

  std::optional<double> sample(const Record& curve) const {
    Buffer<double> times = document_.array(curve["KeyTime"]);
    const Buffer<double> values = document_.array(curve["KeyValueFloat"]);
    times.resize(std::min(times.size(), values.size()));
    if (times.empty()) return std::nullopt;
    for (double& time : times) time /= ticks_per_second_;
    const auto [before, after, progress] = dcc::find_keys(times, time_);
    if (before == after) return values[before];

    // A run of keys shares its flags, and four numbers: two slopes, two weights in one, and a velocity.
    const Buffer<double> runs = document_.array(curve["KeyAttrRefCount"]),
                         flags = document_.array(curve["KeyAttrFlags"]);
    size_t run = 0;
    for (double keys = 0; run < runs.size() && (keys += runs[run]) <= static_cast<double>(before);) ++run;
    const uint32_t flag = run < flags.size() ? to_bits(flags[run]) : 0;
    if (flag & constant) return values[flag & holds_next_value ? after : before];
    const Buffer<double> data = flag & cubic ? document_.array(curve["KeyAttrDataFloat"]) : Buffer<double>();
    if (data.size() < 4 * run + 4) return glm::mix(values[before], values[after], progress);

    const auto bits = [&](size_t i) {
      return floats_as_bits_ ? to_bits(data[4 * run + i])
                             : std::bit_cast<uint32_t>(static_cast<float>(data[4 * run + i]));
    };
    const auto tangent = [&](size_t end, bool is_weighted) {
      const double weight = is_weighted ? (bits(2) >> 16 * end & 0xFFFF) / 9999.0 : 1 / 3.0;
      return weight * (times[after] - times[before]) * glm::dvec2(1, std::bit_cast<float>(bits(end)));
    };
    const glm::dvec2 from(times[before], values[before]), to(times[after], values[after]);
    return dcc::bezier_value(
        {from, from + tangent(0, flag & weighted_leaving), to - tangent(1, flag & weighted_arriving), to}, time_);
  }

  // Of a 32-bit number, which may have been written with a sign.
  static uint32_t to_bits(double number) { return dcc::to_index(number < 0 ? number + 0x1p32 : number); }

  const Document& document_;
  double ticks_per_second_, time_, duration_;
  bool floats_as_bits_;
};

}  // namespace

void animate(const ModelOptions& options, Document& document, Model& model) {
  std::vector<const Object*> stacks;
  for (const Object& object : document.objects()) {
    if (object.kind != "AnimationStack") continue;
    const auto is_empty = [](const Object* layer) { return layer->sources.empty(); };
    if (std::ranges::all_of(object.sources_of("AnimationLayer"), is_empty)) continue;
    stacks.push_back(&object);
    model.animations.emplace_back(object.name);
    model.durations.push_back(Player(document, object, 0).duration());
  }
  const std::optional<size_t> chosen = choose_animation(options, model.animations);
  if (!chosen) return;
  const Player player(document, *stacks[*chosen], *options.time);
  const std::vector<const Object*> layers = stacks[*chosen]->sources_of("AnimationLayer");
  for (size_t i = 0; i < layers.size(); ++i) player.play(*layers[i], i == 0);
}

}  // namespace farframe::fbx
