#include "cli/commands.h"

int main(int argc, char** argv) {
  return farframe::run_command_line(argc, argv);
}
