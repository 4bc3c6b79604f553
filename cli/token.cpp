#include "cli/commands.h"
#include "server/api/access/sessions.h"

namespace farframe {

int TokenCommand::run() const {
  const std::optional<WebAddress> public_url = access.read_public_url();
  std::string token = access.read_token();
  if (token.empty()) token = read_kept_token(data_dir);
  if (token.empty()) {
    throw Error(ErrorCode::not_found,
                "there is no token in \"{}\". A server makes one there when it is started beyond loopback or with "
                "--public-url; otherwise give this command the server's --data-dir, --token-file or FARFRAME_TOKEN",
                data_dir);
  }
  const bool needs_brackets = listener.host.find(':') != std::string::npos && !listener.host.starts_with('[');
  const std::string host = needs_brackets ? "[" + listener.host + "]" : listener.host;
  const std::string url =
      public_url ? public_url->url() : url_from_this_machine(fmt::format("http://{}:{}", host, listener.port));
  // A browser sends no server what follows the #.
  fmt::print("{}\n{}/sign-in/#ticket={}\n", token, url, make_ticket(token));
  return exit_done;
}

}  // namespace farframe
