#pragma once

#include "protocol/worker/channel.h"
#include "renderer/import/files/disk_folder.h"

// A worker opens no user's path. It asks its parent, which decides what it may see.
namespace farframe {

struct SourceFile {
  Descriptor file;
  message::FileReply reply;
};

// Throws the parent's refusal as an Error.
SourceFile request_source(Channel& parent, std::string_view source);

// Whether a StreamInterrupt came while a file was awaited, since the last call.
bool take_missed_interrupt();

// The folder that a model lies in.
class ParentFolder : public DiskFolder {
 public:
  // An empty `source` is the job's input. `model` is its path in the folder.
  ParentFolder(Channel& parent, std::string source, std::string model)
      : DiskFolder(std::move(model)), parent_(parent), source_(std::move(source)) {}

 private:
  Bytes read(const std::string& path) override;
  std::vector<std::string> read_names(const std::string& folder) override;

  Channel& parent_;
  std::string source_;
};

}  // namespace farframe
