#pragma once

#include <memory>

#include "renderer/renderer.h"

namespace farframe {

// What finds the visible triangles.
enum class Visibility { cpu, gl };

// It shades with the current GL context, which must outlive it.
std::unique_ptr<Renderer> make_cpu_renderer(Visibility visibility);

}  // namespace farframe
