#include "server/batch/nats_link.h"

#include <atomic>
#include <map>
#include <mutex>

#include <nats/nats.h>

#include "base/error.h"

namespace farframe {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

constexpr int64_t patience_ms = 3000, fetch_ms = 1000;
constexpr const char* consumer_name = "replicas";

template <class Type, void (*Destroy)(Type*)>
using Owner = std::unique_ptr<Type, decltype([](Type* owned) { Destroy(owned); })>;
using OwnedMessage = Owner<natsMsg, natsMsg_Destroy>;

void check(natsStatus status) {
  if (status == NATS_OK) return;
  natsStatus last = NATS_OK;
  const char* text = nats_GetLastError(&last);
  // The library's own account starts with a place in its source.
  std::string_view detail = text && last == status ? text : "";
  if (const size_t end = detail.find("): "); end != std::string_view::npos) detail.remove_prefix(end + 3);
  throw Error(ErrorCode::unavailable, "{}", detail.empty() ? natsStatus_GetText(status) : detail);
}

template <class Owned, class Make, class... Arguments>
Owned make(Make function, Arguments... arguments) {
  typename Owned::pointer made = nullptr;
  check(function(&made, arguments...));
  return Owned(made);
}

using Connection = Owner<natsConnection, natsConnection_Destroy>;
using Context = Owner<jsCtx, jsCtx_Destroy>;
using Subscription = Owner<natsSubscription, natsSubscription_Destroy>;

Connection connect(const NatsAddress& address) {
  const auto owned = make<Owner<natsOptions, natsOptions_Destroy>>(natsOptions_Create);
  natsOptions* options = owned.get();
  check(natsOptions_SetURL(options, address.server.c_str()));
  check(natsOptions_SetSecure(options, address.needs_tls()));
  if (!address.token.empty()) check(natsOptions_SetToken(options, address.token.c_str()));
  if (!address.user.empty()) check(natsOptions_SetUserInfo(options, address.user.c_str(), address.password.c_str()));
  check(natsOptions_SetName(options, "farframe"));
  // The server that comes back may have lost the queue, and would take old receipts for new messages.
  check(natsOptions_SetAllowReconnect(options, false));
  check(natsOptions_SetTimeout(options, patience_ms));
  check(natsOptions_SetWriteDeadline(options, patience_ms));
  check(natsOptions_SetSendAsap(options, true));
  // The default prints to standard error. What matters makes a call fail too.
  check(natsOptions_SetErrorHandler(
      options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr));
  return make<Connection>(natsConnection_Connect, options);
}

void add_stream(jsCtx* context, const std::string& name, const std::string& subjects) {
  const char* list[] = {subjects.c_str()};
  jsStreamConfig config;
  jsStreamConfig_Init(&config);
  config.Name = name.c_str();
  config.Subjects = list;
  config.SubjectsLen = 1;
  config.Retention = js_WorkQueuePolicy;
  config.Storage = js_MemoryStorage;
  config.MaxBytes = 32 << 20;
  config.MaxMsgsPerSubject = 1;
  config.Discard = js_DiscardNew;
  config.DiscardNewPerSubject = true;
  config.Duplicates = nanoseconds(5s).count();
  jsErrCode code{};
  const natsStatus status = js_AddStream(nullptr, context, &config, nullptr, &code);
  if (status == NATS_NO_RESPONDERS || code == JSNotEnabledErr)
    throw Error(ErrorCode::unavailable, "it has no JetStream; start it with --jetstream");
  check(status);
}

// A consumer that a subscription made would be deleted with it.
void add_consumer(jsCtx* context, const std::string& stream) {
  jsConsumerConfig config;
  jsConsumerConfig_Init(&config);
  config.Durable = consumer_name;
  config.AckPolicy = js_AckExplicit;
  config.AckWait = nanoseconds(NatsLink::longest_silence).count();
  // The defaults would cap the replicas at 512 and their items at 1,000.
  config.MaxWaiting = 10'000;
  config.MaxAckPending = 1'000'000;
  check(js_AddConsumer(nullptr, context, stream.c_str(), &config, nullptr, nullptr));
}

std::string body_of(const natsMsg* message) {
  return {natsMsg_GetData(message), static_cast<size_t>(natsMsg_GetDataLength(message))};
}

}  // namespace

struct NatsLink::State {
  OwnedMessage take(Receipt receipt) {
    const std::lock_guard lock(mutex);
    auto found = held.extract(receipt);
    return found ? std::move(found.mapped()) : nullptr;
  }

