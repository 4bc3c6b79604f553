#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <zlib.h>

namespace farframe::test {

inline std::string deflated(std::string content, int window_bits) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, content.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(content.data());
  stream.avail_in = content.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

inline std::string gzip_of(const std::string& content) {
  return deflated(content, 16 + MAX_WBITS);
}

struct ZipEntry {
  std::string name, content;
  uint16_t method = Z_DEFLATED;  // With any other, the content is stored as it is.
  uint16_t flags = 0;
  std::optional<uint32_t> claimed_size;
};

// Written field by field, so that tests can make zips which a library would refuse to.
inline std::string zip_of(const std::vector<ZipEntry>& entries) {
  const auto le = [](uint64_t value, size_t size) { return std::string(reinterpret_cast<char*>(&value), size); };
  std::string files, directory;
  for (const auto& [name, content, method, flags, claimed_size] : entries) {
    const std::string packed = method == Z_DEFLATED ? deflated(content, -MAX_WBITS) : content;
    const uLong crc = crc32(0, reinterpret_cast<const Bytef*>(content.data()), content.size());
    const std::string fields = le(20, 2) + le(flags, 2) + le(method, 2) + le(0x210000, 4) + le(crc, 4) +
                               le(packed.size(), 4) + le(claimed_size.value_or(content.size()), 4) + le(name.size(), 4);
    directory += "PK\1\2" + le(20, 2) + fields + std::string(10, '\0') + le(files.size(), 4) + name;
    files += "PK\3\4" + fields + name + packed;
  }
  return files + directory + "PK\5\6" + le(0, 4) + le(entries.size(), 2) + le(entries.size(), 2) +
         le(directory.size(), 4) + le(files.size(), 4) + le(0, 2);
}

}  // namespace farframe::test
