#include "server/worker/parent_files.h"

#include <poll.h>

namespace farframe {
namespace {

using Kind = message::FileRequest::Kind;

Bytes content_of(const SourceFile& sent) {
  if (!sent.file) throw Error(sent.reply.code, "{}", sent.reply.refusal);
  return map_file(sent.file.get(), file_size(sent.file.get()));
}

}  // namespace

message::Setup Parent::receive_setup() {
  Received received = receive().value();
  conversions_.emplace(std::move(received.file));
  return std::get<message::Setup>(received.message);
}

bool Parent::has_message(int milliseconds) const {
  pollfd readable{descriptor(), POLLIN};
  return poll(&readable, 1, milliseconds) > 0;
}

SourceFile Parent::ask(message::FileRequest request) {
  const std::lock_guard lock(asking_);
  send(std::move(request));
  Received reply = receive().value();
  if (std::holds_alternative<message::StreamInterrupt>(reply.message)) {
    interruption.request();
    reply = receive().value();
  }
  return {std::move(reply.file), std::get<message::FileReply>(reply.message)};
}

SourceFile Parent::request_source(std::string_view source) {
  constexpr size_t longest_path = 4096;
  SourceFile sent = ask({Kind::source, std::string(source.substr(0, longest_path))});
  if (sent.file) return sent;
  const ErrorCode code = sent.reply.code;
  const bool is_stores_fault =
      code == ErrorCode::damaged || code == ErrorCode::storage_failed || code == ErrorCode::busy;
  throw Error(is_stores_fault ? code : ErrorCode::invalid_scene, "{}", sent.reply.refusal);
}

CadConverter Parent::converter_for(std::string asset) {
  return [this, asset = std::move(asset)](const CadRequest& request) {
    const std::lock_guard lock(converting_);
    // With its measures, one conversion of a stored file serves every request.
    conversions_->send(message::Convert{std::string(request.format), request.with_measures || !asset.empty(), asset},
                       seal_bytes(request.file).get());
    const Received reply = conversions_->receive().value();
    if (const auto* failed = std::get_if<message::Failed>(&reply.message)) throw Error(failed->error);
    return map_sealed(reply.file);
  };
}

Bytes ParentFolder::read(const std::string& path) {
  return content_of(parent_.ask({Kind::companion, source_, path}));
}

std::vector<std::string> ParentFolder::read_names(const std::string& folder) {
  const Bytes listing = content_of(parent_.ask({Kind::listing, source_, folder}));
  std::vector<std::string> paths;
  for (std::string_view rest = listing.view(); !rest.empty(); rest.remove_prefix(paths.back().size() + 1)) {
    paths.emplace_back(rest.substr(0, rest.find('\0')));
  }
  return paths;
}

}  // namespace farframe
