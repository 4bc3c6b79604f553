#include "server/api/router.h"

#include "base/text.h"
#include "protocol/problem.h"
#include "server/api/access/access.h"
#include "server/api/gzip_body.h"
#include "server/api/monitoring/recorders.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"

namespace farframe {
namespace {

struct Route {
  std::string_view method;
  std::string_view path;  // A "*" stands for one part.
  Async<net::Response> (*answer)(const Call&);
};

constexpr Route route_table[] = {
    {"POST", "/v1/render", routes::render},
    {"POST", "/v1/assets", routes::add_asset},
    {"GET", "/v1/assets", routes::list_assets},
    {"GET", "/v1/assets/*", routes::get_asset},
    {"DELETE", "/v1/assets/*", routes::delete_asset},
    {"GET", "/v1/assets/*/content", routes::download_asset},
    {"GET", "/v1/assets/*/parts", routes::get_parts},
    {"GET", "/v1/assets/*/render", routes::render_asset},
    {"GET", "/v1/assets/*/stream", routes::stream},
    {"POST", "/v1/assets/*/links", routes::make_links},
    {"GET", "/v1/stream", routes::stream},
    {"POST", "/v1/session", routes::sign_in},
    {"DELETE", "/v1/session", routes::sign_out},
    {"GET", "/v1/examples", routes::list_examples},
    {"GET", "/v1/examples/*", routes::get_example},
    {"GET", "/v1/examples/*/preview", routes::preview_example},
    {"POST", "/v1/batches", routes::add_batch},
    {"GET", "/v1/batches", routes::list_batches},
    {"GET", "/v1/batches/*", routes::get_batch},
    {"DELETE", "/v1/batches/*", routes::delete_batch},
    {"GET", "/v1/batches/*/results.zip", routes::batch_results},
    {"GET", "/v1/info", routes::info},
    {"GET", "/healthz", routes::health},
    {"GET", "/readyz", routes::readiness},
    {"GET", "/metrics", routes::metrics},
    {"GET", "/openapi.json", routes::openapi},
};

// What stands for the pattern's "*", if the path fits it.
std::optional<std::string_view> match(std::string_view pattern, std::string_view path) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == path ? std::optional("") : std::nullopt;
  if (path.size() < pattern.size() || !path.starts_with(pattern.substr(0, star)) ||
      !path.ends_with(pattern.substr(star + 1))) {
    return std::nullopt;
  }
  const std::string_view part = path.substr(star, path.size() - pattern.size() + 1);
  return part.find('/') == std::string_view::npos ? std::optional(part) : std::nullopt;
}

}  // namespace

Async<net::Response> Router::answer(const net::Request& received, net::BodyReader& body) {
  const Access::Admission admitted = service_.access.admit(received);
  const net::Request& request = admitted.request;
  routes::check_admission(request);
  if (admitted.answer) co_return *admitted.answer;
  const std::string_view method = request.method == "HEAD" ? "GET" : std::string_view(request.method);
  std::string allowed;
  std::vector<std::string_view> paths;
  for (const Route& route : route_table) {
    if (paths.empty() || paths.back() != route.path) paths.push_back(route.path);
    const auto id = match(route.path, request.path);
    if (!id) continue;
    if (route.method == method) {
      std::unique_ptr<net::BodyReader> unpacked;
      if (method == "POST" && has_gzip_body(request))
        unpacked = gzip_reader(body, service_.loop, service_.config.largest_body);
      const Call call{service_, request, unpacked ? *unpacked : body, std::string(*id), admitted.grant};
      co_return co_await route.answer(call);
    }
    allowed.append(allowed.empty() ? "" : ", ").append(route.method == "GET" ? "GET, HEAD" : route.method);
  }
  if (auto file = routes::viewer_file(request)) {
    if (method == "GET") co_return *file;
    allowed = "GET, HEAD";
  }
  if (allowed.empty())
    throw Error(ErrorCode::not_found, "there is nothing at {}; {}", quote(request.path), suggest(request.path, paths));
  net::Response response = error_reply(
      Error(ErrorCode::method_not_allowed, "{} takes {}, not {}", quote(request.path), allowed, quote(request.method)));
  response.headers.emplace_back("Allow", allowed);
  co_return response;
}

net::Response Router::explain_exception() {
  try {
    throw;
  } catch (const net::BadRequest& error) {
    return error_reply(Error(ErrorCode::bad_request, "{}", error.what()));
  } catch (const std::exception&) {
    return error_reply(current_error());
  }
}

void Router::finish(const net::Request& request, net::Response& response) {
  response.headers.emplace_back("X-Content-Type-Options", "nosniff");
  service_.access.finish(request, response);
}

std::unique_ptr<net::RequestObserver> Router::observe(const net::Request& request, std::string client) {
  const std::string_view path = service_.access.local_path(request.path);
  for (const Route& route : route_table) {
    if (match(route.path, path)) return record_request(request, route.path, std::move(client));
  }
  return record_request(request, routes::is_viewer_file(path) ? "viewer" : "unknown", std::move(client));
}

}  // namespace farframe
