#include "server/worker/worker.h"

#include <csignal>

#include <malloc.h>
#include <sys/prctl.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "protocol/problem.h"
#include "protocol/scene/scene_reader.h"
#include "renderer/cpu/cpu_renderer.h"
#include "renderer/gl/context.h"
#include "server/worker/jobs.h"
#include "server/worker/sandbox/sandbox.h"
#include "server/worker/stream_jobs.h"

namespace farframe {
namespace {

std::unique_ptr<gl::Context> open_backend(std::string_view wanted) {
  std::string causes;
  for (size_t i = 0; i < std::size(gl::backend_names); ++i) {
    if (wanted != "auto" && wanted != gl::backend_names[i]) continue;
    try {
      return gl::open_context(static_cast<gl::Backend>(i));
    } catch (const gl::Unavailable& failure) {
      if (wanted != "auto") throw Error(ErrorCode::unavailable, "{}. To mend it: {}", failure.what(), failure.remedy());
      causes += fmt::format("{}: {}; ", gl::backend_names[i], failure.what());
    }
  }
  throw Error(ErrorCode::unavailable, "no back end works ({}see `farframe doctor`)", causes);
}

// Fresh memory costs a page fault for every 4 KB, which would take longer than most jobs. So freed memory is kept,
// until the worker has been idle for a moment.
void keep_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 4 << 20);
}

void serve(Parent& parent, Renderer& renderer) {
  ReadyAssets ready;
  StreamJobs streams(parent, renderer, ready);
  for (;;) {
    if (!parent.has_message(3000)) malloc_trim(0);
    auto received = parent.receive();
    if (!received) return;
    if (!std::holds_alternative<message::Job>(received->message)) {
      streams.serve(std::move(*received));
      continue;
    }
    try {
      const auto& job = std::get<message::Job>(received->message);
      ready.set_budget(job.ready_budget);
      JobSources sources(job, received->file, parent, ready);
      if (job.kind == message::Job::Kind::inspect) {
        run_inspect_job(job, sources, parent);
      } else {
        run_render_job(job, sources, parent, renderer);
      }
    } catch (const std::exception&) {
      parent.send(message::Failed{current_error()});
    }
    renderer.drop_unused();
  }
}

// Each library counts the machine's cores, and knows nothing of a container's quota.
void on_threads(size_t count, const std::function<void()>& work) {
  // With 0, llvmpipe draws on the caller's thread.
  setenv("LP_NUM_THREADS", std::to_string(count > 1 ? count : 0).c_str(), 0);
  // This holds Embree too, which runs on TBB's threads.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(static_cast<int>(count)).execute(work);
}

void live(Parent& parent, const std::string& backend, const std::string& /*visibility*/) {
  const auto setup = std::get<message::Setup>(parent.receive().value().message);
  const SandboxPlan plan{setup.memory_limit, setup.threads, true, {}, setup.data_folder};
  if (setup.is_confined) enter_sandbox(plan);
  on_threads(setup.threads, [&] {
    const auto context = open_backend(backend);
    const bool is_gpu = context->backend == gl::Backend::gpu;
    const auto renderer = make_cpu_renderer();
    prove_device(*renderer);
    // A GPU's driver opens its devices again and again. A software one loses only its cache of shaders.
    if (setup.is_confined && landlock_in_force() == 0 && !is_gpu) deny_all_paths();
    const std::string name(gl::backend_names[static_cast<size_t>(context->backend)]);
    if (parent.send(message::Ready{name, context->device, context->version, probe_sandbox(plan)}))
      serve(parent, *renderer);
  });
}

}  // namespace

void run_worker(const std::string& backend, const std::string& visibility) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "farframe-worker");
  // A service manager may signal every process, but the parent needs its workers to finish what it has accepted.
  std::signal(SIGTERM, SIG_IGN);
  keep_freed_memory();
  Parent parent;
  try {
    live(parent, backend, visibility);
  } catch (const std::exception&) {
    parent.send(message::Failed{current_error()});
    std::_Exit(EXIT_FAILURE);
  }
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace farframe
