#include <algorithm>

#include <isa-l/igzip_lib.h>

#include "base/text.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"
#include "server/store/sha256.h"

namespace farframe {
namespace {

// Nothing inline and nothing from elsewhere, so that a name that became markup by mistake could still do nothing.
constexpr std::string_view security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'";

// The viewer as a guest gets it. There it shows only a signed link and can change nothing, so any site may frame it.
constexpr std::string_view guest_path = "/guest";

std::string gzip(std::string_view text) {
  std::vector<uint8_t> scratch(ISAL_DEF_LVL3_DEFAULT);
  std::string packed(text.size() * 2 + 1024, '\0');
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = 3;
  stream->level_buf = scratch.data();
  stream->level_buf_size = scratch.size();
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  stream->avail_in = text.size();
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = packed.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::runtime_error("an embedded file can't be compressed");
  return packed.substr(0, stream->total_out);
}

struct EmbeddedFile {
  EmbeddedFile(std::string_view file_name, std::string_view text)
      : name(file_name), plain(text, nullptr), packed(gzip(text)) {
    Sha256 hash;
    hash.add(text);
    tag = '"' + hash.finish().substr(0, 32) + '"';
  }

  std::string_view stem() const { return name.substr(0, name.rfind('.')); }

  std::string media_type() const {
    if (name.ends_with(".json")) return "application/json";
    if (name.ends_with(".svg")) return "image/svg+xml";
    return fmt::format("text/{}; charset=utf-8", name.ends_with(".js") ? "javascript" : name.substr(stem().size() + 1));
  }

  std::string_view name;
  Bytes plain, packed;
  std::string tag;
};

const std::vector<EmbeddedFile>& viewer_files() {
  // A bundle comes first, and so is served in place of the module that it starts from.
  static const std::vector<EmbeddedFile> files{
#include "embedded/web_bundles.inc"
#include "embedded/web_client.inc"
  };
  return files;
}

const EmbeddedFile* find_viewer_file(std::string_view path) {
  if (!path.starts_with('/')) return nullptr;
  if (path == guest_path) path = "/";
  const std::string name = std::string(path.substr(1)) + (path.ends_with('/') ? "index.html" : "");
  const auto file = std::ranges::find(viewer_files(), name, &EmbeddedFile::name);
  return file == viewer_files().end() ? nullptr : &*file;
}

const std::vector<EmbeddedFile>& examples() {
  static const std::vector<EmbeddedFile> files{
#include "embedded/examples.inc"
  };
  return files;
}

bool accepts_gzip(const net::Request& request) {
  const std::string* header = request.header("accept-encoding");
  const std::string codings = header ? lower_case(*header) : "";
  const size_t start = codings.find("gzip");
  if (start == std::string::npos) return false;
  const std::string entry = codings.substr(start, codings.find(',', start) - start);
  const size_t weight = entry.find("q=");
  return weight == std::string::npos || parse_number(trim(entry.substr(weight + 2))).value_or(0) > 0;
}

net::Response serve(const EmbeddedFile& file, const net::Request& request) {
  const std::string* known = request.header("if-none-match");
  net::Response response{304};
  if (!known || known->find(file.tag) == std::string::npos) {
    const bool is_packed = accepts_gzip(request);
    response = content_reply(file.media_type(), is_packed ? file.packed : file.plain);
    if (is_packed) response.headers.emplace_back("Content-Encoding", "gzip");
  }
  const std::string policy =
      std::string(security_policy) + (request.path == guest_path ? "" : "; frame-ancestors 'none'");
  // The tag is weak, since it stands for both encodings.
  response.headers.insert(response.headers.end(), {{"ETag", "W/" + file.tag},
                                                   {"Cache-Control", "no-cache"},
                                                   {"Vary", "Accept-Encoding"},
                                                   {"Referrer-Policy", "no-referrer"},
                                                   {"Content-Security-Policy", policy}});
  return response;
}

const EmbeddedFile& require_example(std::string_view name) {
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : examples()) {
    if (file.stem() == name) return file;
    names.push_back(file.stem());
  }
  throw Error(ErrorCode::not_found, "there is no example {}; {}", quote(name), suggest(name, names));
}

}  // namespace

bool routes::is_viewer_file(std::string_view path) {
  return find_viewer_file(path) != nullptr;
}

std::optional<net::Response> routes::viewer_file(const net::Request& request) {
  const EmbeddedFile* file = find_viewer_file(request.path);
  return file ? std::optional(serve(*file, request)) : std::nullopt;
}

Async<net::Response> routes::list_examples(const Call& /*call*/) {
  Json::Array list;
  for (const EmbeddedFile& file : examples()) list.emplace_back(Json::Object{{"name", file.stem()}});
  co_return json_reply(Json::Object{{"examples", std::move(list)}});
}

Async<net::Response> routes::get_example(const Call& call) {
  co_return serve(require_example(call.id), call.request);
}

Async<net::Response> routes::preview_example(const Call& call) {
  query_options(call.request, {});
  const Result picture = co_await call.service.previews.get(require_example(call.id).plain.view());
  net::Response response = content_reply(picture.about.media_type, picture.content);
  response.headers.emplace_back("Cache-Control", "max-age=3600");
  co_return response;
}

}  // namespace farframe
