#!/usr/bin/env python3
"""Compares the edgecase command with the real compilers.

Each file in areas/ has NEEDS, the tools that it calls, and cases(seeds), which yields a name and a
function for each case. That function gets an empty folder, and raises Mismatch if the case fails.
"""

import argparse
import importlib
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import HERE, Case, Mismatch, missing


def failure(case: Case) -> str | None:
    name, check = case
    folder = Path(tempfile.mkdtemp(prefix="edgecase-"))
    try:
        check(folder)
    except Mismatch as why:
        return f"  FAILED {name}: {why} (files in {folder})"
    shutil.rmtree(folder)
    return None


def main() -> int:
    known = sorted(path.stem for path in (HERE / "areas").glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--seed", type=int, default=1, help="of the first generated program")
    parser.add_argument("--count", type=int, default=3, help="generated programs in each area")
    arguments = parser.parse_args()
    if unknown := set(arguments.areas) - set(known):
        parser.error(f"there is no area {', '.join(unknown)}")
    areas = {name: importlib.import_module(f"areas.{name}") for name in arguments.areas or known}
    if absent := sorted({why for area in areas.values() for tool in area.NEEDS if (why := missing(tool))}):
        print("\n".join(absent), file=sys.stderr)
        return 2
    passed = failed = 0
    for name, area in areas.items():
        cases = list(area.cases(range(arguments.seed, arguments.seed + arguments.count)))
        with ThreadPoolExecutor(2) as pool:
            failures = [line for line in pool.map(failure, cases) if line]
        print(f"{name}: {len(cases) - len(failures)} of {len(cases)} agree", *failures, sep="\n", flush=True)
        passed, failed = passed + len(cases) - len(failures), failed + len(failures)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
