#include "server/api/access/access.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "protocol/problem.h"
#include "server/api/access/secrets.h"
#include "server/api/access/sessions.h"
#include "server/store/sha256.h"

namespace farframe {
namespace {

using net::Pairs;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

constexpr int admitted = 200, bad_request = 400, unauthorized = 401, forbidden = 403;

// The test vector of docs/access.md.
const std::string signing_key = "example-key-do-not-use";
const std::string asset_path = "/v1/assets/b60a05bfd6d1c7b9ec008d8915d9b49abe8125c88193e26edc5274512cbf6dda";
const Pairs signed_query{{"size", "256"},
                         {"background", "#fff"},
                         {"expires", "4102444800"},
                         {"signature", "07fda6445eb131c678f44b383f63edff77c5ab443e41c98a1197cbafbd4e66e4"}};

net::Request get(std::string path, Pairs headers = {}, Pairs query = {}) {
  net::Request request{"GET", std::move(path), std::move(query), std::move(headers)};
  if (!request.header("host")) request.headers.emplace_back("host", "localhost:8080");
  return request;
}

net::Request with_method(std::string method, net::Request request) {
  request.method = std::move(method);
  return request;
}

int verdict(const Access& access, const net::Request& request) try {
  access.admit(request);
  return admitted;
} catch (const Error& error) {
  return http_status(error.code());
}

Pairs finished(const Access& access, const net::Request& request, net::Response response = {}) {
  access.finish(request, response);
  return response.headers;
}

Access with_token() {
  Access access{.token = "secret", .signing_keys = {"another", signing_key}};
  access.is_viewer_file = [](std::string_view path) { return path == "/" || path == "/app/main.js"; };
  return access;
}

Access behind_proxy(std::string_view url) {
  Access access = with_token();
  access.public_url = parse_web_address(url);
  access.is_reachable = true;
  return access;
}

const Pairs::value_type bearer{"authorization", "Bearer secret"};

TEST(Host, WithoutATokenOnlyLoopbackNamesAreTaken) {
  for (const char* host : {"localhost", "LOCALHOST:80", "127.0.0.1:8080", "127.1.2.3", "[::1]", "[::1]:8080"})
    EXPECT_EQ(verdict({}, get("/v1/info", {{"host", host}})), admitted) << host;
  for (const char* host : {"example.org", "localhost.example.org", "127.0.0.1.example.org", "192.0.2.1:8080", ""})
    EXPECT_EQ(verdict({}, get("/v1/info", {{"host", host}})), forbidden) << host;
}

TEST(Host, ATokenOrAnOpenServerBeyondLoopbackTakesAny) {
  const net::Request request = get("/v1/info", {{"host", "example.org"}, bearer});
  EXPECT_EQ(verdict(with_token(), request), admitted);
  EXPECT_EQ(verdict({.is_open = true, .is_reachable = true}, request), admitted);
  EXPECT_EQ(verdict({.is_open = true}, request), forbidden);
}

TEST(Host, APublicUrlTakesItsOwnAndLoopback) {
  const Access access = behind_proxy("https://example.org");
  EXPECT_EQ(verdict(access, get("/v1/info", {{"host", "Example.org:443"}, bearer})), admitted);
  EXPECT_EQ(verdict(access, get("/v1/info", {bearer})), admitted);
  EXPECT_EQ(verdict(access, get("/v1/info", {{"host", "replica"}, bearer})), forbidden);
  EXPECT_EQ(verdict(access, get("/metrics", {{"host", "replica"}, bearer})), admitted);
}

TEST(Host, ProbesTakeAnyAndNeedNoToken) {
  for (const Access& access : {Access(), behind_proxy("https://example.org")}) {
    for (const char* path : {"/healthz", "/readyz"})
      EXPECT_EQ(verdict(access, get(path, {{"host", "replica"}, {"via", "balancer"}})), admitted) << path;
  }
}

TEST(Proxy, ItsSignsAreRefusedOnlyByAServerForDirectUse) {
  for (const char* sign : {"forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip", "x-client-ip",
                           "true-client-ip", "cf-connecting-ip", "cdn-loop"}) {
    const net::Request request = get("/v1/info", {{sign, "1"}, bearer});
    EXPECT_EQ(verdict({}, request), forbidden) << sign;
    EXPECT_EQ(verdict({.is_open = true}, request), admitted) << sign;
    EXPECT_EQ(verdict(with_token(), request), admitted) << sign;
  }
}

TEST(Origin, OnlyOursAndThoseAllowedAreTaken) {
  const Access access{.origins = {"https://shop.example"}};
  for (const char* origin : {"http://localhost:8080", "https://SHOP.example"})
    EXPECT_EQ(verdict(access, get("/v1/info", {{"origin", origin}})), admitted) << origin;
  for (const char* origin : {"http://localhost:8081", "https://localhost:8080", "http://shop.example", "null"})
    EXPECT_EQ(verdict(access, get("/v1/info", {{"origin", origin}})), forbidden) << origin;
}

TEST(Origin, APublicUrlFixesTheScheme) {
  const Access access = behind_proxy("https://example.org");
  const auto from = [](const char* origin) { return get("/", {{"host", "example.org"}, {"origin", origin}}); };
  EXPECT_EQ(verdict(access, from("https://example.org")), admitted);
  EXPECT_EQ(verdict(access, from("http://example.org")), forbidden);
}

TEST(Token, ItMustBeExactAndABearers) {
  for (const char* header : {"Bearer secret", "bearer  secret"})
    EXPECT_EQ(verdict(with_token(), get("/v1/info", {{"authorization", header}})), admitted) << header;
  for (const char* header : {"Bearer secre", "Bearer secrets", "Bearer SECRET", "Bearer", "Basic secret", "secret"})
    EXPECT_EQ(verdict(with_token(), get("/v1/info", {{"authorization", header}})), unauthorized) << header;
}

TEST(Token, OnlyTheViewersFilesDoWithout) {
  for (const char* path : {"/", "/app/main.js"}) EXPECT_EQ(verdict(with_token(), get(path)), admitted) << path;
  for (const char* path : {"/v1/info", "/metrics", "/openapi.json", "/app/other.js"})
    EXPECT_EQ(verdict(with_token(), get(path)), unauthorized) << path;
}

TEST(Token, WhatNeededItIsKeptFromSharedCaches) {
  EXPECT_THAT(finished(with_token(), get("/v1/info")), Contains(Pair("Cache-Control", "private, no-store")));
  EXPECT_THAT(finished(with_token(), get("/v1/info"), {200, {{"Cache-Control", "no-cache"}}}),
              Contains(Pair("Cache-Control", "private, no-cache")));
  EXPECT_THAT(finished(with_token(), get("/")), IsEmpty());
  EXPECT_THAT(finished(with_token(), get("/v1/info"), {unauthorized}),
              Contains(Pair("WWW-Authenticate", HasSubstr("Bearer"))));
}

TEST(Session, ATicketOnlySignsIn) {
  const auto offer = [](const std::string& ticket) { return Pairs{{"authorization", "Bearer " + ticket}}; };
  const auto sign_in = [&](const std::string& ticket) {
    return verdict(with_token(), with_method("POST", get("/v1/session", offer(ticket))));
  };
  EXPECT_EQ(sign_in(make_ticket("secret")), admitted);
  EXPECT_EQ(sign_in(make_ticket("another")), unauthorized);
  EXPECT_EQ(sign_in("4102444800." + hmac("secret", "ticket\n4102444800")), admitted);
  EXPECT_EQ(sign_in("1000." + hmac("secret", "ticket\n1000")), unauthorized);
  EXPECT_EQ(verdict(with_token(), get("/v1/info", offer(make_ticket("secret")))), unauthorized);
}

TEST(Session, ItTakesBothHalvesAndCannotRenewItself) {
  const Session session = begin_session(get("/v1/session"), "secret");
  const Pairs cookie{{"cookie", "other=1; " + session.set_cookie.substr(0, session.set_cookie.find(';'))}};
  const Pairs id{{"session", session.id}};
  EXPECT_THAT(with_token().admit(get("/v1/info", cookie, id)).request.query, IsEmpty());
  EXPECT_EQ(verdict(with_token(), get("/v1/info", cookie)), unauthorized);
  EXPECT_EQ(verdict(with_token(), get("/v1/info", {}, id)), unauthorized);
  EXPECT_EQ(verdict(with_token(), get("/v1/info", cookie, {{"session", session.id + "0"}})), unauthorized);
  EXPECT_EQ(verdict({.token = "changed"}, get("/v1/info", cookie, id)), unauthorized);
  EXPECT_EQ(verdict(with_token(), with_method("POST", get("/v1/session", cookie, id))), unauthorized);
}

TEST(Session, ItEndsAtTheTimeInItsId) {
  const auto use = [](const std::string& id) {
    const Pairs cookie{{"cookie", "farframe-0=" + hmac("secret", "session\n" + id)}};
    return verdict(with_token(), get("/v1/info", cookie, {{"session", id}}));
  };
  EXPECT_EQ(use("4102444800.a"), admitted);
  EXPECT_EQ(use("1000.a"), unauthorized);
}

TEST(Session, ItsCookieIsSecureOnlyOverHttps) {
  const auto cookie_for = [](const char* origin) {
    return begin_session(get("/v1/session", {{"origin", origin}}), "secret").set_cookie;
  };
  EXPECT_THAT(cookie_for("https://example.org"), HasSubstr("; HttpOnly; SameSite=Strict; Secure"));
  EXPECT_THAT(cookie_for("http://example.org"), Not(HasSubstr("Secure")));
}

TEST(Subprotocol, ItCarriesTheTokenOnlyToAStream) {
  const auto offer = [](const std::string& token) {
    return Pairs{{"authorization", "Basic cHJveHk="}, {"sec-websocket-protocol", "farframe, bearer." + token}};
  };
  EXPECT_EQ(verdict(with_token(), get("/v1/stream", offer("c2VjcmV0"))), admitted);
  EXPECT_EQ(verdict(with_token(), get("/v1/stream", offer("d3Jvbmc"))), unauthorized);
  EXPECT_EQ(verdict(with_token(), get("/v1/stream", offer("!"))), unauthorized);
  EXPECT_EQ(verdict(with_token(), get("/v1/info", offer("c2VjcmV0"))), unauthorized);
  EXPECT_EQ(agree_on_subprotocol(get("/v1/stream", offer("c2VjcmV0"))),
            Pairs({{"Sec-WebSocket-Protocol", "farframe"}}));
}

TEST(SignedUrl, ItStandsInForTheTokenAndLeavesOnlyTheOptions) {
  const Access::Admission admission = with_token().admit(get(asset_path + "/render", {}, signed_query));
  ASSERT_TRUE(admission.grant);
  EXPECT_EQ(admission.grant->expires, 4102444800);
  EXPECT_EQ(admission.request.query, Pairs({{"background", "#fff"}, {"size", "256"}}));
}

TEST(SignedUrl, AnyChangeIsRefused) {
  for (size_t i = 0; i < signed_query.size(); ++i) {
    Pairs changed = signed_query, repeated = signed_query, dropped = signed_query;
    ++changed[i].second.back();
    repeated.push_back(signed_query[i]);
    dropped.erase(dropped.begin() + static_cast<ptrdiff_t>(i));
    for (const Pairs& query : {changed, repeated, dropped})
      EXPECT_NE(verdict(with_token(), get(asset_path + "/render", {}, query)), admitted) << query_text(query);
  }
  for (const char* ending : {"", "/content", "/stream"})
    EXPECT_EQ(verdict(with_token(), get(asset_path + ending, {}, signed_query)), forbidden) << ending;
  const net::Request request = get(asset_path + "/render", {}, signed_query);
  EXPECT_EQ(verdict(with_token(), with_method("DELETE", request)), forbidden);
  EXPECT_EQ(verdict({.signing_keys = {"another"}}, request), forbidden);
  EXPECT_EQ(verdict({}, request), forbidden);
}

TEST(SignedUrl, AStreamsOpensItsStillUntilItExpires) {
  const auto until = [](const std::string& end) {
    return Pairs{{"expires", end}, {"signature", hmac(signing_key, asset_path + "/stream\nexpires=" + end)}};
  };
  for (const char* ending : {"/stream", "/render"}) {
    EXPECT_EQ(verdict(with_token(), get(asset_path + ending, {}, until("4102444800"))), admitted) << ending;
    EXPECT_EQ(verdict(with_token(), get(asset_path + ending, {}, until("1000"))), forbidden) << ending;
  }
}

TEST(SignedUrl, AQueryInThePathIsRefused) {
  EXPECT_EQ(verdict({}, get(asset_path + "/render&signature=0")), bad_request);
}

TEST(Prefix, AProxyMayPassItOnOrStripIt) {
  const Access access = behind_proxy("https://example.org/app/");
  EXPECT_EQ(access.local_path("/app/v1/info"), "/v1/info");
  EXPECT_EQ(access.local_path("/v1/info"), "/v1/info");
  EXPECT_EQ(access.local_path("/apple"), "/apple");
  EXPECT_EQ(access.local_path("/app/main.js"), "/app/main.js");
  EXPECT_EQ(access.local_path("/app/app/main.js"), "/app/main.js");
  EXPECT_EQ(verdict(access, get("/app/v1/info")), unauthorized);
  EXPECT_EQ(verdict(access, get("/app" + asset_path + "/render", {}, signed_query)), admitted);
}

TEST(Prefix, ByItselfItLeadsToTheViewersFolder) {
  const Access access = behind_proxy("https://example.org/app");
  const std::optional<net::Response> answer = access.admit(get("/app")).answer;
  ASSERT_TRUE(answer);
  EXPECT_EQ(answer->status, 308);
  EXPECT_THAT(finished(access, get("/app"), *answer), Contains(Pair("Location", "https://example.org/app/")));
}

TEST(Cors, APreflightNeedsAnAllowedOriginButNoToken) {
  const Access access{.token = "secret", .origins = {"https://shop.example"}};
  const auto from = [](const char* origin) {
    return with_method("OPTIONS", get("/v1/render", {{"origin", origin}, {"access-control-request-method", "POST"}}));
  };
  const std::optional<net::Response> answer = access.admit(from("https://shop.example")).answer;
  ASSERT_TRUE(answer);
  EXPECT_THAT(answer->headers, Contains(Pair("Access-Control-Allow-Headers", HasSubstr("Authorization"))));
  EXPECT_EQ(verdict(access, from("https://other.example")), forbidden);
}

TEST(Cors, OnlyAnAllowedOriginMayReadAReplyAndEveryReplyVaries) {
  const Access access{.origins = {"https://shop.example"}};
  EXPECT_THAT(finished(access, get("/v1/info", {{"origin", "https://shop.example"}})),
              Contains(Pair("Access-Control-Allow-Origin", "https://shop.example")));
  EXPECT_EQ(finished(access, get("/v1/info", {{"origin", "https://other.example"}})), Pairs({{"Vary", "Origin"}}));
  EXPECT_EQ(finished(access, get("/"), {200, {{"Vary", "Accept-Encoding"}}}),
            Pairs({{"Vary", "Accept-Encoding, Origin"}}));
}

}  // namespace
}  // namespace farframe
