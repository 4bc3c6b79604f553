#include "server/store/picture_key.h"

#include <link.h>

#include "server/store/sha256.h"

namespace farframe {
namespace {

// The linker leaves a hash of the code in a note, in the program and in each library.
std::string hash_loaded_code() {
  std::string notes;
  const auto add_notes = [](dl_phdr_info* object, size_t /*size*/, void* all) {
    // That one is the kernel's.
    if (std::string_view(object->dlpi_name).starts_with("linux-")) return 0;
    for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const auto* start = reinterpret_cast<const char*>(object->dlpi_addr + segment.p_vaddr);
      if (segment.p_type == PT_NOTE) static_cast<std::string*>(all)->append(start, segment.p_memsz);
    }
    return 0;
  };
  dl_iterate_phdr(add_notes, &notes);
  return sha256(notes);
}

}  // namespace

const std::string& build_hash() {
  static const std::string hash = hash_loaded_code();
  return hash;
}

PictureKey::PictureKey(const std::vector<std::string>& facts, std::set<std::string> shown) : assets(std::move(shown)) {
  std::string text = build_hash();
  for (const std::string& fact : facts) text += fmt::format(" {}:{}", fact.size(), fact);
  hash = sha256(text);
}

}  // namespace farframe
