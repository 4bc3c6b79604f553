#include "server/api/asset_tasks.h"
#include "server/api/render_reply.h"
#include "server/api/replies.h"
#include "server/api/routes/routes.h"
#include "server/batch/picture_set.h"

namespace farframe {
namespace {

class RenderExchange : public net::Exchange {
 public:
  RenderExchange(const Call& call, OptionValues options)
      : service_(call.service),
        options_(std::move(options)),
        body_(call.service.uploads.begin(call.request.content_length)) {}

  bool wants_body() const override { return true; }
  std::span<char> body_space() override { return body_.space(); }
  void body_arrived(size_t count) override { body_.arrived(count); }

  void respond(Reply reply) override {
    if (body_.size() == 0) throw empty_body_error();
    Task task{{options_, body_.size()}, body_.file(), asset_opener(service_.assets)};
    task.assets = assets_named_in(options_, body_.view());
    PictureSet(options_).plan(task.job);
    render_ = start_render(service_.pool, std::move(task), reply);
  }

 private:
  Service& service_;
  OptionValues options_;
  Uploads::Body body_;
  std::shared_ptr<void> render_;
};

}  // namespace

routes::Exchange routes::render(const Call& call) {
  // Both are checked now, to refuse before the body is sent.
  OptionValues options = query_options(call.request);
  PictureSet::check(options);
  call.service.pool.check_room();
  return std::make_unique<RenderExchange>(call, std::move(options));
}

}  // namespace farframe
