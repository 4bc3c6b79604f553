"""The command line of bench/run."""

import argparse
import os
import platform
import re
import signal
import sys
from contextlib import ExitStack, closing
from importlib.metadata import version
from pathlib import Path

from bench.case import Bench, Case
from bench.groups import GROUPS, cad, real
from bench.measure import FARFRAME
from bench.models.store import OUTPUT
from bench.peers.process import NAMES, PeerProcess
from bench.report import section
from bench.server import serve
from bench.sheet import write_sheet


def parse_arguments() -> tuple[argparse.Namespace, dict[str, list[Case]]]:
    names = ", ".join(["real", "cad", *GROUPS])
    parser = argparse.ArgumentParser("bench/run", description="Times Farframe beside VTK and pyrender.")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {names}; all by default")
    parser.add_argument("--models", nargs="+", type=Path, default=[], metavar="PATH",
                        help="the files and folders that the groups real and cad time; BENCH_FOLDER by default")
    parser.add_argument("--match", default="", metavar="TEXT", help="only the cases whose name holds TEXT")
    parser.add_argument("--only-farframe", action="store_true", help="leave out the peers")
    parser.add_argument("--peer", choices=NAMES, help="run only this peer")
    parser.add_argument("--cull", action="store_true", help="let VTK assume closed models and skip back faces")
    parser.add_argument("--rounds", type=int, default=9, metavar="N", help="timed rounds a case (default 9)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error(f"--rounds is {arguments.rounds}; it must be at least 1")
    for name in set(arguments.groups) - {"real", "cad", *GROUPS}:
        parser.error(f"there is no group {name!r}; choose from {names}")
    places = arguments.models or [Path(folder) for folder in [os.environ.get("BENCH_FOLDER")] if folder]
    for path in places:
        if not path.exists():
            parser.error(f"there is no {path}")
    if "real" in arguments.groups and not places:
        parser.error("the group real needs --models or BENCH_FOLDER")
    groups = {"real": real.cases(places), "cad": cad.CASES + cad.real_cases(places), **GROUPS}
    chosen = dict.fromkeys(["real"] * bool(arguments.models and "cad" not in arguments.groups)
                           + arguments.groups) or groups
    groups = {name: groups[name] for name in chosen}
    groups = {name: matching for name, cases in groups.items()
              if (matching := [case for case in cases if arguments.match.lower() in case.name.lower()])}
    if not groups:
        parser.error(f"no case has {arguments.match!r} in its name")
    return arguments, groups


def conditions(bench: Bench, cull: bool) -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    peers = "".join(f", {name} {version(name)}" for name in bench.peers)
    return (f"{len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}, "
            f"load {os.getloadavg()[0]:.1f} at the start{peers}. Medians of {bench.rounds} rounds."
            f"{' VTK culls back faces.' if cull else ''}\n")


def main() -> int:
    arguments, groups = parse_arguments()
    binary = Path(os.environ["FARFRAME_BINARY"])
    if not binary.is_file():
        sys.exit(f"FARFRAME_BINARY is {binary}, which is not a file")
    OUTPUT.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the server and the peers are stopped too.
    failed = False
    with ExitStack() as stack:
        peers = {name: stack.enter_context(closing(PeerProcess(name, arguments.cull)))
                 for name in NAMES if not arguments.only_farframe and arguments.peer in (None, name)}
        bench = Bench(binary, stack.enter_context(serve(binary)), peers, arguments.rounds)
        print(conditions(bench, arguments.cull))
        for group, cases in groups.items():
            results = []
            for case in cases:
                print(f"Timing {case.name}", file=sys.stderr)
                results.append(case.run(bench, case.name))
            print(section(group, results), flush=True)
            write_sheet(results, OUTPUT / f"{group}.png")
            print(f"Contact sheet: {OUTPUT / group}.png", file=sys.stderr)
            failed |= any(FARFRAME in result.failures for result in results)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
