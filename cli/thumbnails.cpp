#include <algorithm>

#include "base/data_uri.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/held_outputs.h"
#include "cli/thumbnails/library.h"
#include "cli/thumbnails/output_folder.h"
#include "cli/thumbnails/progress.h"
#include "cli/thumbnails/report.h"
#include "protocol/problem.h"
#include "renderer/import/import.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

void check_usage(const ThumbnailsCommand& command) {
  const std::string& server = command.server;
  if (!server.empty() && !server.starts_with("http://") && !server.starts_with("https://")) {
    throw Error(ErrorCode::invalid_option, "--server: expected a URL such as http://127.0.0.1:8080, but found {}",
                quote(server));
  }
  if (printable(command.token) != command.token)
    throw Error(ErrorCode::invalid_option, "--token: expected one line of text");
  for (const std::string& report : command.reports) {
    check_report_name(report);
    std::error_code ignored;
    const auto is_it = [&](const std::string& input) { return fs::equivalent(input, report, ignored); };
    if (std::ranges::any_of(command.inputs, is_it))
      throw Error(ErrorCode::invalid_option, "--report: {} would overwrite an input", quote(report));
  }
}

Order order_of(const ThumbnailsCommand& command) {
  OptionValues options = command.options;
  options["facts"] = "true";
  Order order{options};
  const std::string source = with_options({}, options).environment.source;
  if (!source.empty() && !is_data_uri(source) && !(is_asset_id(source) && !command.server.empty())) {
    open_regular_file(source);
    order.environment = fs::absolute(source);
  }
  return order;
}

void settle(Item& item, const Made& made, const OutputFolder& output) try {
  if (made.error) throw Error(*made.error);
  item.facts = output.store(item, made);
  item.status = Status::drawn;
} catch (const Error& error) {
  // Only a model's name is a promise. A zip may hold anything.
  const bool is_no_model = error.code() == ErrorCode::unknown_format && !has_model_ending(item.path);
  item.refuse(is_no_model ? Status::unsupported : Status::failed, error);
}

// What has been drawn for models whose old pictures some other model may yet turn out to read.
class WaitingPictures {
 public:
  explicit WaitingPictures(const fs::path& folder) : held_(folder) {}

  void add(Item& item, Made made) try {
    std::vector<HeldOutputs::Place> places;
    for (NamedFile& file : made.files) places.push_back(held_.hold(std::exchange(file.content, {}).view()));
    models_.push_back({&item, std::move(made), std::move(places)});
    item.status = Status::drawn;
  } catch (const Error& error) {
    item.refuse(Status::failed, error);
  }

  void settle_all(const OutputFolder& output) {
    for (; !models_.empty(); models_.pop_front()) {
      auto& [item, made, places] = models_.front();
      for (size_t i = 0; i < places.size(); ++i) made.files[i].content = Bytes(held_.take(places[i]));
      settle(*item, made, output);
    }
  }

 private:
  struct Waiting {
    Item* item;
    Made made;
    std::vector<HeldOutputs::Place> places;
  };

  HeldOutputs held_;
  std::deque<Waiting> models_;
};

void find_unchanged(const ThumbnailsCommand& command, const Order& order, OutputFolder& output,
                    std::deque<Item>& items) {
  if (!command.server.empty() && std::ranges::count(items, Status::waiting, &Item::status) > 0)
    output.drawn_by(ask_server_build(command.server, command.token, command.pool.timeout, order));
  for (Item& item : items) {
    auto facts = item.status == Status::waiting && !command.force ? output.find_current(item) : std::nullopt;
    if (!facts) continue;
    item.status = Status::unchanged;
    item.facts = std::move(*facts);
  }
}

// Until all are done, or a signal comes.
void draw_waiting(const ThumbnailsCommand& command, const Order& order, OutputFolder& output, std::deque<Item>& items,
                  WaitingPictures& waiting) {
  size_t left = std::ranges::count(items, Status::waiting, &Item::status);
  if (left == 0) return;
  PoolConfig pool = command.pool;
  pool.workers = std::min(pool.workers, left);
  EventLoop loop;
  loop.on_stop_signal([&] { loop.stop(); });
  const auto maker = command.server.empty()
                         ? make_local_maker(loop, pool, order)
                         : make_remote_maker(loop, command.server, command.token, pool.timeout, order);
  Progress progress(loop, left);
  auto next = items.begin();
  std::function<void()> start_one = [&] {
    next = std::ranges::find(next, items.end(), Status::waiting, &Item::status);
    if (next == items.end()) return;
    Item& item = *next++;
    maker->make(item, [&, started = std::chrono::steady_clock::now()](const Made& made) {
      start_one();
      output.note_reads(item, made.reads);
      !made.error&& output.must_wait(item) ? waiting.add(item, made) : settle(item, made, output);
      const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - started;
      if (item.status == Status::failed) item.facts = Json(Json::Object{{"milliseconds", took.count()}}).dump();
      progress.count(item.status);
      if (--left == 0) loop.stop();
    });
  };
  // Each worker has its next model waiting.
  for (size_t i = 0; i < 2 * pool.workers; ++i) start_one();
  loop.run();
}

}  // namespace

int ThumbnailsCommand::run() const {
  const auto start = std::chrono::steady_clock::now();
  check_usage(*this);
  const Order order = order_of(*this);
  OutputFolder folder(output, order);
  std::deque<Item> items = find_models({inputs, includes, excludes}, folder.ignores_case());
  folder.protect(items);
  for (Item& item : items) {
    std::error_code unknown;
    if (const size_t size = fs::file_size(item.file(), unknown); !unknown) item.size = size;
  }

  std::optional<Error> fault;
  WaitingPictures waiting(output);
  try {
    find_unchanged(*this, order, folder, items);
    draw_waiting(*this, order, folder, items, waiting);
  } catch (const std::exception&) {
    fault = current_error();
  }
  waiting.settle_all(folder);
  print_summary(items, std::chrono::steady_clock::now() - start);
  for (const std::string& report : reports) folder.read().protect_from(report);
  const bool with_measures = with_options({}, options).model.with_measures;
  for (const std::string& report : reports) write_report(report, items, output, order.set, with_measures);
  if (fault) throw Error(*fault);
  const auto is_undone = [](const Item& item) {
    return item.status == Status::failed || item.status == Status::waiting;
  };
  return std::ranges::any_of(items, is_undone) ? exit_failed : exit_done;
}

}  // namespace farframe
