#include "cli/thumbnails/companion_search.h"

#include <cmath>
#include <csignal>

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/local_files.h"
#include "renderer/import/files/disk_folder.h"
#include "renderer/import/files/paths.h"
#include "renderer/import/import.h"
#include "server/pool/machine.h"
#include "server/pool/worker_process.h"
#include "server/worker/sandbox/sandbox.h"

namespace farframe {
namespace {

bool may_have_companions(const Item& item, const Descriptor& model) {
  if (!has_ending(item.path, "glb")) return may_name_files(item.path);
  // Most name no file in their JSON, whose length follows the header.
  constexpr size_t header = 20, most_searched = 4 << 20;
  char start[header];
  if (pread(model.get(), start, header, 0) != header || load<uint32_t>(start + 12) > most_searched) return true;
  std::string json(load<uint32_t>(start + 12), '\0');
  return pread(model.get(), json.data(), json.size(), header) != std::ssize(json) ||
         json.find("\"uri\"") != std::string::npos;
}

// The process prints records of three fields, the first of which is one of these.
constexpr const char *read_mark = "read", *note_mark = "note";

void print_record(const std::string& mark, const std::string& key, const std::string& value) {
  write_all(STDOUT_FILENO, join_zero_ended({mark, key, value}));
}

// Prints each path that is asked for, and its stamp.
class PrintingFolder : public DiskFolder {
 public:
  PrintingFolder(ModelFolder& folder, std::string model) : DiskFolder(std::move(model)), folder_(folder) {}

 private:
  Bytes read(const std::string& path) override {
    print(path);
    const Descriptor file = folder_.open_companion(path);
    return map_file(file.get(), file_size(file.get()));
  }

  std::vector<std::string> read_names(const std::string& folder) override {
    print(listing_key(folder));
    return folder_.names_in(folder);
  }

  void print(const std::string& path) {
    folder_.note(path);
    print_record(read_mark, path, folder_.reads().at(path));
  }

  ModelFolder& folder_;
};

}  // namespace

bool may_name_files(std::string_view path) {
  return !has_ending(path, "stl 3mf off zip");
}

FoundCompanions search_companions(const Item& item, const Descriptor& model, const OptionValues& options,
                                  double timeout) {
  if (!may_have_companions(item, model)) return {};
  std::vector<std::string> words{"farframe", "companions", item.root->folder, item.path, std::to_string(timeout)};
  for (const auto& [name, value] : options) words.insert(words.end(), {name, value});
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  int ends[2];
  check_call(pipe2(ends, O_CLOEXEC), "pipe");
  const Descriptor from_child(ends[0]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t pid = 0;
  const int failure =
      posix_spawn(&pid, "/proc/self/exe", &actions, nullptr, arguments.data(), worker_environment().data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), "spawn");
  const std::vector<std::string> fields = zero_ended_fields(read_to_end(from_child));
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  // A picture made without some of its companions would pass for a good one.
  if (status != 0) {
    throw Error(ErrorCode::render_failed, "the search for its companions {}",
                WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "took too long" : "crashed or ran out of memory");
  }
  FoundCompanions found;
  for (size_t i = 0; i + 2 < fields.size(); i += 3) {
    if (fields[i] == read_mark) found.reads.emplace(fields[i + 1], fields[i + 2]);
    if (fields[i] == note_mark) found.notes.add({fields[i + 1], fields[i + 2]});
  }
  return found;
}

int print_companions(const std::vector<std::string>& arguments) try {
  alarm(static_cast<unsigned>(std::ceil(std::stod(arguments.at(2)))));
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  OptionValues options;
  for (size_t i = 3; i + 1 < arguments.size(); i += 2) options.emplace(arguments[i], arguments[i + 1]);
  ModelFolder folder(arguments[0], arguments[1]);
  PrintingFolder printing(folder, arguments[1]);
  const Descriptor file = folder.open_model();
  // A symbolic link may have led out of the root, and textures are sought one folder above the model.
  const std::filesystem::path root = arguments[0], own = std::filesystem::path(arguments[1]).parent_path();
  enter_sandbox({usable_memory() / 4, usable_cores(), false, {root, root / own, root / own.parent_path()}});
  import_model(map_file(file.get(), file_size(file.get())), arguments[1], with_options({}, options).model, printing);
  for (const Warning& note : printing.notes().list()) print_record(note_mark, note.code, note.detail);
  return 0;
} catch (const Error&) {
  // The server will say the same.
  return 0;
} catch (const std::exception&) {
  return 1;
}

}  // namespace farframe
