"""Reads a server's metrics and its log, as a collector would."""

import json
import re

from harness import wait_until

_FIELD = r'(\w+)=("(?:[^"\\]|\\.)*"|[^\s"=]+)'


def metrics(server):
    """Each series, without `farframe_`, as in 'frames_total{kind="final"}'. One that is not there yet is 0."""
    class Series(dict):
        def __missing__(self, name):
            return 0

    reply = server.get("/metrics")
    assert reply.status_code == 200
    lines = [line.rpartition(" ") for line in reply.text.splitlines() if not line.startswith("#")]
    assert all(name.startswith("farframe_") for name, _, _ in lines)
    return Series({name.removeprefix("farframe_"): float(value) for name, _, value in lines})


def changes(before, after, prefix):
    return {name.removeprefix(prefix): value - before[name] for name, value in after.items()
            if name.startswith(prefix) and value != before[name]}


def parse(line):
    assert re.fullmatch(rf"{_FIELD}( {_FIELD})*", line), line
    fields = re.findall(_FIELD, line)
    assert len(dict(fields)) == len(fields), line
    return {key: json.loads(value) if value.startswith('"') else value for key, value in fields}


def logged(server, **wanted):
    """Waits for a line with these fields, and asserts that it is the only one."""
    def matching():
        lines = [parse(line) for line in server.log().split("\n")[:-1] if line.startswith("time=")]
        return [line for line in lines if wanted.items() <= line.items()]

    wait_until(matching)
    (line,) = matching()
    return line


def line_of(server, reply):
    return logged(server, event="request", id=reply.headers["X-Request-Id"])
