#pragma once

#include "server/net/http.h"
#include "server/pool/pool.h"

namespace farframe {

// Submits a render, and calls one of the two: `on_outcome` with a single picture or an error, or `on_zip` as soon as
// the first of many files is made. The reply's stream holds the task's place too.
[[nodiscard]] std::shared_ptr<void> start_render(Pool& pool, Task task, std::function<void(Outcome)> on_outcome,
                                                 net::Exchange::Reply on_zip);

// Replies with whichever it turns out to be.
[[nodiscard]] std::shared_ptr<void> start_render(Pool& pool, Task task, const net::Exchange::Reply& reply);

}  // namespace farframe
