#include "protocol/options.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "protocol/looks.h"
#include "renderer/scene/best_view.h"

namespace farframe {
namespace {

using Text = std::string_view;
using Variation = Options::Variation;

constexpr size_t most_pictures = 64;
constexpr int usual_frames = 36, most_frames = 180;

// A kind of value: how it is described, and how it is read.
template <class Value>
struct Type {
  Json::Object schema;
  std::function<Value(Text)> parse;
  Option::Form form = Option::Form::single;
};

[[noreturn]] void expected(Text what, Text found) {
  throw Error(ErrorCode::invalid_option, "expected {}, but found {}", what, quote(found));
}

Type<double> number(double least, double most) {
  const auto parse = [=](Text text) {
    const auto value = parse_number(trim(text));
    if (!value && text.find(',') != Text::npos) expected("a number with a decimal point, not a comma", text);
    if (!value || *value < least || *value > most) expected(fmt::format("a number from {} to {}", least, most), text);
    return *value;
  };
  return {{{"type", "number"}, {"minimum", least}, {"maximum", most}}, parse};
}

Type<int> whole_number(int least, int most, Text what = "a whole number") {
  const auto parse = [=](Text text) {
    const auto value = parse_number(trim(text));
    if (!value || *value < least || *value > most || *value != std::floor(*value))
      expected(fmt::format("{} from {} to {}", what, least, most), text);
    return static_cast<int>(*value);
  };
  return {{{"type", "integer"}, {"minimum", least}, {"maximum", most}}, parse};
}

// The names are in the order of the enumeration.
template <class Enum>
Type<Enum> choice(const std::vector<Text>& names) {
  const auto parse = [names](Text text) {
    const auto found = std::ranges::find(names, lower_case(trim(text)));
    if (found == names.end()) expected(list_choices(names), text);
    return static_cast<Enum>(found - names.begin());
  };
  return {{{"type", "string"}, {"enum", Json::Array(names.begin(), names.end())}}, parse};
}

// Separated by commas. Empty text has none.
std::vector<Text> items_of(Text text) {
  std::vector<Text> items;
  for (size_t at = 0, end = 0; at <= text.size() && !trim(text).empty(); at = end + 1) {
    end = std::min(text.find(',', at), text.size());
    items.push_back(trim(text.substr(at, end - at)));
  }
  return items;
}

// Separated by commas. An item that is given twice counts once.
Type<std::vector<Variation>> list_of(const Json::Object& item_schema, Variation (*parse_item)(Text)) {
  const auto parse = [parse_item](Text text) {
    std::vector<Variation> items;
    for (size_t at = 0, end = 0; at <= text.size() && items.size() <= most_pictures; at = end + 1) {
      end = std::min(text.find(',', at), text.size());
      Variation item = parse_item(lower_case(trim(text.substr(at, end - at))));
      if (std::ranges::count(items, item.label, &Variation::label) == 0) items.push_back(std::move(item));
    }
    return items;
  };
  return {{{"type", "array"}, {"items", item_schema}}, parse, Option::Form::list};
}

// A name with no value, as in "?shadows", turns it on.
std::optional<bool> as_switch(Text text) {
  const std::string word = lower_case(trim(text));
  if (word.empty() || word == "true" || word == "1") return true;
  return word == "false" || word == "0" ? std::optional(false) : std::nullopt;
}

bool parse_switch(Text text) {
  const auto is_on = as_switch(text);
  if (!is_on) expected("true or false", text);
  return *is_on;
}

int parse_turntable(Text text) {
  const auto is_on = as_switch(text);
  return !is_on ? parse_frames(text) : *is_on ? usual_frames : 0;
}

int parse_side(Text text) {
  if (parse_number(trim(text)).value_or(0) > limits::picture_side) {
    throw Error(ErrorCode::limit_exceeded, "a picture may be up to {} pixels on each side, not {}",
                limits::picture_side, quote(text));
  }
  return whole_number(1, limits::picture_side).parse(text);
}

Color require_color(Text text) {
  if (text.empty()) expected("a colour; in a URL, leave out the # or write it as %23", text);
  const auto parsed = parse_color(text);
  if (!parsed) expected("a colour: #rrggbb, a CSS name, or 3 or 4 numbers from 0 to 1", text);
  return *parsed;
}

Variation parse_size(Text text) {
  const std::string side = std::to_string(parse_side(text));
  return {side, {{"size", side}}};
}

// Those of `best` are left for the scene's shape to decide.
const std::vector<std::pair<Text, std::optional<Angles>>> named_views{
    {"best", {}},         {"corner", usual_angles}, {"front", {{0, 0}}}, {"right", {{90, 0}}},
    {"back", {{180, 0}}}, {"left", {{270, 0}}},     {"top", {{0, 90}}},  {"bottom", {{0, -90}}}};

std::vector<Text> view_names() {
  std::vector<Text> names;
  for (const auto& [name, angles] : named_views) names.push_back(name);
  return names;
}

Variation parse_view(Text text) {
  const std::string word(text);
  if (word == "default") return {word};
  if (std::ranges::count(view_names(), word) > 0) return {word, {{"view", word}}};
  const size_t colon = word.find(':');
  if (colon == Text::npos)
    expected("default, best, corner, front, right, back, left, top, bottom or AZIMUTH:ELEVATION", text);
  const OptionValues options{{"azimuth", word.substr(0, colon)}, {"elevation", word.substr(colon + 1)}};
  const Camera camera = with_options({}, options).camera;
  return {fmt::format("{:g}_{:g}", *camera.azimuth, *camera.elevation), options};
}

// In the order of CSS: all four; top and bottom, then the sides; or clockwise from the top.
Margins parse_margins(Text text) {
  constexpr double most = 0.9;
  std::vector<double> shares;
  for (size_t at = 0, end = 0; at <= text.size() && shares.size() <= 4; at = end + 1) {
    end = std::min(text.find(',', at), text.size());
    shares.push_back(number(0, most).parse(text.substr(at, end - at)));
  }
  const size_t count = shares.size();
  if (4 % count != 0) expected("1, 2 or 4 numbers: top, right, bottom and left, as in CSS", text);
  const Margins margins{shares[0], shares[1 % count], shares[2 % count], shares[3 % count]};
  if (std::max(margins.top + margins.bottom, margins.left + margins.right) > most + 1e-9)
    expected(fmt::format("opposite margins that come to at most {}", most), text);
  return margins;
}

Type<std::vector<uint32_t>> part_numbers() {
  const Type<int> part = whole_number(1, limits::nodes, "a part's number");
  const auto parse = [part](Text text) {
    std::vector<uint32_t> numbers;
    for (const Text item : items_of(text)) numbers.push_back(part.parse(item));
    std::ranges::sort(numbers);
    return numbers;
  };
  const Json::Object list{{"type", "array"}, {"items", part.schema}};
  return {{{"anyOf", Json::Array{part.schema, list}}}, parse, Option::Form::list};
}

std::vector<AxisSection> parse_sections(Text text) {
  std::vector<AxisSection> sections;
  for (Text item : items_of(text)) {
    const size_t mark = item.find_first_of(":@");
    if (mark == Text::npos) expected("an axis and a share, as in x:0.5, or a coordinate, as in -y@12.5", item);
    const Text axis = item.substr(0, mark).substr(item.starts_with('+') ? 1 : 0);
    const bool is_share = item[mark] == ':';
    sections.push_back({choice<Axis>({"x", "y", "z", "-x", "-y", "-z"}).parse(axis),
                        (is_share ? number(0, 1) : number(-1e30, 1e30)).parse(item.substr(mark + 1)), is_share});
  }
  if (sections.size() > Section::most) expected(fmt::format("up to {} sections", Section::most), text);
  return sections;
}

template <class Value>
Type<Value> with_synonyms(Type<Value> type, const std::map<std::string, Text>& usual_names) {
  type.parse = [usual_names, parse = type.parse](Text text) {
    const auto usual = usual_names.find(lower_case(text));
    return parse(usual == usual_names.end() ? text : usual->second);
  };
  return type;
}

void set_environment(Options& options, Text text) {
  using enum Environment::Kind;
  if (text.empty()) expected("studio, none or an HDR's source", text);
  const auto kind = equal_ignoring_case(text, "studio") ? studio : equal_ignoring_case(text, "none") ? none : image;
  options.environment.kind = kind;
  options.environment.source = kind == image ? text : "";
}

// One size takes the place of a scene's several.
Output& of_one_size(Options& options) {
  options.sizes.clear();
  return options.output;
}

// Turning the camera takes it off a fixed pose.
Camera& orbiting(Options& options) {
  options.model_camera.reset();
  options.camera.pose.reset();
  options.camera.intrinsics.reset();
  return options.camera;
}

void set_view(Options& options, size_t view) {
  const std::optional<Angles>& angles = named_views[view].second;
  Camera& camera = orbiting(options);
  camera.seeks_best_view = !angles;
  camera.azimuth = angles ? std::optional(angles->azimuth) : std::nullopt;
  camera.elevation = angles ? std::optional(angles->elevation) : std::nullopt;
}

template <Use... Uses>
constexpr unsigned uses = ((1U << static_cast<int>(Uses)) | ...);

// `target` is the member that takes the value, or a function that sets it.
template <class Value, class Target>
Option row(Text name, Text default_value, const Type<Value>& type, unsigned used_for, Option::Place place, Text help,
           Target target) {
  const auto set = [name, parse = type.parse, target](Options& options, Text text) {
    if (!is_given(options, name)) options.given.push_back(name);
    if constexpr (std::is_member_pointer_v<Target>) {
      options.*target = parse(text);
    } else {
      target(options, parse(text));
    }
  };
  return {name, default_value, help, used_for, place, type.form, type.schema, set};
}

// They are applied in this order. `camera` and `environment` have no place, since their keys in a scene may also hold
// objects, and so have readers of their own.
std::vector<Option> make_table() {
  using enum Option::Place;
  constexpr unsigned files = uses<Use::upload, Use::stored, Use::thumbnails>, drawing = files | uses<Use::stream>,
                     loading = drawing | uses<Use::facts>;
  const Type<bool> on_or_off{{{"type", "boolean"}}, parse_switch, Option::Form::on_or_off};
  const Type<int> side{whole_number(1, limits::picture_side).schema, parse_side};
  const Type<int> frames{{{"anyOf", Json::Array{on_or_off.schema, whole_number(2, most_frames).schema}}},
                         parse_turntable,
                         Option::Form::on_or_off};
  const Type<Color> color{{{"allOf", Json::Array{Json::Object{{"$ref", "#/components/schemas/Color"}}}}},
                          require_color,
                          Option::Form::color};
  const Type<Text> text{{{"type", "string"}}, std::identity()};
  const Type<Text> name_or_number{{{"type", Json::Array{"string", "integer"}}}, std::identity()};
  const Json::Object share = number(0, 0.9).schema,
                     shares{{"type", "array"}, {"items", share}, {"minItems", 1}, {"maxItems", 4}};
  const Type<Margins> margins{{{"anyOf", Json::Array{share, shares}}}, parse_margins, Option::Form::list};
  const auto finish =
      choice<Finish>({"none", "matte", "glossy", "silk", "metal", "gold", "copper", "glass", "resin", "clay", "paper"});
  const auto format =
      with_synonyms(choice<ImageFormat>({"png", "jpeg", "webp", "npy", "webm", "gif"}), {{"jpg", "jpeg"}});
  const auto axis =
      with_synonyms(choice<int>({"auto", "x", "y", "z", "-x", "-y", "-z"}), {{"+x", "x"}, {"+y", "y"}, {"+z", "z"}});
  const Json::Object texts{{"type", "array"}, {"items", text.schema}, {"maxItems", Section::most}};
  const Type<std::vector<AxisSection>> sections{
      {{"anyOf", Json::Array{text.schema, texts}}}, parse_sections, Option::Form::list};
  static const std::vector<Text> units{"micron", "millimeter", "centimeter", "meter", "inch", "foot"};
  const auto unit = with_synonyms(choice<size_t>(units), {{"um", "micron"},
                                                          {"mm", "millimeter"},
                                                          {"millimetre", "millimeter"},
                                                          {"cm", "centimeter"},
                                                          {"centimetre", "centimeter"},
                                                          {"m", "meter"},
                                                          {"metre", "meter"},
                                                          {"in", "inch"},
                                                          {"ft", "foot"}});
  return {
      row("size", "512", side, drawing, output, "Width and height, in pixels",
          [](Options& o, int v) { of_one_size(o).width = o.output.height = v; }),
      row("width", "512", side, drawing, output, "Width, in pixels",
          [](Options& o, int v) { of_one_size(o).width = v; }),
      row("height", "512", side, drawing, output, "Height, in pixels",
          [](Options& o, int v) { of_one_size(o).height = v; }),
      row("format", "png", format, drawing, output, "png, jpeg, webp or npy, or webm or gif for a video",
          [](Options& o, ImageFormat v) { o.output.format = v; }),
      row("quality", "90", whole_number(1, 100), drawing, output, "For JPEG, WebP and WebM, from 1 to 100",
          [](Options& o, int v) { o.output.quality = v; }),
      row("pass", "color", choice<Pass>({"color", "depth", "normal", "id"}), drawing, output,
          "color, depth, normal or id", [](Options& o, Pass v) { o.output.pass = v; }),
      row("ids", "nodes", choice<bool>({"nodes", "parts"}), drawing, output,
          "nodes, or parts to number the nodes inside a model too",
          [](Options& o, bool v) { o.output.numbers_parts = v; }),
      row("depth_scale", "", number(1e-9, 1e12), drawing, output,
          "Makes a depth PNG 16-bit, with this many steps to a unit",
          [](Options& o, double v) { o.output.depth_scale = v; }),
      row("antialias", "true", on_or_off, drawing, output, "Take four samples in each pixel",
          [](Options& o, bool v) { o.output.antialias = v; }),
      row("supersample", "1", whole_number(1, 4), drawing, output,
          "Draw 2 to 4 times as large, and reduce in linear light",
          [](Options& o, int v) { o.output.supersample = v; }),
      row("sizes", "", list_of(side.schema, parse_size), files, output, "Several square sizes, as in 128,512",
          &Options::sizes),
      row("views", "", list_of(text.schema, parse_view), files, output,
          "Any of default, the names that view takes, and AZIMUTH:ELEVATION", &Options::views),
      row("turntable", "false", frames, files, output, "Add an animated WebP of one turn, in 36 frames or this many",
          &Options::turntable),
      row("facts", "false", on_or_off, uses<Use::upload, Use::stored>, output,
          "Add facts.json: counts, bounds, time and warnings", &Options::facts),
      row("measures", "false", on_or_off, files | uses<Use::facts>, output,
          "Add the area, the volume, the shells and whether it is watertight to the facts",
          [](Options& o, bool v) { o.facts |= o.model.with_measures = v; }),
      row("background", "transparent", color, drawing, top, "A colour. A JPEG is white where it is transparent",
          &Options::background),
      row("view", "", choice<size_t>(view_names()), drawing, camera,
          "best, which goes by the model's shape, or corner, front, right, back, left, top or bottom", set_view),
      row("azimuth", "30", number(-1e6, 1e6), drawing, camera, "Degrees round the model, from +Z toward +X",
          [](Options& o, double v) { orbiting(o).azimuth = v; }),
      row("elevation", "20", number(-360, 360), drawing, camera, "Degrees above the horizon",
          [](Options& o, double v) { orbiting(o).elevation = v; }),
      row("fit", "view", choice<Fit>({"view", "orbit"}), drawing, camera,
          "view, or orbit to keep the model in the picture from every side",
          [](Options& o, Fit v) { o.camera.fit = v; }),
      row("margin", "0.05", margins, drawing, camera,
          "The share of the picture left empty at each side, or at the top, right, bottom and left",
          [](Options& o, const Margins& v) { o.camera.margins = v; }),
      row("zoom", "1", number(0.001, 10000), drawing, camera, "2 doubles the model's size in the picture",
          [](Options& o, double v) { o.camera.zoom = v; }),
      row("projection", "perspective", choice<Projection>({"perspective", "orthographic"}), drawing, camera,
          "perspective or orthographic", [](Options& o, Projection v) { o.camera.projection = v; }),
      row("fov", "30", number(0.1, 179), drawing, camera, "The vertical field of view, in degrees",
          [](Options& o, double v) { o.camera.fov = v; }),
      row("up", "auto", axis, drawing, model, "A model's up axis: auto, x, y, z, -x, -y or -z",
          [](Options& o, int v) { o.up = v == 0 ? std::nullopt : std::optional(static_cast<Axis>(v - 1)); }),
      row("look", "studio", choice<Look>({"studio", "product", "technical", "clay"}), drawing, top,
          "Defaults for the other options: studio, product, technical or clay", use_look),
      row("color", "#7f9cc0", color, drawing, top, "The colour of surfaces that have none, and of a finish",
          &Options::color),
      row("finish", "none", finish, drawing, model,
          "Replaces every material: matte, glossy, silk, metal, gold, copper, glass, resin, clay or paper",
          &Options::finish),
      row("edges", "false", on_or_off, drawing, top, "Draw lines on outlines, creases and borders", &Options::edges),
      // Whole degrees, since a stored model keeps the normals of each angle that it is drawn with.
      row("crease_angle", "", whole_number(0, 180), drawing, top,
          "Make normals anew: smooth where faces meet at up to this many degrees",
          [](Options& o, int v) { o.crease_angle = static_cast<float>(v); }),
      row("tone_mapping", "neutral", choice<ToneMapping>({"neutral", "aces", "none"}), drawing, top,
          "neutral, aces or none", &Options::tone_mapping),
      row("exposure", "1", number(0, 1e6), drawing, top, "Multiplies all light", &Options::exposure),
      row("environment", "studio", text, drawing, none,
          "studio, none, or an HDR's source. A scene with lights has none unless it says so", set_environment),
      row("shadows", "false", on_or_off, drawing, top, "Cast shadows from lights, an HDR and the studio's key light",
          &Options::shadows),
      row("ambient_occlusion", "false", on_or_off, drawing, top, "Darken corners and creases",
          &Options::ambient_occlusion),
      row("ground", "false", on_or_off, drawing, top, "A soft shadow under the model, kept in alpha", &Options::ground),
      row("fidelity", "fast", choice<bool>({"fast", "high"}), drawing, top,
          "fast, or high to trace shadows, reflections and bounced light", &Options::high_fidelity),
      row("time", "", number(-1e9, 1e9), loading, top, "Pose a model at this second of its animation",
          [](Options& o, double v) { o.model.time = v; }),
      row("animation", "", name_or_number, loading, top,
          "Which animation, by name or number from 0. The first by default",
          [](Options& o, Text v) { o.model.animation = v; }),
      row("camera", "", name_or_number, drawing, none,
          "Look through one of the model's cameras, by name or number from 0", &Options::model_camera),
      row("model_lights", "false", on_or_off, drawing, top, "Use the lights in the model's file",
          &Options::model_lights),
      row("variant", "", name_or_number, loading, model,
          "One of the model's material variants, by name or number from 0",
          [](Options& o, Text v) { o.model.variant = v; }),
      row("plate", "", name_or_number, loading, model, "One of a slicer project's plates, by name or number from 1",
          [](Options& o, Text v) { o.model.plate = v; }),
      row("entry", "", name_or_number, loading, model, "One of several models in a zip, by name or number from 1",
          [](Options& o, Text v) { o.model.entry = v; }),
      row("layer", "", whole_number(1, 1'000'000), loading, model, "Draw a toolpath up to this layer, from 1",
          [](Options& o, int v) { o.model.layer = v; }),
      row("unit", "", unit, loading, model, "What the file's numbers are in: millimeter, inch, meter and so on",
          [](Options& o, size_t v) { o.model.unit = units[v]; }),
      row("hide", "", part_numbers(), drawing, model, "Leave out the parts of these numbers, as in 2,5",
          [](Options& o, std::vector<uint32_t> v) { o.arrangement.hide = std::move(v); }),
      row("only", "", part_numbers(), drawing, model, "Leave out all but these parts",
          [](Options& o, std::vector<uint32_t> v) { o.arrangement.only = std::move(v); }),
      row("highlight", "", part_numbers(), drawing, model, "Tint these parts, and show them through what hides them",
          [](Options& o, std::vector<uint32_t> v) { o.arrangement.highlight = std::move(v); }),
      row("explode", "0", number(0, 100), drawing, model, "At 1, each part is twice as far from the model's centre",
          [](Options& o, double v) { o.arrangement.explode = v; }),
      row("section", "", sections, drawing, top,
          "Cut away what lies beyond a share of the bounds or a coordinate, as in x:0.5,-y@12", &Options::sections),
      row("name", "", text, uses<Use::upload, Use::stored, Use::stream>, none,
          "The input's file name, which decides the format only where the content can't", &Options::name),
      row("adaptive", "true", on_or_off, uses<Use::stream>, none, "Whether drafts may trade detail for speed",
          &Options::adaptive),
      row("codec", "jpeg", choice<bool>({"jpeg", "vp9"}), uses<Use::stream>, none,
          "jpeg, or vp9 if the client can decode drafts as video", &Options::decodes_vp9),
      row("window", "2", whole_number(1, 32), uses<Use::stream>, none, "How many frames may be unacknowledged",
          &Options::window),
  };
}

}  // namespace

std::span<const Option> all_options() {
  static const std::vector<Option> table = make_table();
  return table;
}

const Option& find_option(std::string_view name) {
  const auto found = std::ranges::find(all_options(), name, &Option::name);
  if (found != all_options().end()) return *found;
  std::vector<std::string_view> names;
  for (const Option& option : all_options()) names.push_back(option.name);
  throw Error(ErrorCode::invalid_option, "unknown option {}; {}", quote(name), suggest(name, names));
}

bool is_given(const Settings& settings, std::string_view name) {
  return std::ranges::count(settings.given, name) > 0;
}

Options with_options(Options options, const OptionValues& values) {
  for (const auto& [name, value] : values) find_option(name);
  for (const Option& option : all_options()) {
    const auto given = values.find(std::string(option.name));
    try {
      if (given != values.end()) option.set(options, given->second);
    } catch (const Error& error) {
      throw Error(error.code(), "{}: {}", option.name, error.what());
    }
  }
  const size_t views = std::max<size_t>(1, options.views.size()) + (options.turntable > 0 ? 1 : 0);
  if (views * std::max<size_t>(1, options.sizes.size()) > most_pictures)
    throw Error(ErrorCode::limit_exceeded, "sizes and views together may ask for up to {} pictures", most_pictures);
  limit_supersampling(options);
  return options;
}

Options check_options(const OptionValues& values, Use use) {
  constexpr Text where[] = {"for an upload or farframe render", "for a stored asset", "for thumbnails", "on a stream",
                            "for a file's facts"};
  for (const auto& [name, value] : values) {
    if (!find_option(name).is_for(use))
      throw Error(ErrorCode::invalid_option, "{}: this option has no meaning {}", name, where[static_cast<int>(use)]);
    if (values.contains("sizes") && (name == "size" || name == "width" || name == "height"))
      throw Error(ErrorCode::invalid_option, "several sizes are all square, so they can't go with {}", name);
  }
  return with_options({}, values);
}

int parse_frames(std::string_view text) {
  return whole_number(2, most_frames, "a number of frames").parse(text);
}

std::string_view pass_name(Pass pass) {
  constexpr std::string_view names[] = {"color", "depth", "normal", "id"};
  return names[static_cast<size_t>(pass)];
}

std::string_view media_type(ImageFormat format) {
  constexpr std::string_view types[] = {"image/png",         "image/jpeg", "image/webp",
                                        "application/x-npy", "video/webm", "image/gif"};
  return types[static_cast<size_t>(format)];
}

std::string_view file_ending(ImageFormat format) {
  constexpr std::string_view endings[] = {"png", "jpg", "webp", "npy", "webm", "gif"};
  return endings[static_cast<size_t>(format)];
}

}  // namespace farframe
