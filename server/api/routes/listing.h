#pragma once

#include <cmath>

#include "base/text.h"
#include "protocol/options.h"
#include "server/api/replies.h"

namespace farframe {

// What the `limit` of a paged list asks for.
inline size_t page_size(const OptionValues& options) {
  constexpr size_t usual = 100, largest = 1000;
  const auto given = options.find("limit");
  if (given == options.end()) return usual;
  const double number = parse_number(given->second).value_or(0);
  if (number < 1 || number > largest || number != std::floor(number)) {
    throw Error(ErrorCode::invalid_option, "limit: expected a whole number from 1 to {}, but found {}", largest,
                quote(given->second));
  }
  return static_cast<size_t>(number);
}

struct Page {
  std::string after;  // Empty for the first.
  size_t limit;
};

// `what` names the list's kind of id in a message.
inline Page read_page(const net::Request& request, bool (*is_id)(std::string_view), std::string_view what) {
  OptionValues options = query_options(request, {"limit", "after"});
  Page page{options["after"], page_size(options)};
  if (page.after.empty() || is_id(page.after)) return page;
  throw Error(ErrorCode::invalid_option, "after: expected {}, but found {}", what, quote(page.after));
}

}  // namespace farframe
