#include "renderer/scene/text.h"
#include "server/cli/commands.h"
#include "server/cli/local_files.h"
#include "server/cli/run_task.h"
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

// Where the files of views and passes go: a folder, or a zip.
class ManyFiles {
 public:
  explicit ManyFiles(fs::path output) : output_(std::move(output)) {}

  void add(const NamedFile& file) {
    has_any_ = true;
    if (output_ == "-" || is_zip_name(output_)) {
      if (!zip_file_) zip_file_.emplace(output_);
      zip_file_->write(zip_.add(file.name, file.content.view()));
      return zip_file_->write(file.content.view());
    }
    if (output_.has_extension() && !is_folder(output_)) {
      throw Error(ErrorCode::invalid_option, "views and passes make many files; the output must be a folder or a .zip");
    }
    write_output(output_ / file.name, file.content.view());
  }

  // Returns whether there were any.
  bool finish() {
    if (zip_file_) {
      zip_file_->write(zip_.finish());
      zip_file_->finish();
    }
    return has_any_;
  }

 private:
  fs::path output_;
  bool has_any_ = false;
  ZipWriter zip_;
  std::optional<OutputFile> zip_file_;
};

OptionValues with_format_of(const fs::path& output, OptionValues options) {
  const Settings asked = with_options({}, options);
  const std::string ending = output.extension().string().erase(0, 1);
  if (ending.empty() || is_folder(output) || is_zip_name(output)) return options;
  Settings named;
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
  std::error_code ignored;
  if (fs::equivalent(input, output, ignored))
    throw Error(ErrorCode::invalid_option, "the output would overwrite the input");
  ManyFiles files(output);
  Task task = local_task(input, with_format_of(output, options));
  task.take_part = [&](const NamedFile& file, const std::function<void()>& proceed) {
    // The worker draws the next while this one is written.
    proceed();
    files.add(file);
  };
  const Result result = run_task(pool, std::move(task), input);
  if (files.finish()) return exit_done;
  if (is_zip_name(output) || is_folder(output)) {
    throw Error(ErrorCode::invalid_option,
                "a folder or a .zip is for a scene with views or passes; name the picture, as in -o picture.png");
  }
  write_output(output, result.content.view());
  return exit_done;
}

}  // namespace farframe
