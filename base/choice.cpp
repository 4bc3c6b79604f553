#include "base/choice.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace farframe {

size_t choose_by_name_or_number(std::string_view option, std::string_view wanted, std::span<const std::string> names,
                                int first) {
  if (names.empty())
    throw Error(ErrorCode::invalid_option, "there is no {} {}; the model has none", option, quote(wanted));
  auto found = std::ranges::find(names, wanted);
  if (found != names.end()) return found - names.begin();
  const double number = parse_number(wanted).value_or(-1) - first;
  if (number >= 0 && number < static_cast<double>(names.size()) && number == std::floor(number)) {
    return static_cast<size_t>(number);
  }
  found = std::ranges::find_if(names, [&](const std::string& name) { return equal_ignoring_case(name, wanted); });
  if (found != names.end()) return found - names.begin();

  std::vector<std::string> labels;
  for (const std::string& name : names) labels.push_back(fmt::format("{} ({})", labels.size() + first, quote(name)));
  throw Error(ErrorCode::invalid_option, "there is no {} {}; expected {}", option, quote(wanted),
              list_choices(std::vector<std::string_view>(labels.begin(), labels.end())));
}

}  // namespace farframe
