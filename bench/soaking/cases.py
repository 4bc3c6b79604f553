"""The mix of requests, each with the answer that it must get."""

import hashlib
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from bench.soaking.client import Answer, Request
from bench.soaking.ledger import Fault
from bench.soaking.pictures import Card, Model, Pixels, check_picture, check_zip


@dataclass(frozen=True)
class Case:
    request: Request
    check: Callable[[Answer], object] | None  # Without one, the client hangs up.
    pictures: int = 0


@dataclass
class Stored:
    """What the server has promised to keep."""

    models: list[Model]
    cards: list[tuple[str, Card]] = field(default_factory=list)
    batches: list[tuple[str, dict[str, Pixels]]] = field(default_factory=list)


def _picture(request: Request, expected: Pixels) -> Case:
    def check(answer: Answer) -> None:
        is_lost = answer.status == 404
        check_picture(answer.expect(200, check="lost asset" if is_lost else "wrong answer").body, expected)
    return Case(request, check, 1)


def _scene(chance: random.Random, stored: Stored) -> Case:
    card = Card.draw_from(chance)
    return _picture(Request("POST", "/v1/render", card.file()), card.pixels())


def _view_of_model(chance: random.Random, stored: Stored) -> tuple[Model, str]:
    model = chance.choice(stored.models)
    return model, chance.choice(list(model.pictures))


def _model(chance: random.Random, stored: Stored) -> Case:
    model, query = _view_of_model(chance, stored)
    return _picture(Request("POST", f"/v1/render?{query}", model.content), model.pictures[query])


def _stored_model(chance: random.Random, stored: Stored) -> Case:
    model, query = _view_of_model(chance, stored)
    # A name changes the key in the cache, and not the picture.
    name = f"&name={chance.getrandbits(32)}" if chance.random() < 0.6 else ""
    return _picture(Request("GET", f"/v1/assets/{model.id}/render?{query}{name}"), model.pictures[query])


def _views(chance: random.Random, stored: Stored) -> Case:
    card = Card.draw_from(chance)
    cards = {name: replace(card, background=chance.randbytes(3)) for name in "abc"}
    views = [{"name": name, "patch": [{"op": "add", "path": "/background", "value": "#" + view.background.hex()}]}
             for name, view in cards.items()]
    expected = {f"{name}.color.png": view.pixels() for name, view in cards.items()}
    return Case(Request("POST", "/v1/render", card.file(views=views)),
                lambda answer: check_zip(answer.expect(200).body, expected), len(cards))


def _upload(chance: random.Random, stored: Stored) -> Case:
    card = Card.draw_from(chance)
    asset = hashlib.sha256(card.file()).hexdigest()

    def check(answer: Answer) -> None:
        if answer.expect(201, 200).json()["id"] != asset:
            raise Fault("wrong answer", f"an upload's id is not {asset}: {answer}")
        stored.cards.append((asset, card))
    return Case(Request("POST", "/v1/assets", card.file()), check)


def _stored_card(chance: random.Random, stored: Stored) -> Case:
    if not stored.cards:
        return _upload(chance, stored)
    asset, card = chance.choice(stored.cards)
    return _picture(Request("GET", f"/v1/assets/{asset}/render"), card.pixels())


def _batch(chance: random.Random, stored: Stored) -> Case:
    query = _view_of_model(chance, stored)[1]
    body = {"assets": [model.id for model in stored.models],
            "options": dict(option.split("=") for option in query.split("&"))}
    expected = {model.id: model.pictures[query] for model in stored.models}
    return Case(Request("POST", "/v1/batches", json.dumps(body).encode()),
                lambda answer: stored.batches.append((answer.expect(202).json()["id"], expected)))


def _status(chance: random.Random, stored: Stored) -> Case:
    target = chance.choice(["/", "/healthz", "/metrics", "/v1/info", "/v1/assets?limit=5", "/openapi.json"])
    return Case(Request("GET", target), lambda answer: answer.expect(200))


def _mistake(chance: random.Random, stored: Stored) -> Case:
    card = Card.draw_from(chance)
    scene, ply = card.file(), stored.models[2].content
    request, status, code = chance.choice([
        (Request("POST", "/v1/render", scene[:chance.randrange(1, len(scene))]), 400, "invalid_json"),
        (Request("POST", "/v1/render", card.file(lihgts=[])), 422, "invalid_scene"),
        (Request("POST", "/v1/render", b"This is no model: %d." % chance.getrandbits(32)), 415, "unknown_format"),
        (Request("POST", "/v1/render", ply[:ply.index(b"element face")]), 422, "invalid_model"),
        (Request("POST", "/v1/assets", ply[:ply.index(b"element face")]), 422, "invalid_model"),
        (Request("POST", "/v1/render", b""), 422, "empty_model"),
        (Request("POST", "/v1/render?size=large", scene), 400, "invalid_option"),
        (Request("POST", "/v1/render?size=99999", scene), 422, "limit_exceeded"),
        (Request("POST", "/v1/render", None, {"Content-Length": str(10**12)}), 413, "too_large"),
        (Request("POST", "/v1/render", None, {"Content-Length": "many"}), 400, "bad_request"),
        (Request("POST", "/v1/batches", b'{"assets": []}'), 400, "bad_request"),
        (Request("GET", f"/v1/assets/{chance.randbytes(32).hex()}/render"), 404, "not_found"),
        (Request("GET", f"/{chance.getrandbits(64)}"), 404, "not_found"),
        (Request("PUT", "/v1/render", scene), 405, "method_not_allowed")])

    def check(answer: Answer) -> None:
        if answer.expect(status).json()["code"] != code:
            raise Fault("wrong answer", f"expected {code}, but got {answer}")
    return Case(request, check)


def _hang_up(chance: random.Random, stored: Stored) -> Case:
    """In the middle of its body, or while it waits."""
    content = chance.choice(stored.models).content + b"\n" * chance.randrange(1000)
    body = chance.choice([content, content[:chance.randrange(len(content))]])
    target = chance.choice(["/v1/render", "/v1/assets"])
    return Case(Request("POST", target, body, {"Content-Length": str(len(content))}), None)


# In thousandths.
_MIX = {_scene: 300, _model: 140, _stored_model: 140, _views: 30, _upload: 50, _stored_card: 60, _batch: 3,
        _status: 47, _mistake: 200, _hang_up: 30}


def make_case(seed: int, number: int, stored: Stored) -> Case:
    chance = random.Random(f"{seed}/{number}")
    return chance.choices(list(_MIX), list(_MIX.values()))[0](chance, stored)
