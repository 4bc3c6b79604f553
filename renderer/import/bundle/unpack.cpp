#include "renderer/import/bundle/unpack.h"

#include <algorithm>
#include <cstdlib>

#include <isa-l/igzip_lib.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"

namespace farframe {
namespace {

// Meshes pack to a fifth or a twentieth. The allowance is for a large texture of one colour.
constexpr uint64_t greatest_ratio = 100, allowance = 256 << 20;

class Inflater {
 public:
  Inflater(std::string_view packed, uint32_t wrapper) : packed_(packed) {
    isal_inflate_init(state_.get());
    state_->crc_flag = wrapper;
  }

  // Fills less than `size` only if the stream ends or is damaged.
  size_t read(char* out, size_t size) {
    constexpr size_t longest_step = 1 << 30;  // ISA-L counts in 32 bits.
    size_t filled = 0;
    while (filled < size && !finished() && !damaged_) {
      const size_t offered = std::min(packed_.size(), longest_step), room = std::min(size - filled, longest_step);
      state_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(packed_.data()));
      state_->avail_in = offered;
      state_->next_out = reinterpret_cast<uint8_t*>(out + filled);
      state_->avail_out = room;
      const bool failed = isal_inflate(state_.get()) != ISAL_DECOMP_OK;
      damaged_ = failed || (!finished() && state_->avail_in == offered && state_->avail_out == room);
      if (failed) break;
      packed_.remove_prefix(offered - state_->avail_in);
      filled += room - state_->avail_out;
    }
    return filled;
  }

  bool finished() const { return !damaged_ && state_->block_state == ISAL_BLOCK_FINISH; }
  bool damaged() const { return damaged_; }
  uint32_t crc() const { return state_->crc; }
  std::string_view remaining() const { return packed_; }

 private:
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
  std::string_view packed_;
  bool damaged_ = false;
};

// Touching fresh memory one small page at a time is a large share of the cost of inflating into it.
std::shared_ptr<char> allocate(size_t size) {
  constexpr size_t huge_page = 2 << 20;
  const bool large = size >= 2 * huge_page;
  if (large) size = divide_up(size, huge_page) * huge_page;
  void* memory = large ? std::aligned_alloc(huge_page, size) : std::malloc(size);
  if (!memory) throw Error(ErrorCode::limit_exceeded, "there is no memory to unpack {} bytes", size);
  if (large) madvise(memory, size, MADV_HUGEPAGE);
  return {static_cast<char*>(memory), std::free};
}

}  // namespace

UnpackBudget::UnpackBudget(size_t upload_size)
    : upload_size_(upload_size),
      allowed_(std::min<uint64_t>(limits::unpacked_bytes, allowance + greatest_ratio * upload_size)) {}

void UnpackBudget::spend(uint64_t bytes) {
  if ((spent_ += std::min(bytes, allowed_ + 1)) > allowed_) {
    throw Error(ErrorCode::limit_exceeded, "the upload unpacks to more than {} MiB, the limit for one of {} bytes",
                allowed_ >> 20, upload_size_);
  }
}

std::optional<Bytes> inflate(std::string_view packed, size_t size, uint32_t crc) {
  // The spare byte shows a stream that is longer than it claims.
  const std::shared_ptr<char> memory = allocate(size + 1);
  Inflater inflater(packed, ISAL_GZIP_NO_HDR);
  if (inflater.read(memory.get(), size + 1) != size || !inflater.finished() || inflater.crc() != crc) return {};
  return Bytes({memory.get(), size}, memory);
}

bool inflate_zlib(std::string_view packed, std::span<char> unpacked) {
  return Inflater(packed, ISAL_ZLIB).read(unpacked.data(), unpacked.size()) == unpacked.size();
}

bool is_gzip(std::string_view bytes) {
  return bytes.starts_with("\x1F\x8B\x08");
}

Bytes gunzip(std::string_view packed, UnpackBudget& budget) {
  std::string unpacked;
  Buffer<char> step(256 << 10);
  // Parallel compressors write several members, one after another.
  while (is_gzip(packed)) {
    Inflater inflater(packed, ISAL_GZIP);
    budget.spend(sizeof(inflate_state) / 64);  // Even an empty member takes time.
    while (!inflater.finished()) {
      const size_t size = inflater.read(step.data(), step.size());
      if (inflater.damaged()) throw Error(ErrorCode::invalid_model, "the gzip file is damaged or cut short");
      budget.spend(size);
      unpacked.append(step.data(), size);
    }
    packed = inflater.remaining();
  }
  return Bytes(std::move(unpacked));
}

}  // namespace farframe
