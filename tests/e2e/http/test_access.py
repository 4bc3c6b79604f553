"""Tokens, sessions, the public URL and CORS."""

import contextlib
import hashlib
import hmac
import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
import websocket

from access_inputs import BEARER, KEY, MODEL, SCENE, SHOP, TOKEN, in_seconds, signed, store
from harness import Server, farframe, problem, wait_until
from stream_peer import Stream
from wire import Connection

PUBLIC = "https://render.example/3d/farframe"


def small_server(*flags, **keywords):
    return Server("--workers", 1, *flags, **keywords)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def guarded():
    variables = {"FARFRAME_TOKEN": TOKEN, "FARFRAME_SIGNING_KEY": KEY,
                 "FARFRAME_ALLOW_ORIGIN": f"{SHOP}, HTTP://Blog.Example:80/"}
    with small_server(env=variables) as running:
        yield running


@pytest.fixture(scope="module")
def public():
    with small_server("--public-url", "HTTPS://Render.Example:443/3d/farframe/", "--token", TOKEN, "--signing-key",
                      KEY) as running:
        yield running


@pytest.mark.parametrize("method, path", [
    ("POST", "/v1/render"), ("POST", "/v1/assets"), ("GET", "/v1/assets"), ("HEAD", "/v1/assets"), ("GET", "/v1/info"),
    ("GET", f"/v1/assets/{'0' * 64}/render"), ("DELETE", f"/v1/assets/{'0' * 64}"), ("GET", "/v1/batches"),
    ("GET", "/v1/examples"), ("GET", "/metrics"), ("GET", "/openapi.json"), ("POST", "/v1/session"),
    ("GET", "/nothing"), ("GET", "/sign-in/..%2Fv1/info"), ("GET", f"/v1/info?token={TOKEN}"),
])
def test_what_needs_the_token(guarded, method, path):
    reply = guarded.request(method, path)
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, 'Bearer realm="farframe"')


@pytest.mark.parametrize("path", ["/", "/viewer.js", "/sign-in/", "/sign-in/sign-in.js"])
def test_the_viewers_files_need_no_token_and_have_a_strict_policy(guarded, path):
    reply = guarded.get(path)
    policy = dict(part.split(maxsplit=1) for part in reply.headers["Content-Security-Policy"].split(";"))
    assert reply.status_code == 200 and policy.pop("img-src") == "'self' blob: data:"
    assert {policy[name] for name in ("default-src", "base-uri", "form-action", "frame-ancestors")} == {"'none'"}
    assert set(policy.values()) == {"'none'", "'self'"}


@pytest.mark.parametrize("header, status", [
    (f"Bearer {TOKEN}", 200), (f"bearer   {TOKEN}", 200), (f"Bearer {TOKEN[:-1]}", 401), (f"Bearer {TOKEN}0", 401),
    (f"Bearer {TOKEN.upper()}", 401), ("Bearer", 401), ("", 401), (TOKEN, 401), (f"Basic {TOKEN}", 401),
])
def test_only_the_whole_token_will_do(guarded, header, status):
    reply = guarded.get("/v1/info", headers={"Authorization": header})
    assert reply.status_code == status and TOKEN[:-1] not in reply.text


def test_a_stream_needs_the_token(guarded):
    with pytest.raises(websocket.WebSocketBadStatusException, match="401"):
        Stream(guarded)
    with Stream(guarded, {"header": BEARER}) as stream:
        assert stream.load(SCENE)["bounds"]


@pytest.mark.parametrize("expectation", [[], ["Expect: 100-continue"]])
def test_the_refusal_comes_before_the_body(guarded, expectation):
    with Connection(guarded) as connection:
        connection.begin("POST /v1/assets", "Content-Length: 1000", *expectation)
        assert connection.reply().status == 401


def test_guarded_answers_are_private(guarded):
    asset = store(guarded, MODEL)
    for path in (asset, asset + "/content", asset + "/render?size=8", "/v1/assets", "/v1/examples/pyramid"):
        assert guarded.get(path, headers=BEARER).headers["Cache-Control"].startswith("private, no-"), path


