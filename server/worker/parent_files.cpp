#include "server/worker/parent_files.h"

#include <mutex>

namespace farframe {
namespace {

using Kind = message::FileRequest::Kind;

std::optional<Bytes> ask(Channel& parent, message::FileRequest request, std::string* refusal = nullptr) {
  // Readers may ask from several threads.
  static std::mutex one_at_a_time;
  const std::lock_guard lock(one_at_a_time);
  parent.send(std::move(request));
  const Channel::Received reply = parent.receive().value();
  if (reply.file) return map_file(reply.file.get(), file_size(reply.file.get()));
  if (refusal) *refusal = std::get<message::FileReply>(reply.message).refusal;
  return std::nullopt;
}

}  // namespace

Bytes request_source(Channel& parent, std::string_view source) {
  constexpr size_t longest_path = 4096;
  std::string refusal;
  auto bytes = ask(parent, {Kind::source, std::string(source.substr(0, longest_path))}, &refusal);
  if (!bytes) throw Error(ErrorCode::invalid_scene, "{}", refusal);
  return *bytes;
}

std::optional<Bytes> ParentFolder::open(const std::string& path) {
  return ask(parent_, {Kind::companion, source_, path});
}

std::vector<std::string> ParentFolder::list() {
  const Bytes listing = ask(parent_, {Kind::listing, source_}).value_or(Bytes());
  std::vector<std::string> paths;
  for (std::string_view rest = listing.view(); !rest.empty(); rest.remove_prefix(paths.back().size() + 1)) {
    paths.emplace_back(rest.substr(0, rest.find('\0')));
  }
  return paths;
}

}  // namespace farframe
