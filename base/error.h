#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace farframe {

enum class ErrorCode {
  bad_request,
  invalid_json,
  invalid_option,
  unauthorized,
  forbidden,
  not_found,
  method_not_allowed,
  too_large,
  unknown_format,
  invalid_scene,
  invalid_model,
  empty_model,
  limit_exceeded,
  busy,
  render_failed,
  unavailable,
  timeout,
  storage_full,
  storage_failed,
  damaged,
};

// A failure that has a code and a sentence for the user: what is wrong, and what would be right.
// Any other exception is a fault of ours.
class Error : public std::runtime_error {
 public:
  template <class... Arguments>
  Error(ErrorCode code, fmt::format_string<Arguments...> detail, Arguments&&... arguments)
      : std::runtime_error(fmt::format(detail, std::forward<Arguments>(arguments)...)), code_(code) {}

  // The same error, placed at a JSON Pointer into the scene.
  Error at(std::string pointer) const {
    Error placed = *this;
    placed.pointer_ = std::move(pointer);
    return placed;
  }

  ErrorCode code() const { return code_; }
  const std::optional<std::string>& pointer() const { return pointer_; }

 private:
  ErrorCode code_;
  std::optional<std::string> pointer_;
};

// Something repaired, left out or out of view in a picture that was still made.
struct Warning {
  std::string code;
  std::string detail;

  bool operator==(const Warning&) const = default;
};

// Keeps each distinct warning once, and only counts those past the first hundred. Not thread safe.
class Warnings {
 public:
  template <class... Arguments>
  void add(std::string code, fmt::format_string<Arguments...> detail, Arguments&&... arguments) {
    add({std::move(code), fmt::format(detail, std::forward<Arguments>(arguments)...)});
  }
  void add(Warning warning);
  void add(const Warnings& others);
  void add_omitted(size_t count) { omitted_ += count; }

  const std::vector<Warning>& list() const { return list_; }
  size_t omitted() const { return omitted_; }

 private:
  std::vector<Warning> list_;
  size_t omitted_ = 0;
};

}  // namespace farframe
