#include <set>

#include "server/api/asset_tasks.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"
#include "server/store/files.h"

namespace farframe {
namespace {

constexpr size_t block_size = 512 << 10, longest_name = 1024;

// The network fills one block while the store writes and hashes the other. Gives the body's size.
Async<size_t> copy_body(const Call& call, Upload& upload, Uploads::Claim& claim) {
  auto filling = std::make_shared<Buffer<char>>(block_size), other = std::make_shared<Buffer<char>>(block_size);
  Async<> writing;
  size_t size = 0, filled = 0;
  while (!call.body.is_done()) {
    const size_t count = co_await call.body.read(std::span(*filling).subspan(filled));
    filled += count;
    check_body_size(size += count, call.service.config.largest_body);
    claim.grow(count);
    const bool is_full = filled == block_size || call.body.is_done();
    // The write of the block before is awaited early if it has ended, since it may have failed.
    if (size > filled && (is_full || !writing.is_running())) co_await writing;
    if (!is_full) continue;
    writing = upload.append(Bytes({filling->data(), std::exchange(filled, 0)}, filling));
    std::swap(filling, other);
  }
  if (size > 0) co_await writing;
  co_return size;
}

// Has a worker read the file. Only one that it accepts has facts, and so can be stored.
Async<Asset> inspect(Service& service, Upload::Received received, std::string name, size_t size) {
  Task task{{{}, size, name, received.id, message::Job::Kind::inspect},
            std::make_shared<const Descriptor>(std::move(received.content))};
  std::set<std::string> used;
  task.open_file = [&used, open = asset_opener(service.store)](message::FileRequest request) -> Async<OpenedFile> {
    OpenedFile opened = co_await open(request);
    used.insert(request.source);
    co_return opened;
  };
  Pool::Ticket ticket = service.pool.submit(std::move(task));
  const Result inspected = co_await ticket.result();
  Json::Object facts = asset_facts(received.id, inspected);
  if (!used.empty()) facts.emplace_back("assets", Json::Array(used.begin(), used.end()));
  facts.emplace_back("created", utc_now());
  co_return Asset{std::move(facts)};
}

net::Response stored_reply(const Asset& asset, bool is_new) {
  net::Response response = json_reply(asset.facts, is_new ? 201 : 200);
  response.headers.emplace_back("Location", "/v1/assets/" + asset.id());
  return response;
}

}  // namespace

Async<net::Response> routes::add_asset(const Call& call) {
  Service& service = call.service;
  const std::string name = query_options(call.request, {"name"})["name"];
  if (name.size() > longest_name) {
    throw Error(ErrorCode::invalid_option, "name: it is {} bytes long; the limit is {}", name.size(), longest_name);
  }
  const size_t announced = call.body.length().value_or(0);
  check_body_size(announced, service.config.largest_body);
  service.pool.check_room();
  const std::unique_ptr<Upload> upload = co_await service.store.begin_upload(announced, !call.request.header("expect"));
  Uploads::Claim claim(service.uploads, announced);
  claim.grow(2 * block_size);

  const size_t size = co_await copy_body(call, *upload, claim);
  if (size == 0) throw empty_body_error();
  Upload::Received received = co_await upload->finish();
  if (received.stored) co_return stored_reply(*received.stored, false);
  const StoredConversions::Held conversions = service.conversions.hold_for(received.id);
  const Asset asset = co_await inspect(service, std::move(received), name, size);
  const Upload::Committed committed = co_await upload->commit(asset);
  co_await service.conversions.keep_held(conversions);
  co_return stored_reply(committed.asset, committed.is_new);
}

}  // namespace farframe
