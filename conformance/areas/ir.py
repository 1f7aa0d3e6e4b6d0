"""machine-sink on LLVM IR: opt verifies the output, and the program prints what it did before."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import generate
from tools import EDGECASE, PROGRAMS, Case, expect, llvm_ir, output, printed_by, saved

NEEDS = ("clang-22", "clang++-22", "opt-22", "rustc")
FLAGS: tuple[tuple[str, ...], ...] = (("-g",), ("-fno-discard-value-names",), ("-O2", "-g"))
TARGETS = ("x86_64-linux-gnu", "aarch64-linux-gnu", "x86_64-windows-msvc")


def spelling(module: str) -> list[str]:
    """The lines of all functions, less comments and what LLVM numbers or orders anew whenever it prints."""
    bodies = "\n".join(re.findall(r"^define .*?^}$", module, re.M | re.S))
    lines = re.findall(r"^ *[^;\s].*", bodies, re.M)
    parts = (re.sub(r"([!#])\d+", r"\1", line).partition("; preds = ") for line in lines)
    return [f"{code}{sorted(predecessors.split(', '))}" for code, _, predecessors in parts]


def sinks_soundly(name: str, source: str, flags: tuple[str, ...], folder: Path) -> None:
    before = llvm_ir(saved(folder / name, source), *flags)
    path = saved(folder / "before.ll", before)
    expect(output(EDGECASE, "run", path) == before, "it does not print back byte for byte")
    after = output(EDGECASE, "run", "-p", "machine-sink", path)
    verified = output("opt-22", "-S", "-passes=verify", saved(folder / "after.ll", after))
    expect(spelling(after) == spelling(verified), "LLVM would print the result otherwise")
    expect(output(EDGECASE, "run", "-p", "machine-sink", stdin=after) == after, "a second run changes it again")
    expect(after != before or "-O2" in flags, "nothing was sunk")
    if "int main(" in source:
        expect(printed_by(folder / "after.ll") == printed_by(path), "the program prints something else")


def cases(seeds: range) -> Iterator[Case]:
    sources = {path.name: path.read_text() for path in sorted((PROGRAMS / "llvm").iterdir())}
    sources |= {f"seed-{seed}.c": generate.c(seed) for seed in seeds}
    for name, source in sources.items():
        for flags in FLAGS:
            yield f"{name} {' '.join(flags)}", partial(sinks_soundly, name, source, flags)
    for path in sorted((PROGRAMS / "constructs").iterdir()):
        for target in TARGETS:
            for level in ((), ("-O2",)):
                flags = ("-g", f"--target={target}", *level)
                yield f"{path.name} {' '.join(flags)}", partial(sinks_soundly, path.name, path.read_text(), flags)
