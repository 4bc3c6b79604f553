#include "server/api/access/secrets.h"

#include <ctime>
#include <stdexcept>

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

namespace farframe {
namespace {

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

void require(bool succeeded) {
  if (!succeeded) throw std::runtime_error("OpenSSL can't compute SHA-256");
}

}  // namespace

std::string hmac(std::string_view key, std::string_view message) {
  constexpr std::string_view digits = "0123456789abcdef";
  unsigned char digest[SHA256_DIGEST_LENGTH];
  require(
      HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(message), message.size(), digest, nullptr));
  std::string hex;
  for (const unsigned char byte : digest) hex += {digits[byte >> 4], digits[byte & 15]};
  return hex;
}

bool is_same_secret(std::string_view given, std::string_view secret) {
  // Digests have one length, so the secret's stays hidden too.
  unsigned char first[SHA256_DIGEST_LENGTH], second[SHA256_DIGEST_LENGTH];
  require(SHA256(bytes_of(given), given.size(), first) && SHA256(bytes_of(secret), secret.size(), second));
  return CRYPTO_memcmp(first, second, sizeof first) == 0;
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
