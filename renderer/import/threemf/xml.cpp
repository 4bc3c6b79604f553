#include "renderer/import/threemf/xml.h"

#include <algorithm>
#include <charconv>

#include <expat.h>

#include "base/limits.h"
#include "base/text.h"
#include "renderer/import/text_scanner.h"

namespace farframe::threemf {
namespace {

// Expat 2.9 deprecates these two in favour of wider ones.
#if XML_MAJOR_VERSION * 100 + XML_MINOR_VERSION >= 209
constexpr auto byte_index = XML_GetCurrentByteIndex64;
constexpr auto byte_count = XML_GetCurrentByteCount64;
#else
constexpr auto byte_index = XML_GetCurrentByteIndex;
constexpr auto byte_count = XML_GetCurrentByteCount;
#endif

class Parser {
 public:
  Parser(std::string_view text, const char* encoding, XmlHandler& handler)
      : text_(text), handler_(handler), expat_(XML_ParserCreate(encoding), XML_ParserFree) {
    if (!expat_) throw std::bad_alloc();
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), call<&Parser::start>, call<&Parser::end>);
    XML_SetCharacterDataHandler(expat_.get(), call<&Parser::characters>);
    XML_SetStartDoctypeDeclHandler(expat_.get(), call<&Parser::doctype>);
  }

  void run() {
    for (size_t at = 0; !closed_;) {
      const size_t stop = next_stop(at);
      const bool fed = XML_Parse(expat_.get(), text_.data() + at, static_cast<int>(stop - at), stop == text_.size()) ==
                       XML_STATUS_OK;
      if (failure_) std::rethrow_exception(failure_);
      if (closed_) return;  // Padding after the root element does no harm.
      if (!fed || stop == text_.size()) {
        event_start_ = position();
        throw Error(ErrorCode::invalid_model, "the XML is damaged or cut short: {}",
                    XML_ErrorString(XML_GetErrorCode(expat_.get())));
      }
      at = stop;
      if (start_tag_end_ != stop) continue;
      const size_t run = handler_.read_run(open_.back(), text_.substr(at));
      skipped_ += run;
      event_start_ = at += run;
    }
  }

  size_t event_start() const { return std::min(event_start_, text_.size()); }

 private:
  // An exception must not pass through expat's C frames.
  template <auto Method, class... Arguments>
  static void call(void* data, Arguments... arguments) {
    auto& self = *static_cast<Parser*>(data);
    if (self.failure_ || self.closed_) return;
    try {
      self.event_start_ = self.position();
      (self.*Method)(arguments...);
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    if (self.failure_ || self.closed_) XML_StopParser(self.expat_.get(), XML_FALSE);
  }

  size_t position() const { return std::max<int64_t>(0, byte_index(expat_.get())) + skipped_; }

  // Feeding stops after each tag that may be <vertices> or <triangles>.
  size_t next_stop(size_t at) const {
    constexpr size_t step = 1 << 16, longest_step = 1 << 29;
    constexpr std::string_view tag_end = "es>";
    // Expat scans an unfinished token anew on each call, so a long one is fed in steps that double.
    const size_t unfinished = at - std::min(at, event_start_);
    const size_t from = std::min(text_.size(), at + (unfinished > 256 ? std::min(unfinished, longest_step) : 0));
    const size_t found = text_.substr(from, step + tag_end.size()).find(tag_end);
    return std::min(text_.size(), from + (found == std::string_view::npos ? step : found + tag_end.size()));
  }

  void start(const char* name, const char** attributes) {
    if (std::ssize(open_) > limits::node_depth) {
      throw Error(ErrorCode::limit_exceeded, "elements are nested more than {} deep", limits::node_depth);
    }
    handler_.start({without_prefix(name), open_.empty() ? std::string_view() : open_.back(), attributes});
    open_.emplace_back(without_prefix(name));
    start_tag_end_ = event_start_ + byte_count(expat_.get());
    content_.clear();
  }

  void end(const char*) {
    handler_.end(open_.back(), trim(content_));
    open_.pop_back();
    closed_ = open_.empty();
    start_tag_end_ = std::string_view::npos;
    content_.clear();
  }

  void characters(const char* text, int size) {
    constexpr size_t longest_kept = 256;
    content_.append(text, std::min<size_t>(size, longest_kept - content_.size()));
  }

  // Entities can expand without bound, and 3MF forbids them.
  void doctype(const char*, const char*, const char*, int has_declarations) {
    if (has_declarations) throw Error(ErrorCode::invalid_model, "a 3MF file may not have a DTD");
  }

  std::string_view text_;
  XmlHandler& handler_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat_;
  std::vector<std::string> open_;
  std::string content_;
  size_t skipped_ = 0;  // Bytes that the handler read in expat's place.
  size_t event_start_ = 0;
  size_t start_tag_end_ = std::string_view::npos;
  bool closed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::string_view Element::operator[](std::string_view attribute) const {
  for (const char* const* pair = attributes; *pair; pair += 2) {
    if (without_prefix(pair[0]) == attribute) return trim(pair[1]);
  }
  return {};
}

void parse_xml(const Bytes& file, std::string_view path, XmlHandler& handler) {
  const Bytes decoded = decode_text(file);
  const std::string_view text = trim(decoded.view());
  // Programs declare the encoding of their own strings, such as UTF-16, whatever they then write.
  const bool is_latin = lower_case(text.substr(0, 64)).find("iso-8859-1") != std::string::npos;
  Parser parser(text, is_latin ? "ISO-8859-1" : "UTF-8", handler);
  try {
    parser.run();
  } catch (const Error& error) {
    const auto line = 1 + std::count(decoded.view().data(), text.data() + parser.event_start(), '\n');
    throw Error(error.code(), "{}, line {}: {}", quote(path), line, error.what());
  }
}

std::optional<uint32_t> parse_index(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  int32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < 0) return std::nullopt;
  return value;
}

std::optional<double> parse_real(std::string_view text) {
  try {
    TextScanner scanner(trim(text));
    const double value = scanner.number();
    if (scanner.at_end()) return value;
  } catch (const Error&) {
    // The caller knows the place better.
  }
  return std::nullopt;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  TextScanner scanner(text);
  for (scanner.skip_empty_lines(); !scanner.at_end(); scanner.skip_empty_lines()) words.push_back(scanner.word());
  return words;
}

}  // namespace farframe::threemf
