#pragma once

#include "protocol/worker/channel.h"

namespace farframe {

// Sends the files of a result that has many. The parent may pause the job after any of them, and later give it to any
// worker, which goes on from the first file that the parent has not taken.
class PartSender {
 public:
  // For a job that was paused, this receives what was saved.
  PartSender(const message::Job& job, Channel& parent);

  // In all runs of the job. A file is to be made only from this number on.
  size_t taken_before() const { return taken_before_; }
  const Bytes& saved() const { return saved_; }

  // Returns false if the job must pause. Throws if its client has gone.
  [[nodiscard]] bool send(message::Part part, std::string_view content);
  // One of these two ends the run.
  void pause(std::string_view to_save = {});
  void finish();

  Warnings warnings;  // Of all runs.

 private:
  Channel& parent_;
  size_t taken_before_;
  Bytes saved_;
};

}  // namespace farframe
