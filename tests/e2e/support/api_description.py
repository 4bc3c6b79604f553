"""A server's /openapi.json, and checks against it."""

import json
import re

from jsonschema import Draft202012Validator


def choices_in(detail):
    """The words of an error that ends in 'expected a, b or c'."""
    return re.split(", | or ", detail.rpartition("expected ")[2].partition(", but found")[0])


def walk(value):
    """Every object in a document."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from walk(part)


class Description:
    def __init__(self, server):
        self.document = server.get("/openapi.json").json()
        self.operations = {(method.upper(), path): operation for path, item in self.document["paths"].items()
                           for method, operation in item.items()}

    def resolve(self, part):
        if "$ref" not in part:
            return part
        target = self.document
        for key in part["$ref"].removeprefix("#/").split("/"):
            target = target[key]
        return self.resolve(target)

    def schema(self, name):
        return self.document["components"]["schemas"][name]

    def parameters(self, method, path, place):
        """Their schemas, by name."""
        given = [self.resolve(parameter) for parameter in self.operations[method, path].get("parameters", [])]
        assert len({parameter["name"] for parameter in given}) == len(given)
        return {parameter["name"]: self.resolve(parameter["schema"]) for parameter in given if parameter["in"] == place}

    def validator(self, schema):
        return Draft202012Validator({**schema, "components": self.document["components"]})

    def validate(self, value, schema):
        self.validator(schema).validate(value)

    def check_answer(self, method, path, reply):
        """Returns the key of the response that it fits."""
        responses = self.operations[method, path]["responses"]
        key = "default" if reply.status_code >= 400 else str(reply.status_code)
        response = self.resolve(responses[key])
        for name, header in response.get("headers", {}).items():
            header = self.resolve(header)
            assert name in reply.headers or not header.get("required"), name
            if name in reply.headers and "content" in header:
                self.validate(json.loads(reply.headers[name]), header["content"]["application/json"]["schema"])
        if "content" not in response:
            assert not reply.content
        elif schema := response["content"][reply.headers["Content-Type"].partition(";")[0]].get("schema"):
            self.validate(reply.json(), schema)
        return key

    def edge_values(self, schema):
        """Values that are just inside a plain schema, and values that are just outside it."""
        schema = self.resolve(schema)
        good, bad = [*schema.get("enum", [])], []
        if "enum" in schema or schema.get("type") in ("number", "integer", "boolean"):
            bad.append("?")
        if schema.get("type") == "boolean":
            good += [True, False]
        if schema.get("type") == "integer":
            bad.append(schema["minimum"] + 0.5)
        if "exclusiveMinimum" in schema:
            good.append(schema["exclusiveMinimum"] + 1e-3)
            bad.append(schema["exclusiveMinimum"])
        for key, outward in ("minimum", -1), ("maximum", 1):
            if key in schema:
                good.append(schema[key])
                bad.append(schema[key] + outward * (abs(schema[key]) / 1000 or 0.001) if schema["type"] == "number"
                           else schema[key] + outward)
        return good, bad
