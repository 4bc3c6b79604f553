#pragma once

#include "server/api/service.h"

namespace farframe::routes {

using Exchange = std::unique_ptr<net::Exchange>;

Exchange render(const Call& call);

Exchange add_asset(const Call& call);
Exchange list_assets(const Call& call);
Exchange get_asset(const Call& call);
Exchange download_asset(const Call& call);
Exchange delete_asset(const Call& call);
Exchange render_asset(const Call& call);

Exchange stream(const Call& call);

Exchange sign_in(const Call& call);
Exchange sign_out(const Call& call);

// Null unless the viewer has a file at the request's path.
Exchange viewer_file(const net::Request& request);
Exchange list_examples(const Call& call);
Exchange get_example(const Call& call);
Exchange preview_example(const Call& call);

Exchange add_batch(const Call& call);
Exchange list_batches(const Call& call);
Exchange get_batch(const Call& call);
Exchange delete_batch(const Call& call);
Exchange batch_results(const Call& call);

// Throws if the server is too crowded to take the request, or is stopping. Health checks always pass.
void check_admission(const net::Request& request);
Exchange health(const Call& call);
Exchange readiness(const Call& call);
Exchange info(const Call& call);
Exchange metrics(const Call& call);
Exchange openapi(const Call& call);

}  // namespace farframe::routes
