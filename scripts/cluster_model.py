#!/usr/bin/env python3
"""Prints the model of docs/cluster.md: a trajectory of configs/cB211.072.64.yaml on 16 to 128 A100.

It reads the profile of one outer step of that integrator on one GPU, scales each kernel to a rank's block
and an A100, and adds a network of assumed speed. Nothing here was measured on more than one GPU.
"""

import argparse
import math
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENSEMBLE = ROOT / "configs" / "cB211.072.64.yaml"
LATTICE = (64, 64, 64, 128)
OUTER_STEPS = 15
FIRST_BLOCK = 4  # of multigrid, along each direction
COARSE_SITE_BYTES = 2 * 24 * 8
COARSEST_UNKNOWNS = 16384  # of one parity: 4^3 x 8 sites with 32 vectors
PANEL_BYTES = 64 * COARSEST_UNKNOWNS * 8
MOST_INVERTING_RANKS = 32
GPUS_PER_NODE = 4

# tmLQCD+QUDA on JUWELS Booster, in seconds per trajectory, by the number of GPUs (ETMC, Lattice 2024).
PUBLISHED_SECONDS = {16: 5766, 32: 3214, 64: 1876, 128: 1303}

# Bytes a second, each way, and flops a second in single precision.
H200_COPY, H200_FLOPS = 4.3e12, 67e12
A100_COPY, A100_FLOPS = 0.9 * 1555e9, 19.5e12
NVLINK = 0.8 * 100e9  # to one other GPU
NETWORK_PER_GBIT = 0.8 * 1e9 / 8
LAUNCH = 4e-6  # the least time of a kernel in a graph on an A100

FACE_SITE_BYTES = {"double": 96, "single": 48, "half": 32}
COARSE_HOPS_PER_SUM = 3
PARTS = ("Heavy", "Multigrid", "Coarsest inverse", "Light CG", "Gauge and the rest")


@dataclass
class Line:
    """Of the profile. A line without children is a kernel."""

    name: str
    calls: int
    seconds: float
    children: list["Line"] = field(default_factory=list)

    def has(self, text: str) -> bool:
        return text in self.name or any(child.has(text) for child in self.children)


@dataclass
class Measured:
    trajectory: Line
    sites: int
    coarsest_unknowns: int


