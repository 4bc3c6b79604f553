#include <unistd.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/held_outputs.h"
#include "cli/local_task.h"
#include "server/store/zip_writer.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

bool is_folder(const fs::path& output) {
  std::error_code ignored;
  return !output.has_filename() || fs::is_directory(output, ignored);
}

bool is_zip_name(const fs::path& output) {
  return lower_case(output.extension().string()) == ".zip" && !is_folder(output);
}

// Where the files of a picture set go: a folder, or a zip. A later view may read any file that is there, so none
// is replaced before the last view is drawn.
class ManyFiles {
 public:
  ManyFiles(fs::path output, const ReadFiles& read) : output_(std::move(output)), read_(read) {}

  void add(const NamedFile& file) {
    has_any_ = true;
    if (output_ == "-" || is_zip_name(output_)) {
      if (!zip_file_) zip_file_.emplace(output_);
      zip_file_->write(zip_.add(file.name, file.content.view()));
      return zip_file_->write(file.content.view());
    }
    if (output_.has_extension() && !is_folder(output_)) {
      throw Error(ErrorCode::invalid_option, "this makes many files; the output must be a folder or a .zip");
    }
    fs::path path = output_ / file.name;
    std::error_code ignored;
    if (fs::exists(fs::weakly_canonical(fs::absolute(path), ignored), ignored)) {
      fs::create_directories(output_, ignored);
      replacements_.emplace_back(std::move(path), held_.hold(file.content.view()));
    } else {
      write_output(path, file.content.view());
      added_.push_back(std::move(path));
    }
  }

  // Returns whether there were any.
  bool finish() {
    try {
      for (const auto& [path, place] : replacements_) read_.protect_from(path);
    } catch (const Error&) {
      for (const fs::path& path : added_) unlink(path.c_str());
      throw;
    }
    for (const auto& [path, place] : replacements_) write_output(path, held_.take(place));
    if (zip_file_) {
      zip_file_->write(zip_.finish());
      zip_file_->finish();
    }
    return has_any_;
  }

 private:
  fs::path output_;
  const ReadFiles& read_;
  HeldOutputs held_{output_};
  std::vector<std::pair<fs::path, HeldOutputs::Place>> replacements_;
  std::vector<fs::path> added_;
  bool has_any_ = false;
  ZipWriter zip_;
  std::optional<OutputFile> zip_file_;
};

OptionValues with_format_of(const fs::path& output, OptionValues options) {
  const Settings asked = with_options({}, options);
  const std::string ending = output.extension().string().erase(0, 1);
  if (ending.empty() || is_folder(output) || is_zip_name(output)) return options;
  Options named;
  try {
    find_option("format").set(named, ending);
  } catch (const Error& error) {
    if (options.contains("format")) return options;
    throw Error(ErrorCode::invalid_option, "the output's ending names its format: {}", error.what());
  }
  if (!options.emplace("format", ending).second && asked.output.format != named.output.format) {
    throw Error(ErrorCode::invalid_option, "--format is {}, but the output ends in .{}", quote(options["format"]),
                ending);
  }
  return options;
}

}  // namespace

int RenderCommand::run() const {
  ReadFiles read;
  if (input != "-") read.add(fs::path(input));
  read.protect_from(output);
  ManyFiles files(output, read);
  Task task = local_task(input, root, with_format_of(output, options), read);
  const Result result = run_task(pool, std::move(task), input, [&](const NamedFile& file) { files.add(file); });
  read.protect_from(output);
  if (files.finish()) return exit_done;
  if (is_zip_name(output) || is_folder(output)) {
    throw Error(
        ErrorCode::invalid_option,
        "a folder or a .zip is for views, passes, sizes, a turntable or facts; name the picture, as in -o picture.png");
  }
  write_output(output, result.content.view());
  return exit_done;
}

}  // namespace farframe
