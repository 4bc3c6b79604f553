"""Results as Markdown."""

import re
import statistics

from bench.measure import FARFRAME, Result
from bench.sheet import coverage, overlaps

# Below this, two pictures differ by more than their edges, and their times can't be compared.
LEAST_OVERLAP = 0.95


def _escape(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<|])", r"\\\1", " ".join(text.split()))


def _time(milliseconds: float) -> str:
    return f"{milliseconds:,.{2 if milliseconds < 1 else 1 if milliseconds < 100 else 0}f}"


def _row(result: Result) -> dict[str, str]:
    row = {"Case": result.name}
    for who in sorted([*result.medians, *result.failures]):
        row[f"{who}, ms"] = _time(result.medians[who].milliseconds) if who in result.medians else "failed"
    if (ratio := result.ratio()) is not None:
        fastest = min((who for who in result.medians if who != FARFRAME), key=lambda w: result.medians[w].milliseconds)
        overlap = overlaps(result)[fastest]
        row["Ratio"] = f"{ratio:.2f}×"
        row["Target"] = f"{result.target:g}×, {'met' if ratio >= result.target else 'missed'}" if result.target else ""
        row["Overlap"] = f"{overlap:.1%}" + ("" if overlap >= LEAST_OVERLAP else ", pictures differ")
        row["Peer's pixels"] = f"{coverage(result, fastest):.0%}"
        row["Fastest peer"] = f"{fastest}: {result.medians[fastest].variant}"
    row |= result.columns
    if FARFRAME in result.medians and (stages := result.medians[FARFRAME].stages):
        row["Farframe's stages, ms"] = ", ".join(f"{name} {_time(duration)}" for name, duration in stages.items())
    return row


def _summary(results: list[Result]) -> str:
    lines = []
    for kind in sorted({result.kind for result in results} - {""}):
        ratios = {result.name: ratio for result in results if result.kind == kind and (ratio := result.ratio())}
        if ratios:
            worst = min(ratios, key=ratios.__getitem__)
            mean = statistics.geometric_mean(ratios.values())
            lines.append(f"\n- **{kind}**: a geometric mean of {mean:.2f}× over {len(ratios)}; "
                         f"the worst is {ratios[worst]:.2f}×, {_escape(worst)}")
    return "".join(lines)


def section(title: str, results: list[Result]) -> str:
    rows = [_row(result) for result in results]
    columns = list(dict.fromkeys(column for row in sorted(rows, key=len, reverse=True) for column in row))
    cells = [columns, ["---"] * len(columns), *([_escape(row.get(column, "")) for column in columns] for row in rows)]
    table = "\n".join(f"| {' | '.join(line)} |" for line in cells)
    failures = "".join(f"\n- {_escape(f'{result.name}: {who} failed: {why[:300]}')}"
                       for result in results for who, why in result.failures.items())
    notes = _summary(results) + failures
    return f"### {title}\n\n{table}\n" + (notes and notes + "\n")