def read_log(path: Path) -> Measured:
    text = path.read_text()
    branch = [Line("", 0, 0)]
    for indent, name, calls, seconds in re.findall(
        r"^( *)(\S.*?) +(\d+) +([\d.]+) +[\d.]+%", text, re.MULTILINE
    ):
        del branch[len(indent) // 2 + 1 :]
        branch[-1].children.append(Line(name, int(calls), float(seconds)))
        branch.append(branch[-1].children[-1])
    trajectories = [line for job in branch[0].children for line in job.children if line.name == "trajectory"]
    lattices = re.findall(r"lattice ([\dx]+) on 1x1x1x1 ranks", text)
    layouts = re.findall(r"multigrid: (blocks .*)", text)
    if not (trajectories and lattices and layouts and " debug " in text):
        raise SystemExit(f"{path} is not the debug log of a trajectory with multigrid on one GPU")
    sites = math.prod(map(int, lattices[-1].split("x")))
    levels = re.findall(r"\[(.*?)\] with (\d+) vectors", layouts[-1])
    aggregate = math.prod(int(extent) for block, _ in levels for extent in block.split(","))
    return Measured(trajectories[-1], sites, sites // aggregate * int(levels[-1][1]))


@dataclass
class Network:
    bandwidth: float
    exchange: float  # seconds, besides the bytes
    global_sum: float


class Job:
    def __init__(self, trefoil: Path, gpus: int, measured: Measured, network: Network) -> None:
        text = subprocess.check_output([trefoil, "check", ENSEMBLE, "--ranks", str(gpus)], text=True)
        self.grid = [int(parts) for parts in re.findall(r"Process grid: \[(.*?)\]", text)[0].split(",")]
        self.gibibytes = float(re.findall(r"Memory on each .* ([\d.]+) GiB", text)[0])
        levels = re.findall(r"#\s+level \d+:\s+(\d+)\s+(.*)", text)
        self.forces = {name: int(count) for count, names in levels for name in names.split(", ")}
        self.local = [extent // parts for extent, parts in zip(LATTICE, self.grid, strict=True)]
        self.network = network
        self.slower = math.prod(self.local) / measured.sites * H200_COPY / A100_COPY
        self.larger_coarsest = COARSEST_UNKNOWNS / measured.coarsest_unknowns

    def halo_seconds(self, site_bytes: float, block: int) -> float:
        """To pack and exchange all faces of a level with one site for each `block`^4."""
        local = [extent / block for extent in self.local]
        inside, outside, stride = 0.0, 0.0, 1
        for parts, extent in zip(self.grid, local, strict=True):
            if parts > 1:
                face = math.prod(local) / extent * site_bytes
                leaving = 2 if stride >= GPUS_PER_NODE else 1 if stride * parts > GPUS_PER_NODE else 0
                outside += leaving * face
                inside += (2 - leaving) * face
            stride *= parts
        pack = LAUNCH + 3 * (inside + outside) / A100_COPY
        return pack + self.network.exchange + inside / NVLINK + outside / self.network.bandwidth

    def kernel_seconds(self, kernel: Line, in_multigrid: bool) -> float:
        """Of one call."""
        measured = kernel.seconds / kernel.calls
        alone = max(measured * self.slower, LAUNCH)
        if stencil := re.match(r"(even|odd) stencil, (\w+)( doublet)?", kernel.name):
            # The interior is computed while the faces of one parity travel.
            interior = math.prod(
                1 - 2 / n for parts, n in zip(self.grid, self.local, strict=True) if parts > 1
            )
            halos = self.halo_seconds(FACE_SITE_BYTES[stencil[2]] * (2 if stencil[3] else 1) / 2, 1)
            halos += LAUNCH * (stencil[2] == "half")  # to unpack
            sums = stencil[1] == "odd" and not in_multigrid
            return (
                max(interior * alone, halos)
                + (1 - interior) * alone
                + LAUNCH
                + sums * self.network.global_sum
            )
        if hop := re.match(r"coarse hop(, width (\d))?", kernel.name):
            halos = self.halo_seconds(COARSE_SITE_BYTES * int(hop[2] or 1), FIRST_BLOCK)
            return alone + halos + LAUNCH + self.network.global_sum / COARSE_HOPS_PER_SUM
        if kernel.name.startswith("coarsest solve"):
            rows = measured * self.larger_coarsest**2 * H200_COPY / A100_COPY / math.prod(self.grid)
            return max(rows, LAUNCH) + 2 * self.network.global_sum  # the gather
        return alone

    def inverse_seconds(self, scope: Line) -> float:
        """The ranks share the n^3 flops of the updates, and gather each panel twice. The rest is n^2."""
        updates = [line for line in scope.children if line.name == "invert coarsest matrix, update"]
        shared = sum(line.seconds for line in updates)
        panels = sum(line.calls for line in updates) * self.larger_coarsest
        gpus = math.prod(self.grid)
        parts = min(gpus, MOST_INVERTING_RANKS)
        gather = self.network.global_sum + PANEL_BYTES * gpus / parts / self.network.bandwidth
        work = (shared * self.larger_coarsest / parts + scope.seconds - shared) * self.larger_coarsest**2
        return work * H200_FLOPS / A100_FLOPS + 2 * panels * gather

    def add(self, totals: dict[str, float], line: Line, part: str, repeats: float) -> None:
        if line.name == "multigrid coarsest inverse":
            totals["Coarsest inverse"] += repeats * self.inverse_seconds(line)
            return
        if line.children:
            seconds = (line.seconds - sum(child.seconds for child in line.children)) * self.slower
        else:
            seconds = line.calls * self.kernel_seconds(line, part == "Multigrid")
        totals[part] += repeats * seconds
        for child in line.children:
            self.add(totals, child, part, repeats)

    def repeats(self, scope: Line) -> float:
        """Force evaluations in the whole trajectory, over those in one outer step."""
        count = self.forces.get(re.split(r"\W", scope.name)[0], self.forces["gauge"])
        return count / ((count - 1) / OUTER_STEPS + 1)

    def seconds(self, trajectory: Line) -> list[float]:
        """Of each of PARTS."""
        totals = dict.fromkeys(PARTS, 0.0)
        for phase in trajectory.children:
            hidden = phase.seconds - sum(scope.seconds for scope in phase.children)
            for scope in (*phase.children, Line("rest", 1, hidden)):
                part = PARTS[-1]
                if scope.name.startswith("heavy"):
                    part = "Heavy"
                elif scope.has("multigrid") or scope.has("coarse"):
                    part = "Multigrid"
                elif scope.name.startswith("light"):
                    part = "Light CG"
                self.add(
                    totals, scope, part, self.repeats(scope) if phase.name == "molecular dynamics" else 1
                )
        return list(totals.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, help="of trefoil run --log-level debug, on one H200")
    parser.add_argument("--trefoil", type=Path, default=ROOT / "build" / "trefoil")
    parser.add_argument("--network", type=float, default=200, help="Gbit/s for each GPU (default: 200)")
    parser.add_argument("--exchange", type=float, default=20, help="microseconds an exchange (default: 20)")
    parser.add_argument("--sum", type=float, default=35, help="microseconds a global sum (default: 35)")
    arguments = parser.parse_args()
    network = Network(arguments.network * NETWORK_PER_GBIT, 1e-6 * arguments.exchange, 1e-6 * arguments.sum)
    measured = read_log(arguments.log)

    columns = ["GPUs", "Grid", "GiB a GPU", *PARTS, "Trajectory", "Efficiency", "ETMC"]
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    first_cost = None
    for gpus, published in PUBLISHED_SECONDS.items():
        job = Job(arguments.trefoil, gpus, measured, network)
        parts = job.seconds(measured.trajectory)
        first_cost = first_cost or gpus * sum(parts)
        cells = [gpus, "×".join(map(str, job.grid)), f"{job.gibibytes:.1f}"]
        cells += [*(f"{time:.0f}" for time in (*parts, sum(parts))), f"{first_cost / gpus / sum(parts):.0%}"]
        print("| " + " | ".join(map(str, [*cells, published])) + " |")


if __name__ == "__main__":
    main()
