#pragma once

#include "server/loop/async.h"

namespace farframe {

struct Service;

// Tells streams and workers when an asset that they hold has left the store. It keeps asking the store, since any
// replica may have deleted it.
Async<> watch_for_deletions(Service& service);

}  // namespace farframe
