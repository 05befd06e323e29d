#!/usr/bin/env python3
"""Prints the CG iteration times that the script scaling left in a folder, with parallel efficiencies."""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import NamedTuple

OPERATION = "CG iteration, "


class Run(NamedTuple):
    ranks: int
    lattice: list[int]
    grid: list[int]
    seconds: dict[str, float]

    def cost(self, name: str) -> float:
        """Rank-seconds per site, which perfect scaling of either kind keeps constant."""
        return self.seconds[name] * self.ranks / math.prod(self.lattice)


def read_run(path: Path) -> Run:
    bench = json.loads(path.read_text())
    timed = [entry for entry in bench["operations"] if entry["name"].startswith(OPERATION)]
    seconds = {entry["name"].removeprefix(OPERATION): entry["seconds"] for entry in timed}
    return Run(math.prod(bench["ranks"]), bench["lattice"], bench["ranks"], seconds)


def print_table(kind: str, runs: list[Run]) -> None:
    first = runs[0]
    print(f"\n{kind} scaling: ms per CG iteration, and efficiency against the first row")
    print(f"{'ranks':>5}  {'lattice':<16}{'grid':<10}" + "".join(f"{name:>17}" for name in first.seconds))
    for run in runs:
        lattice, grid = ("x".join(map(str, extents)) for extents in (run.lattice, run.grid))
        cells = (f"{1e3 * run.seconds[n]:11.3f} {first.cost(n) / run.cost(n):5.0%}" for n in first.seconds)
        print(f"{run.ranks:>5}  {lattice:<16}{grid:<10}" + "".join(cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    series = {kind: sorted(map(read_run, folder.glob(f"{kind}-*.json"))) for kind in ("strong", "weak")}
    if not any(series.values()):
        sys.exit(f"{folder} holds no results")
    for kind, runs in series.items():
        if runs:
            print_table(kind, runs)


if __name__ == "__main__":
    main()
