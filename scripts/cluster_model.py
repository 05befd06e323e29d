#!/usr/bin/env python3
"""Prints the model of docs/cluster.md: time and memory for configs/cB211.072.64.yaml on 16 to 128 A100.

It scales the times of one GPU, and adds the network from nominal figures. Nothing here was measured on
more than one GPU.
"""

import argparse
import json
import math
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
ENSEMBLE = ROOT / "configs" / "cB211.072.64.yaml"
LATTICE = (64, 64, 64, 128)
GPUS_PER_NODE = 4

# tmLQCD+QUDA on JUWELS Booster, in seconds per trajectory, by the number of GPUs (ETMC, Lattice 2024).
PUBLISHED_SECONDS = {16: 5766, 32: 3214, 64: 1876, 128: 1303}

# Bytes a second, each way, and seconds.
A100_COPY = 0.9 * 1555e9
NVLINK = 0.8 * 100e9  # to one other GPU
NETWORK_PER_GBIT = 0.8 * 1e9 / 8
EXCHANGE_LATENCY = 25e-6  # the host waits for the pack kernel, sends, and launches the boundary kernel
SUM_LATENCY = 50e-6  # down to the host, MPI_Allreduce, and back

STENCILS_PER_ITERATION = 4
SUMS_PER_ITERATION = 2


class Solver(NamedTuple):
    operation: str  # as trefoil bench names it
    face_site_bytes: int
    iterations: int  # in one trajectory of ETMC's run of this ensemble


SOLVERS = (
    Solver("CG iteration, half", 52, 80_000),
    Solver("3-shift iteration, single doublet", 2 * 48, 95_000),
    Solver("CG iteration, half doublet", 2 * 52, 91_000),
)


class Job(NamedTuple):
    grid: tuple[int, ...]
    gibibytes: float
    forces: list[tuple[int, list[str]]]  # of each level: its evaluations and its monomials

    @property
    def local(self) -> list[int]:
        return [extent // parts for extent, parts in zip(LATTICE, self.grid, strict=True)]


def checked_job(trefoil: Path, gpus: int) -> Job:
    text = subprocess.check_output([trefoil, "check", ENSEMBLE, "--ranks", str(gpus)], text=True)
    (grid,) = re.findall(r"Process grid: \[(.*?)\]", text)
    (gibibytes,) = re.findall(r"Memory on each .* ([\d.]+) GiB", text)
    levels = re.findall(r"#\s+level \d+:\s+(\d+)\s+(.*)", text)
    forces = [(int(count), names.split(", ")) for count, names in levels]
    return Job(tuple(map(int, grid.split(","))), float(gibibytes), forces)


def single_gpu_seconds(bench_file: Path, job: Job) -> dict[str, float]:
    """Each operation on a rank's block and an A100."""
    bench = json.loads(bench_file.read_text())
    factor = math.prod(job.local) / math.prod(bench["lattice"]) * bench["copy_bandwidth"] / A100_COPY
    return {entry["name"]: entry["seconds"] * factor for entry in bench["operations"]}


def iteration_seconds(compute: float, solver: Solver, job: Job, network: float) -> float:
    """Each stencil packs, then computes the interior while the faces travel, and then the boundary."""
    faces = {"network": 0.0, "nvlink": 0.0}
    interior, stride, packed = 1.0, 1, 0.0
    for parts, extent in zip(job.grid, job.local, strict=True):
        if parts > 1:
            face = math.prod(job.local) / 2 / extent * solver.face_site_bytes
            leaving = 2 if stride >= GPUS_PER_NODE else 1 if stride * parts > GPUS_PER_NODE else 0
            faces["network"] += leaving * face
            faces["nvlink"] += (2 - leaving) * face
            packed += 2 * face
            interior *= 1 - 2 / extent
        stride *= parts
    stencil = compute / STENCILS_PER_ITERATION
    pack = 3 * packed / A100_COPY + faces["nvlink"] / NVLINK
    travel = EXCHANGE_LATENCY + faces["network"] / network
    overlapped = max(interior * stencil, travel) + (1 - interior) * stencil
    return STENCILS_PER_ITERATION * (pack + overlapped) + SUMS_PER_ITERATION * SUM_LATENCY


def force_seconds(seconds: dict[str, float], job: Job) -> float:
    total = job.forces[0][0] * seconds["drift, with derived fields"]
    for count, names in job.forces:
        total += count * sum(
            seconds["Iwasaki force" if n == "gauge" else "fermion force, no solve"] for n in names
        )
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="from trefoil bench --json, on one GPU")
    parser.add_argument("--trefoil", type=Path, default=ROOT / "build" / "trefoil")
    parser.add_argument("--network", type=float, default=200, help="Gbit/s for each GPU (default: 200)")
    arguments = parser.parse_args()
    network = arguments.network * NETWORK_PER_GBIT

    times = "Light iteration, ms | Light CG, s | Heavy, s | Forces, s | Sum, s | ETMC, all, s"
    print(f"| GPUs | Grid | GiB a GPU | {times} |\n" + "|---" * 9 + "|")
    for gpus, published in PUBLISHED_SECONDS.items():
        job = checked_job(arguments.trefoil, gpus)
        seconds = single_gpu_seconds(arguments.bench, job)
        each = [iteration_seconds(seconds[solver.operation], solver, job, network) for solver in SOLVERS]
        light, *heavy = (time * solver.iterations for time, solver in zip(each, SOLVERS, strict=True))
        parts = [light, sum(heavy), force_seconds(seconds, job)]
        cells = [gpus, "×".join(map(str, job.grid)), f"{job.gibibytes:.1f}", f"{1e3 * each[0]:.2f}"]
        cells += [*(f"{time:.0f}" for time in (*parts, sum(parts))), published]
        print("| " + " | ".join(map(str, cells)) + " |")


if __name__ == "__main__":
    main()
