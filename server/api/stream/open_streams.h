#pragma once

#include <memory>
#include <vector>

namespace farframe {

class Stream;

// The streams that have a place.
class OpenStreams {
 public:
  explicit OpenStreams(size_t most) : most_(most) {}

  // Gives it a place, if need be that of the signed stream that has been idle longest. Throws `busy`.
  void admit(const std::shared_ptr<Stream>& stream, bool is_signed);
  std::vector<std::shared_ptr<Stream>> list() const;

 private:
  size_t most_;
  std::vector<std::weak_ptr<Stream>> streams_;
};

}  // namespace farframe
