"""Starts compose files as a project of their own, and reaches their services through ports on loopback."""

import functools
import json
import socket

import requests

import harness
import images
from engine import docker, run, succeeds, unique_name, wait_for

IMAGES = {"FARFRAME_IMAGE": images.farframe, "FARFRAME_HAPROXY_IMAGE": images.haproxy,
          "FARFRAME_NATS_IMAGE": images.nats}


@functools.cache
def compose_command():
    return ["docker", "compose"] if succeeds("docker", "compose", "version") else ["docker-compose"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Client(harness.Server):
    """The requests of `harness.Server`, for a server that something else runs."""

    def __init__(self, port, token=None, url=None):
        self.port, self.url = port, url or f"http://127.0.0.1:{port}"
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers.update(self.headers)

    def is_ready(self):
        try:
            return self.get("/readyz").status_code == 200
        except requests.ConnectionError:
            return False

    def wait_until_ready(self):
        wait_for(self.is_ready, f"{self.url} to be ready")
        return self


class Stack:
    """A compose project for the length of a `with` block, which removes its containers, networks and volumes.

    `files` are relative to the project's root, and `env` sets their variables. `port` is where FARFRAME_PUBLISH puts
    the service, and it stays the same across restarts."""

    def __init__(self, *files, env=None):
        self.name, self.port = unique_name(), free_port()
        self._files = [word for file in files for word in ("--file", file)]
        self.env = {"FARFRAME_PUBLISH": f"127.0.0.1:{self.port}", "COMPOSE_HTTP_TIMEOUT": 300, **(env or {})}

    def __enter__(self):
        return self

    def __exit__(self, kind, value, traceback):
        try:
            if kind:
                print(self.logs())
        finally:
            self.compose("down", "--volumes", "--remove-orphans", "--timeout", 1)

    def compose(self, *arguments, **keywords):
        """What the command printed. A developer's own .env file is not read."""
        return run(*compose_command(), "--project-name", self.name, "--env-file", "tests/containers/empty.env",
                   *self._files, *arguments, env=self.env, **{"timeout": 600, **keywords}).stdout.strip()

    def up(self, *arguments):
        """Builds the images that the files name, and starts the services."""
        config = self.compose("config")
        for variable, build in IMAGES.items():
            if f"image: {variable.removesuffix('_IMAGE').lower().replace('_', '-')}\n" in config:
                self.env[variable] = build()
        self.compose("up", "--detach", "--no-build", *arguments)
        return self

    def logs(self, *services):
        return self.compose("logs", "--no-color", *services)

    def containers(self, service):
        """Their ids, whether they run or not."""
        return docker("ps", "--all", "--quiet", "--filter", f"label=com.docker.compose.project={self.name}",
                      "--filter", f"label=com.docker.compose.service={service}").split()

    def inspect(self, service):
        """What `docker inspect` says of the service's one container."""
        [container] = json.loads(docker("inspect", *self.containers(service)))
        return container

    def execute(self, service, *command, **keywords):
        """Runs a command in the service's first container."""
        return run("docker", "exec", "--interactive", self.containers(service)[0], *command, **keywords)
