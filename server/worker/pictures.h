#pragma once

#include <chrono>
#include <map>

#include "protocol/json/json.h"
#include "renderer/renderer.h"

namespace farframe {

using Timings = std::vector<std::pair<std::string, double>>;  // Milliseconds, by stage.

class Stopwatch {
 public:
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::milli>(now - std::exchange(last_, now)).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

std::string encode_image(const Image& image, ImageFormat format, int quality);

// The pass that the scene's settings name, as a picture for a person to look at.
Image draw_image(Renderer& renderer, const Shot& shot, Warnings& warnings);

// A file for each pass, in the format that the scene's settings name. Adds "draw" and "encode" to the timings.
std::vector<std::string> make_pictures(Renderer& renderer, const Shot& shot, std::span<const Pass> passes,
                                       Warnings& warnings, Timings& timings);

// The one picture that the scene's settings ask for.
std::string make_picture(Renderer& renderer, const Scene& scene, Warnings& warnings, Timings& timings);

// A view's members in views.json: its size, and its camera in OpenCV's conventions.
Json::Object describe_camera(const Shot& shot);

// Adds the name that goes with each id in the shot. It is empty for a node that has none.
void collect_ids(const Shot& shot, std::map<uint32_t, std::string>& names);

}  // namespace farframe
