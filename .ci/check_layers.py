#!/usr/bin/env python3
"""Fails if a file in src includes a header from a later folder. The order is that of CMakeLists.txt."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def layer_order() -> list[str]:
    (names,) = re.findall(r"foreach\(layer ([^)]+)\)", (ROOT / "CMakeLists.txt").read_text())
    return str(names).split()


def faults(path: Path, order: list[str]) -> Iterator[str]:
    name = path.relative_to(ROOT)
    layer = name.parts[1]
    if layer not in order:
        yield f"{name}: the folder {layer} has no place in the order of CMakeLists.txt"
        return
    later = order[order.index(layer) + 1 :]
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if match := INCLUDE.match(line):
            header = Path(match[2])
            if ".." in header.parts:
                yield f"{name}:{number}: name {header} from src/, without '..'"
            elif len(header.parts) > 1 and header.parts[0] in later:
                yield f"{name}:{number}: {layer} may not use {header}, which comes later"


def main() -> int:
    order = layer_order()
    sources = sorted(p for p in (ROOT / "src").rglob("*") if p.suffix in {".h", ".cuh", ".cpp", ".cu"})
    found = [fault for path in sources for fault in faults(path, order)]
    print("\n".join(found) or f"The includes of {len(sources)} files follow the order of folders.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
