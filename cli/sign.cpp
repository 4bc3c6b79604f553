#include "base/text.h"
#include "cli/commands.h"
#include "server/api/access/secrets.h"
#include "server/net/http.h"

namespace farframe {

int SignCommand::run() const {
  const std::vector<std::string> keys = access.read_signing_keys();
  const std::string key = keys.empty() ? read_kept_signing_key(data_dir) : keys.front();
  if (key.empty()) {
    throw Error(ErrorCode::invalid_option,
                "there is no key to sign with in \"{}\"; give this command the server's --data-dir, --signing-key-file "
                "or FARFRAME_SIGNING_KEY",
                data_dir);
  }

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
  fmt::print("{}{}\n", base, sign_url(request, key));
  return exit_done;
}

}  // namespace farframe
