#pragma once

#include <mutex>

#include "base/cancellation.h"
#include "protocol/worker/channel.h"
#include "renderer/import/cad/converter.h"
#include "renderer/import/files/disk_folder.h"

// A worker opens no user's path. It asks its parent, which decides what it may see.
namespace farframe {

struct SourceFile {
  Descriptor file;
  message::FileReply reply;
};

// A worker's end of the channel.
class Parent : public Channel {
 public:
  Parent() : Channel(Descriptor(worker_descriptor)) {}

  message::Setup receive_setup();
  // Whether a message comes within this time.
  bool has_message(int milliseconds) const;
  SourceFile ask(message::FileRequest request);
  // Throws the parent's refusal as an Error.
  SourceFile request_source(std::string_view source);
  // Has the parent's converter mesh CAD files, for any thread. `asset` is the id of what they came in, or empty.
  CadConverter converter_for(std::string asset);

  // For StreamInterrupt, which is all that is sent to a worker that owes an answer.
  CancellationToken interruption{[this] { return has_message(0) && receive(); }};

 private:
  std::mutex asking_;  // Readers may ask from several threads.
  std::optional<Channel> conversions_;
  std::mutex converting_;
};

// The folder that a model lies in.
class ParentFolder : public DiskFolder {
 public:
  // An empty `source` is the job's input. `model` is its path in the folder.
  ParentFolder(Parent& parent, std::string source, std::string model)
      : DiskFolder(std::move(model)), parent_(parent), source_(std::move(source)) {}

 private:
  Bytes read(const std::string& path) override;
  std::vector<std::string> read_names(const std::string& folder) override;

  Parent& parent_;
  std::string source_;
};

}  // namespace farframe
