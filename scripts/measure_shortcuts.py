#!/usr/bin/env python3
"""Measures the error in dH and the violation of reversibility, with and without solver.shortcuts.

    scripts/measure_shortcuts.py build/trefoil RUN.yaml FOLDER --seeds 16 [KEY=VALUE...]

Each seed gives one trajectory from the input's start field. Finished ones in FOLDER are not run again.
"""

import argparse
import math
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path

TIGHT = ["solver.tolerance.force=1e-11", "solver.tolerance.action=1e-13"]


@dataclass
class Violation:
    dh_error: float
    ddh: float
    ddu: float


def last_row(file: Path) -> list[str]:
    return file.read_text().splitlines()[-1].replace("=", " ").split()


def rms(values: list[float]) -> float:
    return math.sqrt(statistics.mean(value**2 for value in values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trefoil")
    parser.add_argument("input")
    parser.add_argument("folder", type=Path)
    parser.add_argument("settings", nargs="*", help="for --set")
    parser.add_argument("--seeds", type=int, default=16)
    args = parser.parse_intermixed_args()

    def run(name: str, seed: int, settings: list[str]) -> Path:
        output: Path = args.folder / f"{name}-{seed}"
        settings = [*args.settings, *settings, f"run.seed={seed}", "run.trajectories=1"]
        command = [args.trefoil, "run", args.input, "--output", str(output), "--log-level", "warning"]
        subprocess.run([*command, *(f"--set={setting}" for setting in settings)], check=True)
        return output

    found: dict[str, list[Violation]] = {"true": [], "false": []}
    for seed in range(1, args.seeds + 1):
        exact_dh = float(last_row(run("tight", seed, TIGHT) / "output.data")[2])
        for shortcuts, violations in found.items():
            output = run(shortcuts, seed, [f"solver.shortcuts={shortcuts}", "monitor.reversibility.every=1"])
            back = last_row(output / "return_check.data")
            dh = float(last_row(output / "output.data")[2])
            violations.append(Violation(dh - exact_dh, float(back[2]), float(back[-1])))
            print(f"seed {seed}, shortcuts {shortcuts}: {violations[-1]}", flush=True)
    for shortcuts, violations in found.items():
        print(
            f"shortcuts {shortcuts}: error in dH {rms([v.dh_error for v in violations]):.1e} and "
            f"ddH {rms([v.ddh for v in violations]):.1e}, rms; "
            f"mean ddU {statistics.mean(v.ddu for v in violations):.1e}"
        )


if __name__ == "__main__":
    main()