@pytest.mark.parametrize("name", ["Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP"])
def test_a_proxy_is_refused_only_without_a_token(server, guarded, name):
    assert "--public-url" in problem(server.get("/v1/info", headers={name: "x"}), 403, "forbidden")["detail"]
    assert guarded.get("/v1/info", headers={name: "x", "Host": "render.example", **BEARER}).status_code == 200


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probes_answer_any_host(server, guarded, public, path):
    for each in (server, guarded, public):
        assert each.get(path, headers={"Host": "replica-3:8080", "X-Forwarded-For": "x"}).status_code == 200
        with Connection(each) as connection:
            connection.send(f"GET {path} HTTP/1.0\r\n\r\n")
            assert connection.reply().status == 200


@pytest.mark.parametrize("headers, status", [
    ({"Host": "render.example"}, 200), ({"Host": "RENDER.example:443"}, 200), ({}, 200),
    ({"Host": "other.example"}, 403), ({"Host": "render.example.other.example"}, 403),
    ({"Origin": "https://render.example"}, 200), ({"Host": "render.example", "Origin": "https://render.example"}, 200),
    ({"Host": "render.example", "Origin": "http://render.example"}, 403),
    ({"Host": "render.example:8443", "Origin": "https://render.example:8443"}, 403), ({"Origin": SHOP}, 403),
], ids=str)
def test_the_public_url_sets_the_host_and_origin(public, headers, status):
    assert public.get("/v1/info", headers={**BEARER, **headers}).status_code == status


@pytest.mark.parametrize("prefix", ["", "/3d/farframe"])
def test_the_prefix_may_be_stripped_or_not(public, prefix):
    stored = public.post(prefix + "/v1/assets", {**SCENE, "exposure": len(prefix)}, headers=BEARER)
    path = "/v1/assets/" + stored.json()["id"]
    assert stored.headers["Location"] == PUBLIC + path
    batch = public.post(prefix + "/v1/batches", {"assets": [stored.json()["id"]], "options": {"size": 8}},
                        headers=BEARER)
    assert batch.headers["Location"] == f"{PUBLIC}/v1/batches/{batch.json()['id']}"
    assert public.get(prefix + signed(path + "/render", size=8)).status_code == 200
    assert [public.get(prefix + each).status_code for each in ("/", "/healthz", path)] == [200, 200, 401]


def test_the_bare_prefix_leads_to_the_viewer(public):
    reply = public.get("/3d/farframe", allow_redirects=False)
    assert (reply.status_code, reply.headers["Location"]) == (308, PUBLIC + "/")
    problem(public.get("/3d/farframev1/info", headers=BEARER), 404, "not_found")


def test_cors_is_open_to_the_named_sites(guarded):
    asking = {"Access-Control-Request-Method": "DELETE", "Access-Control-Request-Headers": "authorization"}
    for origin in (SHOP, "http://blog.example"):
        preflight = guarded.request("OPTIONS", "/v1/assets/x", headers={"Origin": origin, **asking})
        assert (preflight.status_code, preflight.headers["Access-Control-Allow-Origin"]) == (204, origin)
        assert "DELETE" in preflight.headers["Access-Control-Allow-Methods"]
        assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
        for credentials, status in ((BEARER, 200), ({}, 401)):
            reply = guarded.render(SCENE, {"Origin": origin, **credentials}, size=8)
            assert (reply.status_code, reply.headers["Access-Control-Allow-Origin"]) == (status, origin)
            assert "Farframe-Warnings" in reply.headers["Access-Control-Expose-Headers"]
            assert reply.headers["Vary"] == "Origin" and "Access-Control-Allow-Credentials" not in reply.headers
    for origin in ("http://shop.example", SHOP + ":444", SHOP + ".other.example", "null"):
        for method in ("OPTIONS", "GET"):
            reply = guarded.request(method, "/v1/info", headers={"Origin": origin, **asking, **BEARER})
            assert reply.status_code == 403 and "Access-Control-Allow-Origin" not in reply.headers
    assert guarded.get("/viewer.js").headers["Vary"] == "Accept-Encoding, Origin"


