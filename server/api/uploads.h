#pragma once

#include <optional>
#include <span>

#include "base/descriptor.h"
#include "server/api/places.h"
#include "server/net/http.h"

namespace farframe {

// Throws `too_large`.
void check_body_size(uint64_t size, size_t limit);
Error empty_body_error();

// Request bodies in flight, against one budget. Those for a worker are in shared memory. Buffers are used again,
// because the kernel takes longer to supply fresh pages than the network takes to fill them; those left over are freed
// after an idle moment.
class Uploads {
  struct Buffer;
  struct Loan;
  struct State;

 public:
  class Body {
   public:
    // Throws `too_large` or `busy`.
    std::span<char> space();
    void arrived(size_t count);

    size_t size() const { return size_; }
    std::string_view view() const;
    // Read-only. The buffer is not used again while this is held.
    std::shared_ptr<const Descriptor> file() const;

   private:
    friend Uploads;
    std::shared_ptr<State> state_;
    std::shared_ptr<Buffer> buffer_;
    size_t size_ = 0;
  };

  // The part of the budget that a body on its way to the disk takes.
  class Claim {
   public:
    // Throws `busy` if the announced length does not fit now. Only what arrives is taken from the budget.
    Claim(Uploads& uploads, std::optional<uint64_t> length);

    // Throws `busy`.
    void grow(size_t bytes);

   private:
    std::shared_ptr<State> state_;
    Counter::Claim bytes_;
  };

  Uploads(EventLoop& loop, size_t largest_body, size_t budget);

  // Reads all of a body. Throws `too_large` or `busy`, before any is read if its announced length shows that.
  // `check_size` may throw to set a lower limit.
  Async<Body> read(net::BodyReader& source, void (*check_size)(uint64_t) = nullptr);
  // For one that is held for long, and so must not take a large spare buffer.
  Body begin_lasting();
  // Counts a file in memory that stands in for bodies, for as long as it is held. Throws `too_large` or `busy`.
  std::shared_ptr<const Descriptor> adopt(Descriptor file);

 private:
  Body begin(std::optional<uint64_t> length);

  std::shared_ptr<State> state_;
};

}  // namespace farframe
