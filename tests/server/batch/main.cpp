#include <gtest/gtest.h>

#include "server/worker/worker.h"

// A pool's workers are this same program.
int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == "worker") farframe::run_worker();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
