#include "server/worker/worker.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "protocol/problem.h"
#include "protocol/scene/scene_reader.h"
#include "server/worker/backend_choice.h"
#include "server/worker/child_process.h"
#include "server/worker/jobs.h"
#include "server/worker/sandbox/sandbox.h"
#include "server/worker/stream_jobs.h"

namespace farframe {
namespace {

// A huge page takes one fault in place of 512. A new program has malloc ask for them, through GLIBC_TUNABLES, but a
// fork is too late for that. So this grows the heap ahead of need, which costs nothing until it is touched, and asks
// itself.
void grow_heap_in_huge_pages(size_t memory_limit) {
  if (std::getenv("GLIBC_TUNABLES")) return;
  const size_t size = std::min<size_t>(memory_limit, 768 << 20), page = sysconf(_SC_PAGESIZE);
  void* room = std::aligned_alloc(page, size / page * page);
  madvise(room, size, MADV_HUGEPAGE);
  std::free(room);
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
      if (job.kind != message::Job::Kind::render) {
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

// Narrows the sandbox, now that the back end is known and any driver has loaded what it needs.
void tighten_sandbox(const SandboxPlan& plan, const gl::Context* context) {
  if (!plan.loads_gl) return;
  if (!context) return allow_only_computing();
  // A GPU's driver opens its devices again and again. A software one needs no more files.
  if (landlock_in_force() == 0 && context->backend != gl::Backend::gpu) deny_all_paths();
}

message::Ready describe(const gl::Context* context, const Confinement& confinement) {
  // The kind of processor has no effect on a picture, so replicas on different kinds share their cached ones.
  if (!context) return {"cpu", "the processor", "", confinement};
  return {std::string(gl::backend_names[static_cast<size_t>(context->backend)]), context->device, context->version,
          confinement};
}

void live(Parent& parent) {
  const message::Setup setup = parent.receive_setup();
  grow_heap_in_huge_pages(setup.memory_limit);
  const BackendChoice choice(setup.backend, setup.visibility);
  const SandboxPlan plan{setup.memory_limit, setup.threads, !choice.with_gl.empty(), {}, setup.data_folder};
  if (setup.is_confined) enter_sandbox(plan);
  on_threads(setup.threads, [&] {
    const auto [context, renderer] = choice.open();
    if (setup.is_confined) tighten_sandbox(plan, context.get());
    if (parent.send(describe(context.get(), probe_sandbox(plan)))) serve(parent, *renderer);
  });
}

}  // namespace

void run_worker() {
  // Its threads seldom allocate, and what one frees should serve the others.
  mallopt(M_ARENA_MAX, 1);
  run_as_child("farframe-worker", live);
}

}  // namespace farframe
