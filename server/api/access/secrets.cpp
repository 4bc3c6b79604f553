#include "server/api/access/secrets.h"

#include <ctime>

#include <openssl/crypto.h>

#include "server/store/sha256.h"

namespace farframe {

bool is_same_secret(std::string_view given, std::string_view secret) {
  // Digests have one length, so the secret's stays hidden too.
  const std::string first = sha256(given), second = sha256(secret);
  return CRYPTO_memcmp(first.data(), second.data(), first.size()) == 0;
}

int64_t unix_now() {
  return std::time(nullptr);
}

std::optional<int64_t> parse_unix_time(std::string_view text) {
  if (text.empty() || text.size() > 10 || text.find_first_not_of("0123456789") != std::string_view::npos)
    return std::nullopt;
  return std::stoll(std::string(text));
}

}  // namespace farframe
