#!/usr/bin/env python3
"""Checks the destructors of real libraries, as Clang compiles them at -O0. Prints a Markdown table, and every alarm.

The headers are those of Debian's libboost-dev, nlohmann-json3-dev, libfmt-dev and llvm-22-dev.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import EDGECASE, PROGRAMS, attempt, llvm_ir

FLAGS = ("-std=c++20", "-O0", "-I/usr/lib/llvm-22/include")


def sweep(path: Path, flags: tuple[str, ...]) -> tuple[int, int, int, list[str]]:
    """The functions, those that the check applies to, those that it judges in full, and its alarms."""
    report = json.loads(attempt(EDGECASE, "check", "--format", "json", stdin=llvm_ir(path, *flags)).stdout)
    [own] = [entry for entry in report["coverage"] if "destructors" in entry["check"]]
    serious = [found for found in report["findings"] if found["severity"] != "note"]
    alarms = [f"{path.name}, {found['function']}: {found['message']}" for found in serious]
    return report["functions"], own["functions"], own["finished"], alarms


def main() -> int:
    paths = sorted((PROGRAMS / "libraries").iterdir())
    with ThreadPoolExecutor(2) as pool:
        rows = list(pool.map(lambda path: sweep(path, (*FLAGS, *sys.argv[1:])), paths))
    totals = [sum(row[column] for row in rows) for column in range(3)]
    alarms = [alarm for row in rows for alarm in row[3]]

    print("| Program | Functions | To judge | Judged in full | Alarms |\n|---|---|---|---|---|")
    for name, (*counts, own) in [*zip((path.name for path in paths), rows), ("All", (*totals, alarms))]:
        print("|", " | ".join([name, *(f"{count:,}" for count in counts), str(len(own))]), "|")
    print(*alarms, sep="\n")
    return 1 if alarms else 0


if __name__ == "__main__":
    sys.exit(main())
