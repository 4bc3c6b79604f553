#include "protocol/looks.h"

#include <algorithm>

#include "base/limits.h"
#include "base/scoped_value.h"

namespace farframe {
namespace {

// The picture is drawn whole and then reduced, which takes four bytes for each of these.
constexpr size_t most_supersampled_pixels = size_t{8192} * 8192;

// The studio's light and the automatic camera go by the look itself.
const std::map<Look, OptionValues> looks{
    {Look::studio, {}},
    {Look::product, {{"shadows", "true"}, {"ambient_occlusion", "true"}, {"ground", "true"}, {"supersample", "2"}}},
    {Look::technical, {{"edges", "true"}, {"finish", "paper"}}},
    {Look::clay, {{"finish", "clay"}}},
};

void set_unless_given(Options& options, const Option& option, std::string_view value) {
  if (is_given(options, option.name)) return;
  const ScopedValue still_not_given(options.given, options.given);
  option.set(options, value);
}

bool can_draw(size_t width, size_t height, size_t factor) {
  return factor == 1 || (std::max(width, height) * factor <= limits::picture_side &&
                         width * height * factor * factor <= most_supersampled_pixels);
}

}  // namespace

void use_look(Options& options, Look look) {
  for (const auto& [name, value] : looks.at(options.look))
    set_unless_given(options, find_option(name), find_option(name).default_value);
  options.look = look;
  for (const auto& [name, value] : looks.at(look)) set_unless_given(options, find_option(name), value);
}

void limit_supersampling(Options& options) {
  Output& output = options.output;
  if (!is_given(options, "supersample")) {
    // It may have been lowered for another size.
    const Option& supersample = find_option("supersample");
    const OptionValues& look = looks.at(options.look);
    const auto own = look.find("supersample");
    // At high fidelity the rays are shared among the finer pixels, so it costs little more.
    set_unless_given(options, supersample,
                     own != look.end()       ? own->second
                     : options.high_fidelity ? "2"
                                             : supersample.default_value);
    while (!can_draw(output.width, output.height, output.supersample)) --output.supersample;
    return;
  }
  const auto check = [&](int width, int height) {
    if (can_draw(width, height, output.supersample)) return;
    throw Error(ErrorCode::limit_exceeded,
                "supersample: the picture would be drawn at {} by {} pixels; the limit is {} on a side and {} in all",
                width * output.supersample, height * output.supersample, limits::picture_side,
                most_supersampled_pixels);
  };
  if (options.sizes.empty()) check(output.width, output.height);
  for (const Options::Variation& size : options.sizes) check(std::stoi(size.label), std::stoi(size.label));
}

}  // namespace farframe
