"""machine-sink on LLVM IR: opt verifies the output, and the program prints what it did before."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import generate
from tools import EDGECASE, PROGRAMS, Case, expect, llvm_ir, output, printed_by, saved

NEEDS = ("clang-22", "clang++-22", "opt-22", "rustc")
FLAGS = (("-g",), ("-fno-discard-value-names",), ("-O2", "-g"))


def sinks_soundly(name: str, source: str, flags: tuple[str, ...], folder: Path) -> None:
    before = llvm_ir(saved(folder / name, source), *flags)
    path = saved(folder / "before.ll", before)
    expect(output(EDGECASE, "run", path) == before, "it does not print back byte for byte")
    after = output(EDGECASE, "run", "-p", "machine-sink", path)
    output("opt-22", "-passes=verify", "-disable-output", saved(folder / "after.ll", after))
    expect(output(EDGECASE, "run", "-p", "machine-sink", stdin=after) == after, "a second run changes it again")
    expect(after != before or "-O2" in flags, "nothing was sunk")
    if not name.endswith(".rs"):
        expect(printed_by(folder / "after.ll") == printed_by(path), "the program prints something else")


def cases(seeds: range) -> Iterator[Case]:
    sources = {path.name: path.read_text() for path in sorted((PROGRAMS / "llvm").iterdir())}
    sources |= {f"seed-{seed}.c": generate.c(seed) for seed in seeds}
    for name, source in sources.items():
        for flags in FLAGS:
            yield f"{name} {' '.join(flags)}", partial(sinks_soundly, name, source, flags)
