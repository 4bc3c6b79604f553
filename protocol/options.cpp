#include "protocol/options.h"

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "base/text.h"
#include "protocol/schema/schema.h"

namespace farframe {
namespace {

using Text = std::string_view;

[[noreturn]] void expected(Text what, Text found, Json::Object schema = {}) {
  throw UnexpectedValue({ErrorCode::invalid_option, "expected {}, but found {}", what, quote(found)},
                        std::move(schema));
}

double number(Text text, double least, double most) {
  const auto value = parse_number(trim(text));
  if (!value && text.find(',') != Text::npos) expected("a number with a decimal point, not a comma", text);
  if (!value || *value < least || *value > most) {
    expected(fmt::format("a number from {} to {}", least, most), text,
             {{"type", "number"}, {"minimum", least}, {"maximum", most}});
  }
  return *value;
}

int whole_number(Text text, int least, int most) {
  const auto value = parse_number(trim(text));
  if (!value || *value < least || *value > most || *value != std::floor(*value)) {
    expected(fmt::format("a whole number from {} to {}", least, most), text,
             {{"type", "integer"}, {"minimum", least}, {"maximum", most}});
  }
  return static_cast<int>(*value);
}

int picture_side(Text text) {
  if (parse_number(trim(text)).value_or(0) > limits::picture_side) {
    throw Error(ErrorCode::limit_exceeded, "a picture may be up to {} pixels on each side, not {}",
                limits::picture_side, quote(text));
  }
  return whole_number(text, 1, limits::picture_side);
}

// The names are in the order of the enumeration.
template <class Enum>
Enum choice(Text text, std::initializer_list<Text> names) {
  const auto found = std::ranges::find(names, lower_case(trim(text)));
  if (found == names.end())
    expected(list_choices(names), text, {{"type", "string"}, {"enum", Json::Array(names.begin(), names.end())}});
  return static_cast<Enum>(found - names.begin());
}

// A name with no value, as in "?shadows", turns it on.
bool on_or_off(Text text) {
  const std::string word = lower_case(trim(text));
  if (word.empty() || word == "true" || word == "1") return true;
  if (word != "false" && word != "0") expected("true or false", text, {{"type", "boolean"}});
  return false;
}

Color color(Text text) {
  const auto parsed = parse_color(text);
  if (!parsed) {
    expected(text.empty() ? "a colour; in a URL, leave out the # or write it as %23"
                          : "a colour: #rrggbb, a CSS name, or 3 or 4 numbers from 0 to 1",
             text);
  }
  return *parsed;
}

ImageFormat image_format(Text text) {
  return choice<ImageFormat>(equal_ignoring_case(text, "jpg") ? "jpeg" : text, {"png", "jpeg", "webp", "npy"});
}

void set_environment(Environment& environment, Text text) {
  using enum Environment::Kind;
  if (text.empty()) expected("studio, none or an HDR's source", text);
  environment.kind = equal_ignoring_case(text, "studio") ? studio : equal_ignoring_case(text, "none") ? none : image;
  environment.source = environment.kind == image ? text : "";
}

// Turning the camera takes it off a fixed pose.
Camera& orbiting(Settings& settings) {
  settings.camera.pose.reset();
  settings.camera.intrinsics.reset();
  return settings.camera;
}

// They are applied in this order.
constexpr Option options[] = {
    {"size", "512", "Width and height, in pixels",
     [](Settings& s, Text v) { s.output.width = s.output.height = picture_side(v); }},
    {"width", "512", "Width, in pixels", [](Settings& s, Text v) { s.output.width = picture_side(v); }},
    {"height", "512", "Height, in pixels", [](Settings& s, Text v) { s.output.height = picture_side(v); }},
    {"format", "png", "png, jpeg, webp or npy", [](Settings& s, Text v) { s.output.format = image_format(v); }},
    {"quality", "90", "For JPEG and WebP, from 1 to 100",
     [](Settings& s, Text v) { s.output.quality = whole_number(v, 1, 100); }},
    {"pass", "color", "color, depth, normal or id", [](Settings& s, Text v) { s.output.pass = parse_pass(v); }},
    {"ids", "nodes", "nodes, or parts to number the nodes inside a model too",
     [](Settings& s, Text v) {
       s.output.numbers_parts = choice<bool>(v, {"nodes", "parts"});
     }},
    {"depth_scale", "", "Makes a depth PNG 16-bit, with this many steps to a unit",
     [](Settings& s, Text v) { s.output.depth_scale = number(v, 1e-9, 1e12); }},
    {"antialias", "true", "Take four samples in each pixel",
     [](Settings& s, Text v) { s.output.antialias = on_or_off(v); }},
    {"background", "transparent", "A colour. A JPEG is white where it is transparent",
     [](Settings& s, Text v) { s.background = color(v); }},
    {"azimuth", "30", "Degrees round the model, from +Z toward +X",
     [](Settings& s, Text v) { orbiting(s).azimuth = number(v, -1e6, 1e6); }},
    {"elevation", "20", "Degrees above the horizon",
     [](Settings& s, Text v) { orbiting(s).elevation = number(v, -360, 360); }},
    {"zoom", "1", "2 doubles the model's size in the picture",
     [](Settings& s, Text v) { s.camera.zoom = number(v, 0.001, 10000); }},
    {"projection", "perspective", "perspective or orthographic",
     [](Settings& s, Text v) {
       s.camera.projection = choice<Projection>(v, {"perspective", "orthographic"});
     }},
    {"fov", "30", "The vertical field of view, in degrees",
     [](Settings& s, Text v) { s.camera.fov = number(v, 0.1, 179); }},
    {"up", "auto", "A model's up axis: auto, x, y, z, -x, -y or -z", [](Settings& s, Text v) { s.up = parse_up(v); }},
    {"color", "#7f9cc0", "The colour of surfaces that have none", [](Settings& s, Text v) { s.color = color(v); }},
    {"tone_mapping", "neutral", "neutral, aces or none",
     [](Settings& s, Text v) {
       s.tone_mapping = choice<ToneMapping>(v, {"neutral", "aces", "none"});
     }},
    {"exposure", "1", "Multiplies all light", [](Settings& s, Text v) { s.exposure = number(v, 0, 1e6); }},
    {"environment", "studio", "studio, none, or an HDR's source. A scene with lights has none unless it says so",
     [](Settings& s, Text v) { set_environment(s.environment, v); }},
    {"shadows", "false", "Cast shadows from lights and from the studio's key light",
     [](Settings& s, Text v) { s.shadows = on_or_off(v); }},
    {"ambient_occlusion", "false", "Darken corners and creases",
     [](Settings& s, Text v) { s.ambient_occlusion = on_or_off(v); }},
    {"ground", "false", "A soft shadow under the model, kept in alpha",
     [](Settings& s, Text v) { s.ground = on_or_off(v); }},
    {"fidelity", "fast", "fast, or high to trace shadows, reflections and bounced light",
     [](Settings& s, Text v) {
       s.high_fidelity = choice<bool>(v, {"fast", "high"});
     }},
    {"time", "", "Pose a model at this second of its animation",
     [](Settings& s, Text v) { s.model.time = number(v, -1e9, 1e9); }},
    {"animation", "", "Which animation, by name or number from 0. The first by default",
     [](Settings& s, Text v) { s.model.animation = v; }},
    {"camera", "", "Look through one of the model's cameras, by name or number from 0",
     [](Settings& s, Text v) { s.model_camera = v; }},
    {"model_lights", "false", "Use the lights in the model's file",
     [](Settings& s, Text v) { s.model_lights = on_or_off(v); }},
    {"variant", "", "One of the model's material variants, by name or number from 0",
     [](Settings& s, Text v) { s.model.variant = v; }},
    {"plate", "", "One of a slicer project's plates, by name or number from 1",
     [](Settings& s, Text v) { s.model.plate = v; }},
    {"entry", "", "One of several models in a zip, by name or number from 1",
     [](Settings& s, Text v) { s.model.entry = v; }},
    {"name", "", "The upload's file name, which decides the format only where the content can't",
     [](Settings& s, Text v) { s.name = v; }},
};

}  // namespace

std::span<const Option> all_options() {
  return options;
}

const Option& find_option(std::string_view name) {
  const auto* found = std::ranges::find(options, name, &Option::name);
  if (found != std::end(options)) return *found;
  std::vector<std::string_view> names;
  for (const Option& option : options) names.push_back(option.name);
  throw Error(ErrorCode::invalid_option, "unknown option {}; {}", quote(name), suggest(name, names));
}

Settings with_options(Settings settings, const OptionValues& values) {
  for (const auto& [name, value] : values) find_option(name);
  for (const Option& option : options) {
    const auto given = values.find(std::string(option.name));
    try {
      if (given != values.end()) option.set(settings, given->second);
    } catch (const Error& error) {
      throw Error(error.code(), "{}: {}", option.name, error.what());
    }
  }
  return settings;
}

std::optional<Axis> parse_up(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const int place = choice<int>(text, {"auto", "x", "y", "z", "-x", "-y", "-z"});
  return place == 0 ? std::nullopt : std::optional(static_cast<Axis>(place - 1));
}

Pass parse_pass(std::string_view text) {
  return choice<Pass>(text, {"color", "depth", "normal", "id"});
}

std::string_view pass_name(Pass pass) {
  constexpr std::string_view names[] = {"color", "depth", "normal", "id"};
  return names[static_cast<size_t>(pass)];
}

std::string_view media_type(ImageFormat format) {
  constexpr std::string_view types[] = {"image/png", "image/jpeg", "image/webp", "application/x-npy"};
  return types[static_cast<size_t>(format)];
}

std::string_view file_ending(ImageFormat format) {
  constexpr std::string_view endings[] = {"png", "jpg", "webp", "npy"};
  return endings[static_cast<size_t>(format)];
}

}  // namespace farframe
