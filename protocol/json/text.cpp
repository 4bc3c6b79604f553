// Json to and from text. simdjson reads it, being some fifteen times faster on long lists of numbers. nlohmann_json
// writes it, and says where a syntax error is, which simdjson can't.

#include <cmath>

#include <nlohmann/json.hpp>
#include <simdjson.h>

#include "base/error.h"
#include "base/limits.h"
#include "protocol/json/json.h"

namespace farframe {
namespace {

Json convert(simdjson::dom::element element) {
  using enum simdjson::dom::element_type;
  switch (element.type()) {
    case ARRAY: {
      const simdjson::dom::array array = element;
      Json::Array items;
      items.reserve(array.size());
      for (const simdjson::dom::element item : array) items.push_back(convert(item));
      return items;
    }
    case OBJECT: {
      Json::Object members;
      for (const auto [key, value] : simdjson::dom::object(element)) members.emplace_back(key, convert(value));
      return members;
    }
    case STRING:
      return std::string_view(element);
    case BOOL:
      return bool{element};
    case NULL_VALUE:
      return {};
    default:
      return double{element};
  }
}

nlohmann::ordered_json convert(const Json& json) {
  if (json.boolean()) return *json.boolean();
  if (json.string()) return *json.string();
  if (const double* number = json.number()) {
    if (std::abs(*number) < 1e15 && *number == std::floor(*number)) return static_cast<int64_t>(*number);
    return *number;
  }
  nlohmann::ordered_json converted;
  if (json.array()) {
    converted = nlohmann::ordered_json::array();
    for (const Json& item : *json.array()) converted.push_back(convert(item));
  } else if (json.object()) {
    nlohmann::ordered_json::object_t members;
    for (const auto& [key, value] : *json.object()) members.emplace_back(key, convert(value));
    converted = std::move(members);
  }
  return converted;
}

struct ErrorFinder : nlohmann::detail::json_sax_acceptor<nlohmann::ordered_json> {
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    message = error.what();
    return false;
  }

  std::string message;
};

std::string describe_syntax_error(std::string_view text, simdjson::error_code code) {
  constexpr size_t longest = 240;
  ErrorFinder finder;
  if (nlohmann::ordered_json::sax_parse(text, &finder)) return simdjson::error_message(code);
  // Past the library's own name for the error.
  const size_t place = finder.message.find("line ");
  return finder.message.substr(place != std::string::npos ? place : finder.message.find(' ') + 1, longest);
}

}  // namespace

Json Json::parse(std::string_view text) {
  if (text.size() > limits::json_bytes) {
    throw Error(ErrorCode::limit_exceeded, "the JSON is {} bytes long; the limit is {}", text.size(),
                limits::json_bytes);
  }
  simdjson::dom::parser parser;
  simdjson::dom::element root;
  simdjson::error_code code = parser.allocate(text.size(), limits::json_depth);
  if (!code) code = parser.parse(text.data(), text.size()).get(root);
  if (code == simdjson::MEMALLOC) throw std::bad_alloc();
  if (code == simdjson::DEPTH_ERROR) {
    throw Error(ErrorCode::limit_exceeded, "the JSON is nested more than {} levels deep; nodes may be nested {} deep",
                limits::json_depth, limits::node_depth);
  }
  if (code) throw Error(ErrorCode::invalid_json, "this is not valid JSON: {}", describe_syntax_error(text, code));
  return convert(root);
}

std::string Json::dump(int indent) const {
  return convert(*this).dump(indent, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace farframe
