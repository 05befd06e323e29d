#!/usr/bin/env python3
"""Measures what `trefoil tune` gains over an input whose outer step count alone is at its best.

    scripts/measure_tuning.py build/trefoil RUN.yaml FOLDER --outer-level 3 --pilot-steps 8

The input must start from a thermalised field. Finished stages in FOLDER are not run again.
"""

import argparse
import math
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Chain:
    seconds: float
    force_share: float  # of the iterations
    acceptance: float
    acceptance_error: float

    @property
    def cost(self) -> float:
        return self.seconds / self.acceptance

    def __str__(self) -> str:
        return (
            f"{self.seconds:.4g} s per trajectory, "
            f"acceptance {self.acceptance:.3f} +- {self.acceptance_error:.3f}, "
            f"{self.cost:.4g} +- {self.cost * self.acceptance_error / self.acceptance:.2g} s per accepted"
        )

    def cost_with_steps_times(self, factor: float) -> float:
        """Takes the width of dH to go as the step squared, which flatters fewer steps."""
        normal = statistics.NormalDist()
        acceptance = 2 * normal.cdf(normal.inv_cdf(max(self.acceptance, 1e-6) / 2) / factor**2)
        return self.seconds * (1 + self.force_share * (factor - 1)) / max(acceptance, 1e-300)


def run_chain(trefoil: str, file: Path, folder: Path, count: int, settings: list[str]) -> Chain:
    settings = [*settings, f"run.trajectories={count}", "run.generator=philox", "run.thermalise=0"]
    settings += ["run.save_every=0", "run.checkpoint_every=0"]
    command = [trefoil, "run", str(file), "--output", str(folder), "--log-level", "warning"]
    subprocess.run([*command, *(f"--set={setting}" for setting in settings)], check=True)
    lines = (folder / "output.data").read_text().splitlines()
    rows = [[float(field) for field in line.split()] for line in lines if not line.startswith("#")]
    flag = len(rows[0]) - 2 - len(rows[0]) % 2
    chances = [2 / (1 + math.exp(min(abs(row[2]), 700))) for row in rows]
    iterations = sum(sum(row[4:flag]) for row in rows)
    return Chain(
        seconds=statistics.median(row[flag + 1] for row in rows),
        force_share=sum(sum(row[5:flag:2]) for row in rows) / iterations if iterations else 1,
        acceptance=statistics.mean(chances),
        acceptance_error=statistics.stdev(chances) / math.sqrt(len(chances)),
    )


def best_steps(chain: Chain, steps: int) -> int:
    return min(range(1, 4 * steps), key=lambda other: chain.cost_with_steps_times(other / steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trefoil")
    parser.add_argument("input", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--outer-level", type=int, required=True, help="its number, from 0")
    parser.add_argument("--pilot-steps", type=int, required=True, help="a guess at the best step count")
    parser.add_argument("--trajectories", type=int, default=40)
    parser.add_argument("--budget", help="for trefoil tune")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    tuned_file = args.folder / "tuned.yaml"
    if not tuned_file.exists():
        command = [args.trefoil, "tune", str(args.input), "--output", str(args.folder / "no-chain")]
        command += ["--budget", args.budget] if args.budget else []
        tuned_file.write_bytes(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    tuned = run_chain(args.trefoil, tuned_file, args.folder / "tuned", args.trajectories, [])
    print(f"tuned: {tuned}", flush=True)

    def with_steps(steps: int, count: int) -> Chain:
        setting = f"integrator.levels.{args.outer_level}.steps={steps}"
        chain = run_chain(args.trefoil, args.input, args.folder / f"steps-{steps}", count, [setting])
        print(f"{steps} outer steps, at least {count} trajectories: {chain}", flush=True)
        return chain

    steps = best_steps(with_steps(args.pilot_steps, max(args.trajectories // 5, 2)), args.pilot_steps)
    plain = with_steps(steps, args.trajectories)
    gain = plain.cost / tuned.cost
    error = gain * math.hypot(*(chain.acceptance_error / chain.acceptance for chain in (plain, tuned)))
    print(f"gain over {steps} outer steps: {gain:.2f} +- {error:.2f}")
    best = best_steps(plain, steps)
    least = plain.cost_with_steps_times(best / steps) / tuned.cost
    print(f"gain over the best count that this extrapolates to, {best}: {least:.2f}")


if __name__ == "__main__":
    main()
