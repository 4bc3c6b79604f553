#include "server/store/zip_writer.h"

#include <memory>

#include <gtest/gtest.h>
#include <zip.h>

#include "base/bytes.h"

namespace farframe {
namespace {

// File number N is called "N", and holds "123456789".
std::string zip_of(int files) {
  ZipWriter writer;
  std::string zip;
  for (int i = 0; i < files; ++i) zip += writer.add(std::to_string(i), "123456789") + "123456789";
  return zip + writer.finish();
}

TEST(ZipWriter, MakesZipsThatLibzipReadsOnEitherSideOfTheZip64Count) {
  for (const int files : {1, 65'534, 65'535, 65'537}) {
    const std::string bytes = zip_of(files);
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    const std::unique_ptr<zip_t, void (*)(zip_t*)> zip(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
    ASSERT_TRUE(zip) << files;
    EXPECT_EQ(zip_get_num_entries(zip.get(), 0), files);
    zip_file_t* last = zip_fopen(zip.get(), std::to_string(files - 1).c_str(), 0);
    ASSERT_TRUE(last);
    char content[16] = {};
    EXPECT_EQ(zip_fread(last, content, sizeof content), 9);
    EXPECT_STREQ(content, "123456789");
    EXPECT_EQ(zip_fclose(last), 0);
  }
}

// A reader that takes a zip as it arrives can't otherwise tell where a stored file ends.
TEST(ZipWriter, PutsTheChecksumAndSizeBeforeTheContent) {
  const Bytes zip(zip_of(1));
  constexpr uint16_t sizes_follow = 1 << 3;
  constexpr uint32_t crc32_check_value = 0xcbf43926;
  EXPECT_EQ(load<uint16_t>(zip.data() + 6) & sizes_follow, 0);
  EXPECT_EQ(load<uint32_t>(zip.data() + 14), crc32_check_value);
  EXPECT_EQ(load<uint32_t>(zip.data() + 18), 9);
}

}  // namespace
}  // namespace farframe
