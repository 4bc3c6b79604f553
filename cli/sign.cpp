#include "base/text.h"
#include "cli/commands.h"
#include "server/api/access/secrets.h"
#include "server/api/replies.h"
#include "server/net/http.h"

namespace farframe {

int SignCommand::run() const {
  const std::vector<std::string> keys = access.read_signing_keys();
  if (keys.empty())
    throw Error(ErrorCode::invalid_option,
                "there is no key to sign with; set FARFRAME_SIGNING_KEY or --signing-key-file");

  // Any address and prefix before the path are kept, and are not signed.
  const std::string_view typed = trim(path);
  const size_t start = typed.substr(0, typed.find('?')).rfind("v1/assets/");
  std::string base(typed.substr(0, start == std::string_view::npos ? 0 : start));
  net::Request request;
  try {
    net::parse_target("/" + std::string(typed.substr(base.size())), request);
  } catch (const net::BadRequest& error) {
    throw Error(ErrorCode::invalid_option, "{}", error.what());
  }
  if (base.ends_with('/')) base.pop_back();
  if (const auto public_url = access.read_public_url(); public_url && base.empty()) base = public_url->url();

  if (lifetime) {
    std::erase_if(request.query, [](const auto& parameter) { return parameter.first == "expires"; });
    request.query.emplace_back("expires", std::to_string(unix_now() + *lifetime));
  }
  const std::string url = sign_url(request, keys.front());
  // Better now than on the shop's page.
  OptionValues options = query_options(request);
  for (const char* name : {"expires", "signature"}) options.erase(name);
  check_options(options, request.path.ends_with("/stream") ? Use::stream : Use::stored);
  fmt::print("{}{}\n", base, url);
  return exit_done;
}

}  // namespace farframe
