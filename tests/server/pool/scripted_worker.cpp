#include <cstdlib>
#include <string>

#include <gtest/gtest.h>
#include <unistd.h>

#include "protocol/worker/channel.h"

// The pool starts its workers as `/proc/self/exe worker`, so this program stands in for them. A job's path is one word:
//
//   files    makes the files 0, 1 and 2, and obeys each reply
//   ask      asks for a file, and gives its content as the result, or fails with the refusal
//   crash    exits with status 3
//   hang     never answers
//   grow     takes 256 MiB of memory, and never answers
//
// Any other word is given back as the result. A result's media type is the worker's process id.
namespace farframe {
namespace {

void finish(Channel& parent, std::string_view content) {
  parent.send(message::Done{std::to_string(getpid())}, seal_bytes(content).get());
}

void make_files(Channel& parent, const message::Job& job) {
  using Next = message::PartReply::Next;
  if (job.parts_taken > 0) parent.receive();
  Next next = Next::more;
  for (size_t i = job.parts_taken; i < 3 && next == Next::more; ++i) {
    parent.send(message::Part{std::to_string(i), i == 2}, seal_bytes("content " + std::to_string(i)).get());
    next = std::get<message::PartReply>(parent.receive().value().message).next;
  }
  if (next == Next::more) finish(parent, "");
  if (next == Next::pause) parent.send(message::Paused(), seal_bytes({}).get());
  if (next == Next::stop) parent.send(message::Failed{{ErrorCode::timeout, "stopped"}});
}

void ask(Channel& parent) {
  parent.send(message::FileRequest{.source = "wanted"});
  const Channel::Received received = parent.receive().value();
  const auto& reply = std::get<message::FileReply>(received.message);
  if (received.file) return finish(parent, map_sealed(received.file).view());
  parent.send(message::Failed{{reply.code, "{}", reply.refusal}});
}

void follow_scripts() {
  Channel parent{Descriptor(Channel::worker_descriptor)};
  parent.send(message::Ready{"scripted"});
  while (const auto received = parent.receive()) {
    const auto* job = std::get_if<message::Job>(&received->message);
    if (!job) continue;
    if (job->input_path == "crash") std::_Exit(3);
    if (job->input_path == "files") {
      make_files(parent, *job);
    } else if (job->input_path == "ask") {
      ask(parent);
    } else if (job->input_path == "hang" || job->input_path == "grow") {
      const std::string ballast(job->input_path == "grow" ? 256 << 20 : 1, 'x');
      // This only returns if the parent has died.
      parent.receive();
      finish(parent, ballast);
    } else {
      finish(parent, job->input_path);
    }
  }
}

}  // namespace
}  // namespace farframe

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "worker") {
    farframe::follow_scripts();
    return EXIT_SUCCESS;
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
