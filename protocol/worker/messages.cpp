#include "protocol/worker/messages.h"

#include "base/codec.h"

namespace farframe::message {
namespace {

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
  Encoder writer;
  size_t kind = message.index();
  writer(kind);
  std::visit(writer, message);
  return std::move(writer.written);
}

Any decode(std::string_view bytes) {
  Decoder reader(bytes);
  size_t kind = 0;
  reader(kind);
  Any message = blank(kind);
  std::visit(reader, message);
  return message;
}

}  // namespace farframe::message
