#include "protocol/worker/messages.h"

namespace farframe::message {
namespace {

// Both ends are the same program, so values go as their bytes. Unlike JSON, that carries any file name.
template <class Stream>
class Codec {
 public:
  template <class T>
  void operator()(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      self().bytes(&value, sizeof value);
    } else if constexpr (requires { value.fields(); }) {
      std::apply([&](auto&... fields) { ((*this)(fields), ...); }, value.fields());
    } else if constexpr (requires { value.first; }) {
      both(value.first, value.second);
    } else {
      value.resize(self().count(value.size()));
      if constexpr (std::is_same_v<T, std::string>) {
        self().bytes(value.data(), value.size());
      } else {
        for (auto& item : value) (*this)(item);
      }
    }
  }

  void operator()(bool& value) {
    auto byte = static_cast<uint8_t>(value);
    (*this)(byte);
    value = byte != 0;
  }

  void operator()(Warning& warning) { both(warning.code, warning.detail); }

  void operator()(OptionValues& options) {
    std::vector<std::pair<std::string, std::string>> pairs(options.begin(), options.end());
    (*this)(pairs);
    options = {pairs.begin(), pairs.end()};
  }

  void operator()(Warnings& warnings) {
    std::vector<Warning> list = warnings.list();
    size_t omitted = warnings.omitted();
    both(list, omitted);
    warnings = {};
    for (Warning& warning : list) warnings.add(std::move(warning));
    warnings.add_omitted(omitted);
  }

  void operator()(Error& error) {
    ErrorCode code = error.code();
    bool has_pointer = error.pointer().has_value();
    std::string detail = error.what(), pointer = error.pointer().value_or("");
    both(code, detail);
    both(has_pointer, pointer);
    error = Error(code, "{}", detail);
    if (has_pointer) error = error.at(pointer);
  }

 private:
  Stream& self() { return static_cast<Stream&>(*this); }

  template <class A, class B>
  void both(A& a, B& b) {
    (*this)(a);
    (*this)(b);
  }
};

struct Writer : Codec<Writer> {
  void bytes(const void* data, size_t size) { written.append(static_cast<const char*>(data), size); }
  size_t count(size_t size) {
    bytes(&size, sizeof size);
    return size;
  }

  std::string written;
};

struct Reader : Codec<Reader> {
  void require(size_t size) const {
    if (size > unread.size()) throw std::runtime_error("a worker's message is malformed");
  }
  void bytes(void* data, size_t size) {
    require(size);
    unread.remove_prefix(unread.copy(static_cast<char*>(data), size));
  }
  size_t count(size_t size) {
    bytes(&size, sizeof size);
    require(size);
    return size;
  }

  std::string_view unread;
};

template <size_t index = 0>
Any blank(size_t wanted) {
  if constexpr (index < std::variant_size_v<Any>) {
    return wanted == index ? Any(std::in_place_index<index>) : blank<index + 1>(wanted);
  } else {
    throw std::runtime_error("a worker's message is of an unknown kind");
  }
}

}  // namespace

std::string encode(Any message) {
  Writer writer;
  size_t kind = message.index();
  writer(kind);
  std::visit(writer, message);
  return std::move(writer.written);
}

Any decode(std::string_view bytes) {
  Reader reader;
  reader.unread = bytes;
  size_t kind = 0;
  reader(kind);
  Any message = blank(kind);
  std::visit(reader, message);
  return message;
}

}  // namespace farframe::message
