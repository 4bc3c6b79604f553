#include "protocol/scene/picture_set.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "protocol/json/patch.h"
#include "protocol/scene/settings.h"

namespace farframe {
namespace {

constexpr std::string_view plain_name = "picture";

bool asks_for_a_set(const Options& asked) {
  return !asked.sizes.empty() || !asked.views.empty() || asked.turntable > 0 || asked.facts;
}

// A lone size or view needs no label.
std::vector<Options::Variation> labelled_if_several(std::vector<Options::Variation> variations) {
  if (variations.size() <= 1) variations = {{"", variations.empty() ? OptionValues() : variations[0].options}};
  return variations;
}

std::optional<Field> passes_of(const Field& scene) {
  const auto output = scene.find("output");
  return output ? output->find("passes") : std::nullopt;
}

std::string read_name(const Field& field) {
  const std::string& name = field.string();
  if (name.empty() || name.size() > 200 || name[0] == '.' || printable(name) != name ||
      name.find_first_of("/\\:*?\"<>|") != std::string::npos) {
    field.expected("a name for a file: up to 200 bytes, with no leading dot and none of / \\ : * ? \" < > |");
  }
  return name;
}

}  // namespace

PictureSet::PictureSet(OptionValues options, const Json& document) : options_(std::move(options)) {
  const Field scene(document);
  const auto own = scene.find("views") ? scene.find("views") : passes_of(scene);
  document_ = own ? with_member(document, "views", {}) : document;
  Options asked = with_options({}, options_);
  if (!asks_for_a_set(asked) && scene.find("output")) {
    asked = with_options(read_settings(scene), options_);
    if (own && asks_for_a_set(asked)) own->fail("this can't go with the output's sizes, views, turntable or facts");
  }
  is_video_ = asked.output.format == ImageFormat::webm || asked.output.format == ImageFormat::gif;
  if (is_video_) {
    turntable_ = std::exchange(asked.turntable, 0);
    if (turntable_ == 0 && !asked.model.animation && !scene.find("animation")) {
      const std::string fault = fmt::format("{} is for a video; add turntable, or animation with a name or 0",
                                            file_ending(asked.output.format));
      if (!options_.contains("format")) scene.require("output").require("format").fail("{}", fault);
      throw Error(ErrorCode::invalid_option, "format: {}", fault);
    }
  }
  if (asks_for_a_set(asked)) {
    add_variations(asked);
  } else if (own && !is_video_) {
    add_own_views(scene);
  }
}

void PictureSet::add_variations(const Options& asked) {
  const auto add = [&](const Options::Variation& view, const std::string& ending, int frames) {
    for (auto [label, options] : labelled_if_several(asked.sizes)) {
      label.insert(0, view.label + (view.label.empty() || label.empty() ? "" : "."));
      options.insert(view.options.begin(), view.options.end());
      options["format"] = ending;
      views_.push_back({fmt::format("{}.{}", label.empty() ? plain_name : label, ending), {}, {}, options, frames});
    }
  };
  for (const auto& view : labelled_if_several(asked.views)) add(view, std::string(file_ending(asked.output.format)), 0);
  if (asked.turntable > 0) add({"turntable"}, "webp", asked.turntable);
  if (asked.facts) summary_ = Summary::facts;
}

void PictureSet::add_own_views(const Field& scene) {
  summary_ = Summary::index;
  Options read;
  if (const auto passes = passes_of(scene); passes && !options_.contains("pass")) {
    scene.require("output").forbid_beside("passes", {"pass"});
    if (passes->size() == 0) passes->expected("at least one pass");
    for (size_t i = 0; i < passes->size(); ++i) {
      read_option((*passes)[i], find_option("pass"), read);
      if (std::ranges::count(passes_, read.output.pass) == 0) passes_.push_back(read.output.pass);
    }
  }

  const auto views = scene.find("views");
  if (!views) {
    views_.push_back({"view"});
    return;
  }
  if (views->size() == 0) views->expected("at least one view");
  if (views->size() > limits::views) {
    throw Error(ErrorCode::limit_exceeded, "there are {} views; the limit is {}", views->size(), limits::views)
        .at(views->pointer());
  }
  std::set<std::string> names;
  for (size_t i = 0; i < views->size(); ++i) {
    const Field view = (*views)[i];
    view.allow_keys({"name", "camera", "patch"});
    const auto name = view.find("name");
    const View& added =
        views_.emplace_back(View{name ? read_name(*name) : std::to_string(i), view.find("camera"), view.find("patch")});
    if (!names.insert(lower_case(added.name)).second)
      name.value_or(view).fail("two views are named {}", quote(added.name));
    if (added.camera) read_camera_key(*added.camera, read);
    if (added.patch) added.patch->size();
  }
}

Scene PictureSet::scene(const View& view, SceneReader& reader, Warnings& warnings) const {
  const std::optional<Field>&camera = view.camera, &patch = view.patch;
  Json document = patch ? apply_patch(document_, *patch) : document_;
  if (camera && document.object()) document = with_member(document, "camera", camera->json());
  try {
    return reader.read(document, options_, warnings);
  } catch (const Error& error) {
    if (!patch) throw;
    // The mistake may be the scene's own.
    reader.read(document_, options_, warnings);
    throw Error(error.code(), "after this patch, at {}: {}", quote(error.pointer().value_or("")), error.what())
        .at(patch->pointer());
  }
}

std::string PictureSet::suffix(std::string_view name) {
  const bool is_plain = name.substr(0, name.rfind('.')) == plain_name;
  return is_plain ? std::string(name.substr(plain_name.size())) : fmt::format(".{}", name);
}

}  // namespace farframe
