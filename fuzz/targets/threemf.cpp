// 3MF. The input is the package's parts, which are zipped here so that a mutation gets past the checksums.

#include "fuzz/support/files.h"
#include "fuzz/support/target.h"
#include "fuzz/support/walk.h"
#include "renderer/import/reader.h"

bool farframe::fuzz::run(std::string_view input) {
  Files files(input);
  if (files.main.size() > 0 || !is_3mf_package(files)) return false;
  Folder none;
  import_and_walk(exact_copy(files.zip()), "", none);
  return true;
}
