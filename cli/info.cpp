#include "cli/commands.h"
#include "cli/local_task.h"
#include "protocol/facts.h"
#include "server/api/asset_tasks.h"
#include "server/store/sha256.h"

namespace farframe {

int InfoCommand::run() const {
  ReadFiles read;
  Task task = local_task(input, root, options, read);
  task.job.kind = message::Job::Kind::inspect;
  if (with_parts) ask_for_parts(task.job);
  const std::string id = sha256(map_file(task.input->get(), task.job.input_size).view());
  const Json facts = asset_facts(id, run_task(pool, std::move(task), input));
  write_output("-", as_json ? facts.dump(2) + "\n" : facts_as_text(facts));
  return exit_done;
}

}  // namespace farframe
