#include "cli/thumbnails/library.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include <fnmatch.h>

#include "base/text.h"
#include "cli/local_files.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/foreign_formats.h"
#include "renderer/import/import.h"
#include "server/store/sha256.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

bool matches_any(const std::vector<std::string>& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](std::string pattern) {
    if (pattern.ends_with('/')) pattern.pop_back();
    const auto matches = [&](const std::string& text) {
      return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
    };
    return pattern.find('/') == std::string::npos ? matches(std::string(name_of(path)))
                                                  : matches(path) || matches("/" + path);
  });
}

// Version control and macOS keep these beside people's own files.
bool is_litter(std::string_view name) {
  return name.starts_with("._") || name == "__MACOSX" || name == ".git";
}

// Pictures and documents lie in every library, and nobody takes them for models.
bool is_paperwork(const ForeignFormat& format) {
  return std::ranges::any_of(std::array{".mtl", ".html", ".pdf", ".svg", ".png"},
                             [&](const char* name) { return has_ending(name, format.endings); });
}

// Leaves room for the longest suffix within the 255 bytes that a file's name may have.
std::string shortened(const std::string& stem) {
  constexpr size_t longest = 220, hash_length = 12;
  const std::string_view name = name_of(stem);
  if (name.size() <= longest) return stem;
  size_t kept = longest - hash_length - 1;
  while (kept > 0 && (name[kept] & 0xC0) == 0x80) --kept;
  return fmt::format("{}{}~{}", folder_of(stem), name.substr(0, kept), sha256(name).substr(0, hash_length));
}

struct Input {
  fs::path place;  // Its folder is canonical.
  std::shared_ptr<const Root> root;
  std::string label;  // What it is called in the output folder.
  int parts = 1;
};

// Inputs of one name take as many of their parents' names as tell them apart.
void label_inputs(std::vector<Input>& inputs) {
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    std::map<std::string, int> uses;
    for (Input& input : inputs) {
      const std::string& text = input.place.native();
      size_t start = text.size();
      for (int i = 0; i < input.parts && start > 0; ++i) start = text.rfind('/', start - 1);
      ++uses[input.label = text.substr(start + 1)];
    }
    for (Input& input : inputs) {
      if (uses[input.label] == 1 || input.label.size() + 1 == input.place.native().size()) continue;
      ++input.parts;
      has_grown = true;
    }
  }
}

class Walk {
 public:
  Walk(const Selection& selection, bool ignores_case) : selection_(selection), ignores_case_(ignores_case) {}

  void add(const Input& input, bool is_alone) {
    root_ = input.root;
    if (!root_->is_whole) {
      const std::string name = input.place.filename();
      prefix_ = folder_of(input.label);
      if (!matches_any(selection_.excludes, name)) add_file(name);
      return;
    }
    prefix_ = is_alone || input.label.empty() ? "" : input.label + "/";
    linked_.clear();
    add_folder("", root_->folder);
  }

  std::deque<Item> items;

 private:
  void note(const std::string& path, Status status, Error cause) {
    items.emplace_back(Item{root_, path}).refuse(status, std::move(cause));
  }

  void add_folder(const std::string& path, const fs::path& real) {
    std::vector<std::pair<std::string, fs::file_type>> entries;
    std::error_code error, ignored;
    for (fs::directory_iterator entry(real, error), end; entry != end; entry.increment(error)) {
      using enum fs::file_type;
      const auto type = !entry->is_directory(ignored) ? regular : entry->is_symlink(ignored) ? symlink : directory;
      entries.emplace_back(entry->path().filename(), ignored == std::errc::too_many_symbolic_link_levels ? none : type);
    }
    if (error) {
      const Error cause(ErrorCode::not_found, "the folder can't be read: {}", error.message());
      note(path, path.empty() ? Status::failed : Status::passed_over, cause);
    }
    std::ranges::sort(entries);
    open_.push_back(real);
    for (const auto& [name, type] : entries) {
      const std::string inner = path + name;
      if (is_litter(name) || matches_any(selection_.excludes, inner)) continue;
      if (type == fs::file_type::regular) {
        add_file(inner);
      } else if (type == fs::file_type::directory) {
        add_folder(inner + "/", real / name);
      } else {
        follow(inner, real / name);
      }
    }
    open_.pop_back();
  }

  void follow(const std::string& path, const fs::path& link) {
    std::error_code error;
    const fs::path target = fs::canonical(link, error);
    if (error || std::ranges::any_of(open_, [&](const fs::path& folder) { return lies_within(folder, target); })) {
      note(path, Status::passed_over, {ErrorCode::not_found, "the symbolic link makes a loop"});
    } else if (!linked_.insert(target).second) {
      note(path, Status::passed_over, {ErrorCode::not_found, "another symbolic link already led to its folder"});
    } else {
      add_folder(path + "/", target);
    }
  }

  void add_file(const std::string& path) {
    if (!selection_.includes.empty() && !matches_any(selection_.includes, path)) return;
    if (!is_drawn_by_name(path)) {
      const ForeignFormat* foreign = foreign_format_named({&path, 1});
      if (foreign && !is_paperwork(*foreign)) note(path, Status::unsupported, refusal_of(*foreign));
      // A file that was named by itself is judged by its content.
      if (foreign || root_->is_whole) return;
    }
    const std::string wanted = shortened(prefix_ + path);
    std::string stem = wanted;
    for (int copy = 2; !stems_.insert(ignores_case_ ? lower_case(stem) : stem).second; ++copy)
      stem = fmt::format("{}~{}", wanted, copy);
    items.push_back({root_, path, stem});
  }

  const Selection& selection_;
  bool ignores_case_;
  std::shared_ptr<const Root> root_;
  std::string prefix_;
  std::vector<fs::path> open_;  // The folders that the walk is in.
  std::set<fs::path> linked_;
  std::unordered_set<std::string> stems_;
};

}  // namespace

bool is_drawn_by_name(std::string_view path) {
  return has_model_ending(path) || has_ending(path, "zip");
}

std::deque<Item> find_models(const Selection& selection, bool ignores_case) {
  Walk walk(selection, ignores_case);
  std::vector<Input> inputs;
  std::set<fs::path> seen;
  for (const std::string& given : selection.inputs) {
    std::error_code error;
    const bool is_folder = fs::is_directory(given, error);
    const std::string as_given(!is_folder ? folder_of(given) : given.ends_with('/') ? given : given + "/");
    const fs::path folder = error ? fs::path() : fs::canonical(as_given + ".", error);
    const auto root = std::make_shared<const Root>(Root{folder, as_given, is_folder});
    const fs::path place = is_folder ? folder : folder / name_of(given);
    if (error) {
      walk.items.emplace_back(Item{root, std::string(name_of(given))})
          .refuse(Status::failed, {ErrorCode::not_found, "it can't be read: {}", error.message()});
    } else if (seen.insert(place).second) {
      inputs.push_back({place, root});
    }
  }
  label_inputs(inputs);
  for (const Input& input : inputs) walk.add(input, inputs.size() == 1 && walk.items.empty());
  return std::move(walk.items);
}

}  // namespace farframe
