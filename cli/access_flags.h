#pragma once

#include "server/api/access/access.h"
#include "server/net/listener.h"
#include "server/store/folder/data_folder.h"

namespace farframe {

// As they were given. An empty one is unset. The functions throw `invalid_option`, and never quote a secret.
struct AccessFlags {
  std::string token, token_file, public_url, signing_key_file;
  std::vector<std::string> signing_keys, origins;
  bool no_auth = false;

  // From --token or --token-file. Empty if neither is set.
  std::string read_token() const;
  std::vector<std::string> read_signing_keys() const;
  std::optional<WebAddress> read_public_url() const;
};

// What a server made in this data folder, or empty.
std::string read_kept_token(const std::filesystem::path& data_dir);
std::string read_kept_signing_key(const std::filesystem::path& data_dir);

// Makes a signing key if none is given, and a token if the server needs one and has none.
Access open_access(const AccessFlags& flags, const net::ListenerConfig& listener, const DataFolder& folder);

// Logs who can use the server, and the command that prints its token.
void log_access(const AccessFlags& flags, const Access& access, const DataFolder& folder, const std::string& url);

// A listener's URL, with loopback in place of "every address".
std::string url_from_this_machine(std::string url);

}  // namespace farframe
