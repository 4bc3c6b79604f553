#pragma once

#include <map>
#include <mutex>

#include "renderer/import/bundle/unpack.h"
#include "renderer/import/files/folder.h"

struct zip;

namespace farframe {

bool is_zip(std::string_view bytes);

// An untrusted zip in memory. Files are unpacked when opened, and several threads may open them at once.
// What is damaged, encrypted or past the budget throws an Error.
class ZipArchive : public Folder {
 public:
  ZipArchive(Bytes bytes, std::shared_ptr<UnpackBudget> budget);

  std::optional<Bytes> open(const std::string& path) override;
  std::vector<std::string> list() override;

 private:
  Bytes unpack(uint64_t index, const std::string& path);

  Bytes bytes_;
  std::shared_ptr<UnpackBudget> budget_;
  std::map<std::string, uint64_t> entries_;
  // Names in the bytes of their maker's code page, which is how a model from the same computer spells them.
  std::map<std::string, uint64_t> undecoded_entries_;

  std::mutex mutex_;  // Guards what follows.
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  // So that a texture which many models use is unpacked once.
  std::map<uint64_t, std::weak_ptr<const Bytes>> in_use_;
};

}  // namespace farframe
