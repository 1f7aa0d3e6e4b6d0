"""Destructors in Clang's LLVM IR: no alarm on a right program, and one wherever a lost or doubled call shows."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import generate
from tools import EDGECASE, PROGRAMS, Case, attempt, expect, llvm_ir, output, printed_by, saved

NEEDS = ("clang++-22", "g++")
UNOPTIMIZED = (("-O0",), ("-O0", "-g"), ("-O1", "-Xclang", "-disable-llvm-passes"))
FORMS = (*UNOPTIMIZED, ("-O2",))
DESTROYS = re.compile(r"  call void @_ZN\w+D[12]Ev\(ptr [^%]*(%[\w.]+)\)")


def alarms(module: str, *options: str) -> list[dict[str, str]]:
    findings = json.loads(attempt(EDGECASE, "check", "--format", "json", *options, stdin=module).stdout)["findings"]
    return [finding for finding in findings if finding["severity"] != "note"]


def is_quiet(source: str, flags: tuple[str, ...], folder: Path) -> None:
    if any(flag.startswith("--target") for flag in flags):
        source = source.replace("#include <cstdio>", 'extern "C" int printf(const char *, ...), puts(const char *);')
    module = llvm_ir(saved(folder / "in.cpp", source), "-std=c++20", *flags)
    found = alarms(module) + alarms(module, "-p", "mem2reg")
    expect(not found, f"a false alarm: {found[:1]}")


def calls_on_slots(lines: list[str]) -> Iterator[int]:
    slots: set[str] = set()
    for at, line in enumerate(lines):
        if line.startswith("define "):
            slots = set()
        elif " = alloca " in line:
            slots.add(line.split()[0])
        elif (call := DESTROYS.match(line)) and call[1] in slots:
            yield at


def finds_mutants(source: str, flags: tuple[str, ...], folder: Path) -> None:
    lines = llvm_ir(saved(folder / "in.cpp", source), *flags).splitlines(keepends=True)
    expected = printed_by(saved(folder / "right.ll", "".join(lines)))
    calls, shown = list(calls_on_slots(lines)), 0
    Random(source).shuffle(calls)
    for number, at in enumerate(calls):
        code, copies = ("double-cleanup", 2) if number % 2 else ("missed-cleanup", 0)
        mutant = "".join([*lines[:at], *[lines[at]] * copies, *lines[at + 1 :]])
        if printed_by(saved(folder / "mutant.ll", mutant)) != expected:
            expect(code in {found["code"] for found in alarms(mutant)}, f"no {code} for line {at + 1}")
            if (shown := shown + 1) == 2:
                return
    expect(shown, "no mutant prints anything else")


def finds_bug(path: Path, folder: Path) -> None:
    """The first line of the program ends in the name of the function that Clang gets wrong."""
    module = llvm_ir(path, "-std=c++20", "-O0")
    output("g++", "-std=c++20", "-w", path, "-o", folder / "right")
    expect(printed_by(saved(folder / "in.ll", module)) != output(folder / "right"), "this Clang has the bug no longer")
    name = path.read_text().partition("\n")[0].split()[-1]
    expect(any(name in found["function"] for found in alarms(module)), f"no alarm in {name}")


def cases(seeds: range) -> Iterator[Case]:
    generated = {f"seed {seed}": generate.cpp(seed) for seed in seeds}
    for name, source in {**generated, "places.cpp": (PROGRAMS / "lifetimes/places.cpp").read_text()}.items():
        for flags in FORMS:
            yield f"{name} {' '.join(flags)}", partial(is_quiet, source, flags)
    for name, source in generated.items():
        yield f"{name} for AArch64", partial(is_quiet, source, ("-O0", "--target=aarch64-linux-gnu"))
    for path in sorted((PROGRAMS / "llvm").glob("*.cpp")):
        yield path.name, partial(is_quiet, path.read_text(), ("-O0", "-g"))
    for (name, source), flags in zip(generated.items(), UNOPTIMIZED * len(seeds)):
        yield f"mutants of {name}", partial(finds_mutants, source, flags)
    for path in sorted((PROGRAMS / "clang-bugs").iterdir()):
        yield path.name, partial(finds_bug, path)
