#pragma once

#include "server/api/access/access.h"
#include "server/api/places.h"
#include "server/api/routes/example_previews.h"
#include "server/api/shared_renders.h"
#include "server/api/stored_conversions.h"
#include "server/api/stream/deletion_watch.h"
#include "server/api/stream/open_streams.h"
#include "server/api/uploads.h"
#include "server/batch/batch_runner.h"
#include "server/net/listener.h"
#include "server/pool/pool.h"
#include "server/pool/stream_workers.h"

namespace farframe {

struct ServiceConfig {
  size_t largest_body = size_t{4} << 30;
  size_t upload_budget = 0;  // For all bodies in flight.
  size_t most_stored = SIZE_MAX;
  size_t cache_size = size_t{1} << 30;
  size_t most_streams = 64;
  size_t stream_workers = 4;
  size_t largest_message = size_t{64} << 20;
  size_t message_rate = 1000;  // In a second, on one stream.
  std::string queue;           // The address of a NATS server, if there is one.
};

// What the routes share.
struct Service {
  ServiceConfig config;
  EventLoop& loop;
  Pool& pool;
  Store& store;
  const net::ListenerConfig& network;
  const Access& access;
  Uploads uploads{loop, config.largest_body, config.upload_budget};
  SharedRenders renders{loop, store};
  StoredConversions conversions{loop, store, pool.supervisor()};
  BatchRunner batches{loop, pool, store, config.queue};
  Places large_batch_uploads{4, "large batches are being accepted"},
      batch_downloads{32, "batches are being downloaded"};
  StreamWorkers stream_workers{loop, pool, config.stream_workers};
  OpenStreams streams{config.most_streams};
  Async<> deletion_watch = watch_for_deletions(*this);
  ExamplePreviews previews{loop, pool};
};

// A request that a route has matched.
struct Call {
  Service& service;
  const net::Request& request;
  net::BodyReader& body;  // Unpacked, if it is gzipped.
  std::string id;         // What stood for the "*" in the route's path.
  std::optional<Grant> grant;
};

}  // namespace farframe
