#pragma once

#include "protocol/options.h"
#include "protocol/stream/client_messages.h"
#include "renderer/scene/shot.h"

// How a stream's options change, and what that does to its camera.
namespace farframe {

// Throws as a query with the result would, and for an option that is settled when a stream opens.
OptionValues changed_options(OptionValues options, const stream::NewOptions& changes);

bool differ_only_in(OptionValues before, OptionValues after, std::initializer_list<const char*> names);
// If so, a scene that could be read with the first options is sure to be good with the second.
bool only_moves_sliders(const OptionValues& before, const OptionValues& after);

bool names_camera_option(const stream::NewOptions& changes);
void drop_camera_options(OptionValues& options);

// Whether it leaves anything to be fitted to the scene.
bool is_automatic(const Camera& camera);

// An automatic camera with the shot's direction, lens and margins, except where `given` has keys of its own.
Camera camera_to_fit(const Shot& shot, const Json& given);

}  // namespace farframe
