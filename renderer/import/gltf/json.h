#pragma once

#include <simdjson.h>

#include "base/error.h"
#include "renderer/scene/vectors.h"

namespace farframe::gltf {

// A value in a glTF file, or its absence; null counts as absent. It knows where it stands, so that a value of the wrong
// kind, or a missing one with no fallback, throws an Error that names it. It must not outlive its parser.
class Json {
 public:
  Json() = default;
  static Json parse(std::string_view text, simdjson::dom::parser& parser);

  explicit operator bool() const { return element_.has_value(); }
  bool is_number() const { return element_ && element_->is_number(); }

  // `key` is kept for messages, so it must outlive the result.
  Json operator[](std::string_view key) const;
  Json extension(std::string_view name) const { return (*this)["extensions"][name]; }
  // An absent list is an empty one.
  std::vector<Json> items() const;
  size_t size() const;

  bool flag(bool fallback) const;
  std::string_view text(std::optional<std::string_view> fallback = {}) const;
  double number(std::optional<double> fallback = {}) const;
  // At most 2^40, so that sums and small multiples can't overflow.
  size_t whole(std::optional<size_t> fallback = {}) const;
  // A place in a list of this size.
  size_t index(size_t list_size) const;
  const Json& pick(const std::vector<Json>& list) const { return list[index(list.size())]; }
  std::vector<double> numbers() const;
  // A list of exactly this many numbers.
  std::vector<double> numbers(size_t count) const;

  template <int N, class T>
  glm::vec<N, T> vector(glm::vec<N, T> fallback) const {
    if (!element_) return fallback;
    const std::vector<double> values = numbers(N);
    for (int i = 0; i < N; ++i) fallback[i] = static_cast<T>(values[i]);
    return fallback;
  }

  // Such as `"count" of accessors[3]`.
  std::string place() const;
  // Throws an invalid_model Error. `fault` is the rest of a sentence that starts with place().
  [[noreturn]] void fail(std::string_view fault) const;

 private:
  template <class T>
  T get(std::string_view kind, std::optional<T> fallback = {}) const;

  std::optional<simdjson::dom::element> element_;
  // The item of a top-level list that the value lies in, and the key nearest to it.
  std::string_view list_;
  size_t position_ = 0;
  std::string_view key_;
};

// Calls `read`, for something that the model can be drawn without. If the file has it wrong, that is only a warning.
template <class Read>
void read_or_leave_out(std::string_view what, Warnings& warnings, const Read& read) {
  try {
    read();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_model) throw;
    warnings.add("invalid_part", "left out {}: {}", what, error.what());
  }
}

}  // namespace farframe::gltf
