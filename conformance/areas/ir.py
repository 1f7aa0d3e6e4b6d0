"""LLVM IR: opt verifies what machine-sink makes of it, the program prints the same, and opt agrees on types."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import generate
from tools import EDGECASE, PROGRAMS, Case, attempt, expect, llvm_ir, output, printed_by, saved

NEEDS = ("clang-22", "clang++-22", "opt-22", "rustc")
FLAGS: tuple[tuple[str, ...], ...] = (("-g",), ("-fno-discard-value-names",), ("-O2", "-g"))
TARGETS = ("x86_64-linux-gnu", "aarch64-linux-gnu", "x86_64-windows-msvc")
TYPE = re.compile(r"(?<![\w.%@!])(?:i1|i8|i16|i32|i64|ptr|float|double)(?![\w.])")
VALUE = re.compile(r"(?<!label )(?<=[ (])%[\w.]+(?=[,)]|$)")
MUTANTS = 12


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


def mutant(lines: list[str], random: Random) -> tuple[int, str]:
    """One line with a type or a value replaced by another that stands near it."""
    at = random.choice([at for at, line in enumerate(lines) if re.match(r"  [%a-z]", line) and TYPE.search(line)])
    pattern = random.choice([TYPE, VALUE]) if VALUE.search(lines[at]) else TYPE
    old = random.choice(list(pattern.finditer(lines[at])))
    new = random.choice([word for line in lines[max(0, at - 6) : at + 1] for word in pattern.findall(line)])
    return at, lines[at][: old.start()] + new + lines[at][old.end() :]


def agrees_on_types(name: str, source: str, flags: tuple[str, ...], folder: Path) -> None:
    module = llvm_ir(saved(folder / name, source), *flags)
    expect("types" in json.loads(output(EDGECASE, "check", "--format", "json", stdin=module))["checked"], "it is not judged in full")
    lines, random, missed = module.split("\n"), Random(source), []
    for _ in range(MUTANTS):
        at, line = mutant(lines, random)
        path = saved(folder / "mutant.ll", "\n".join([*lines[:at], line, *lines[at + 1 :]]))
        is_valid = attempt("opt-22", "-passes=verify", "-disable-output", path).returncode == 0
        status = attempt(EDGECASE, "check", path).returncode
        expect(status == 0 or status == 1 and not is_valid, f"check exits {status} on `{line.strip()}`")
        if status == 0 and not is_valid:
            missed.append(line.strip())
    # The verifier also holds attributes, metadata and undeclared intrinsics to their types, which we do not.
    expect(len(missed) <= 2, f"opt rejects these, and check does not: {missed}")


def cases(seeds: range) -> Iterator[Case]:
    sources = {path.name: path.read_text() for path in sorted((PROGRAMS / "llvm").iterdir())}
    sources |= {f"seed-{seed}.c": generate.c(seed) for seed in seeds}
    for name, source in sources.items():
        for flags in FLAGS:
            yield f"{name} {' '.join(flags)}", partial(sinks_soundly, name, source, flags)
        for flags in ((), ("-O2",)):
            yield f"types of {name} {' '.join(flags)}", partial(agrees_on_types, name, source, flags)
    for path in sorted((PROGRAMS / "constructs").iterdir()):
        for target in TARGETS:
            for level in ((), ("-O2",)):
                flags = ("-g", f"--target={target}", *level)
                yield f"{path.name} {' '.join(flags)}", partial(sinks_soundly, path.name, path.read_text(), flags)
