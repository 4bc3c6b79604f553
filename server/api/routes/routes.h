#pragma once

#include "server/api/service.h"

// Each route is one coroutine. What it throws becomes the reply, and a client that goes destroys it where it waits.
namespace farframe::routes {

Async<net::Response> render(const Call& call);

Async<net::Response> add_asset(const Call& call);
Async<net::Response> list_assets(const Call& call);
Async<net::Response> get_asset(const Call& call);
Async<net::Response> get_parts(const Call& call);
Async<net::Response> download_asset(const Call& call);
Async<net::Response> delete_asset(const Call& call);
Async<net::Response> render_asset(const Call& call);

Async<net::Response> stream(const Call& call);

Async<net::Response> make_links(const Call& call);
Async<net::Response> sign_in(const Call& call);
Async<net::Response> sign_out(const Call& call);

bool is_viewer_file(std::string_view path);
// Empty unless the viewer has a file at the request's path.
std::optional<net::Response> viewer_file(const net::Request& request);
Async<net::Response> list_examples(const Call& call);
Async<net::Response> get_example(const Call& call);
Async<net::Response> preview_example(const Call& call);

Async<net::Response> add_batch(const Call& call);
Async<net::Response> list_batches(const Call& call);
Async<net::Response> get_batch(const Call& call);
Async<net::Response> delete_batch(const Call& call);
Async<net::Response> batch_results(const Call& call);

// Throws if the server is too crowded to take the request, or is stopping. Health checks always pass.
void check_admission(const net::Request& request);
Async<net::Response> health(const Call& call);
Async<net::Response> readiness(const Call& call);
Async<net::Response> info(const Call& call);
Async<net::Response> metrics(const Call& call);
Async<net::Response> openapi(const Call& call);

}  // namespace farframe::routes
