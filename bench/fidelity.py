"""How far Farframe's pictures are from a path tracer's, beside other renderers. See docs/look.md."""

import argparse
import io
import json
import os
import statistics
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

FIDELITIES = ("fast", "high")
GREY = (128, 128, 128, 255)
CELL, CAPTION = 384, 16


def on_grey(picture: Any) -> Any:
    return Image.alpha_composite(Image.new("RGBA", picture.size, GREY), picture).convert("RGB")


def error(picture: Any, reference: Any) -> float:
    """The mean absolute difference out of 255, on grey, over the pixels that either picture covers."""
    covered = np.maximum(np.asarray(picture)[..., 3], np.asarray(reference)[..., 3]) > 127
    return float(np.abs(np.asarray(on_grey(picture), float) - np.asarray(on_grey(reference)))[covered].mean())


def render(farframe: str, folder: Path, sky: str, scenario: dict[str, Any], size: tuple[int, int],
           fidelity: str) -> Any:
    scene = {
        "output": {"width": size[0], "height": size[1]},
        "camera": scenario["camera"],
        "environment": {"source": str((folder / sky).resolve()), "visible": scenario["sky"]},
        "tone_mapping": "aces",
        "fidelity": fidelity,
        "nodes": [{"model": str((folder / scenario["model"]).resolve())}],
    }
    # Blender gives this colour, 0.8 in linear light, to a surface with no material.
    done = subprocess.run([farframe, "render", "-", "-o", "-", "--color", "#e7e7e7", "--root", "/"],
                          stdout=subprocess.PIPE, input=json.dumps(scene).encode())
    if done.returncode != 0:
        raise SystemExit(f"{scenario['name']} could not be drawn")
    return Image.open(io.BytesIO(done.stdout)).convert("RGBA")


def write_sheet(rows: list[dict[str, Any]], path: Path) -> None:
    """Each row maps captions to pictures."""
    sheet = Image.new("RGB", (len(rows[0]) * CELL, len(rows) * (CELL + CAPTION)), "white")
    for row, pictures in enumerate(rows):
        for column, (caption, picture) in enumerate(pictures.items()):
            x, y = column * CELL, row * (CELL + CAPTION)
            small = on_grey(picture)
            small.thumbnail((CELL, CELL))
            sheet.paste(small, (x, y + CAPTION))
            ImageDraw.Draw(sheet).text((x + 4, y + 2), caption, "black")
    path.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(path)


def print_row(*cells: str | float) -> None:
    print("|", " | ".join(cell if isinstance(cell, str) else f"{cell:.1f}" for cell in cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="a fidelity.json")
    parser.add_argument("names", nargs="*", help="only these scenarios")
    parser.add_argument("--sheet", type=Path, default=Path("build/bench/fidelity.png"),
                        help="the pictures, worst first")
    arguments = parser.parse_args()
    farframe = os.environ.get("FARFRAME_BINARY", str(Path(__file__).parents[1] / "build/release/bin/farframe"))
    suite, folder = json.loads(arguments.suite.read_text()), arguments.suite.resolve().parent
    known = {scenario["name"]: scenario for scenario in suite["scenarios"]}
    if unknown := [name for name in arguments.names if name not in known]:
        parser.error(f"there is no scenario named {unknown[0]}; choose from {', '.join(known)}")
    scenarios = [known[name] for name in arguments.names or known]
    peers = list(scenarios[0]["peer_errors"])

    print_row("Scenario", *(f"Farframe, {fidelity}" for fidelity in FIDELITIES), *peers)
    print_row(*["---"] * (1 + len(FIDELITIES) + len(peers)))
    results = []
    for scenario in scenarios:
        reference = Image.open(folder / scenario["reference"]).convert("RGBA")
        errors, pictures = [], {f"{scenario['name']}: reference": reference}
        for fidelity in FIDELITIES:
            picture = render(farframe, folder, suite["environment"], scenario, reference.size, fidelity)
            errors.append(error(picture, reference))
            pictures[f"{fidelity}: {errors[-1]:.1f}"] = picture
        errors += [scenario["peer_errors"][peer] for peer in peers]
        print_row(scenario["name"], *errors)
        results.append((errors, pictures))
    print_row("Mean", *map(statistics.fmean, zip(*(errors for errors, _ in results))))
    write_sheet([pictures for _, pictures in sorted(results, key=lambda result: -result[0][0])], arguments.sheet)


if __name__ == "__main__":
    main()
