#include "renderer/scene/text.h"
#include "server/api/replies.h"
#include "server/api/routes.h"

namespace farframe {
namespace {

Descriptor refuse_file(const message::FileRequest& request) {
  throw Error(ErrorCode::invalid_scene, "expected a data: URI, but found {}; the server opens no paths or URLs",
              quote(request.source));
}

class RenderExchange : public net::Exchange {
 public:
  RenderExchange(const Call& call, OptionValues options)
      : pool_(call.service.pool),
        options_(std::move(options)),
        body_(call.service.uploads.begin(call.request.content_length)) {}

  bool wants_body() const override { return true; }
  std::span<char> body_space() override { return body_.space(); }
  void body_arrived(size_t count) override { body_.arrived(count); }

  void respond(Reply reply) override {
    if (body_.size() == 0) {
      throw Error(ErrorCode::empty_model,
                  "the body is empty; post a scene or a model, as with curl --data-binary @FILE");
    }
    ticket_ = pool_.submit({{options_, body_.size()}, body_.file(), refuse_file, [reply](const Outcome& outcome) {
                              reply(outcome_reply(outcome));
                            }});
  }

 private:
  Pool& pool_;
  OptionValues options_;
  Uploads::Body body_;
  Pool::Ticket ticket_;
};

}  // namespace

routes::Exchange routes::render(const Call& call) {
  // Both are checked now, to refuse before the body is sent.
  OptionValues options = query_options(call.request);
  with_options({}, options);
  call.service.pool.check_room();
  return std::make_unique<RenderExchange>(call, std::move(options));
}

}  // namespace farframe