def sign_in(server, secret=TOKEN, **headers):
    """The two halves of a session: its query, and its cookie's header."""
    reply = server.post("/v1/session", headers={**bearer(secret), **headers})
    server.session.cookies.clear()
    return reply.json(), {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}, reply.headers["Set-Cookie"]


def test_a_session_needs_both_halves_and_works_on_any_replica(guarded, public):
    query, cookie, attributes = sign_in(guarded)
    assert "HttpOnly" in attributes and "SameSite=Strict" in attributes and "Secure" not in attributes
    assert TOKEN not in attributes + query["session"]
    assert "Secure" in sign_in(public, Origin="https://render.example")[2]
    among_others = {"Cookie": f"a=b; farframe-0=1; {cookie['Cookie']}; c"}
    for replica in (guarded, public):
        assert replica.get("/v1/assets", params=query, headers=among_others).status_code == 200
    other_query, _, _ = sign_in(guarded)
    lengthened = {"session": "9" + query["session"][1:]}
    for params, headers in ((query, {}), ({}, cookie), (other_query, cookie), (lengthened, cookie)):
        problem(guarded.get("/v1/assets", params=params, headers=headers), 401, "unauthorized")
    problem(guarded.post("/v1/session", params=query, headers=cookie), 401, "unauthorized")


@pytest.mark.parametrize("seconds, status", [(600, 200), (-1, 401)])
def test_tickets_and_sessions_end(guarded, seconds, status):
    def mac(text):
        return hmac.new(TOKEN.encode(), text.encode(), hashlib.sha256).hexdigest()
    end = in_seconds(seconds)
    assert guarded.post("/v1/session", headers=bearer(f"{end}." + mac(f"ticket\n{end}"))).status_code == status
    guarded.session.cookies.clear()
    cookie = {"Cookie": "farframe-0=" + mac(f"session\n{end}.0")}
    assert guarded.get(f"/v1/info?session={end}.0", headers=cookie).status_code == status


def test_the_link_holds_a_ticket_that_only_signs_in(guarded):
    printed = farframe("token", "--port", guarded.port, env={"FARFRAME_TOKEN": TOKEN}).stdout.decode()
    token, link = printed.splitlines()
    address, ticket = link.split("#ticket=")
    assert (token, address) == (TOKEN, guarded.url + "/sign-in/") and TOKEN not in link
    problem(guarded.get("/v1/info", headers=bearer(ticket)), 401, "unauthorized")
    problem(guarded.post("/v1/session", headers=bearer("9" + ticket[1:])), 401, "unauthorized")
    query, cookie, _ = sign_in(guarded, ticket)
    assert guarded.get("/v1/info", params=query, headers=cookie).status_code == 200


def test_no_secret_reaches_the_log(public):
    path = store(public, MODEL) + "/render"
    query, cookie, _ = sign_in(public)
    url = signed(path, size=9)
    replies = [public.get(url), public.get(url + "&zoom=2"), public.get(url.replace("?", "&")),
               public.get(url.replace("?", "%3F"), headers=BEARER), public.get(path, params=query, headers=cookie),
               public.get("/v1/info", headers=bearer(TOKEN + "x")), public.get("/the-last-request")]
    wait_until(lambda: "the-last-request" in public.log())
    said = public.log() + "".join(reply.text for reply in replies)
    for secret in (TOKEN, KEY, url[-64:-52], query["session"], cookie["Cookie"][-64:]):
        assert secret not in said


def test_replicas_that_start_at_once_make_one_token(tmp_path):
    folder = tmp_path / "shared data"
    with contextlib.ExitStack() as running, ThreadPoolExecutor() as pool:
        replicas = list(pool.map(
            running.enter_context, [small_server("--public-url", PUBLIC, data_dir=folder) for _ in range(4)]))
        wait_until(lambda: "farframe token" in replicas[0].log())
        command = re.search("`farframe (token .*?)`", replicas[0].log())[1]
        token, link = farframe(*shlex.split(command)).stdout.decode().splitlines()
        assert re.fullmatch("[0-9a-f]{64}", token) and link.startswith(PUBLIC + "/sign-in/#")
        for replica in replicas:
            assert [replica.get("/v1/info", headers=each).status_code for each in ({}, bearer(token))] == [401, 200]
            assert token not in replica.log()
    assert (folder / "token").stat().st_mode & 0o777 == 0o600 and not any((folder / "tmp").iterdir())
    with small_server("--public-url", PUBLIC, data_dir=folder) as restarted:
        assert restarted.get("/v1/info", headers=bearer(token)).status_code == 200


