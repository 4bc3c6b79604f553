#include "server/store/folder/result_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "server/store/folder/data_folder.h"
#include "server/store/sha256.h"

namespace farframe {

void write_result(const std::filesystem::path& path, const ItemResult& result) {
  Json::Object sizes;
  Sha256 hash;
  for (const ItemResult::File& file : result.files) {
    sizes.emplace_back(file.name, file.content.size());
    hash.add(file.content.view());
  }
  const Descriptor output = open_path(path, O_WRONLY | O_CREAT | O_EXCL);
  write_all(output.get(),
            with_checksum({{"report", result.report}, {"files_sha256", hash.finish()}, {"sizes", sizes}}));
  for (const ItemResult::File& file : result.files) write_all(output.get(), file.content.view());
  check_call(fsync(output.get()), "fsync");
}

std::optional<ItemResult> parse_result(const Bytes& bytes, std::string_view asset) {
  size_t at = bytes.view().find('\n') + 1;
  const Json header = read_checked(bytes.view().substr(0, at), "sizes").value_or(Json());
  const Json *report = header.find("report"), *sizes = header.find("sizes"), *hash = header.find("files_sha256");
  const Json* owner = report ? report->find("asset") : nullptr;
  if (!owner || *owner != Json(asset) || !sizes || !sizes->object()) return std::nullopt;
  if (hash && *hash != Json(sha256(bytes.view().substr(at)))) return std::nullopt;
  ItemResult found{*report->object()};
  for (const auto& [name, size] : *sizes->object()) {
    if (!size.number() || *size.number() < 0 || *size.number() > static_cast<double>(bytes.size() - at))
      return std::nullopt;
    found.files.push_back({name, bytes.slice(at, static_cast<size_t>(*size.number()))});
    at += found.files.back().content.size();
  }
  return at == bytes.size() ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace farframe
