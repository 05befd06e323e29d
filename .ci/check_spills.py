#!/usr/bin/env python3
"""Fails if a solver kernel uses more local memory than .ci/spill_budget.txt allows.

Spilled registers, and arrays that the compiler could not keep in registers, are extra memory traffic in
kernels that are bound by it. The figures are ptxas's, as the preset strict-cuda keeps them.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

BUDGET = Path(__file__).with_name("spill_budget.txt")
BUDGET_HEADER = """\
# Bytes per thread that a solver kernel may have on sm_80: stack frame, spill stores, then the kernel.
# A kernel that is not listed may have none. Written by: .ci/check_spills.py --update build-strict-cuda
"""
SOLVER_LAYERS = ("lattice", "dirac", "solvers")
PROPERTIES = re.compile(r"Function properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores")


class Usage(NamedTuple):
    stack: int = 0
    spilled: int = 0


def readable(symbols: list[str]) -> list[str]:
    names = subprocess.run(
        ["c++filt", "-p"], input="\n".join(symbols), capture_output=True, text=True, check=True
    )
    return [re.sub(r"\(anonymous namespace\)::|trefoil::", "", name) for name in names.stdout.splitlines()]


def measured(build: Path) -> dict[str, Usage]:
    reports = [path for layer in SOLVER_LAYERS for path in (build / "src" / layer).rglob("*.ptxas")]
    rows = [row for path in reports for row in PROPERTIES.findall(path.read_text())]
    usage: dict[str, Usage] = {}
    for name, (_, stack, spilled) in zip(readable([row[0] for row in rows]), rows, strict=True):
        usage[name] = max(Usage(int(stack), int(spilled)), usage.get(name, Usage()))
    return usage


def budgeted() -> dict[str, Usage]:
    rows = [line.split(maxsplit=2) for line in BUDGET.read_text().splitlines() if not line.startswith("#")]
    return {name: Usage(int(stack), int(spilled)) for stack, spilled, name in rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--update", action="store_true", help="make the present figures the budget")
    arguments = parser.parse_args()

    kernels = measured(arguments.build)
    if not kernels:
        sys.exit(f"{arguments.build} holds no report of ptxas. Build the preset strict-cuda first.")
    if arguments.update:
        rows = [f"{use.stack} {use.spilled} {name}\n" for name, use in sorted(kernels.items()) if any(use)]
        BUDGET.write_text(BUDGET_HEADER + "".join(rows))

    budget = budgeted()
    over = 0
    for name, use in sorted(kernels.items()):
        allowed = budget.get(name, Usage())
        if use.stack > allowed.stack or use.spilled > allowed.spilled:
            print(f"{name}: {use}, but the budget is {allowed}")
            over += 1
    print(f"{over} of {len(kernels)} solver kernels are over their budget of local memory.")
    return 1 if over else 0


if __name__ == "__main__":
    sys.exit(main())
