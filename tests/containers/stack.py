"""Starts compose files as a project of their own, and reaches their services through ports on loopback."""

import base64
import functools
import json
import secrets
import shlex
import socket

import requests

import harness
import images

from engine import docker, run, succeeds, unique_name
from harness import wait_until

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
        wait_until(self.is_ready, f"{self.url} to be ready")
        return self


class Container:
    """An image that idles for the length of a `with` block. Its port 8080 is `port` on loopback."""

    def __init__(self, image, *flags):
        self.name, self.port = unique_name(), free_port()
        self._arguments = [*flags, image]

    def __enter__(self):
        try:
            docker("run", "--detach", "--init", "--name", self.name, "--publish", f"127.0.0.1:{self.port}:8080",
                   "--entrypoint", "sleep", *self._arguments, "infinity")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *failure):
        docker("rm", "--force", "--volumes", self.name, status=None)

    def shell(self, script, **keywords):
        """What the script printed."""
        return docker("exec", "--interactive", self.name, "bash", "-ec", script, **keywords)

    def write(self, path, content):
        self.shell(f"cat >{shlex.quote(path)}", stdin=content)

    def read(self, path):
        return base64.b64decode(self.shell(f"base64 {shlex.quote(path)}"))

    def serve(self, command="farframe serve"):
        """Starts a server, and gives a client for it once it is ready."""
        token = secrets.token_hex()
        self.shell(f"FARFRAME_HOST=0.0.0.0 FARFRAME_TOKEN={token} {command} >/tmp/log 2>&1 &\n"
                   "until grep --quiet '^listening on' /tmp/log; do\n"
                   "  kill -0 $! || { cat /tmp/log; exit 1; }; sleep 0.1\n"
                   "done")
        return Client(self.port, token)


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
