#include "cli/thumbnails/http_client.h"

#include <algorithm>
#include <cmath>

#include <curl/curl.h>
#include <dlfcn.h>
#include <unistd.h>

#include "base/error.h"

namespace farframe {
namespace {

// Loaded on first use. Linking it would slow the start of every command and every worker.
struct Curl {
  Curl() { find<decltype(curl_global_init)>("curl_global_init")(CURL_GLOBAL_DEFAULT); }

  template <class Function>
  Function* find(const char* name) const {
    void* function = library ? dlsym(library, name) : nullptr;
    if (!function) throw Error(ErrorCode::unavailable, "--server needs libcurl.so.4; install the package libcurl4");
    return reinterpret_cast<Function*>(function);
  }

  void* library = dlopen("libcurl.so.4", RTLD_NOW);
// NOLINTNEXTLINE(bugprone-macro-parentheses): it names a member.
#define FARFRAME_CURL(name) decltype(&curl_##name) name = find<decltype(curl_##name)>("curl_" #name)
  FARFRAME_CURL(easy_init);
  FARFRAME_CURL(easy_cleanup);
  FARFRAME_CURL(easy_reset);
  FARFRAME_CURL(easy_setopt);
  FARFRAME_CURL(easy_perform);
  FARFRAME_CURL(easy_getinfo);
  FARFRAME_CURL(easy_strerror);
  FARFRAME_CURL(slist_append);
  FARFRAME_CURL(slist_free_all);
#undef FARFRAME_CURL
};

const Curl& curl() {
  static const Curl loaded;
  return loaded;
}

class BodyReader {
 public:
  explicit BodyReader(const std::vector<BodyPiece>& pieces) : pieces_(pieces) {
    for (const BodyPiece& piece : pieces)
      ends_.push_back(size() + piece.text.size() + (piece.file ? file_size(piece.file.get()) : 0));
  }

  size_t size() const { return ends_.empty() ? 0 : ends_.back(); }

  static size_t read(char* space, size_t /*one*/, size_t room, BodyReader* self) {
    const size_t index = std::ranges::upper_bound(self->ends_, self->at_) - self->ends_.begin();
    if (index == self->ends_.size()) return 0;
    const auto& [text, file] = self->pieces_[index];
    const size_t offset = self->at_ - (index > 0 ? self->ends_[index - 1] : 0);
    room = std::min(room, self->ends_[index] - self->at_);
    const ssize_t count = offset < text.size()
                              ? static_cast<ssize_t>(text.copy(space, room, offset))
                              : pread(file.get(), space, room, static_cast<off_t>(offset - text.size()));
    if (count <= 0) return CURL_READFUNC_ABORT;
    self->at_ += count;
    return count;
  }

  // For starting again, when a kept connection turns out to be closed.
  static int seek(BodyReader* self, curl_off_t offset, int /*from_start*/) {
    self->at_ = offset;
    return CURL_SEEKFUNC_OK;
  }

 private:
  const std::vector<BodyPiece>& pieces_;
  std::vector<size_t> ends_;
  size_t at_ = 0;
};

size_t keep_reply(const char* bytes, size_t /*one*/, size_t count, std::string* body) {
  constexpr size_t largest_reply = size_t{4} << 30;
  return body->append(bytes, count).size() > largest_reply ? 0 : count;
}

int should_stop(const std::atomic<bool>* is_stopping, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return *is_stopping;
}

}  // namespace

HttpClient::HttpClient(const std::atomic<bool>& is_stopping)
    : is_stopping_(is_stopping), handle_(curl().easy_init(), curl().easy_cleanup) {}

HttpReply HttpClient::send(const std::string& url, const std::vector<std::string>& headers,
                           const std::vector<BodyPiece>& body, double patience) {
  constexpr long seconds_to_connect = 10, upload_block = 512 << 10;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> list(nullptr, curl().slist_free_all);
  for (const std::string& header : headers) list.reset(curl().slist_append(list.release(), header.c_str()));
  BodyReader reader(body);
  HttpReply reply;
  char cause[CURL_ERROR_SIZE] = "";

  curl().easy_reset(handle_.get());
  const auto set = [&](CURLoption option, auto value) { curl().easy_setopt(handle_.get(), option, value); };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_HTTPHEADER, list.get());
  if (!body.empty()) {
    set(CURLOPT_POST, 1L);
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(reader.size()));
  }
  set(CURLOPT_UPLOAD_BUFFERSIZE, upload_block);
  set(CURLOPT_READFUNCTION, BodyReader::read);
  set(CURLOPT_READDATA, &reader);
  set(CURLOPT_SEEKFUNCTION, BodyReader::seek);
  set(CURLOPT_SEEKDATA, &reader);
  set(CURLOPT_WRITEFUNCTION, keep_reply);
  set(CURLOPT_WRITEDATA, &reply.body);
  set(CURLOPT_XFERINFOFUNCTION, should_stop);
  set(CURLOPT_XFERINFODATA, &is_stopping_);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, cause);
  set(CURLOPT_CONNECTTIMEOUT, seconds_to_connect);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(std::ceil(patience)));
  const CURLcode code = curl().easy_perform(handle_.get());
  set(CURLOPT_ERRORBUFFER, static_cast<char*>(nullptr));

  const auto get = [&](CURLINFO name, auto value) {
    curl().easy_getinfo(handle_.get(), name, &value);
    return value;
  };
  if (code != CURLE_OK) {
    const bool has_connected = code != CURLE_COULDNT_CONNECT && get(CURLINFO_REQUEST_SIZE, 0L) > 0;
    throw HttpFailure(*cause ? cause : curl().easy_strerror(code), has_connected);
  }
  const char* type = get(CURLINFO_CONTENT_TYPE, "");
  reply.media_type = type ? type : "";
  reply.status = get(CURLINFO_RESPONSE_CODE, 0L);
  reply.retry_after = static_cast<double>(get(CURLINFO_RETRY_AFTER, curl_off_t{0}));
  return reply;
}

}  // namespace farframe
