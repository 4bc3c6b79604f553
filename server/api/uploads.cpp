#include "server/api/uploads.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace farframe {
namespace {

constexpr size_t first_size = 256 << 10, largest_step = 16 << 20, most_spares = 8;

}  // namespace

void check_body_size(uint64_t size, size_t limit) {
  if (size <= limit) return;
  throw Error(ErrorCode::too_large, "the body is larger than the limit of {} bytes; the server's --max-body sets it",
              limit);
}

Error empty_body_error() {
  return {ErrorCode::empty_model, "the body is empty; post a scene or a model, as with curl --data-binary @FILE"};
}

struct Uploads::Buffer {
  explicit Buffer(const Counter& all_bytes) : claim(all_bytes) {
    check_call(fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK), "seal");
    // A worker could otherwise open it again for writing, through /proc.
    fchmod(file.get(), S_IRUSR);
  }
  ~Buffer() {
    if (data) munmap(data, capacity);
  }

  void grow(size_t size) {
    check_call(ftruncate(file.get(), static_cast<off_t>(size)), "ftruncate");
    void* moved = data ? mremap(data, capacity, size, MREMAP_MAYMOVE)
                       : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    check_call(moved == MAP_FAILED ? -1 : 0, "mmap");
    data = static_cast<char*>(moved);
    // One call for all the pages is quicker than a fault for each.
    madvise(data + capacity, size - capacity, MADV_POPULATE_WRITE);
    claim.grow(size - std::exchange(capacity, size));
  }

  Counter::Claim claim;
  Descriptor file{
      static_cast<int>(check_call(memfd_create("upload", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create"))};
  Descriptor read_only{static_cast<int>(
      check_call(open(fmt::format("/proc/self/fd/{}", file.get()).c_str(), O_RDONLY | O_CLOEXEC), "open"))};
  char* data = nullptr;
  size_t capacity = 0;
};

struct Uploads::State {
  State(EventLoop& loop, size_t largest, size_t bytes) : largest_body(largest), budget(bytes), idle_timer(loop) {}

  void take_back(std::unique_ptr<Buffer> buffer) {
    if (spares.size() < most_spares) spares.push_back(std::move(buffer));
    idle_timer.after(std::chrono::seconds(3), [this] { spares.clear(); });
  }

  // For a body that has `own` bytes so far. One that is alone always has room, since its own limit holds it.
  void check_room(size_t more, size_t own) {
    if (in_use.total() + more > budget) spares.clear();
    if (more == 0 || in_use.total() + more <= budget || in_use.total() == own) return;
    throw Error(ErrorCode::busy,
                "other uploads have taken the {} bytes that the server's --max-uploading allows; try again in a moment",
                budget);
  }

  size_t largest_body, budget;
  Counter in_use;
  std::vector<std::unique_ptr<Buffer>> spares;
  Timer idle_timer;
};

// A buffer that goes back among the spares.
struct Uploads::Loan {
  ~Loan() {
    if (const auto state = lender.lock()) state->take_back(std::move(buffer));
  }

  std::weak_ptr<State> lender;
  std::unique_ptr<Buffer> buffer;
};

Uploads::Uploads(EventLoop& loop, size_t largest_body, size_t budget)
    : state_(std::make_shared<State>(loop, largest_body, budget)) {}

Uploads::Claim::Claim(Uploads& uploads, std::optional<uint64_t> length)
    : state_(uploads.state_), bytes_(state_->in_use) {
  state_->check_room(length.value_or(0), 0);
}

void Uploads::Claim::grow(size_t bytes) {
  state_->check_room(bytes, bytes_.amount());
  bytes_.grow(bytes);
}

Async<Uploads::Body> Uploads::read(net::BodyReader& source, void (*check_size)(uint64_t)) {
  if (check_size) check_size(source.length().value_or(0));
  Body body = begin(source.length());
  while (!source.is_done()) {
    const size_t count = co_await source.read(body.space());
    body.arrived(count);
    if (check_size) check_size(body.size());
  }
  co_return body;
}

Uploads::Body Uploads::begin(std::optional<uint64_t> length) {
  check_body_size(length.value_or(0), state_->largest_body);
  auto& spares = state_->spares;
  const auto misfit = [&](const auto& spare) {
    return std::abs(static_cast<int64_t>(spare->capacity) - static_cast<int64_t>(length.value_or(0)));
  };
  if (spares.empty()) spares.push_back(std::make_unique<Buffer>(state_->in_use));
  const auto best = std::ranges::min_element(spares, {}, misfit);
  Body body;
  body.state_ = state_;
  const auto loan = std::make_shared<Loan>();
  loan->lender = state_;
  loan->buffer = std::move(*best);
  body.buffer_ = {loan, loan->buffer.get()};
  spares.erase(best);
  const size_t ready = body.buffer_->capacity;
  state_->check_room(std::max<size_t>(length.value_or(first_size), ready) - ready, ready);
  return body;
}

Uploads::Body Uploads::begin_lasting() {
  Body body;
  body.state_ = state_;
  body.buffer_ = std::make_shared<Buffer>(state_->in_use);
  return body;
}

std::shared_ptr<const Descriptor> Uploads::adopt(Descriptor file) {
  const size_t size = file_size(file.get());
  check_body_size(size, state_->largest_body);
  const auto claimed = std::make_shared<std::pair<Claim, Descriptor>>(Claim(*this, std::nullopt), std::move(file));
  claimed->first.grow(size);
  return {claimed, &claimed->second};
}

std::span<char> Uploads::Body::space() {
  if (size_ == buffer_->capacity) {
    size_t step = std::clamp(size_, first_size, largest_step);
    if (state_->in_use.total() + step > state_->budget) step = first_size;
    state_->check_room(step, size_);
    buffer_->grow(size_ + step);
  }
  return {buffer_->data + size_, buffer_->capacity - size_};
}

void Uploads::Body::arrived(size_t count) {
  size_ += count;
  check_body_size(size_, state_->largest_body);
}

std::string_view Uploads::Body::view() const {
  return {buffer_->data, size_};
}

std::shared_ptr<const Descriptor> Uploads::Body::file() const {
  return {buffer_, &buffer_->read_only};
}

}  // namespace farframe
