#include "base/text.h"
#include "cli/local_files.h"
#include "cli/thumbnails/maker.h"
#include "protocol/problem.h"

namespace farframe {
namespace {

class LocalMaker : public Maker {
 public:
  LocalMaker(EventLoop& loop, PoolConfig config, const Order& order)
      : loop_(loop), order_(order), pool_(loop, std::move(config)) {}

  void make(const Item& item, Done done) override {
    works_.add(draw(item, ModelFolder(item.root->folder, item.path), std::move(done)));
  }

 private:
  Async<> draw(const Item& item, ModelFolder folder, Done done) {
    Made made;
    try {
      const auto input = std::make_shared<const Descriptor>(folder.open_model());
      Task task{{order_.options, file_size(input->get()), item.path}, input};
      task.open_file = blocking_opener([&](const message::FileRequest& request) { return open(folder, request); });
      Pool::Ticket ticket = pool_.submit(std::move(task));
      while (auto file = co_await ticket.next_file()) made.files.push_back(std::move(*file));
      co_await ticket.result();
    } catch (const std::exception&) {
      made.error = current_error();
    }
    made.reads = folder.reads();
    loop_.post([done = std::move(done), made = std::move(made)] { done(made); });
  }

  OpenedFile open(ModelFolder& folder, const message::FileRequest& request) const {
    using enum message::FileRequest::Kind;
    if (request.kind == listing) return {seal_bytes(join_zero_ended(folder.names_in(request.path)))};
    if (request.kind == companion) {
      folder.note(request.path);
      return {folder.open_companion(request.path)};
    }
    if (order_.environment.empty() || request.source != order_.options.at("environment")) {
      throw Error(ErrorCode::invalid_scene, "{} is not opened here; farframe render draws scenes that name files",
                  quote(request.source));
    }
    // As an asset, it is decoded once by each worker.
    return {open_regular_file(order_.environment), "environment"};
  }

  EventLoop& loop_;
  const Order& order_;
  AsyncGroup works_;
  Pool pool_;
};

}  // namespace

std::unique_ptr<Maker> make_local_maker(EventLoop& loop, PoolConfig config, const Order& order) {
  config.most_waiting = SIZE_MAX;
  config.ready_budget = order.environment.empty() ? 0 : config.memory_limit;
  return std::make_unique<LocalMaker>(loop, std::move(config), order);
}

}  // namespace farframe