def test_beyond_loopback_empty_variables_still_mean_a_made_token():
    names = ("TOKEN", "TOKEN_FILE", "NO_AUTH", "PUBLIC_URL", "SIGNING_KEY", "SIGNING_KEY_FILE", "ALLOW_ORIGIN")
    empty = {f"FARFRAME_{name}": "" for name in names}
    with small_server("--host", "0.0.0.0", "--token", "", "--signing-key", "", env=empty) as server:
        server.url = f"http://127.0.0.1:{server.port}"
        for headers in ({}, {"Authorization": "Bearer"}):
            problem(server.get("/v1/info", headers=headers), 401, "unauthorized")
        problem(server.get(signed(f"/v1/assets/{'0' * 64}/render", key="")), 403, "forbidden")
        flags = ["--data-dir", server.data_dir, "--host", "0.0.0.0", "--port", server.port]
        token, link = farframe("token", *flags, env=empty).stdout.decode().splitlines()
        assert server.get("/v1/info", headers=bearer(token)).status_code == 200 and link.startswith(server.url)


def test_no_auth_is_the_way_out():
    with small_server(env={"FARFRAME_NO_AUTH": "true", "FARFRAME_PUBLIC_URL": PUBLIC}) as server:
        assert server.get("/v1/info", headers={"Host": "render.example", "X-Forwarded-For": "x"}).status_code == 200
        problem(server.get("/v1/info", headers={"Origin": SHOP}), 403, "forbidden")
        problem(server.get("/v1/info", headers={"Host": "other.example"}), 403, "forbidden")
        wait_until(lambda: "--no-auth" in server.log())
        assert not (server.data_dir / "token").exists()


def test_a_token_file_may_be_saved_in_any_way(tmp_path):
    file = tmp_path / "token.txt"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        file.write_bytes(f"{TOKEN}\r\n".encode(encoding))
        assert farframe("token", "--token-file", file).stdout.decode().splitlines()[0] == TOKEN
    with small_server("--token-file", file, env={"FARFRAME_NO_AUTH": "false"}) as server:
        assert [server.get("/v1/info", headers=each).status_code for each in ({}, BEARER)] == [401, 200]


@pytest.mark.parametrize("flags, cause", [
    (["--token-file", "empty"], "is empty"), (["--token-file", "secret"], "No such file"),
    (["--token", "secret", "--token-file", "empty"], "not both"), (["--token", "secret", "--no-auth"], "--no-auth"),
    (["--token", "secret words"], "one word"), (["--signing-key", "secret\N{DEGREE SIGN}"], "ASCII"),
    (["--signing-key-file", "empty"], "is empty"), (["--public-url", "render.example"], "--public-url"),
    (["--public-url", "https://me:secret@render.example"], "no user"), (["--public-url", PUBLIC + "?a"], "query"),
    (["--public-url", PUBLIC + "/../a"], "--public-url"), (["--public-url", "https://render.example/v1"], "/v1/"),
    (["--allow-origin", "*"], "one site"), (["--allow-origin", SHOP + "/page"], "no path"),
], ids=str)
def test_bad_flags_are_explained_without_their_secrets(tmp_path, flags, cause):
    (tmp_path / "empty").write_text("\r\n")
    said = farframe("serve", "--port", 0, "--data-dir", "data", *flags, cwd=tmp_path, status=2).stderr
    assert cause in said and "secret" not in said


def test_the_token_command_makes_none(tmp_path):
    assert "no token" in farframe("token", "--data-dir", tmp_path, status=1).stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("path", ["/app/stage.js", "/app/app/stage.js", "/app/", "/app/farframe-view.js"])
def test_a_prefix_may_be_named_as_one_of_the_viewers_folders(path):
    with small_server("--public-url", "https://render.example/app") as server:
        assert server.get(path).status_code == 200
