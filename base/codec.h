#pragma once

#include <map>
#include <tuple>

#include "base/bytes.h"
#include "base/error.h"

// Values as bytes, for passing between processes of one build. Unlike JSON, that carries any file name, and arrays at
// the speed of a copy. A struct lists its members in `fields()`, or has a function `fields_of` found beside it.
namespace farframe {

template <class Stream>
class Codec {
 public:
  template <class T>
  void operator()(T& value) {
    if constexpr (is_plain<T>) {
      self().bytes(&value, sizeof value);
    } else if constexpr (requires { value.fields(); }) {
      each(value.fields());
    } else if constexpr (requires { fields_of(value); }) {
      each(fields_of(value));
    } else if constexpr (requires { value.first; }) {
      each(std::tie(value.first, value.second));
    } else if constexpr (is_plain<typename T::value_type>) {
      constexpr size_t item_size = sizeof(typename T::value_type);
      value.resize(self().count(value.size(), item_size));
      self().bytes(value.data(), value.size() * item_size);
    } else {
      // A list grows as its items are read, so that a false count takes no memory.
      for (size_t i = 0, count = self().count(value.size(), 1); i < count; ++i)
        (*this)(i < value.size() ? value[i] : value.emplace_back());
    }
  }

  void operator()(bool& value) {
    auto byte = static_cast<uint8_t>(value);
    (*this)(byte);
    value = byte != 0;
  }

  template <class T>
  void operator()(std::optional<T>& value) {
    bool is_set = value.has_value();
    (*this)(is_set);
    if (is_set) (*this)(value ? *value : value.emplace());
  }

  template <class Key, class T, class Order>
  void operator()(std::map<Key, T, Order>& map) {
    std::vector<std::pair<Key, T>> pairs(map.begin(), map.end());
    (*this)(pairs);
    map = {pairs.begin(), pairs.end()};
  }

  void operator()(Warning& warning) { each(std::tie(warning.code, warning.detail)); }

  void operator()(Warnings& warnings) {
    std::vector<Warning> list = warnings.list();
    size_t omitted = warnings.omitted();
    each(std::tie(list, omitted));
    warnings = {};
    for (Warning& warning : list) warnings.add(std::move(warning));
    warnings.add_omitted(omitted);
  }

  void operator()(Error& error) {
    ErrorCode code = error.code();
    std::string detail = error.what();
    std::optional<std::string> pointer = error.pointer();
    each(std::tie(code, detail, pointer));
    error = Error(code, "{}", detail);
    if (pointer) error = error.at(*pointer);
  }

 private:
  // A number, or one of GLM's vectors and matrices.
  template <class T>
  static constexpr bool is_plain =
      std::is_arithmetic_v<T> || std::is_enum_v<T> || requires { typename T::length_type; };

  Stream& self() { return static_cast<Stream&>(*this); }

  template <class Tuple>
  void each(const Tuple& values) {
    std::apply([&](auto&... value) { ((*this)(value), ...); }, values);
  }
};

struct Encoder : Codec<Encoder> {
  void bytes(const void* data, size_t size) { written.append(static_cast<const char*>(data), size); }
  size_t count(size_t size, size_t /*item_size*/) {
    bytes(&size, sizeof size);
    return size;
  }

  std::string written;
};

// The bytes are untrusted. If they are malformed, it throws `render_failed`.
class Decoder : public Codec<Decoder> {
 public:
  explicit Decoder(std::string_view bytes) : unread_(bytes) {}

  void bytes(void* data, size_t size) {
    require(size, 1);
    unread_.remove_prefix(unread_.copy(static_cast<char*>(data), size));
  }
  size_t count(size_t size, size_t item_size) {
    bytes(&size, sizeof size);
    require(size, item_size);
    return size;
  }

 private:
  void require(size_t count, size_t item_size) const {
    if (count > unread_.size() / item_size) throw Error(ErrorCode::render_failed, "a worker's message is malformed");
  }

  std::string_view unread_;
};

}  // namespace farframe
