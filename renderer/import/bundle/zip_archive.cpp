#include "renderer/import/bundle/zip_archive.h"

#include <zip.h>

#include "base/error.h"
#include "base/text.h"
#include "renderer/import/files/paths.h"

namespace farframe {
namespace {

zip_t* open_zip(const Bytes& bytes) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  zip_t* archive = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
  const std::string cause = zip_error_code_zip(&error) == ZIP_ER_NOZIP
                                ? fmt::format("it ends at byte {} without its list of files", bytes.size())
                                : zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive) return archive;
  zip_source_free(source);
  throw Error(ErrorCode::invalid_model, "the zip or 3MF file is damaged or cut short: {}", cause);
}

// Empty unless the entry has just `size` bytes.
std::optional<Bytes> read_entry(zip_t* archive, uint64_t index, zip_flags_t flags, size_t size) {
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen_index(archive, index, flags), zip_fclose);
  if (!file) return std::nullopt;
  // Reading on to the end makes libzip check the CRC.
  const auto buffer = std::make_shared<Buffer<char>>(size + 1);
  if (zip_fread(file.get(), buffer->data(), size) != static_cast<int64_t>(size)) return std::nullopt;
  if (!(flags & ZIP_FL_COMPRESSED) && zip_fread(file.get(), &buffer->back(), 1) != 0) return std::nullopt;
  return Bytes({buffer->data(), size}, buffer);
}

}  // namespace

bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6") || bytes.starts_with("PK\7\10PK") ||
         bytes.starts_with("PK00PK");
}

ZipArchive::ZipArchive(Bytes bytes, std::shared_ptr<UnpackBudget> budget)
    : bytes_(std::move(bytes)), budget_(std::move(budget)), zip_(open_zip(bytes_), zip_discard) {
  const int64_t count = zip_get_num_entries(zip_.get(), 0);
  for (int64_t index = 0; index < count; ++index) {
    // libzip takes a name as UTF-8 if it can be, and else as CP437.
    const char* decoded = zip_get_name(zip_.get(), index, ZIP_FL_ENC_GUESS);
    const std::string_view name = decoded ? decoded : "";
    const std::string path = as_relative_path(name);
    if (path.empty() || name.ends_with('/') || name.ends_with('\\')) continue;
    entries_[path] = index;
    if (const char* raw = zip_get_name(zip_.get(), index, ZIP_FL_ENC_RAW); raw && raw != name) {
      undecoded_entries_[std::string(folder_of(path)).append(name_of(as_relative_path(raw)))] = index;
    }
  }
}

std::optional<Bytes> ZipArchive::open(const std::string& path) {
  const auto& entries = entries_.contains(path) ? entries_ : undecoded_entries_;
  const auto entry = entries.find(path);
  if (entry == entries.end()) return std::nullopt;
  std::unique_lock lock(mutex_);
  std::shared_ptr<const Bytes> file = in_use_[entry->second].lock();
  if (!file) {
    lock.unlock();
    file = std::make_shared<const Bytes>(unpack(entry->second, path));
    lock.lock();
    in_use_[entry->second] = file;
  }
  return Bytes(file->view(), file);
}

std::vector<std::string> ZipArchive::list() {
  std::vector<std::string> paths;
  for (const auto& [path, index] : entries_) paths.push_back(path);
  return paths;
}

Bytes ZipArchive::unpack(uint64_t index, const std::string& path) {
  const Error damaged(ErrorCode::invalid_model, "{} is damaged within the zip", quote(path));
  std::unique_lock lock(mutex_);
  zip_stat_t entry;
  if (zip_stat_index(zip_.get(), index, 0, &entry) != 0 || entry.comp_size > bytes_.size()) throw Error(damaged);
  if (entry.encryption_method != ZIP_EM_NONE) {
    throw Error(ErrorCode::invalid_model, "{} is encrypted; make the zip without a password", quote(path));
  }
  if (!zip_compression_method_supported(entry.comp_method, 0)) {
    throw Error(ErrorCode::invalid_model, "{} is packed by zip method {}; make the zip with Deflate", quote(path),
                entry.comp_method);
  }
  budget_->spend(std::max(entry.size, entry.comp_size));
  if (entry.size == 0) return {};
  // ISA-L inflates faster than libzip's zlib, and needs no lock.
  const bool deflated = entry.comp_method == ZIP_CM_DEFLATE;
  auto file = read_entry(zip_.get(), index, deflated ? ZIP_FL_COMPRESSED : 0, deflated ? entry.comp_size : entry.size);
  lock.unlock();
  if (file && deflated) file = inflate(file->view(), entry.size, entry.crc);
  if (!file) throw Error(damaged);
  return *file;
}

}  // namespace farframe
