#include <algorithm>
#include <csignal>

#include <CLI/CLI.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/thumbnails/companion_search.h"
#include "protocol/problem.h"
#include "server/pool/machine.h"
#include "server/worker/worker.h"

namespace farframe {
namespace {

std::string flag_for(std::string_view option_name) {
  std::string flag = "--" + std::string(option_name);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

// A list may be repeated, but takes one word each time, so that it never swallows an input's name.
CLI::Option* add_list(CLI::App& command, const std::string& flag, const std::string& help,
                      const std::function<void(const std::string&)>& keep) {
  const auto join = [keep](const std::vector<std::string>& given) { keep(CLI::detail::join(given, ",")); };
  return command.add_option_function<std::vector<std::string>>(flag, join, help)
      ->allow_extra_args(false)
      ->type_name("LIST");
}

// Those that have no meaning for the use are hidden, and are there only to be refused with that reason.
void add_options(CLI::App& command, OptionValues& values, Use use) {
  const char* group = use == Use::facts ? "Model options" : "Picture options";
  for (const Option& option : all_options()) {
    const auto keep = [&values, &option](const std::string& value) { values[std::string(option.name)] = value; };
    const std::string name = flag_for(option.name), help(option.help);
    CLI::Option* flag = option.form == Option::Form::list ? add_list(command, name, help, keep)
                                                          : command.add_option_function<std::string>(name, keep, help);
    flag->group(option.is_for(use) ? group : "")
        ->option_text(option.default_value.empty() ? "VALUE" : fmt::format("[{}]", option.default_value));
    // A switch takes its value after "=", so that it never swallows the input's name.
    if (option.form == Option::Form::on_or_off) flag->expected(0)->default_str("true");
  }
  command.callback([&values, use] { check_options(values, use); });
}

CLI::Option* add_size(CLI::App& command, const std::string& flag, size_t& bytes, const std::string& help) {
  return command.add_option(flag, bytes, help)
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE")
      ->default_str(fmt::format("{}MB", bytes >> 20));
}

void add_worker_flags(CLI::App& command, PoolConfig& pool) {
  if (pool.memory_limit == SIZE_MAX) pool.memory_limit = usable_memory() / 4 * 3;
  command.add_option("--backend", pool.flags.backend, "What draws. auto is gpu if there is one, else cpu, with no GL")
      ->check(CLI::IsMember({"auto", "gpu", "cpu", "egl", "osmesa"}));
  command
      .add_option("--visibility", pool.flags.visibility,
                  "cpu draws with no GL on any back end. gl draws with GL, in software if there is no GPU")
      ->check(CLI::IsMember({"auto", "cpu", "gl"}))
      ->each([&pool](const std::string& visibility) {
        if (visibility == "gl" && pool.flags.backend == "cpu") throw CLI::ValidationError("--backend cpu has no GL");
      });
  command.add_option("--timeout", pool.timeout, "Seconds that one picture may take")
      ->check(CLI::Range(0.001, 1e6).description(""));
  add_size(command, "--max-memory", pool.memory_limit, "Memory for all workers together");
  command.add_flag("--no-sandbox", pool.flags.is_unconfined, "Leave workers unconfined, for a driver that needs it");
}

std::string default_data_dir() {
  const char *data_home = std::getenv("XDG_DATA_HOME"), *home = std::getenv("HOME");
  if (data_home && *data_home) return fmt::format("{}/farframe", data_home);
  return home && *home ? fmt::format("{}/.local/share/farframe", home) : "farframe-data";
}

// A flag that may be repeated, but takes one word each time, so that it never swallows an input's name.
CLI::Option* add_repeated(CLI::App& command, const std::string& flag, const std::string& value,
                          std::vector<std::string>& target, const std::string& help) {
  return command.add_option(flag, target, help)->allow_extra_args(false)->type_name(value)->default_str("");
}

// Each flag so far is also an environment variable.
void allow_variables(CLI::App& command) {
  for (CLI::Option* flag : command.get_options()) {
    std::string variable = "FARFRAME_" + flag->get_single_name();
    for (char& c : variable) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
    if (flag != command.get_help_ptr()) flag->envname(variable);
  }
}

void add_public_url(CLI::App& command, AccessFlags& access) {
  command.add_option("--public-url", access.public_url, "Where the server is reached from outside")->type_name("URL");
}

void add_token_flags(CLI::App& command, AccessFlags& access) {
  command.add_option("--token", access.token, "What requests must carry. ps shows a flag, so prefer the variable");
  command.add_option("--token-file", access.token_file, "A file that holds the token")->type_name("FILE");
}

void add_signing_flags(CLI::App& command, AccessFlags& access) {
  add_repeated(command, "--signing-key", "KEY", access.signing_keys,
               "A key for signed URLs. ps shows a flag, so prefer the variable");
  command.add_option("--signing-key-file", access.signing_key_file, "A file of keys, one to a line")->type_name("FILE");
}

CLI::App* add_token(CLI::App& app, TokenCommand& token) {
  CLI::App& command = *app.add_subcommand("token", "Print the server's token, and a link that signs the viewer in");
  token.data_dir = default_data_dir();
  command.add_option("--data-dir", token.data_dir, "The server's data folder");
  command.add_option("--host", token.listener.host, "The server's address");
  command.add_option("--port", token.listener.port, "The server's port")->check(CLI::Range(0, 65535).description(""));
  add_public_url(command, token.access);
  add_token_flags(command, token.access);
  allow_variables(command);
  return &command;
}

CLI::App* add_verify(CLI::App& app, VerifyCommand& verify) {
  CLI::App& command = *app.add_subcommand("verify", "Check all that a server has stored, and name what is damaged");
  verify.data_dir = default_data_dir();
  command.add_option("--data-dir", verify.data_dir, "The server's data folder")->type_name("DIR");
  allow_variables(command);
  return &command;
}

CLI::App* add_sign(CLI::App& app, SignCommand& sign) {
  CLI::App& command = *app.add_subcommand("sign", "Print a signed URL, using the first key");
  sign.data_dir = default_data_dir();
  command.add_option("--data-dir", sign.data_dir, "The server's data folder, for the key that it made");
  add_signing_flags(command, sign.access);
  add_public_url(command, sign.access);
  allow_variables(command);
  command.add_option("PATH", sign.path, "/v1/assets/ID/render or /v1/assets/ID/stream, with any options")->required();
  const std::map<std::string, int64_t> units{{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  command.add_option("--expires-in", sign.lifetime, "How long it is good for, as in 90s, 15m, 12h or 7d")
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->check(CLI::Range(1, 1000000000).description(""))
      ->type_name("TIME");
  return &command;
}

CLI::App* add_serve(CLI::App& app, ServeCommand& serve) {
  CLI::App& command = *app.add_subcommand("serve", "Run the service");
  serve.data_dir = default_data_dir();
  set_default_capacity(serve);
  command.callback([&] { fit_default_capacity(serve, [&](const char* flag) { return command.count(flag) > 0; }); });
  command.add_option("--host", serve.listener.host, "The address to listen on. Beyond loopback, requests need a token");
  command.add_option("--port", serve.listener.port, "0 picks a free port")->check(CLI::Range(0, 65535).description(""));
  command.add_option("--data-dir", serve.data_dir, "Where stored data lives");
  command.add_option("--queue", serve.service.queue, "A NATS server that shares batches among replicas")
      ->type_name("URL");
  command.add_option("--workers", serve.pool.workers, "Worker processes")->check(CLI::Range(1, 1024).description(""));
  command.add_option("--max-waiting", serve.pool.most_waiting, "Requests that may wait for a worker")
      ->check(CLI::Range(1, 1000000).description(""));
  command.add_option("--idle-timeout", serve.listener.idle_timeout, "Seconds to wait for a silent client")
      ->check(CLI::Range(0.01, 1e6).description(""));
  command.add_option("--log-level", serve.log_level, "The least that is logged")
      ->transform(CLI::IsMember({"debug", "info", "warn", "error"}, CLI::ignore_case));
  add_size(command, "--max-body", serve.service.largest_body, "The largest request body");
  add_size(command, "--max-uploading", serve.service.upload_budget, "All request bodies in flight together");
  add_size(command, "--max-unsent", serve.pool.unsent_budget, "Pictures that their clients have yet to take");
  add_size(command, "--max-stored", serve.service.most_stored, "Disk space for assets and batches")
      ->default_str("half of the disk");
  command.add_option("--max-connections", serve.listener.most_connections, "Connections that may be open at once")
      ->check(CLI::Range(1, 1000000).description(""));
  command.add_option("--stop-delay", serve.listener.stop_delay, "Seconds to go on serving after SIGTERM")
      ->check(CLI::Range(0.0, 1e6).description(""));
  command
      .add_option("--stop-timeout", serve.listener.stop_timeout, "Seconds to finish accepted requests in after that")
      ->check(CLI::Range(0.0, 1e6).description(""));
  add_size(command, "--cache-size", serve.service.cache_size, "Disk space for the pictures of stored assets");
  command.add_option("--max-streams", serve.service.most_streams, "Streams that may be open at once")
      ->check(CLI::Range(1, 10000).description(""));
  command.add_option("--stream-workers", serve.service.stream_workers, "The most worker processes for streams")
      ->check(CLI::Range(1, 1024).description(""));
  add_size(command, "--max-message", serve.service.largest_message, "The largest message on a stream");
  command.add_option("--max-message-rate", serve.service.message_rate, "Messages a second on one stream")
      ->check(CLI::Range(1, 1000000).description(""));
  add_worker_flags(command, serve.pool);
  add_size(command, "--ready-memory", serve.pool.ready_budget, "Memory in which workers keep stored assets ready");
  add_token_flags(command, serve.access);
  add_signing_flags(command, serve.access);
  add_repeated(command, "--allow-origin", "URL", serve.access.origins, "A site whose pages may call this server");
  command.add_flag("--no-auth", serve.access.no_auth, "Let anyone who can reach the server use it, with no token");
  add_public_url(command, serve.access);
  allow_variables(command);
  return &command;
}

void add_root(CLI::App& command, std::string& root) {
  command.add_option("--root", root, "The folder that files named by the input must lie in. Its own by default")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR");
}

CLI::App* add_render(CLI::App& app, RenderCommand& render) {
  CLI::App& command = *app.add_subcommand("render", "Make pictures from a scene or a model, with no server");
  command.add_option("INPUT", render.input, "A scene or a model. - reads standard input")->required();
  command
      .add_option("-o,--output", render.output,
                  "The picture, in the format that its ending names. For many files, a folder or a .zip. "
                  "- is standard output")
      ->required();
  add_root(command, render.root);
  add_worker_flags(command, render.pool);
  add_options(command, render.options, Use::upload);
  return &command;
}

CLI::App* add_thumbnails(CLI::App& app, ThumbnailsCommand& thumbnails) {
  CLI::App& command = *app.add_subcommand("thumbnails", "Make pictures of all the models in files and folders");
  OptionValues& options = thumbnails.options;
  command.add_option("INPUT", thumbnails.inputs, "Models, and folders of them")->required()->default_str("");
  command.add_option("-o,--output", thumbnails.output, "The folder for the pictures")->required();
  add_repeated(command, "--include", "PATTERN", thumbnails.includes, "Only the models that match");
  add_repeated(command, "--exclude", "PATTERN", thumbnails.excludes, "Leave out the files and folders that match");
  add_repeated(command, "--report", "FILE", thumbnails.reports, "Write a .jsonl, a .csv or an .html contact sheet");
  add_options(command, options, Use::thumbnails);
  command.remove_option(command.get_option("--size"));
  add_list(
      command, "--size", "Width and height in pixels, or several, as in 128,512. 512 by default",
      [&options](const std::string& list) { options[list.find(',') == std::string::npos ? "size" : "sizes"] = list; });
  command
      .add_option_function<std::string>(
          "--frames",
          [&options](const std::string& count) { options["turntable"] = std::to_string(parse_frames(count)); },
          "A turntable of this many frames, instead of 36")
      ->type_name("N");
  command.add_flag("--force", thumbnails.force, "Draw even what is up to date");
  command.add_option("--server", thumbnails.server, "Have the server at this URL draw them");
  command.add_option("--token", thumbnails.token, "The server's token")->envname("FARFRAME_TOKEN");
  thumbnails.pool.workers = workers_that_fit(usable_cores(), usable_memory() / 4 * 3);
  command.add_option("--workers", thumbnails.pool.workers, "Models to draw at once")
      ->check(CLI::Range(1, 1024).description(""));
  add_worker_flags(command, thumbnails.pool);
  return &command;
}

CLI::App* add_info(CLI::App& app, InfoCommand& info) {
  CLI::App& command = *app.add_subcommand("info", "Say what a model holds");
  command.add_option("FILE", info.input, "A model, a scene, an image or an HDR. - reads standard input")->required();
  command.add_flag("--json", info.as_json, "Print JSON");
  command.add_flag("--parts", info.with_parts, "Add the tree of parts, with the measures of each and of the whole");
  add_root(command, info.root);
  add_worker_flags(command, info.pool);
  add_options(command, info.options, Use::facts);
  return &command;
}

// CLI11 lists what it did not expect. A near miss deserves the right spelling.
std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
  const std::vector<std::string> extras = app.remaining(true);
  std::vector<std::string> names;
  if (&command == &app) {
    for (const CLI::App* known : app.get_subcommands(nullptr)) names.push_back(known->get_name());
  } else {
    for (const CLI::Option* known : command.get_options()) {
      if (known->get_group().empty()) continue;
      for (const std::string& name : known->get_lnames()) names.push_back("--" + name);
    }
  }
  if (extras.empty() || (&command != &app && !extras[0].starts_with('-'))) return error.what();
  const std::string word = extras[0].substr(0, extras[0].find('='));
  return fmt::format("{} is unknown; {}", quote(word),
                     suggest(word, std::vector<std::string_view>(names.begin(), names.end())));
}

}  // namespace

int run_command_line(int argc, char** argv) {
  const std::string_view name = argc > 1 ? argv[1] : "";
  if (name == "worker" && argc == 2) run_worker();
  if (name == "companions" && argc >= 4) std::_Exit(print_companions({argv + 2, argv + argc}));
  if (name == "render" || name == "info") fork_first_worker(run_worker);
  std::signal(SIGPIPE, SIG_IGN);
  spdlog::set_default_logger(spdlog::stderr_logger_mt("farframe"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);

  CLI::App app("Farframe turns 3D scenes and models into pictures.", "farframe");
  app.set_version_flag("--version", "farframe " FARFRAME_VERSION);
  app.option_defaults()->always_capture_default();
  app.get_formatter()->column_width(36);
  app.require_subcommand(1);
  ServeCommand serve;
  RenderCommand render;
  ThumbnailsCommand thumbnails;
  InfoCommand info;
  TokenCommand token;
  SignCommand sign;
  VerifyCommand verify;
  const CLI::App* serving = add_serve(app, serve);
  const CLI::App* rendering = add_render(app, render);
  const CLI::App* thumbnailing = add_thumbnails(app, thumbnails);
  const CLI::App* informing = add_info(app, info);
  const CLI::App* telling_token = add_token(app, token);
  const CLI::App* signing = add_sign(app, sign);
  const CLI::App* verifying = add_verify(app, verify);
  app.add_subcommand("doctor", "Say which back ends work here, and how to mend the others");
  try {
    app.parse(argc, argv);
    if (*serving) return serve.run();
    spdlog::set_level(spdlog::level::off);
    if (*thumbnailing) return thumbnails.run();
    if (*informing) return info.run();
    if (*telling_token) return token.run();
    if (*signing) return sign.run();
    if (*verifying) return verify.run();
    return *rendering ? render.run() : run_doctor();
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "{}", argc == 1 ? app.help() : fmt::format("farframe: {} (see --help)\n", explain(app, error)));
    return exit_usage;
  } catch (const std::exception&) {
    const Error error = current_error();
    fmt::print(stderr, "farframe: {}\n", printable(to_line(error)));
    return error.code() == ErrorCode::invalid_option ? exit_usage : exit_failed;
  }
}

}  // namespace farframe
