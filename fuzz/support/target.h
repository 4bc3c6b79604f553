#pragma once

#include <string_view>

#include "base/error.h"

namespace farframe::fuzz {

// Each file under targets/ defines this. It returns false for an input that is not of its kind, which libFuzzer then
// does not keep. An Error is a right answer, and any other exception is a finding.
bool run(std::string_view input);

// Ends the process, as a finding, unless `holds`.
void expect(bool holds, std::string_view what);

// Checks that an error can be told to the user.
void check(const Error& error);

// Lets a target go on after a refusal.
template <class Body>
void attempt(const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    check(error);
  }
}

}  // namespace farframe::fuzz
