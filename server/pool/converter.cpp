#include "server/pool/converter.h"

#include <fcntl.h>

#include "protocol/problem.h"

namespace farframe {

namespace fs = std::filesystem;

fs::path converter_program() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "libexec/farframe/farframe-cad";
}

Converter::Converter(EventLoop& loop, Descriptor socket, Config config)
    : loop_(loop), config_(std::move(config)), worker_(std::move(socket)), time_limit_(loop) {
  fcntl(worker_.descriptor(), F_SETFL, O_NONBLOCK);
  watcher_.emplace(loop, worker_.descriptor(), [this] { read_request(); });
}

void Converter::read_request() try {
  std::optional<Channel::Received> received = worker_.receive();
  if (worker_.has_ended()) return watcher_.reset();
  if (!received) return;
  if (is_busy() || !received->file) return config_.on_misuse();
  answering_ = answer(std::get<message::Convert>(received->message),
                      std::make_shared<const Descriptor>(std::move(received->file)));
  config_.on_work();
} catch (const std::exception&) {
  config_.on_misuse();
}

Async<> Converter::answer(message::Convert request, std::shared_ptr<const Descriptor> file) {
  // A coroutine's parameters outlast its end, and its locals don't.
  const std::shared_ptr<const Descriptor> input = std::move(file);
  try {
    const auto afresh = [&] { return convert(request, input); };
    const bool is_kept = config_.cache && !request.asset.empty();
    Async<Descriptor> work = is_kept ? config_.cache(request, input, afresh) : afresh();
    const Descriptor meshes = co_await work;
    worker_.send(message::Done(), meshes.get());
  } catch (const std::exception&) {
    worker_.send(message::Failed{current_error()});
  }
}

Async<Descriptor> Converter::convert(message::Convert request, std::shared_ptr<const Descriptor> file) {
  if (!process_) start();
  const Pending<Channel::Received> replied(loop_);
  on_reply_ = replied.setter();
  time_limit_.after(std::chrono::duration<double>(config_.timeout), [this] {
    fail({ErrorCode::timeout, "the CAD file was not read within the limit of {} seconds", config_.timeout});
  });
  process_->send(std::move(request), file->get());
  Channel::Received reply = co_await replied;
  time_limit_.cancel();
  if (const auto* failed = std::get_if<message::Failed>(&reply.message)) throw Error(failed->error);
  co_return std::move(reply.file);
}

void Converter::start() {
  const fs::path program = converter_program();
  if (!fs::exists(program)) {
    throw Error(ErrorCode::unknown_format,
                "STEP, IGES, BREP and FreeCAD files need the CAD module; install the package farframe-cad");
  }
  const auto on_message = [this](Channel::Received received) {
    const auto* failed = std::get_if<message::Failed>(&received.message);
    if (failed && failed->error.code() == ErrorCode::render_failed) return fail(failed->error);
    if (!on_reply_ || !(failed || received.file))
      return fail({ErrorCode::render_failed, "the CAD converter spoke out of turn"});
    std::exchange(on_reply_, nullptr)(std::move(received));
  };
  const auto on_exit = [this](const WorkerProcess::Exit& exit) {
    fail({ErrorCode::render_failed, "the CAD converter {}", exit.cause});
  };
  process_ = std::make_unique<WorkerProcess>(loop_, config_.flags, on_message, on_exit, program);
  process_->send(config_.setup);
}

void Converter::fail(Error reason) {
  process_.reset();
  if (on_reply_) std::exchange(on_reply_, nullptr)({message::Failed{std::move(reason)}});
}

}  // namespace farframe
