#include "cli/thumbnails/report.h"

#include "base/text.h"
#include "cli/local_files.h"
#include "cli/thumbnails/escape.h"
#include "protocol/problem.h"
#include "renderer/import/files/paths.h"

namespace farframe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view sheet_page =
#include "embedded/sheet.html.inc"
    ;
constexpr std::string_view sheet_style =
#include "embedded/sheet.css.inc"
    ;
constexpr std::string_view sheet_script =
#include "embedded/sheet.js.inc"
    ;

constexpr std::string_view status_names[] = {"not_started", "drawn",       "unchanged",
                                             "failed",      "unsupported", "passed_over"};

Json member(const Json& object, std::string_view key) {
  const Json* found = object.find(key);
  return found ? *found : Json();
}

Json rounded(const Json& value, std::string_view format) {
  return value.number() ? Json(parse_number(fmt::format(fmt::runtime(format), *value.number())).value_or(0)) : Json();
}

Json dimensions_of(const Json& bounds) {
  const Json low = member(bounds, "min"), high = member(bounds, "max");
  if (!low.array() || !high.array() || low.array()->size() != high.array()->size()) return {};
  Json::Array sides;
  for (size_t i = 0; i < low.array()->size(); ++i) {
    const double *from = (*low.array())[i].number(), *to = (*high.array())[i].number();
    sides.push_back(from && to ? rounded(*to - *from, "{:.6g}") : Json());
  }
  return sides;
}

// The measures come last, so that the other columns are the same with them and without.
Json::Object row_of(const Item& item, Json::Array pictures, bool with_measures) {
  const Json facts = item.facts.empty() ? Json() : Json::parse(item.facts), warnings = member(facts, "warnings");
  Json::Object row{{"file", item.shown_name()},
                   {"status", status_names[static_cast<size_t>(item.status)]},
                   {"milliseconds", rounded(member(facts, "milliseconds"), "{:.1f}")},
                   {"triangles", member(facts, "triangles")},
                   {"size", item.size ? Json(*item.size) : Json()},
                   {"dimensions", dimensions_of(member(facts, "bounds"))},
                   {"unit", member(facts, "unit")},
                   {"pictures", std::move(pictures)},
                   {"warnings", warnings.array() ? warnings : Json::Array()},
                   {"code", item.error ? Json(code_name(item.error->code())) : Json()},
                   {"error", item.error ? Json(to_line(*item.error)) : Json()}};
  if (!with_measures) return row;
  for (const char* name : {"area", "volume"}) row.emplace_back(name, rounded(member(facts, name), "{:.7g}"));
  for (const char* name : {"no_volume_reason", "watertight", "shells"}) row.emplace_back(name, member(facts, name));
  return row;
}

std::string cell_text(const Json& value) {
  if (value.object()) return cell_text(member(value, "detail"));
  if (!value.array()) return value.is_null() ? "" : value.string() ? *value.string() : value.dump();
  std::string text;
  for (const Json& item : *value.array()) text += (text.empty() ? "" : item.number() ? " x " : "; ") + cell_text(item);
  return text;
}

std::string csv_cell(const Json& value) {
  if (value.is_null() || value.number() || value.boolean()) return cell_text(value);
  // The way through JSON mends what is not UTF-8.
  const std::string text = *Json::parse(Json(cell_text(value)).dump()).string();
  // A spreadsheet would take these for the start of a formula.
  std::string cell =
      text.find_first_of("=+-@\t\r\n") == text.find_first_not_of(' ') && !trim(text).empty() ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string csv_line(const Json::Object& row, bool is_heading) {
  std::string line;
  for (const auto& [name, value] : row) line += (line.empty() ? "" : ",") + (is_heading ? name : csv_cell(value));
  return line + "\r\n";
}

// With no "<", nothing in it can end the script element that it stands in.
std::string script_line(const Json& row) {
  std::string line;
  for (const char c : row.dump()) c == '<' ? line += "\\u003c" : line += c;
  return line + "\n";
}

}  // namespace

void check_report_name(const std::string& path) {
  if (has_ending(path, "jsonl ndjson csv html htm") && !lower_case(path).ends_with(".gz")) return;
  throw Error(ErrorCode::invalid_option, "--report: expected a name that ends in .jsonl, .csv or .html, but found {}",
              quote(path));
}

void write_report(const std::string& path, const std::deque<Item>& items, const fs::path& output, const PictureSet& set,
                  bool with_measures) {
  constexpr size_t block = 64 << 10;
  const bool is_csv = has_ending(path, "csv"), is_sheet = has_ending(path, "html htm");
  OutputFile file(path);
  const fs::path way = fs::relative(output, fs::absolute(path).parent_path());
  const std::string start = way == "." ? "" : way.native() + "/";

  std::string text;
  if (is_csv) text = csv_line(row_of({std::make_shared<Root>()}, {}, with_measures), true);
  if (is_sheet)
    text = fmt::format("{}<style>\n{}</style>\n<script id=\"rows\" type=\"text/plain\">\n", sheet_page, sheet_style);
  for (const Item& item : items) {
    Json::Array pictures;
    for (const PictureSet::View& view : set.views()) {
      const std::string place = start + item.stem + PictureSet::suffix(view.name);
      if (item.status == Status::drawn || item.status == Status::unchanged)
        pictures.emplace_back(is_sheet ? percent_encode(place) : place);
    }
    const Json::Object row = row_of(item, std::move(pictures), with_measures);
    text += is_csv ? csv_line(row, false) : is_sheet ? script_line(row) : Json(row).dump() + "\n";
    if (text.size() > block) file.write(std::exchange(text, {}));
  }
  if (is_sheet) text += fmt::format("</script>\n<script type=\"module\">\n{}</script>\n", sheet_script);
  file.write(text);
  file.finish();
}

}  // namespace farframe
