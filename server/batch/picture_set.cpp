#include "server/batch/picture_set.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace farframe {
namespace {

constexpr size_t most_pictures = 64;
constexpr int usual_frames = 36, most_frames = 180;
constexpr std::string_view plain_name = "picture";

// One size or one view: its part of a file's name, and the options that make it.
struct Choice {
  std::string label;
  OptionValues options;
};

Choice read_size(const std::string& text) {
  const OptionValues options{{"size", text}};
  return {std::to_string(with_options({}, options).output.width), options};
}

Choice read_view(const std::string& text) {
  struct Side {
    std::string_view name, azimuth, elevation;
  };
  constexpr Side sides[] = {{"front", "0", "0"},  {"right", "90", "0"}, {"back", "180", "0"},
                            {"left", "270", "0"}, {"top", "0", "90"},   {"bottom", "0", "-90"}};
  if (text == "default") return {text};
  for (const auto& [name, azimuth, elevation] : sides) {
    if (text == name) return {text, {{"azimuth", std::string(azimuth)}, {"elevation", std::string(elevation)}}};
  }
  const size_t colon = text.find(':');
  if (colon == std::string::npos) {
    throw Error(ErrorCode::invalid_option,
                "expected default, front, right, back, left, top, bottom or AZIMUTH:ELEVATION, but found {}",
                quote(text));
  }
  const OptionValues options{{"azimuth", text.substr(0, colon)}, {"elevation", text.substr(colon + 1)}};
  const Camera camera = with_options({}, options).camera;
  return {fmt::format("{:g}_{:g}", camera.azimuth, camera.elevation), options};
}

// Takes a list out of the options. A lone choice needs no label.
std::vector<Choice> take_list(OptionValues& options, const std::string& name, Choice (*read)(const std::string&)) {
  const auto given = options.extract(name);
  if (!given) return {{}};
  const std::string_view text = given.mapped();
  std::vector<Choice> choices;
  for (size_t at = 0, end = 0; at <= text.size() && choices.size() <= most_pictures; at = end + 1) {
    end = std::min(text.find(',', at), text.size());
    try {
      Choice choice = read(lower_case(trim(text.substr(at, end - at))));
      if (std::ranges::count(choices, choice.label, &Choice::label) == 0) choices.push_back(std::move(choice));
    } catch (const Error& error) {
      throw Error(error.code(), "{}: {}", name, error.what());
    }
  }
  if (choices.size() == 1) choices[0].label.clear();
  return choices;
}

int take_frames(OptionValues& options) {
  const auto given = options.extract("turntable");
  if (!given || given.mapped() == "false") return 0;
  if (given.mapped().empty() || given.mapped() == "true") return usual_frames;
  const double frames = parse_number(given.mapped()).value_or(0);
  if (frames < 2 || frames > most_frames || frames != std::floor(frames)) {
    throw Error(ErrorCode::invalid_option, "turntable: expected a number of frames from 2 to {}, but found {}",
                most_frames, quote(given.mapped()));
  }
  return static_cast<int>(frames);
}

bool take_facts(OptionValues& options) {
  const auto given = options.extract("facts");
  if (!given || given.mapped() == "false") return false;
  if (given.mapped().empty() || given.mapped() == "true") return true;
  throw Error(ErrorCode::invalid_option, "facts: expected true or false, but found {}", quote(given.mapped()));
}

}  // namespace

PictureSet::PictureSet(OptionValues options) : common_(std::move(options)) {
  const bool has_lists = common_.contains("sizes") || common_.contains("views");
  for (const char* other : {"size", "width", "height"}) {
    if (common_.contains("sizes") && common_.contains(other))
      throw Error(ErrorCode::invalid_option, "several sizes are all square, so they can't go with {}", other);
  }
  const std::vector<Choice> sizes = take_list(common_, "sizes", read_size),
                            views = take_list(common_, "views", read_view);
  const int frames = take_frames(common_);
  const bool wants_facts = take_facts(common_);
  const std::string format(file_ending(with_options({}, common_).output.format));
  if ((views.size() + (frames > 0)) * sizes.size() > most_pictures) {
    throw Error(ErrorCode::limit_exceeded, "sizes and views together may ask for up to {} pictures", most_pictures);
  }

  Json::Array plan;
  const auto add = [&](const Choice& view, const std::string& ending, const Json& turn) {
    for (const Choice& size : sizes) {
      const std::string label = view.label + (view.label.empty() || size.label.empty() ? "" : ".") + size.label;
      pictures_.push_back(fmt::format("{}.{}", label.empty() ? plain_name : label, ending));
      Json::Object own{{"format", ending}};
      for (const Choice* choice : {&size, &view}) own.insert(own.end(), choice->options.begin(), choice->options.end());
      plan.emplace_back(Json::Object{{"name", pictures_.back()}, {"options", own}, {"frames", turn}});
    }
  };
  for (const Choice& view : views) add(view, format, {});
  if (frames > 0) add({"turntable"}, "webp", frames);
  if (wants_facts) plan.emplace_back(Json::Object{{"name", facts_name}, {"facts", true}});
  if (has_lists || frames > 0 || wants_facts) plan_ = Json(std::move(plan)).dump();
}

void PictureSet::plan(message::Job& job) const {
  job.options = common_;
  job.plan = plan_;
}

std::string PictureSet::suffix(std::string_view name) {
  const bool is_plain = name.substr(0, name.rfind('.')) == plain_name;
  return is_plain ? std::string(name.substr(plain_name.size())) : fmt::format(".{}", name);
}

}  // namespace farframe
