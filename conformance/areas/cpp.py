"""A C++ program prints what it prints when clang++ builds it, before and after flatten-cfg, with no false alarm.

A program that Clang miscompiles says `// reference: g++`.
"""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import generate
import objects
from tools import EDGECASE, PROGRAMS, Case, attempt, expect, output, saved

NEEDS = ("clang++-22", "g++", "llvm-nm-22", "stdbuf")
FLATTEN = ("-p", "flatten-cfg")


def agrees(text: str, recorded: str | None, folder: Path) -> None:
    source, native = saved(folder / "in.cpp", text), folder / "native"
    compiler = "g++" if "// reference: g++" in text else "clang++-22"
    output(compiler, "-std=c++17", "-w", source, "-o", native)
    # Unbuffered, so that a program that aborts keeps its output.
    theirs = attempt("stdbuf", "-o0", native)
    expect(recorded in (None, theirs.stdout), f"the output recorded for `cargo test` is not that of {compiler}")
    flat = saved(folder / "flat.cir", output(EDGECASE, "run", *FLATTEN, source))
    for path in (source, flat):
        output(EDGECASE, "check", path)
        ours = attempt(EDGECASE, "exec", path)
        expect(ours.stdout == theirs.stdout, f"{path.name} prints something else: {ours.stderr[:300]}")
        expect(("error[aborted]" in ours.stderr) == (theirs.returncode < 0), f"{path.name} ends otherwise")
    has_clangs_symbols(flat.read_text(), output("llvm-nm-22", "--just-symbol-name", native).split())
    bug_is_found(source, theirs.stdout)


def has_clangs_symbols(cir: str, theirs: list[str]) -> None:
    """Clang leaves out inline functions that nothing calls, so only those are compared that are called."""
    defined = set(re.findall(r"cir\.func .*@(_Z\w+)\(.*\{$", cir, re.M))
    [main] = re.findall(r"cir\.func [^\n]*@main\(.*?^  \}", cir, re.M | re.S)
    called = {symbol for symbol in re.findall(r"call @(\w+)", main) if "Ss" not in symbol}
    # A constructor or destructor may be there for the whole object, for the base, or for both.
    known = {re.sub(r"([CD])1E", r"\g<1>2E", symbol).replace("B5cxx11", "") for symbol in theirs}
    strange = defined & called - known
    expect(not strange, f"Clang has no symbol {sorted(strange)}")


def bug_is_found(source: Path, expected: str) -> None:
    bug = (*FLATTEN, "--bug", "break-skips-cleanup", source)
    if attempt(EDGECASE, "exec", *bug).stdout != expected:
        expect("[missed-cleanup]" in attempt(EDGECASE, "check", *bug).stdout, "the bug changes the output unnoticed")


def with_headers(path: Path) -> str:
    """Edgecase reads one file, and ignores `#include`."""
    return re.sub(r'#include "(.*)"', lambda found: path.with_name(found[1]).read_text(), path.read_text())


def cases(seeds: range) -> Iterator[Case]:
    for path in sorted((PROGRAMS / "cpp").glob("*.cpp")):
        yield path.name, partial(agrees, with_headers(path), path.with_suffix(".out").read_text())
    for seed in seeds:
        yield f"exits, seed {seed}", partial(agrees, generate.cpp(seed), None)
        yield f"objects, seed {seed}", partial(agrees, objects.program(seed), None)
