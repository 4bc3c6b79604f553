#include "cli/access_flags.h"

#include <algorithm>

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

// One that a server makes for itself, and keeps in its data folder.
struct KeptSecret {
  std::string_view file, name, flag;
};
constexpr KeptSecret kept_token{"token", "token", "--token-file"},
    kept_key{"signing-key", "signing key", "--signing-key-file"};

// It may be a pipe. The path is not quoted, since it may be the secret, given to the wrong flag.
std::string read_secrets(const fs::path& path, std::string_view what) try {
  constexpr size_t longest = 64 << 10;
  const Descriptor file = open_path(path, O_RDONLY);
  std::string content(longest + 1, '\0');
  size_t size = 0;
  while (const long count = check_call(read(file.get(), content.data() + size, content.size() - size), "read"))
    size += count;
  if (size > longest) throw Error(ErrorCode::invalid_option, "{} is longer than {} bytes", what, longest);
  std::string text(trim(decode_text(Bytes(content.substr(0, size))).view()));
  if (text.empty()) throw Error(ErrorCode::invalid_option, "{} is empty", what);
  return text;
} catch (const std::system_error& failure) {
  throw Error(ErrorCode::invalid_option, "can't read {}: {}", what, failure.code().message());
}

// Anything else might not survive a header, or the same way into another language's HMAC.
std::string checked_secret(std::string_view text, std::string_view what) {
  constexpr size_t longest = 4096;
  if (text.size() <= longest && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; }))
    return std::string(text);
  throw Error(ErrorCode::invalid_option, "{} must be one word of up to {} ASCII letters, digits and punctuation", what,
              longest);
}

// A variable holds its list in one text, and a file has one to a line.
std::vector<std::string> items_of(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string_view list : lists) {
    for (size_t start = 0; start < list.size();) {
      const size_t end = std::min(list.find_first_of(",\n", start), list.size());
      if (const std::string_view item = trim(list.substr(start, end - start)); !item.empty()) items.emplace_back(item);
      start = end + 1;
    }
  }
  return items;
}

std::vector<std::string> read_origins(const std::vector<std::string>& given) {
  std::vector<std::string> origins = items_of(given);
  for (std::string& origin : origins) {
    const std::optional<WebAddress> address = parse_web_address(origin);
    if (!address || !address->prefix.empty()) {
      throw Error(ErrorCode::invalid_option,
                  "--allow-origin: expected one site, such as https://shop.example, with no path or *, but found {}",
                  quote(origin));
    }
    origin = address->origin;
  }
  return origins;
}

std::string read_kept(const KeptSecret& secret, const fs::path& data_dir) {
  const fs::path path = data_dir / secret.file;
  if (std::error_code error; !fs::exists(path, error) && !error) return "";
  const std::string what = fmt::format("the {} in \"{}\"", secret.name, path.string());
  return checked_secret(read_secrets(path, what), what);
}

// Replicas may start at once on one folder. Each offers a whole file, the first link wins, and all read that one.
std::string keep(const KeptSecret& secret, const DataFolder& folder) try {
  const fs::path path = folder.root() / secret.file;
  if (!fs::exists(path)) {
    const Temporary offer(folder);
    const Descriptor file(static_cast<int>(
        check_call(open(offer.path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "open")));
    write_all(file.get(), random_name() + random_name() + "\n");
    check_call(fsync(file.get()), "fsync");
    if (link_unless(EEXIST, offer.path(), path)) sync_path(folder.root());
  }
  std::string kept = read_kept(secret, folder.root());
  if (kept.empty()) throw std::system_error(ENOENT, std::generic_category());
  return kept;
} catch (const std::system_error& failure) {
  throw Error(ErrorCode::unavailable, "can't keep a {} in the data folder: {}; give one with {}", secret.name,
              failure.code().message(), secret.flag);
}

// A server on a full or read-only folder, or on one whose key is another user's, can still do all but sign.
std::vector<std::string> own_signing_keys(const DataFolder& folder) try {
  return {keep(kept_key, folder)};
} catch (const Error& error) {
  spdlog::warn("there will be no signed URLs: {}", error.what());
  return {};
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) || std::strchr("/._-:", c); };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : printable(text)) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

}  // namespace

