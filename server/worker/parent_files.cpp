#include "server/worker/parent_files.h"

#include <atomic>
#include <mutex>

namespace farframe {
namespace {

using Kind = message::FileRequest::Kind;

std::atomic<bool> has_missed_interrupt = false;

SourceFile ask(Channel& parent, message::FileRequest request) {
  // Readers may ask from several threads.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  parent.send(std::move(request));
  Channel::Received reply = parent.receive().value();
  if (std::holds_alternative<message::StreamInterrupt>(reply.message)) {
    has_missed_interrupt = true;
    reply = parent.receive().value();
  }
  return {std::move(reply.file), std::get<message::FileReply>(reply.message)};
}

Bytes content_of(const SourceFile& sent) {
  if (!sent.file) throw Error(sent.reply.code, "{}", sent.reply.refusal);
  return map_file(sent.file.get(), file_size(sent.file.get()));
}

}  // namespace

SourceFile request_source(Channel& parent, std::string_view source) {
  constexpr size_t longest_path = 4096;
  SourceFile sent = ask(parent, {Kind::source, std::string(source.substr(0, longest_path))});
  if (sent.file) return sent;
  const bool is_stores_fault = sent.reply.code == ErrorCode::damaged || sent.reply.code == ErrorCode::storage_failed;
  throw Error(is_stores_fault ? sent.reply.code : ErrorCode::invalid_scene, "{}", sent.reply.refusal);
}

bool take_missed_interrupt() {
  return has_missed_interrupt.exchange(false);
}

Bytes ParentFolder::read(const std::string& path) {
  return content_of(ask(parent_, {Kind::companion, source_, path}));
}

std::vector<std::string> ParentFolder::read_names(const std::string& folder) {
  const Bytes listing = content_of(ask(parent_, {Kind::listing, source_, folder}));
  std::vector<std::string> paths;
  for (std::string_view rest = listing.view(); !rest.empty(); rest.remove_prefix(paths.back().size() + 1)) {
    paths.emplace_back(rest.substr(0, rest.find('\0')));
  }
  return paths;
}

}  // namespace farframe
