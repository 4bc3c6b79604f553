// The CAD module: a program that only a server or a command starts, and that meshes one CAD file after another. It is
// apart so that no other process loads Open CASCADE. Its libraries are loaded before it confines itself, and it reads
// no input until then.

#include <malloc.h>

#include "protocol/problem.h"
#include "renderer/brep/convert.h"
#include "server/worker/child_process.h"
#include "server/worker/sandbox/sandbox.h"

namespace farframe {
namespace {

void serve(Parent& parent) {
  for (;;) {
    if (!parent.has_message(3000)) malloc_trim(0);
    const auto received = parent.receive();
    if (!received) return;
    try {
      const auto& request = std::get<message::Convert>(received->message);
      const Bytes file = map_sealed(received->file);
      const std::string meshes = cad::encode(brep::convert({request.format, file.view(), request.with_measures}));
      parent.send(message::Done(), seal_bytes(meshes).get());
    } catch (const std::exception&) {
      parent.send(message::Failed{current_error()});
    }
  }
}

void live(Parent& parent) {
  const message::Setup setup = parent.receive_setup();
  if (setup.is_confined) enter_sandbox({setup.memory_limit, setup.threads, false, {}, setup.data_folder});
  on_threads(setup.threads, [&] { serve(parent); });
}

}  // namespace
}  // namespace farframe

int main() {
  farframe::run_as_child("farframe-cad", farframe::live);
}
