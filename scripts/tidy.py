"""Runs clang-tidy on each source that is, or includes, one of the given files, and remembers what passed."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/release"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "farframe/clang-tidy"


@dataclass
class Source:
    path: Path
    command: list[str]
    # Itself, and the project's headers that it reaches.
    inputs: set[Path]


@functools.cache
def direct_includes(path: Path, folders: tuple[Path, ...]) -> list[Path]:
    # Any quoted path on a directive counts, since Highway is given a file to include through a macro.
    names = re.findall(r'^\s*#\s*(?:include|define \w+) "([^"]+)"', path.read_text(), re.MULTILINE)
    candidates = (folder / name for name in names for folder in (path.parent, *folders))
    return [candidate.resolve() for candidate in candidates if candidate.is_file()]


def read_source(path: Path, command: list[str]) -> Source:
    searched = (Path(word[2:]) for word in command if word.startswith("-I"))
    folders = tuple(folder for folder in searched if folder.is_relative_to(ROOT))
    inputs: set[Path] = set()
    pending = [path]
    while pending:
        if (file := pending.pop()) not in inputs:
            inputs.add(file)
            pending += direct_includes(file, folders)
    return Source(path, command, inputs)


def pass_marker(source: Source, tool_version: str) -> Path:
    """Named by all that decides the verdict, and by nothing that depends on where the checkout is."""
    configs = {config for folder in source.path.parents if folder.is_relative_to(ROOT)
               for config in folder.glob(".clang-tidy")}
    contents = {str(file.relative_to(ROOT)): file.read_text() for file in source.inputs | configs}
    command = [word.replace(str(ROOT), "") for word in source.command]
    facts = json.dumps([tool_version, command, contents], sort_keys=True)
    return PASSES / hashlib.sha256(facts.encode()).hexdigest()


def check(tool: str, source: Source, marker: Path) -> bool:
    done = subprocess.run([tool, "-p", str(BUILD), "--quiet", str(source.path)], capture_output=True, text=True)
    if done.returncode == 0:
        marker.touch()
        print(f"ok {source.path.relative_to(ROOT)}", flush=True)
    else:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()

    given = {file.resolve() for file in arguments.files}
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    sources = [read_source(Path(entry["file"]), shlex.split(entry["command"])) for entry in entries]
    about = subprocess.check_output([arguments.tool, "--version"], text=True)
    version = "".join(line for line in about.splitlines() if "version" in line)
    markers = [(source, pass_marker(source, version)) for source in sources if source.inputs & given]
    due = [(source, marker) for source, marker in markers if not marker.exists()]
    print(f"{len(due)} sources to check; {len(markers) - len(due)} passed before and have not changed", flush=True)

    PASSES.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        verdicts = list(pool.map(lambda job: check(arguments.tool, *job), due))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
