"""/openapi.json says what the server does."""

import json
import re
from urllib.parse import urljoin

import pytest
import websocket
from jsonschema import Draft202012Validator

from access_inputs import signed as sign
from api_description import Description, choices_in, walk
from harness import PATIENCE, ROOT, Server, binary_stl, box, farframe, png, problem, wait_until
from review_inputs import blocks
from scenes import flat_scene

SCENE = flat_scene(background="red")
GCODE = b"G21\nG90\nM83\nG1 X0 Y0 Z0.2\nG1 X9 Y0 E1\nG1 Z0.4\nG1 X0 Y0 E1\n"
HDR = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([128, 128, 128, 129] * 8)


@pytest.fixture(scope="module")
def api(shared_server):
    return Description(shared_server)


def test_it_is_well_formed(api):
    document = api.document
    assert document["openapi"] == "3.1.0"
    assert document["info"]["version"] == farframe("--version").stdout.decode().split()[1]
    assert urljoin("https://host/prefix/openapi.json", document["servers"][0]["url"]) == "https://host/prefix/"
    assert not re.search(r'"\$(?!ref")', json.dumps(document)), "a placeholder was left"
    for part in walk(document):
        api.resolve(part)
    for schema in document["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
    assert len({operation["operationId"] for operation in api.operations.values()}) == len(api.operations)
    for method, path in api.operations:
        assert list(api.parameters(method, path, "path")) == re.findall(r"{(\w+)}", path)


def test_it_has_the_routers_routes_and_no_others(server, api):
    routed = set()
    for pattern in choices_in(problem(server.get("/" + "q" * 60), 404, "not_found")["detail"]):
        allowed = server.request("PATCH", pattern.replace("*", "x")).headers["Allow"]
        routed |= {(method, pattern.replace("*", "{id}")) for method in allowed.split(", ") if method != "HEAD"}
    assert set(api.operations) == routed


def test_it_has_the_error_codes_of_the_manual(api):
    documented = re.findall(r"^\| \d{3} \| `(\w+)`", (ROOT / "docs/server.md").read_text(), re.MULTILINE)
    assert len(documented) > 10 and set(documented) <= set(api.schema("Problem")["properties"]["code"]["enum"])


def test_real_answers_fit_it(api):
    seen = set()

    def ask(method, path, id="", query="", **keywords):
        reply = server.request(method, path.format(id=id) + query, **keywords)
        seen.add((method, path, api.check_answer(method, path, reply)))
        return reply

    with Server("--workers", 1) as server:
        (request_worker,) = server.workers()
        for format in api.parameters("POST", "/v1/render", "query")["format"]["enum"]:
            turning = "&turntable=2" if format in ("webm", "gif") else ""
            assert ask("POST", "/v1/render", query=f"?size=16&format={format}{turning}", json=SCENE).ok
        ask("POST", "/v1/render", query="?sizes=8,16&views=top,left&turntable=2&facts=true", data=binary_stl(box()))
        assert "pointer" in ask("POST", "/v1/render", json={"nodes": 1}).json()
        model = ask("POST", "/v1/assets", data=binary_stl(box())).json()["id"]
        scene = json.dumps({"nodes": [{"model": model}], "views": [{}]})
        for content in binary_stl(box()), blocks(), GCODE, png([[0]]), HDR, scene:
            assert ask("POST", "/v1/assets", data=content).ok
        stored = ask("GET", "/v1/assets").json()["assets"]
        assert {fact for asset in stored for fact in asset} == set(api.schema("Asset")["properties"])
        ask("GET", "/v1/assets", query="?limit=1")
        ask("GET", "/v1/assets/{id}/content", model)
        ask("GET", "/v1/assets/{id}/parts", model)
        ask("POST", "/v1/assets/{id}/links", model)
        tag = ask("GET", "/v1/assets/{id}/render", model).headers["ETag"]
        ask("GET", "/v1/assets/{id}/render", model, headers={"If-None-Match": tag})

        for path in "/v1/stream", "/v1/assets/{id}/stream":
            address = f"ws://127.0.0.1:{server.port}{path.format(id=model)}"
            stream = websocket.create_connection(address, PATIENCE, http_no_proxy=["*"])
            seen.add(("GET", path, str(stream.getstatus())))
            stream.shutdown()

        def add_batch():
            body = {"assets": [model], "options": {"sizes": [8, 16], "shadows": True, "turntable": 2}}
            taken = api.operations["POST", "/v1/batches"]["requestBody"]["content"]
            api.validate(body, taken["application/json"]["schema"])
            return ask("POST", "/v1/batches", json=body).json()["id"]

        batch = add_batch()
        wait_until(lambda: ask("GET", "/v1/batches/{id}", batch).json()["state"] == "done")
        ask("GET", "/v1/batches/{id}/results.zip", batch)
        request_worker.suspend()
        ask("DELETE", "/v1/batches/{id}", add_batch())
        ask("GET", "/v1/batches")
        ask("DELETE", "/v1/batches/{id}", batch)
        for method in "GET", "DELETE", "GET":
            ask(method, "/v1/assets/{id}", model)
        for example in ask("GET", "/v1/examples").json()["examples"]:
            tag = ask("GET", "/v1/examples/{id}", example["name"]).headers["ETag"]
        ask("GET", "/v1/examples/{id}", example["name"], headers={"If-None-Match": tag})
        request_worker.resume()
        ask("GET", "/v1/examples/{id}/preview", "pyramid")
        for path in "/v1/info", "/healthz", "/readyz", "/metrics", "/openapi.json", "/v1/stream":
            ask("GET", path)
        ask("POST", "/v1/session")
        ask("DELETE", "/v1/session")
    promised = {(*route, status) for route, operation in api.operations.items() for status in operation["responses"]}
    assert {answer for answer in promised - seen if answer[2] != "default"} == set()


def test_each_route_takes_the_credentials_that_it_lists(api):
    secret = "0123456789abcdef" * 4
    token = {"Authorization": f"Bearer {secret}"}
    with Server("--workers", 1, "--token", secret, "--signing-key", secret) as server:
        signed_in = server.post("/v1/session", headers=token)
        api.check_answer("POST", "/v1/session", signed_in)
        session = {"params": signed_in.json(), "headers": {"Cookie": signed_in.headers["Set-Cookie"].split(";")[0]}}
        for (method, pattern), operation in api.operations.items():
            path = pattern.format(id="0" * 64)
            ways = {"none": (path, {}), "token": (path, {"headers": token}), "session": (path, session)}
            if signed := farframe("sign", path, "--signing-key", secret, "--expires-in", "1h", status=None).stdout:
                ways["signature"] = signed.decode().strip(), {}
            guest = sign(f"/v1/assets/{'0' * 64}/stream", secret, allow="review")
            ways.setdefault("signature", (f"{path}?{guest.partition('?')[2]}", {}))
            let_in = {name for name, (target, keywords) in ways.items()
                      if server.request(method, target, **keywords).status_code not in (401, 403)}
            listed = {name for way in operation.get("security", api.document["security"]) for name in way}
            assert let_in == (listed or {"none", "token", "session"}), (method, pattern)
            assert ("expires" in api.parameters(method, pattern, "query")) == ("signature" in listed)


def test_an_answer_that_does_not_fit_is_noticed(server, api):
    with pytest.raises(Exception, match="'assets' is a required property"):
        api.check_answer("GET", "/v1/assets", server.get("/v1/info"))


def test_the_options_have_the_manuals_defaults(api):
    """test_options.py checks which routes list which."""
    table = re.findall(r"^\| `(\w+)` \| (?:`(.*?)` )?\|", (ROOT / "docs/options.md").read_text(), re.MULTILINE)
    drawing = [api.parameters(method, path, "query") for method, path in api.operations
               if path.endswith(("/render", "/stream"))]
    assert {name for options in drawing for name in options} == {*dict(table), "expires"}
    for options in [*drawing, api.schema("BatchOptions")["properties"]]:
        listed = [(name, default) for name, default in table if name in options]
        assert [(name, json.dumps(options[name].get("default", "")).strip('"')) for name, _ in listed] == listed


def test_options_take_the_values_that_it_gives_and_no_more(server, api):
    def is_taken(name, value):
        """Options are checked first, so that an empty body shows them to be good."""
        return server.render(b"", **{name: value}).json()["code"] == "empty_model"

    options = api.parameters("POST", "/v1/render", "query")
    assert options["quality"].items() >= {"type": "integer", "minimum": 1, "maximum": 100}.items()
    assert options["pass"]["enum"] == ["color", "depth", "normal", "id"] and options["ground"]["type"] == "boolean"
    for name, schema in options.items():
        good, bad = api.edge_values(schema)
        assert [value for value in good if not is_taken(name, value)] == [], name
        assert [value for value in bad if is_taken(name, value)] == [], name
