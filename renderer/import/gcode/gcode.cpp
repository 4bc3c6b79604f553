#include "renderer/import/gcode/gcode.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/geometry/beads/layers.h"
#include "renderer/geometry/submeshes.h"
#include "renderer/import/gcode/guesses.h"
#include "renderer/import/gcode/printer.h"
#include "renderer/import/reader.h"
#include "renderer/import/text_scanner.h"

namespace farframe {
namespace gcode {
namespace {

// Reading the numbers takes most of the time, and any piece can be read by itself. Only the printer must go in order.
// So while it runs through one batch of pieces, the other threads read the next.
void run_through(std::string_view text, Printer& printer) {
  constexpr size_t batch_size = 16;
  const std::vector<std::string_view> pieces = split_at_lines(text);
  std::vector<Commands> read(2 * batch_size);
  for (size_t start = 0; start < pieces.size() + batch_size; start += batch_size) {
    parallel_for(1 + batch_size, [&](size_t task) {
      if (task > 0) {
        if (const size_t i = start + task - 1; i < pieces.size()) read[i % read.size()].read(text, pieces[i]);
        return;
      }
      for (size_t i = start - std::min(start, batch_size); i < std::min(start, pieces.size()); ++i)
        printer.run(read[i % read.size()], static_cast<double>(i + 1) / static_cast<double>(pieces.size()));
    });
  }
}

std::vector<Body> print_bodies(std::string_view text, const ObjectNames& names) {
  const SlicerSettings settings = read_settings(text);
  // If a file holds nothing but what is left out, as a calibration pattern may, that is what it prints.
  for (const bool keeps_all : {false, true}) {
    Bodies sorter(names, keeps_all);
    Printer printer(settings, sorter, std::min(most_lines, lines_in_any_file + lines_per_byte * text.size()));
    run_through(text, printer);
    std::vector<Body> bodies = sorter.take();
    if (bodies.empty() && printer.has_left_out_any()) continue;
    if (bodies.empty()) break;
    if (bodies.size() == 1 && !sorter.has_roles() && drop_purge_line_and_skirt(bodies[0].toolpath) &&
        !printer.has_stated_heights())
      rest_on_bed(bodies[0].toolpath);
    if (printer.has_derived_widths()) mend_widths(bodies, printer.has_guessed_diameter());
    return bodies;
  }
  throw Error(ErrorCode::empty_model, "the G-code extrudes nothing, so there is no print to draw");
}

// Filaments that have no colour are told apart, if the print uses several.
void give_colors(std::span<Body> bodies) {
  const Color palette[] = {from_srgb8(0x7f, 0x9c, 0xc0), from_srgb8(0xe0, 0x8a, 0x3c), from_srgb8(0x62, 0xa8, 0x6c),
                           from_srgb8(0xc8, 0x55, 0x5a), from_srgb8(0x9a, 0x7c, 0xc0), from_srgb8(0xd8, 0xc8, 0x58)};
  const Body::Filament first = bodies[0].filaments[0];
  const auto differs = [&](const Body::Filament& other) { return other.tool != first.tool || other.color; };
  if (std::ranges::none_of(bodies, [&](const Body& body) { return std::ranges::any_of(body.filaments, differs); }))
    return;
  for (Body& body : bodies) {
    for (Body::Filament& filament : body.filaments)
      filament.color = filament.color.value_or(palette[filament.tool % std::size(palette)]);
  }
}

Part part_of(Body& body, Warnings& warnings) {
  Mesh& toolpath = body.toolpath;
  if (toolpath.positions.capacity() > 2 * toolpath.positions.size()) {
    toolpath.positions.shrink_to_fit();
    toolpath.beads.shrink_to_fit();
    toolpath.indices.shrink_to_fit();
  }
  Material material{.color = body.filaments[0].color, .roughness = 0.45f};
  if (std::ranges::any_of(body.filaments, [&](const Body::Filament& other) { return other.color != material.color; })) {
    toolpath.colors.reserve(toolpath.positions.size());
    for (size_t i = 1; i <= body.filaments.size(); ++i) {
      const size_t end = i < body.filaments.size() ? body.filaments[i].first_vertex : toolpath.positions.size();
      toolpath.colors.resize(end, body.filaments[i - 1].color.value_or(Color(1)));
    }
    material.color.reset();
  }
  return {finish_mesh(std::move(toolpath), warnings), std::make_shared<const Material>(std::move(material))};
}

// The heights of all the parts' layers, in order.
std::vector<float> distinct_heights(std::span<const std::vector<ToolpathLayer>> layers) {
  std::vector<float> all, distinct;
  for (const std::vector<ToolpathLayer>& of_part : layers) {
    for (const ToolpathLayer& layer : of_part) all.push_back(layer.top);
  }
  std::ranges::sort(all);
  for (const float height : all) {
    if (distinct.empty() || height - distinct.back() >= same_height) distinct.push_back(height);
  }
  return distinct;
}

MeshPtr printed_below(const Mesh& toolpath, std::span<const ToolpathLayer> layers, float height, Warnings& warnings) {
  std::vector<ToolpathLayer::Run> runs;
  for (const ToolpathLayer& layer : layers) {
    if (layer.top < height) runs.insert(runs.end(), layer.runs.begin(), layer.runs.end());
  }
  std::ranges::sort(runs, {}, &ToolpathLayer::Run::first);
  Mesh lower = toolpath.without_vertices();
  for (const auto [first, end] : runs) {
    // A run's vertices follow one another, as its lines do.
    const uint32_t low = toolpath.indices[size_t{2} * first], high = toolpath.indices[size_t{2} * end - 1] + 1;
    for (size_t corner = size_t{2} * first; corner < size_t{2} * end; ++corner)
      lower.indices.push_back(toolpath.indices[corner] - low + static_cast<uint32_t>(lower.positions.size()));
    const auto copy = [&](const auto& values, auto& copies) {
      if (!values.empty()) copies.insert(copies.end(), values.begin() + low, values.begin() + high);
    };
    for_each_attribute(copy, toolpath, lower);
  }
  return finish_mesh(std::move(lower), warnings);
}

bool is_command(std::string_view word) {
  return word.size() > 1 && std::string_view("gmtn").find(lower_case(word[0])) != std::string_view::npos &&
         word[1] >= '0' && word[1] <= '9';
}

// Such as Klipper's PRINT_START.
bool is_macro(std::string_view word) {
  return word.find('_') != std::string_view::npos &&
         lower_case(word).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

}  // namespace

Model read_print(std::string_view text, const ModelOptions& options, const ObjectNames& names) {
  std::vector<Body> bodies = print_bodies(text, names);
  give_colors(bodies);
  Model model{.unit = "millimeter", .up = Axis::z};
  std::vector<Part> parts;
  std::vector<std::vector<ToolpathLayer>> layers;
  for (Body& body : bodies) {
    parts.push_back(part_of(body, model.warnings));
    layers.push_back(find_layers(*parts.back().mesh));
  }
  const std::vector<float> heights = distinct_heights(layers);
  model.layers = heights.size();
  const size_t shown = options.layer ? std::max(1, *options.layer) : heights.size();

  const auto measures = std::make_shared<const StatedMeasures>(StatedMeasures{
      .no_volume_reason = "a toolpath has no closed surface; measure the model that it was sliced from"});
  Node root;
  for (size_t i = 0; i < parts.size(); ++i) {
    // An object that has not begun by then keeps its number.
    if (shown < heights.size())
      parts[i].mesh = printed_below(*parts[i].mesh, layers[i], heights[shown], model.warnings);
    root.children.push_back(share({.name = bodies[i].name, .parts = {parts[i]}, .measures = measures}));
  }
  model.root = share(std::move(root));
  return model;
}

}  // namespace gcode

// Thumbnails and settings may fill many lines of comments before the first command.
bool is_gcode(std::string_view text) {
  constexpr int enough = 3, most_macros = 100;
  if (!is_plain_text(text.substr(0, 2048))) return false;
  for (const char* start : {";FLAVOR:", "; generated by ", "; HEADER_BLOCK_START", ";START_OF_HEADER"}) {
    if (text.starts_with(start)) return true;
  }
  int commands = 0, macros = 0;
  TextScanner scanner(text);
  for (scanner.skip_empty_lines(); !scanner.at_end() && commands < enough; scanner.next_line()) {
    const std::string_view word = scanner.word().substr(0, 64);
    if (word.find_first_of(";(%") == 0) continue;
    if (gcode::is_command(word)) {
      ++commands;
    } else if (!gcode::is_macro(word) || ++macros > most_macros) {
      return false;
    }
  }
  return commands == enough;
}

Model read_gcode(const ModelFile& file) {
  return gcode::read_print(file.bytes.view(), file.options);
}

}  // namespace farframe
