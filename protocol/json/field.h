#pragma once

#include <initializer_list>
#include <limits>
#include <optional>
#include <span>

#include "base/error.h"
#include "protocol/json/json.h"
#include "renderer/scene/color.h"

namespace farframe {

// A JSON value and its place in the document. Each reading throws an `invalid_scene` Error that points at the value
// and says what was expected there.
class Field {
 public:
  using Keys = std::initializer_list<std::string_view>;
  static constexpr double huge = 1e30;

  explicit Field(Json value, std::string pointer = "") : value_(std::move(value)), pointer_(std::move(pointer)) {}

  const Json& json() const { return value_; }
  const std::string& pointer() const { return pointer_; }

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> detail, Arguments&&... arguments) const {
    throw Error(ErrorCode::invalid_scene, detail, std::forward<Arguments>(arguments)...).at(pointer_);
  }
  [[noreturn]] void expected(std::string_view what) const;

  // Runs `read`, and points at this field any error that has no place yet.
  template <class Read>
  auto blame(const Read& read) const {
    try {
      return read();
    } catch (const Error& error) {
      if (error.pointer()) throw;
      const ErrorCode code = error.code() == ErrorCode::invalid_option ? ErrorCode::invalid_scene : error.code();
      throw Error(code, "{}", error.what()).at(pointer_);
    }
  }

  // Checks that this is an object with only these keys, each at most once.
  void allow_keys(std::span<const std::string_view> known) const;
  void allow_keys(Keys known) const { allow_keys(std::span(known)); }
  // Fails at the first of `keys` that is present, saying that it can't go with `other`.
  void forbid_beside(std::string_view other, Keys keys) const;
  // A member that is null counts as absent.
  std::optional<Field> find(std::string_view key) const;
  Field require(std::string_view key) const;
  std::vector<std::pair<std::string_view, Field>> members() const;

  size_t size() const;  // Of a list.
  Field operator[](size_t index) const;

  bool boolean() const;
  const std::string& string() const;
  double number(double least = -huge, double most = huge) const;
  uint32_t whole_number(uint32_t least = 0, uint32_t most = UINT32_MAX) const;
  Color color() const;

  template <int N>
  glm::vec<N, double> vector() const {
    if (!value_.array() || size() != N) expected(fmt::format("a list of {} numbers", N));
    glm::vec<N, double> numbers;
    for (int i = 0; i < N; ++i) numbers[i] = (*this)[i].number();
    return numbers;
  }

  // The names are in the order of the enumeration.
  template <class Enum>
  Enum choice(Keys names) const {
    return static_cast<Enum>(index_among(names));
  }

  // Each sets `target` if the member is present.
  void read(std::string_view key, bool& target) const;
  template <class Number>
  void read(std::string_view key, Number& target, double least, double most) const {
    if (const auto member = find(key)) target = member->number(least, most);
  }

 private:
  Field member(std::string_view key, const Json& value) const;
  size_t index_among(Keys names) const;

  Json value_;
  std::string pointer_;
};

}  // namespace farframe
