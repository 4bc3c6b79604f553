#include "protocol/problem.h"

#include <algorithm>
#include <system_error>

namespace farframe {
namespace {

struct Problem {
  ErrorCode code;
  std::string_view name;
  int status;
  std::string_view title;
};

using enum ErrorCode;
constexpr Problem problems[] = {
    {render_failed, "render_failed", 500, "Internal Server Error"},
    {bad_request, "bad_request", 400, "Bad Request"},
    {invalid_json, "invalid_json", 400, "Bad Request"},
    {invalid_option, "invalid_option", 400, "Bad Request"},
    {unauthorized, "unauthorized", 401, "Unauthorized"},
    {forbidden, "forbidden", 403, "Forbidden"},
    {not_found, "not_found", 404, "Not Found"},
    {method_not_allowed, "method_not_allowed", 405, "Method Not Allowed"},
    {too_large, "too_large", 413, "Content Too Large"},
    {unknown_format, "unknown_format", 415, "Unsupported Media Type"},
    {invalid_scene, "invalid_scene", 422, "Unprocessable Content"},
    {invalid_model, "invalid_model", 422, "Unprocessable Content"},
    {empty_model, "empty_model", 422, "Unprocessable Content"},
    {limit_exceeded, "limit_exceeded", 422, "Unprocessable Content"},
    {busy, "busy", 429, "Too Many Requests"},
    {unavailable, "unavailable", 503, "Service Unavailable"},
    {timeout, "timeout", 504, "Gateway Timeout"},
    {storage_full, "storage_full", 507, "Insufficient Storage"},
    {storage_failed, "storage_failed", 503, "Service Unavailable"},
    {damaged, "damaged", 500, "Internal Server Error"},
};

const Problem& problem_for(ErrorCode code) {
  const auto* found = std::ranges::find(problems, code, &Problem::code);
  return found != std::end(problems) ? *found : problems[0];
}

}  // namespace

std::string_view code_name(ErrorCode code) {
  return problem_for(code).name;
}

int http_status(ErrorCode code) {
  return problem_for(code).status;
}

Json to_json(const Error& error) {
  const Problem& problem = problem_for(error.code());
  Json::Object members{
      {"status", problem.status}, {"title", problem.title}, {"code", problem.name}, {"detail", error.what()}};
  if (error.pointer()) members.emplace_back("pointer", *error.pointer());
  return members;
}

std::string to_line(const Error& error) {
  return error.pointer().value_or("").empty() ? error.what() : fmt::format("{}: {}", *error.pointer(), error.what());
}

Json to_json(const Warnings& warnings, size_t most_bytes) {
  constexpr size_t room_for_count = 80;
  Json::Array list;
  size_t bytes = room_for_count;
  for (const Warning& warning : warnings.list()) {
    Json entry = Json::Object{{"code", warning.code}, {"detail", warning.detail}};
    bytes += entry.dump().size() + 1;
    if (bytes > most_bytes) break;
    list.push_back(std::move(entry));
  }
  if (const size_t left_out = warnings.list().size() - list.size() + warnings.omitted(); left_out > 0) {
    list.emplace_back(Json::Object{{"code", "more_warnings"}, {"detail", fmt::format("and {} more", left_out)}});
  }
  return list;
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {limit_exceeded, "there is not enough memory for this"};
  } catch (const std::system_error& fault) {
    const std::error_code code = fault.code();
    if (code == std::errc::no_space_on_device || code == std::errc::file_too_large || code.value() == EDQUOT) {
      return {storage_full, "the disk is full ({}); delete some assets or make room on it", code.message()};
    }
    if (code == std::errc::too_many_files_open || code == std::errc::too_many_files_open_in_system)
      return {busy, "too many files are open; try again in a moment"};
    return {render_failed, "{}", fault.what()};
  } catch (const std::exception& fault) {
    return {render_failed, "{}", fault.what()};
  }
}

}  // namespace farframe
