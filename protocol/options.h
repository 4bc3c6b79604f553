#pragma once

#include <functional>
#include <map>
#include <span>

#include "protocol/json/json.h"
#include "renderer/scene/scene.h"

namespace farframe {

// As they would stand in a query. Every way in is brought to this form, and a job needs nothing else.
using OptionValues = std::map<std::string, std::string>;

// What the options come to: a picture's settings, and what else a request may ask for.
struct Options : Settings {
  // One of `sizes` or of `views`: its part of a file's name, and the options that make it.
  struct Variation {
    std::string label;
    OptionValues options;
  };

  Options(Settings settings = {}) : Settings(std::move(settings)) {}

  std::vector<Variation> sizes, views;
  int turntable = 0;  // Frames.
  bool facts = false;
  bool adaptive = true;
  bool decodes_vp9 = false;
  int window = 2;  // Frames that a stream's client may leave unacknowledged.
};

// What a request is for.
enum class Use {
  upload,  // Pictures of a file that comes with it: POST /v1/render, or `farframe render`.
  stored,  // Pictures of assets, singly or in a batch.
  thumbnails,
  stream,
  facts,  // GET /v1/assets/ID, or `farframe info`.
};

// One row of the table from which come the flags, queries, scene keys, batch options, schemas and help.
struct Option {
  enum class Form { single, on_or_off, list, color };
  // Where its key is in a scene. One that is for `model` nodes may also stand at the top, for all of them.
  enum class Place { none, top, output, camera, model };

  std::string_view name, default_value, help;
  unsigned uses;  // A bit for each Use in which it has a meaning.
  Place place;
  Form form;
  Json::Object schema;  // Of its values.
  // Throws an Error that says what was expected.
  std::function<void(Options&, std::string_view value)> set;

  bool is_for(Use use) const { return (uses >> static_cast<int>(use) & 1) != 0; }
  bool is_in(Place where) const { return place == where || (place == Place::model && where == Place::top); }
};

std::span<const Option> all_options();

// Throws `invalid_option`, with the nearest name.
const Option& find_option(std::string_view name);

// Whether a request or a scene asked for the option, even if at its default.
bool is_given(const Settings& settings, std::string_view name);

// Throws `invalid_option` or `limit_exceeded`, naming the option.
Options with_options(Options options, const OptionValues& values);
// The same from the defaults, but it also refuses what has no meaning for this use. Each way in calls it.
Options check_options(const OptionValues& values, Use use);

int parse_frames(std::string_view text);
std::string_view pass_name(Pass pass);
std::string_view media_type(ImageFormat format);
std::string_view file_ending(ImageFormat format);

}  // namespace farframe
