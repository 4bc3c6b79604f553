// What a worker says to its parent, which does not trust it.

#include "fuzz/support/target.h"
#include "protocol/problem.h"
#include "protocol/stream/server_messages.h"

bool farframe::fuzz::run(std::string_view input) {
  message::Any any;
  try {
    any = message::decode(input);
  } catch (const std::runtime_error&) {
    return true;  // The parent ends such a worker.
  }
  const std::string bytes = message::encode(any);
  expect(message::encode(message::decode(bytes)) == bytes, "a message survives a round trip");
  if (const auto* failed = std::get_if<message::Failed>(&any)) Json::parse(to_json(failed->error).dump());
  if (const auto* done = std::get_if<message::Done>(&any))
    expect(to_json(done->warnings, 2048).dump().size() <= 2048, "warnings fit their header");
  if (const auto* frame = std::get_if<message::StreamFrame>(&any))
    Json::parse(stream::frame_head(1, 1, true, *frame).substr(sizeof(uint32_t)));
  return true;
}
