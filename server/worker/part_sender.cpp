#include "server/worker/part_sender.h"

namespace farframe {

PartSender::PartSender(const message::Job& job, Channel& parent) : parent_(parent), taken_before_(job.parts_taken) {
  if (taken_before_ == 0) return;
  const Channel::Received paused = parent.receive().value();
  warnings = std::get<message::Paused>(paused.message).warnings;
  saved_ = map_sealed(paused.file);
}

bool PartSender::send(message::Part part, std::string_view content) {
  using Next = message::PartReply::Next;
  parent_.send(std::move(part), seal_bytes(content).get());
  const Next next = std::get<message::PartReply>(parent_.receive().value().message).next;
  if (next == Next::stop) throw Error(ErrorCode::timeout, "its client has gone");
  return next == Next::more;
}

void PartSender::pause(std::string_view to_save) {
  parent_.send(message::Paused{warnings}, seal_bytes(to_save).get());
}

void PartSender::finish() {
  parent_.send(message::Done{.warnings = warnings}, seal_bytes({}).get());
}

}  // namespace farframe
