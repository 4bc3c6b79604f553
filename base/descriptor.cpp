#include "base/descriptor.h"

#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace farframe {
namespace {

constexpr int all_seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE;

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

long check_call(long result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty())
    bytes.remove_prefix(check_call(TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size())), "write"));
}

size_t file_size(int descriptor) {
  struct stat status {};
  check_call(fstat(descriptor, &status), "fstat");
  return status.st_size;
}

Bytes map_file(int descriptor, size_t size) {
  if (size == 0) return {};
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
  check_call(start == MAP_FAILED ? -1 : 0, "mmap");
  return {{static_cast<const char*>(start), size},
          std::shared_ptr<void>(start, [size](void* at) { munmap(at, size); })};
}

Descriptor seal_bytes(std::string_view bytes) {
  Descriptor file(
      static_cast<int>(check_call(memfd_create("farframe", MFD_CLOEXEC | MFD_ALLOW_SEALING), "memfd_create")));
  write_all(file.get(), bytes);
  check_call(fcntl(file.get(), F_ADD_SEALS, all_seals), "seal");
  return file;
}

Bytes map_sealed(const Descriptor& file) {
  if ((check_call(fcntl(file.get(), F_GET_SEALS), "read seals") & all_seals) != all_seals) {
    throw std::runtime_error("a worker sent a file that is not sealed");
  }
  return map_file(file.get(), file_size(file.get()));
}

}  // namespace farframe