  std::string stream, work_prefix, news_subject;
  Connection connection;
  Context context;
  Subscription work, news;
  std::mutex mutex;
  std::map<Receipt, OwnedMessage> held;
};

NatsLink::NatsLink(const NatsAddress& address, const std::string& name) : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.stream = "farframe-" + name;
  state.work_prefix = fmt::format("farframe.{}.work.", name);
  state.news_subject = fmt::format("farframe.{}.news", name);
  state.connection = connect(address);
  jsOptions options;
  jsOptions_Init(&options);
  options.Wait = patience_ms;
  state.context = make<Context>(natsConnection_JetStream, state.connection.get(), &options);
  add_stream(state.context.get(), state.stream, state.work_prefix + ">");
  add_consumer(state.context.get(), state.stream);
  jsSubOptions binding;
  jsSubOptions_Init(&binding);
  binding.Stream = state.stream.c_str();
  binding.Consumer = consumer_name;
  state.work =
      make<Subscription>(js_PullSubscribe, state.context.get(), nullptr, consumer_name, nullptr, &binding, nullptr);
  state.news = make<Subscription>(natsConnection_SubscribeSync, state.connection.get(), state.news_subject.c_str());
}

NatsLink::~NatsLink() {
  close();
}

void NatsLink::publish(std::string_view subject, const std::string& body) {
  check(natsConnection_PublishString(state_->connection.get(), (state_->work_prefix + std::string(subject)).c_str(),
                                     body.c_str()));
}

void NatsLink::publish_seldom(std::string_view subject) {
  const std::string full = state_->work_prefix + std::string(subject);
  jsPubOptions options;
  jsPubOptions_Init(&options);
  options.MsgId = full.c_str();
  jsErrCode code{};
  const natsStatus status = js_Publish(nullptr, state_->context.get(), full.c_str(), "", 0, &options, &code);
  // The last one is still there, or the queue is full.
  if (code != JSStreamStoreFailedErr) check(status);
}

std::optional<NatsLink::Message> NatsLink::fetch() {
  static std::atomic<Receipt> last_receipt;
  natsMsgList list{};
  const natsStatus status = natsSubscription_Fetch(&list, state_->work.get(), 1, fetch_ms, nullptr);
  if (status == NATS_TIMEOUT) return std::nullopt;
  check(status);
  OwnedMessage owned(std::exchange(list.Msgs[0], nullptr));
  natsMsgList_Destroy(&list);
  const auto about = make<Owner<jsMsgMetaData, jsMsgMetaData_Destroy>>(natsMsg_GetMetaData, owned.get());
  Message message{std::string(natsMsg_GetSubject(owned.get())).substr(state_->work_prefix.size()), body_of(owned.get()),
                  static_cast<int>(about->NumDelivered), ++last_receipt};
  const std::lock_guard lock(state_->mutex);
  state_->held.emplace(message.receipt, std::move(owned));
  return message;
}

void NatsLink::remove(Receipt receipt) {
  if (const OwnedMessage message = state_->take(receipt)) check(natsMsg_Ack(message.get(), nullptr));
}

void NatsLink::remove_and_wait(Receipt receipt) {
  if (const OwnedMessage message = state_->take(receipt)) check(natsMsg_AckSync(message.get(), nullptr, nullptr));
}

void NatsLink::hand_back(Receipt receipt, std::chrono::seconds pause) {
  if (const OwnedMessage message = state_->take(receipt))
    check(natsMsg_NakWithDelay(message.get(), pause / 1ms, nullptr));
}

void NatsLink::keep_alive() {
  make<Owner<jsConsumerInfo, jsConsumerInfo_Destroy>>(js_GetConsumerInfo, state_->context.get(), state_->stream.c_str(),
                                                      consumer_name, nullptr, nullptr);
  const std::lock_guard lock(state_->mutex);
  for (const auto& [receipt, message] : state_->held) check(natsMsg_InProgress(message.get(), nullptr));
}

void NatsLink::announce(const std::string& text) {
  check(natsConnection_PublishString(state_->connection.get(), state_->news_subject.c_str(), text.c_str()));
}

std::optional<std::string> NatsLink::announcement() {
  std::optional<std::string> text;
  for (natsMsg* message = nullptr; natsSubscription_NextMsg(&message, state_->news.get(), 0) == NATS_OK;)
    text = body_of(OwnedMessage(message).get());
  return text;
}

void NatsLink::close() {
  natsConnection_Close(state_->connection.get());
}

}  // namespace farframe
