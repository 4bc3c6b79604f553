#include "cli/commands.h"
#include "server/pool/machine.h"

namespace farframe {
namespace {

// A worker draws a test picture as it starts, so a driver that crashes is only a finding.
std::variant<message::Ready, Error> try_worker(std::string_view backend, bool is_unconfined) {
  EventLoop loop;
  std::optional<Error> failure;
  const PoolConfig config{.flags = {.backend = std::string(backend), .is_unconfined = is_unconfined},
                          .memory_limit = usable_memory()};
  const Pool pool(loop, config, [&](std::optional<Error> error) {
    failure = std::move(error);
    loop.stop();
  });
  loop.run();
  if (failure) return *failure;
  return pool.device();
}

void print_sandbox(const Confinement& found) {
  fmt::print("\nA worker's sandbox has {} and {}.\n", found.has_seccomp ? "seccomp" : "no seccomp",
             found.landlock_version > 0 ? fmt::format("Landlock version {}", found.landlock_version) : "no Landlock");
  for (const auto& [name, meaning, holds] : found.protections())
    fmt::print("{:<19} {}: it {}\n", name, holds ? "holds" : "DOES NOT HOLD", meaning);
  if (found.has_allow_list)
    fmt::print("It may make only the system calls on a short list, so it can open no file and make no code.\n");
  if (!found.has_seccomp) fmt::print("For seccomp, the kernel and any container must allow the seccomp call.\n");
  if (found.landlock_version == 0) {
    fmt::print(
        "For Landlock, use Linux 5.13 or later with landlock in its lsm= list. Any container must allow the "
        "landlock_ calls.\n");
  }
}

}  // namespace

int run_doctor() {
  for (const std::string_view backend : {"gpu", "cpu", "egl", "osmesa"}) {
    const auto outcome = try_worker(backend, false);
    if (const auto* ready = std::get_if<message::Ready>(&outcome)) {
      fmt::print(
          "{:<7} works: {}\n", backend,
          ready->version.empty() ? "no OpenGL is needed" : fmt::format("{}, OpenGL {}", ready->device, ready->version));
    } else if (std::holds_alternative<message::Ready>(try_worker(backend, true))) {
      fmt::print(
          "{:<7} does not work: it needs something that the sandbox refuses. To mend it: name the driver's folders "
          "in LD_LIBRARY_PATH, run nvidia-modprobe for an NVIDIA GPU, or for files that you trust, pass --no-sandbox\n",
          backend);
    } else {
      fmt::print("{:<7} does not work: {}\n", backend, std::get<Error>(outcome).what());
    }
  }
  const auto automatic = try_worker("auto", false);
  const auto* chosen = std::get_if<message::Ready>(&automatic);
  if (!chosen) {
    fmt::print("\n--backend auto does not work: {}\n", std::get<Error>(automatic).what());
    return exit_failed;
  }
  fmt::print("\n--backend auto uses {}.\n", chosen->backend);
  print_sandbox(chosen->confinement);
  fmt::print("\nThe CAD module {}.\n", std::filesystem::exists(converter_program())
                                           ? "is installed"
                                           : "is missing; for STEP and the like, install the package farframe-cad");
  fmt::print("\nCores to use: {}. Memory to use: {} MiB.\n", usable_cores(), usable_memory() >> 20);
  return exit_done;
}

}  // namespace farframe
