#include "renderer/import/cad/step/styles.h"

#include <algorithm>

#include "base/text.h"

namespace farframe::step {
namespace {

// Lists of styles are short, and lie four deep. Without a limit, a few shared ones could stand for billions.
std::vector<Item> first_few(const Item& list) {
  std::vector<Item> items;
  for (size_t i = 0; i < std::min<size_t>(list.size(), 6); ++i) items.push_back(list[i]);
  return items;
}

std::optional<Color> read_color(const Item& color) {
  if (color.is("COLOUR_RGB")) {
    const Item rgb = color.attributes_of("COLOUR_RGB", 1);
    glm::dvec3 channels(rgb[0].number(), rgb[1].number(), rgb[2].number());
    // Some programs count to 255.
    if (std::max({channels.r, channels.g, channels.b}) > 2) channels /= 255;
    return from_srgb(clamp(glm::dvec4(channels, 1), 0., 1.));
  }
  const std::string name = lower_case(color.attributes_of("PRE_DEFINED_ITEM", 0)[0].text());
  return parse_color(name == "green" ? "lime" : name);
}

std::optional<Color> read_side_style(const Item& side) {
  std::optional<Color> fill, rendered;
  double transparency = 0;
  for (const Item& style : first_few(side[1])) {
    if (style.is("SURFACE_STYLE_FILL_AREA")) {
      for (const Item& area : first_few(style[0][1])) {
        if (area.is("FILL_AREA_STYLE_COLOUR")) fill = read_color(area[1]);
      }
    } else if (style.is_any({"SURFACE_STYLE_RENDERING", "SURFACE_STYLE_RENDERING_WITH_PROPERTIES"})) {
      rendered = read_color(style[1]);
      for (const Item& property : first_few(style[2])) {
        if (property.is("SURFACE_STYLE_TRANSPARENT")) transparency = property[0].number();
      }
    }
  }
  std::optional<Color> color = fill ? fill : rendered;
  // What is wholly clear would be lost from the picture, and programs disagree about which end that is.
  if (color && transparency > 0 && transparency < 1) color->a = static_cast<float>(1 - transparency);
  return color;
}

std::optional<Color> read_assignment(const Item& assignment) {
  std::optional<Color> color;
  for (const Item& style : first_few(assignment[0])) {
    if (!style.is("SURFACE_STYLE_USAGE") || (color && style[0].word() == "NEGATIVE")) continue;
    if (const std::optional<Color> found = read_side_style(style[1])) color = found;
  }
  return color;
}

}  // namespace

Styles::Styles(const ExchangeFile& file) {
  for (const std::string_view type :
       {"STYLED_ITEM", "OVER_RIDING_STYLED_ITEM", "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM"}) {
    for (const Item& styled : file.all({type})) {
      try {
        add(styled);
      } catch (const Error&) {
        continue;  // The surface is drawn without that colour.
      }
    }
  }
}

void Styles::add(const Item& styled) {
  const Item own = styled.attributes_of("STYLED_ITEM", 1);
  const Item path = styled.attributes_of("CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM", 4)[0];
  for (const Item& assignment : first_few(own[0])) {
    const std::optional<Color> color = read_assignment(assignment);
    if (!color) continue;
    const bool is_of_instance = assignment.is("PRESENTATION_STYLE_BY_CONTEXT") && !own[1].type().ends_with("FACE");
    if (path) {
      // A longer path picks one instance among those of a shared assembly, which can't differ from the others.
      if (path.size() == 1 && !own[1].type().ends_with("FACE")) by_context_[path[0].id()] = *color;
    } else if (is_of_instance) {
      by_context_[assignment[1].id()] = *color;
    } else {
      by_item_[own[1].id()] = *color;
    }
  }
}

std::optional<Color> Styles::find(const Colors& colors, const Item& item) {
  const auto found = item ? colors.find(item.id()) : colors.end();
  return found == colors.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace farframe::step
