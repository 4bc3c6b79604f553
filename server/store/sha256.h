#pragma once

#include <memory>
#include <string>

struct evp_md_ctx_st;

namespace farframe {

class Sha256 {
 public:
  Sha256();

  void add(std::string_view bytes);
  // In lower-case hex. Nothing may be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);
// HMAC-SHA256, in lower-case hex.
std::string hmac(std::string_view key, std::string_view message);

}  // namespace farframe
