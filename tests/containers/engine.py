"""Runs Docker's own command-line tools."""

import functools
import os
import subprocess
import uuid

from harness import PATIENCE, ROOT


def run(*command, stdin=b"", env=None, status=0, timeout=PATIENCE):
    """Runs a command in the project's root, and asserts its exit status, unless that is None. Output is text."""
    # The caller's own settings must not change what a test sees.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("FARFRAME_", "COMPOSE_"))}
    done = subprocess.run([str(word) for word in command], input=stdin, capture_output=True, cwd=ROOT, timeout=timeout,
                          env={**inherited, **{name: str(value) for name, value in (env or {}).items()}})
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert status in (None, done.returncode), f"{command} gave {done.returncode}:\n{done.stdout[-8000:]}{done.stderr}"
    return done


def docker(*arguments, **keywords):
    """What the command printed."""
    return run("docker", *arguments, **keywords).stdout.strip()


def succeeds(*command, timeout=20):
    try:
        return run(*command, status=None, timeout=timeout).returncode == 0
    except (FileNotFoundError, subprocess.TimeoutExpired):
        return False


@functools.cache
def answers():
    return succeeds("docker", "version")


def unique_name():
    return f"farframe-test-{uuid.uuid4().hex[:12]}"
