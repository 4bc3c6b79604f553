"""Builds the project's images from this checkout. Each function gives an image's tag, and builds it once in a run.

A tag ends in the id of what it was made from, so that runs in several checkouts don't disturb each other."""

import functools
import os
import time
from datetime import datetime

from base_image import BUILD_PATIENCE, base_image
from engine import docker, run, succeeds, unique_name

NAMESPACE = "farframe-test"
KEEP_SECONDS = 24 * 3600
# The locale is part of ccache's keys.
INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "LC_MESSAGES", "CMAKE_BUILD_PARALLEL_LEVEL")


def _id(image):
    return docker("image", "inspect", "--format", "{{.Id}}", image).removeprefix("sha256:")[:12]


def _build(name, *arguments):
    scratch = unique_name()
    # With the host's network, apt reaches whatever the host's own does.
    docker("build", "--network", "host", "--force-rm", "--build-arg", f"BASE_IMAGE={base_image()}", "--tag", scratch,
           *arguments, timeout=BUILD_PATIENCE)
    tag = f"{NAMESPACE}/{name}:{_id(scratch)}"
    docker("tag", scratch, tag)
    docker("rmi", scratch)
    return tag


@functools.cache
def source():
    """The build's tools, and the sources in /src. It also holds the objects that a build will ask ccache for."""
    plain = _build("source", "--file", "docker/Dockerfile", "--target", "source", ".")
    warm = f"{NAMESPACE}/warm-source:{_id(plain)}"
    if not succeeds("docker", "image", "inspect", warm):
        _add_objects(plain, warm)
    docker("tag", warm, warm)
    return warm


def _add_objects(image, tag):
    """Builds once with the host's cache, which gains what it lacked, and keeps only the entries that were used."""
    host_cache = run("ccache", "--get-config", "cache_dir").stdout.strip()
    os.makedirs(host_cache, exist_ok=True)
    script = """export CCACHE_DIR=/host-cache CCACHE_TEMPDIR=/tmp CCACHE_RESHARE=1
                cp --recursive /src /tmp/src && cd /tmp/src
                cmake --preset release -DBUILD_TESTING=OFF && nice scripts/build && rm --recursive /tmp/src"""
    name = unique_name()
    try:
        docker("run", "--name", name, "--network", "none", "--user", f"{os.getuid()}:{os.getgid()}",
               *(word for variable in INHERITED if variable in os.environ for word in ("--env", variable)),
               # As scripts/test builds, or no object would be the same. The committed image keeps this.
               "--env", "FARFRAME_WERROR=ON",
               "--env", "CCACHE_REMOTE_STORAGE=file:/var/tmp/objects", "--volume", f"{host_cache}:/host-cache",
               image, "sh", "-ec", script, timeout=BUILD_PATIENCE)
        docker("commit", "--change", "USER root", name, tag, timeout=BUILD_PATIENCE)
    finally:
        docker("rm", "--force", name, status=None)


def _stage(name, *arguments):
    return _build(name, "--file", "docker/Dockerfile", "--build-arg", f"SOURCE_IMAGE={source()}", *arguments, ".")


@functools.cache
def build_stage():
    """It holds /out/farframe.deb and /out/farframe-cad.deb."""
    return _stage("build", "--target", "build")


@functools.cache
def farframe():
    build_stage()
    return _stage("farframe")


@functools.cache
def desktop():
    """A plain system with the package installed, and the tools that read its files."""
    return _build("desktop", "--build-arg", f"BUILD_STAGE={build_stage()}", "tests/containers/desktop")


@functools.cache
def haproxy():
    return _build("haproxy", "docker/haproxy")


@functools.cache
def nats():
    return _build("nats", "docker/nats")


def remove_unused():
    """Removes the tests' images that no run has asked for in a day."""
    for tag in docker("images", "--format", "{{.Repository}}:{{.Tag}}", f"{NAMESPACE}/*").split():
        tagged = docker("image", "inspect", "--format", "{{json .Metadata.LastTagTime}}", tag, status=None).strip('"')
        if tagged and time.time() - datetime.fromisoformat(tagged).timestamp() > KEEP_SECONDS:
            docker("rmi", tag, status=None)
