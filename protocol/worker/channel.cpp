#include "protocol/worker/channel.h"

#include <sys/socket.h>
#include <unistd.h>

namespace farframe {
namespace {

constexpr size_t largest_packet = 128 << 10;

struct Packet {
  Packet(char* data, size_t size) : bytes{data, size} {
    header.msg_iov = &bytes;
    header.msg_iovlen = 1;
  }
  void allow_file() {
    header.msg_control = control;
    header.msg_controllen = sizeof control;
  }

  iovec bytes;
  alignas(cmsghdr) char control[CMSG_LEN(sizeof(int))] = {};
  msghdr header{};
};

}  // namespace

std::pair<Descriptor, Descriptor> Channel::make_pair() {
  int ends[2];
  check_call(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "socketpair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool Channel::send(message::Any message, int file) {
  std::string bytes = encode(std::move(message));
  if (bytes.size() > largest_packet) throw Error(ErrorCode::limit_exceeded, "a name or an option is too long");
  Packet packet(bytes.data(), bytes.size());
  if (file >= 0) {
    packet.allow_file();
    const cmsghdr rights{sizeof packet.control, SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(packet.control, &rights, sizeof rights);
    std::memcpy(packet.control + CMSG_LEN(0), &file, sizeof file);
  }
  const bool is_sent = TEMP_FAILURE_RETRY(sendmsg(socket_.get(), &packet.header, MSG_NOSIGNAL)) >= 0;
  lost_a_message_ |= !is_sent;
  return is_sent;
}

std::optional<Channel::Received> Channel::receive() {
  packet_.resize(largest_packet);
  Packet packet(packet_.data(), packet_.size());
  packet.allow_file();
  const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket_.get(), &packet.header, MSG_CMSG_CLOEXEC));
  if (size <= 0) {
    lost_a_message_ |= size < 0 && errno == ECONNRESET;
    has_ended_ = size == 0 || errno != EAGAIN;
    return std::nullopt;
  }
  Descriptor file(packet.header.msg_controllen >= sizeof packet.control ? load<int>(packet.control + CMSG_LEN(0)) : -1);
  return Received{message::decode({packet_.data(), static_cast<size_t>(size)}), std::move(file)};
}

}  // namespace farframe
