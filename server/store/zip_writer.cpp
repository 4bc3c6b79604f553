// The records are those of PKWARE's APPNOTE.TXT, section 4.3. No packaged library fits: libzip needs every file before
// it writes one, libarchive puts sizes after the content, where Java's ZipInputStream refuses them for a stored file,
// and Debian 12's minizip leaves out the zip64 count past 65,535 files.

#include "server/store/zip_writer.h"

#include <algorithm>
#include <stdexcept>

#include <isa-l/crc.h>

namespace farframe {
namespace {

constexpr uint16_t zip64_version = 45, plain_version = 10, made_on_unix = 3 << 8 | zip64_version;
constexpr uint16_t utf8_name = 1 << 11, stored = 0, midnight = 0, first_of_1980 = 1 << 5 | 1, none = 0;
constexpr uint32_t regular_file = 0100644u << 16;

// Little-endian, each as wide as its type.
template <class... Numbers>
std::string pack(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

// All ones says that the true value is in a zip64 record.
template <class Narrow>
Narrow capped(uint64_t value) {
  return static_cast<Narrow>(std::min<uint64_t>(value, static_cast<Narrow>(-1)));
}

std::string zip64_field(std::initializer_list<uint64_t> values) {
  std::string large;
  for (const uint64_t value : values) {
    if (value >= UINT32_MAX) large += pack(value);
  }
  return large.empty() ? large : pack(uint16_t{1}, capped<uint16_t>(large.size())) + large;
}

}  // namespace

std::string ZipWriter::add(std::string_view name, std::string_view content) {
  if (name.size() > UINT16_MAX) throw std::length_error("a name is too long for a zip");
  const uint64_t size = content.size();
  const uint32_t crc = crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(content.data()), size);
  const std::string local_extra = zip64_field({size, size}), central_extra = zip64_field({size, size, offset_});
  const std::string facts =
      pack(central_extra.empty() ? plain_version : zip64_version, utf8_name, stored, midnight, first_of_1980, crc,
           capped<uint32_t>(size), capped<uint32_t>(size), capped<uint16_t>(name.size()));

  directory_ += "PK\1\2" + pack(made_on_unix) + facts;
  directory_ += pack(capped<uint16_t>(central_extra.size()), none, none, none, regular_file, capped<uint32_t>(offset_));
  directory_.append(name).append(central_extra);

  std::string header = "PK\3\4" + facts + pack(capped<uint16_t>(local_extra.size()));
  header.append(name).append(local_extra);
  offset_ += header.size() + size;
  ++count_;
  return header;
}

std::string ZipWriter::finish() {
  const uint64_t size = directory_.size();
  std::string end = std::move(directory_);
  if (count_ >= UINT16_MAX || size >= UINT32_MAX || offset_ >= UINT32_MAX) {
    constexpr uint64_t record_size = 44;
    constexpr uint32_t disk = 0, disks = 1;
    end += "PK\6\6" + pack(record_size, made_on_unix, zip64_version, disk, disk, count_, count_, size, offset_);
    end += "PK\6\7" + pack(disk, offset_ + size, disks);
  }
  const auto count = capped<uint16_t>(count_);
  end += "PK\5\6" + pack(none, none, count, count, capped<uint32_t>(size), capped<uint32_t>(offset_), none);
  return end;
}

}  // namespace farframe
