#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace farframe {

// An immutable JSON value. Copies share their content, so a patched document shares all that the patch did not touch,
// and identity() tells a reader what it has already seen.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;

  Json() = default;
  Json(bool value) : value_(value) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Json(Number value) : value_(static_cast<double>(value)) {}
  Json(std::string text);
  Json(std::string_view text) : Json(std::string(text)) {}
  Json(const char* text) : Json(std::string(text)) {}
  Json(Array items);
  Json(Object members);

  // Throws `invalid_json` with the line and column, or `limit_exceeded`.
  static Json parse(std::string_view text);
  // All ASCII. Bytes that are not UTF-8 become U+FFFD.
  std::string dump(int indent = -1) const;

  // Each is null unless the value is of that type.
  const bool* boolean() const { return std::get_if<bool>(&value_); }
  const double* number() const { return std::get_if<double>(&value_); }
  const std::string* string() const { return content<std::string>(); }
  const Array* array() const { return content<Array>(); }
  const Object* object() const { return content<Object>(); }
  bool is_null() const { return value_.index() == 0; }
  // The member with that key, if this is an object that has one.
  const Json* find(std::string_view key) const;

  // The same for copies of one string, array or object. Null for other types.
  const void* identity() const;
  int depth() const;
  // About how many bytes its text takes, at the least.
  size_t weight() const;

  bool operator==(const Json& other) const;

 private:
  template <class T>
  struct Shared {
    T content;
    size_t weight;
    int depth;
  };
  template <class T>
  using Pointer = std::shared_ptr<const Shared<T>>;

  template <class T>
  const T* content() const {
    const auto* pointer = std::get_if<Pointer<T>>(&value_);
    return pointer ? &(*pointer)->content : nullptr;
  }

  std::variant<std::monostate, bool, double, Pointer<std::string>, Pointer<Array>, Pointer<Object>> value_;
};

}  // namespace farframe
