#include "renderer/scene/text.h"
#include "server/cli/commands.h"
#include "server/cli/local_files.h"
#include "server/cli/run_task.h"

namespace farframe {
namespace {

OptionValues with_format_of(const std::filesystem::path& output, OptionValues options) {
  const Settings asked = with_options({}, options);
  const std::string ending = output.extension().string().erase(0, 1);
  if (ending.empty()) return options;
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
  if (std::filesystem::equivalent(input, output, ignored))
    throw Error(ErrorCode::invalid_option, "the output would overwrite the input");
  const Result result = run_task(pool, local_task(input, with_format_of(output, options)), input);
  write_output(output, result.content.view());
  return exit_done;
}

}  // namespace farframe