std::string AccessFlags::read_token() const {
  if (token_file.empty()) return checked_secret(trim(token), "the token");
  if (!trim(token).empty()) throw Error(ErrorCode::invalid_option, "give --token or --token-file, not both");
  return checked_secret(read_secrets(token_file, "the --token-file"), "the token in the --token-file");
}

std::vector<std::string> AccessFlags::read_signing_keys() const {
  std::vector<std::string> lists = signing_keys;
  if (!signing_key_file.empty()) lists.push_back(read_secrets(signing_key_file, "the --signing-key-file"));
  std::vector<std::string> keys = items_of(lists);
  for (const std::string& key : keys) checked_secret(key, "a signing key");
  return keys;
}

std::optional<WebAddress> AccessFlags::read_public_url() const {
  if (trim(public_url).empty()) return std::nullopt;
  std::optional<WebAddress> address = parse_web_address(public_url);
  if (!address) {
    throw Error(ErrorCode::invalid_option,
                "--public-url: expected a URL such as https://example.org/farframe, with no user, query or %");
  }
  // A path would then mean two things, with the prefix and without.
  for (const std::string_view taken : {"/v1/", "/sign-in/", "/guest/", "/healthz/", "/readyz/", "/metrics/"}) {
    if ((address->prefix + "/").starts_with(taken))
      throw Error(ErrorCode::invalid_option, "--public-url: its path can't start with {}, which the server uses",
                  taken);
  }
  return address;
}

std::string read_kept_token(const fs::path& data_dir) {
  return read_kept(kept_token, data_dir);
}

std::string read_kept_signing_key(const fs::path& data_dir) {
  return read_kept(kept_key, data_dir);
}

Access open_access(const AccessFlags& flags, const net::ListenerConfig& listener, const DataFolder& folder) {
  Access access{flags.read_token(), flags.no_auth, flags.read_public_url(), flags.read_signing_keys(),
                read_origins(flags.origins)};
  if (access.is_open && !access.token.empty())
    throw Error(ErrorCode::invalid_option, "--no-auth turns the token off, but one is given; leave out one of them");
  access.is_reachable = access.public_url || !net::is_loopback(listener.host);
  if (access.is_reachable && !access.is_open && access.token.empty()) access.token = keep(kept_token, folder);
  if (access.signing_keys.empty()) access.signing_keys = own_signing_keys(folder);
  return access;
}

void log_access(const AccessFlags& flags, const Access& access, const DataFolder& folder, const std::string& url) {
  const auto is_short = [](const std::string& secret) { return !secret.empty() && secret.size() < 16; };
  if (is_short(access.token) || std::ranges::any_of(access.signing_keys, is_short))
    spdlog::warn("a token or signing key is short enough to guess; `openssl rand -hex 32` makes a good one");
  if (access.is_open) spdlog::warn("with --no-auth, anyone who can reach this server can use it and delete its assets");
  if (access.token.empty()) return;
  const bool is_given = !trim(flags.token).empty();
  std::string command = "farframe token";
  if (!flags.token_file.empty()) {
    command += " --token-file " + shell_word(fs::absolute(flags.token_file));
  } else if (!is_given) {
    command += " --data-dir " + shell_word(fs::absolute(folder.root()));
  }
  const std::string link = access.public_url ? access.public_url->url() : url_from_this_machine(url);
  spdlog::info("requests need the token; {}`{} --public-url {}` prints it, and a link that signs the viewer in",
               is_given ? "with FARFRAME_TOKEN set, " : "", command, shell_word(link));
}

std::string url_from_this_machine(std::string url) {
  for (const std::string_view everywhere : {"http://0.0.0.0:", "http://[::]:"}) {
    if (url.starts_with(everywhere)) url.replace(0, everywhere.size(), "http://127.0.0.1:");
  }
  return url;
}

}  // namespace farframe
