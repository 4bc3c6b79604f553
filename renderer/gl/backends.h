#pragma once

#include "renderer/gl/context.h"

namespace farframe::gl {

std::unique_ptr<Context> open_egl(bool on_gpu);
std::unique_ptr<Context> open_osmesa();

// Opens a library for the life of the process, since unloading a GL driver is not safe.
void* open_library(const char* name, const std::string& remedy);

// Fills the function table for the current context, and notes its device and version.
void attach(Context& context, void* (*find_function)(const char*));

}  // namespace farframe::gl
