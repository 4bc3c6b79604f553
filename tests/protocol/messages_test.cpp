#include "protocol/worker/messages.h"

#include <gtest/gtest.h>

#include "tests/support/seeds.h"

namespace farframe::message {
namespace {

template <class Message>
Message sent(const Message& message) {
  const std::string bytes = encode(message);
  test::keep_seed(bytes);
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(decode(bytes.substr(0, size)), std::runtime_error);
  return std::get<Message>(decode(bytes));
}

TEST(WorkerMessages, ArriveWholeOrNotAtAll) {
  Warnings warnings;
  warnings.add("cut_short", "caf\xE9");
  warnings.add_omitted(3);
  const Done done = sent(Done{"image/png", warnings, {{"draw", 1.5}}});
  EXPECT_EQ(done.media_type, "image/png");
  EXPECT_EQ(done.warnings.list(), warnings.list());
  EXPECT_EQ(done.warnings.omitted(), 3u);
  EXPECT_EQ(done.timings.at(0).second, 1.5);

  const Error error = sent(Failed{Error(ErrorCode::invalid_scene, "no {}", "{}").at("/nodes/0")}).error;
  EXPECT_EQ(error.code(), ErrorCode::invalid_scene);
  EXPECT_STREQ(error.what(), "no {}");
  EXPECT_EQ(error.pointer(), "/nodes/0");

  EXPECT_EQ(sent(Job{.options = {{"size", "64"}}}).options.at("size"), "64");
  EXPECT_EQ(sent(FileRequest{FileRequest::Kind::companion, "a.obj", "b\xFF.mtl"}).path, "b\xFF.mtl");
  EXPECT_EQ(sent(StreamTaken{StreamTaken::Effect::patch, 7}).effect, StreamTaken::Effect::patch);
  EXPECT_EQ(sent(StreamFrame{640, 480, 2.5, true, warnings}).height, 480);
  EXPECT_EQ(sent(StreamEnd{{4, 5}}).streams, (std::vector<uint64_t>{4, 5}));
}

}  // namespace
}  // namespace farframe::message
