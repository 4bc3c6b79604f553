#include "cli/thumbnails/output_folder.h"

#include <algorithm>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/thumbnails/companion_search.h"
#include "server/store/files.h"
#include "server/store/picture_key.h"
#include "server/store/sha256.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view ledger_name = ".farframe-thumbnails";

// The lock makes one temporary name enough, and the next run replaces what a kill left under it. A symbolic link at
// `path` is replaced, not followed.
void replace_file(const fs::path& path, std::string_view content) {
  const fs::path temporary = path.parent_path() / ".farframe-picture.tmp";
  unlink(temporary.c_str());
  try {
    write_all(open_path(temporary, O_WRONLY | O_CREAT | O_EXCL).get(), content);
    fs::rename(temporary, path);
  } catch (const std::system_error&) {
    unlink(temporary.c_str());
    throw;
  }
}

bool lies_in_any(fs::path path, const std::set<fs::path>& folders) {
  while (path.has_relative_path()) {
    path = path.parent_path();
    if (folders.contains(path)) return true;
  }
  return false;
}

}  // namespace

OutputFolder::OutputFolder(const fs::path& folder, const Order& order) : order_(order) {
  try {
    fs::create_directories(folder);
    folder_ = fs::canonical(folder);
    lock_ = open_path(folder_, O_RDONLY | O_DIRECTORY);
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      fmt::print(stderr, "farframe: waiting for another run to finish with {}\n", quote(folder.string()));
      check_call(flock(lock_.get(), LOCK_EX), "flock");
    }
    ledger_.emplace(folder_ / ledger_name);
  } catch (const std::system_error& failure) {
    throw file_error("write to", folder, failure.code().message());
  }
  ModelFolder everywhere("/", "");
  if (!order.environment.empty()) {
    everywhere.note(order.environment);
    read_.add(order.environment);
  }
  settings_ = build_hash();
  for (const auto* pairs : {&order.options, &everywhere.reads()}) {
    for (const auto& [name, value] : *pairs) settings_ += '\0' + name + '\0' + value;
  }
}

bool OutputFolder::ignores_case() const {
  std::error_code ignored;
  return fs::exists(folder_ / ".FARFRAME-thumbnails", ignored);
}

void OutputFolder::protect(const std::deque<Item>& items) {
  std::set<fs::path> model_folders;
  for (const Item& item : items) {
    inputs_.insert(item.root->is_whole ? item.root->folder : item.file());
    read_.add(item.file());
    if (item.status != Status::waiting || !may_name_files(item.path)) continue;
    reach_.insert(item.root->folder);
    // A symbolic link may have led the walk out of the root.
    std::error_code ignored;
    if (const fs::path own = item.file().parent_path(); model_folders.insert(own).second)
      reach_.insert(fs::canonical(own, ignored));
  }
}

void OutputFolder::drawn_by(std::string_view server_build) {
  settings_.append(1, '\0').append(server_build);
}

void OutputFolder::note_reads(const Item& item, const Reads& reads) {
  for (const auto& [path, stamp] : reads) {
    if (path != item.path) read_.add(item.root->folder / path);
  }
}

bool OutputFolder::is_within_reach(const fs::path& path) const {
  std::error_code ignored;
  return lies_in_any(fs::canonical(path.parent_path(), ignored) / path.filename(), reach_);
}

bool OutputFolder::must_wait(const Item& item) const {
  return std::ranges::any_of(order_.set.views(), [&](const PictureSet::View& view) {
    std::error_code ignored;
    const fs::path path = path_of(item, view.name);
    return fs::exists(path, ignored) && is_within_reach(path);
  });
}

fs::path OutputFolder::path_of(const Item& item, std::string_view picture) const {
  return folder_ / (item.stem + PictureSet::suffix(picture));
}

std::string OutputFolder::key_of(const Item& item, const Reads& reads) const {
  std::string text = settings_ + '\0' + item.file().native();
  for (const auto& [path, stamp] : reads) text += '\0' + path + '\0' + stamp;
  std::error_code missing;
  for (const PictureSet::View& view : order_.set.views())
    text += '\0' + std::to_string(fs::file_size(path_of(item, view.name), missing));
  return sha256(text).substr(0, 32);
}

// A model's line holds its key, its facts, then the paths that were read beside its own.
std::optional<std::string> OutputFolder::find_current(const Item& item) {
  const auto words = ledger_->find(item.stem);
  if (!words || words->size() < 2) return std::nullopt;
  ModelFolder folder(item.root->folder, item.path);
  folder.note(item.path);
  for (size_t i = 2; i < words->size(); ++i) folder.note((*words)[i]);
  if (key_of(item, folder.reads()) != (*words)[0]) return std::nullopt;
  note_reads(item, folder.reads());
  return (*words)[1];
}

// Where pictures lie among inputs, each has a line too, written before the picture, with the hashes that it may have.
void OutputFolder::claim(const fs::path& path, std::string_view content) const {
  const fs::path real = fs::canonical(path.parent_path()) / path.filename();
  if (!inputs_.contains(real) && !lies_in_any(real, inputs_)) return;

  const std::string key = "/" + path.lexically_relative(folder_).native();
  std::vector<std::string> hashes{sha256(content)};
  if (fs::exists(path)) {
    const Descriptor file = open_regular_file(path);
    hashes.push_back(sha256(read_to_end(file)));
    const std::vector<std::string> ours = ledger_->find(key).value_or(std::vector<std::string>());
    if (hashes[1] != hashes[0] && std::ranges::count(ours, hashes[1]) == 0)
      throw file_error("write", path, "a file of that name lies among the inputs, and this command did not make it");
  }
  ledger_->add(key, hashes);
}

std::string OutputFolder::store(const Item& item, const Made& made) const {
  const auto find = [&](std::string_view name) { return std::ranges::find(made.files, name, &NamedFile::name); };
  for (const PictureSet::View& view : order_.set.views()) {
    const fs::path path = path_of(item, view.name);
    std::error_code ignored;
    // A link is replaced, not followed, so only one that a model could have gone through matters.
    if (read_.contains(path) && (!fs::is_symlink(path, ignored) || is_within_reach(path)))
      throw file_error("write", path, "it is read as an input, and a picture would overwrite it");
  }
  for (const PictureSet::View& view : order_.set.views()) {
    const auto file = find(view.name);
    if (file == made.files.end()) throw Error(ErrorCode::render_failed, "{} is missing from the answer", view.name);
    const fs::path path = path_of(item, view.name);
    try {
      fs::create_directories(path.parent_path());
      claim(path, file->content.view());
      // If the run ends between two pictures, the old line must not vouch for them.
      if (&view == order_.set.views().data() && ledger_->find(item.stem)) ledger_->add(item.stem, {});
      replace_file(path, file->content.view());
    } catch (const std::system_error& failure) {
      throw file_error("write", path, failure.code().message());
    }
  }
  const auto facts = find(PictureSet::facts_name);
  std::vector<std::string> words{key_of(item, made.reads),
                                 facts == made.files.end() ? "{}" : Json::parse(facts->content.view()).dump()};
  for (const auto& [path, stamp] : made.reads) {
    if (path != item.path) words.push_back(path);
  }
  ledger_->add(item.stem, words);
  return words[1];
}

}  // namespace farframe
