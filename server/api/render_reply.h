#pragma once

#include <variant>

#include "server/net/http.h"
#include "server/pool/pool.h"

namespace farframe {

// A single picture, or a reply that sends a zip of many files while the worker makes more. That holds the task's place.
using Rendered = std::variant<Result, net::Response>;

// Ends as soon as the picture, or the first of many files, is made.
Async<Rendered> run_render(Pool& pool, Task task);
net::Response render_reply(Rendered rendered);

}  // namespace farframe
