#include "server/api/replies.h"

#include <algorithm>

#include "base/text.h"
#include "protocol/problem.h"

namespace farframe {

net::Chunk to_chunk(Bytes bytes) {
  return {bytes.view(), std::make_shared<const Bytes>(bytes)};
}

net::Response content_reply(std::string media_type, Bytes content, int status) {
  return {status, {{"Content-Type", std::move(media_type)}}, to_chunk(std::move(content))};
}

net::Response json_reply(const Json& json, int status) {
  return content_reply("application/json", Bytes(json.dump(2) + "\n"), status);
}

net::Response error_reply(const Error& error) {
  net::Response response =
      content_reply("application/problem+json", Bytes(to_json(error).dump() + "\n"), http_status(error.code()));
  if (response.status == 429 || response.status == 503) response.headers.emplace_back("Retry-After", "1");
  return response;
}

net::Response picture_reply(const Result& picture) {
  constexpr size_t longest_warnings = 2000;
  const auto& [content, about] = picture;
  net::Response response = content_reply(about.media_type, content);
  std::string timings;
  for (const auto& [stage, milliseconds] : about.timings) {
    timings += fmt::format("{}{};dur={:.2f}", timings.empty() ? "" : ", ", stage, milliseconds);
  }
  response.headers.emplace_back("Server-Timing", timings);
  if (!about.warnings.list().empty()) {
    response.headers.emplace_back("Farframe-Warnings", to_json(about.warnings, longest_warnings).dump());
  }
  return response;
}

net::Response zip_reply(std::string_view name, std::function<Async<>(net::BodyWriter&)> stream) {
  const std::string disposition = fmt::format("attachment; filename=\"{}\"", name);
  return {200, {{"Content-Type", "application/zip"}, {"Content-Disposition", disposition}}, {}, std::move(stream)};
}

OptionValues query_options(const net::Request& request) {
  OptionValues options;
  for (const auto& [name, value] : request.query) {
    if (!options.emplace(name, value).second)
      throw Error(ErrorCode::invalid_option, "the option {} is given twice", quote(name));
  }
  return options;
}

OptionValues query_options(const net::Request& request, std::initializer_list<std::string_view> known) {
  for (const auto& [name, value] : request.query) {
    if (std::ranges::find(known, name) == known.end())
      throw Error(ErrorCode::invalid_option, "unknown option {}; {}", quote(name), suggest(name, known));
  }
  return query_options(request);
}

}  // namespace farframe
