#include "base/text.h"
#include "cli/local_files.h"
#include "cli/thumbnails/maker.h"
#include "protocol/problem.h"

namespace farframe {
namespace {

class LocalMaker : public Maker {
 public:
  LocalMaker(EventLoop& loop, PoolConfig config, const Order& order)
      : loop_(loop), order_(order), pool_(loop, std::move(config), [&loop](const std::optional<Error>& failure) {
          if (failure) loop.post([failure] { throw Error(*failure); });
        }) {}

  void make(const Item& item, Done done) override {
    const auto work = works_.insert(works_.end(), {ModelFolder(item.root->folder, item.path)});
    const auto finish = [this, work, done = std::move(done)](const Outcome& outcome) {
      if (const Error* error = std::get_if<Error>(&outcome)) work->made.error = *error;
      work->made.reads = work->folder.reads();
      loop_.post([this, work, done] {
        Made made = std::move(work->made);
        works_.erase(work);
        done(std::move(made));
      });
    };
    try {
      const auto input = std::make_shared<const Descriptor>(work->folder.open_model());
      Task task{{{}, file_size(input->get()), item.path}, input};
      order_.set.plan(task.job);
      task.open_file =
          blocking_opener([this, work](const message::FileRequest& request) { return open(work->folder, request); });
      task.take_part = [work](NamedFile file, const std::function<void()>& proceed) {
        work->made.files.push_back(std::move(file));
        proceed();
      };
      task.finish = finish;
      work->ticket = pool_.submit(std::move(task));
    } catch (const std::exception&) {
      finish(current_error());
    }
  }

 private:
  struct Work {
    ModelFolder folder;
    Made made;
    Pool::Ticket ticket;
  };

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
  std::list<Work> works_;
  Pool pool_;
};

}  // namespace

std::unique_ptr<Maker> make_local_maker(EventLoop& loop, PoolConfig config, const Order& order) {
  config.most_waiting = SIZE_MAX;
  config.ready_budget = order.environment.empty() ? 0 : config.memory_limit;
  return std::make_unique<LocalMaker>(loop, std::move(config), order);
}

}  // namespace farframe
