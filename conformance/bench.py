#!/usr/bin/env python3
"""Times edgecase beside the real tools, and on ten times the input. Prints Markdown tables."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import generate
import shapes
from tools import EDGECASE, HERE, PROGRAMS, SWIFT, attempt, expect, llvm_ir, missing, output, saved

NEEDS = ("clang-22", "clang++-22", "opt-22", "llc-22", "lli-22", "dot", "time", SWIFT)
REAL_CPP = PROGRAMS / "llvm/regex-log-report.cpp"
RUNS = 9
SINK = (EDGECASE, "run", "-p", "machine-sink")
OPT = ("opt-22", "-S", "-passes=sink")
LLC = ("llc-22", "-mtriple=x86_64-linux-gnu", "-O2", "-o", "-")

Command = tuple[str | Path, ...]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.0f} ms, {self.megabytes:,.0f} MB"


def once(command: Command, text: Path) -> Cost:
    """The wall time, and the peak of resident memory."""
    peak = text.with_name("peak")
    with text.open("rb") as source:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f%M", "-o", peak, *command], stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
    seconds = time.perf_counter() - start
    expect(done.returncode == 0, f"{Path(command[0]).name} failed on {text.name}: {done.stderr[:300]!r}")
    return Cost(seconds, int(peak.read_text()) / 1000)


def costs(*jobs: tuple[Command, Path]) -> list[Cost]:
    """The medians. The jobs take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [[once(*job) for job in jobs] for _ in range(RUNS)]
    return [Cost(*map(median, zip(*runs))) for runs in zip(*rounds)]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def size(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:.1f} MB"


def race(work: str, ours: Command, text: Path, tool: str, rival: tuple[Command, Path]) -> None:
    """The real tools use one core, so we are also timed on one."""
    spread, alone, theirs = costs((ours, text), (("env", "RAYON_NUM_THREADS=1", *ours), text), rival)
    row(work, spread, f"`{tool}`", theirs, *(f"{theirs.seconds / each.seconds:.1f}x" for each in (spread, alone)))


def generated_ir(folder: Path, functions: int, statements: int = 8) -> Path:
    source = saved(folder / "in.c", generate.c(1, functions, statements))
    return saved(folder / f"{functions}-{statements}.ll", llvm_ir(source))


def beside_the_tools(folder: Path) -> None:
    table("Work", "Edgecase", "Beside", "Its cost", "We are faster by", "On one core")
    inputs = {"generated C": generated_ir(folder, 750), "C++": saved(folder / "real.ll", llvm_ir(REAL_CPP))}
    for kind, ir in {**inputs, "C++ with `-g`": saved(folder / "debug.ll", llvm_ir(REAL_CPP, "-g"))}.items():
        race(f"LLVM IR of {kind}, {size(ir)}", SINK, ir, "opt -passes=sink", (OPT, ir))
    ir = saved(folder / "plain.ll", llvm_ir(PROGRAMS / "libraries/std-text.cpp", "-std=c++20", "-O0"))
    verify = (("opt-22", "-disable-output", "-passes=verify"), ir)
    race(f"`check` on C++ at `-O0`, {size(ir)}", (EDGECASE, "check"), ir, "opt -passes=verify", verify)
    # llc is slow, and cannot read back all the debug information that it writes.
    for kind, ir in {**inputs, "generated C": generated_ir(folder, 100)}.items():
        mir = saved(folder / "in.mir", output(*LLC, "-stop-before=machine-sink", ir))
        llc = ((*LLC, "-x", "mir", "-run-pass=machine-sink"), mir)
        race(f"MIR of {kind}, {size(mir)}", SINK, mir, "llc -run-pass=machine-sink", llc)
    raw = saved(folder / "raw.sil", output(SWIFT, "frontend", "-emit-silgen", stdin=generate.swift(1, functions=300)))
    ours, theirs = (EDGECASE, "run", "-p", "definite-init"), ((SWIFT, "sil-opt", "-definite-init"), raw)
    race(f"Raw SIL of generated Swift, {size(raw)}", ours, raw, "sil-opt -definite-init", theirs)
    ir, draw = generated_ir(folder, 1, 40), (EDGECASE, "graph", "--function", "f0")
    blocks = len(json.loads(output(*draw, "--format", "json", ir))["blocks"])
    dot = saved(folder / "f0.dot", output(*draw, "--format", "dot", ir))
    race(f"Text to SVG, {blocks} blocks", draw, ir, "dot -Tsvg", (("dot", "-Tsvg"), dot))


def ratio(command: Command, texts: list[Path]) -> str:
    small, large = costs(*(((EDGECASE, *command), text) for text in texts))
    return f"{large.seconds / small.seconds:.1f}x, {large.megabytes / small.megabytes:.1f}x"


def growth(folder: Path) -> None:
    def cir(functions: int, links: int) -> str:
        return output(EDGECASE, "run", stdin=shapes.cpp(functions, links))

    table("Ten times the input: time, memory", "Read and check", "With the pass", "Graph")
    kinds: list[tuple[str, shapes.Shape, str, int]] = [
        ("LLVM IR", shapes.llvm, "machine-sink", 700),
        ("MIR", shapes.mir, "machine-sink", 1000),
        ("C++", shapes.cpp, "flatten-cfg", 100),
        ("ClangIR", cir, "flatten-cfg", 100),
        ("Raw SIL", shapes.raw_sil, "definite-init", 700),
        ("Canonical SIL", shapes.canonical_sil, "sil-combine", 700),
    ]
    for name, shape, its_pass, links in kinds:
        for way, sizes in (("many functions", [(100, 10), (1000, 10)]), ("one function", [(1, links), (1, 10 * links)])):
            texts = [saved(folder / f"{index}.txt", shape(*counts)) for index, counts in enumerate(sizes)]
            commands = [("check",), ("run", "-p", its_pass), ("graph", "--function", "f0")]
            row(f"{name}, {way}, to {size(texts[1])}", *(ratio(command, texts) for command in commands))


def crowds(folder: Path) -> None:
    def guards(loops: int) -> str:
        return llvm_ir(saved(folder / "in.cpp", shapes.cpp(1, loops)), "-O0")

    table("Ten times the input: time, memory", "Command", "Growth")
    kinds: list[tuple[str, Callable[[int], str], int, Command]] = [
        ("SIL, 10,000 live values", shapes.live_values, 1000, ("reduce", "--finding", "leak")),
        ("LLVM IR, 20,000 exits into one PHI", shapes.many_exits, 2000, ("reduce", "--finding", "undefined-value")),
        ("SIL, a `switch_enum` of 5,000 cases", lambda cases: shapes.wide_sil(1, cases), 500, ("run", "-p", "sil-combine")),
        ("LLVM IR, 2,000 objects with destructors in one function", guards, 100, ("check",)),
        ("LLVM IR, a loop of 2,000,000 turns", shapes.counting, 200_000, ("exec",)),
        ("LLVM IR, a pair of 2,000 instructions each", shapes.long_pair, 200, ("compare",)),
    ]
    for name, shape, count, command in kinds:
        texts = [saved(folder / f"{each}.txt", shape(each)) for each in (count, 10 * count)]
        row(name, f"`{' '.join(command)}`", ratio(command, texts))


def meaning(folder: Path) -> None:
    table("Running and comparing", "")
    pairs = [saved(folder / f"{seed}.ll", folded_pair(seed)) for seed in range(100)]
    times = [once((EDGECASE, "compare"), pair).seconds for pair in pairs]
    row("Nine in ten of 100 pairs that InstCombine made", f"{quantiles(times, n=10)[-1] * 1000:,.0f} ms")

    source = saved(folder / "in.c", generate.c(1, 1, 6))
    flags = ("-w", "-O2", "-S", "-emit-llvm", "-mllvm", "-print-changed", "-o", "/dev/null")
    log = saved(folder / "in.log", attempt("clang-22", *flags, source).stderr)
    row(f"The `-O2` log of {len(source.read_text().splitlines())} lines of C", *costs(((EDGECASE, "stages"), log)))

    for program in sorted((PROGRAMS / "llvm").glob("*.c")):
        ir, lli = saved(folder / "in.ll", llvm_ir(program, "-O0")), ("lli-22", "-force-interpreter")
        # LLVM's interpreter lacks many intrinsics.
        if attempt(*lli, ir).returncode == 0:
            ours, theirs = costs(((EDGECASE, "exec"), ir), (lli, ir))
            row(f"`exec` on `{program.name}`", f"{ours}, {theirs.seconds / ours.seconds:.1f}x as fast as `lli`")


def folded_pair(seed: int) -> str:
    source = generate.arithmetic(seed)
    folded = output("opt-22", "-S", "-passes=instcombine<no-verify-fixpoint>", stdin=source)
    return source + folded.replace("@src", "@tgt").replace("source_filename", "; source_filename")


def in_the_browser(folder: Path) -> None:
    ir = generated_ir(folder, 750)
    debug = saved(folder / "debug.ll", llvm_ir(REAL_CPP, "-g"))
    page = json.loads(output("node", HERE.parent / "playwright-tests/bench.mjs", ir, debug, *OPT))
    table("In Chromium", "")
    ours, theirs = page["view"]
    work = f"All that the page shows: two stages, graph, output; {size(ir)} of LLVM IR"
    row(work, f"{ours:,.0f} ms, {theirs / ours:.1f}x as fast as `opt`")
    for module, milliseconds in zip(["that module", f"C++ with `-g`, {size(debug)}"], page["edits"]):
        row(f"Edit to paint inside one function of {module}", f"{milliseconds:,.0f} ms")
    for blocks, milliseconds in page["paint"].items():
        row(f"Edit to paint with `machine-sink`, {int(blocks):,} blocks", f"{milliseconds:,.0f} ms")
    row("Edit to verdict, for a pair of ten lines", f"{page['verdict']:,.0f} ms")
    row("First graph on a first visit, at 20 Mbit/s", f"{page['first']:,.0f} ms")
    row("First visit, gzipped, without Clang", f"{page['bytes'] / 1000:,.0f} KB")


def main() -> int:
    parts = {"tools": beside_the_tools, "growth": growth, "crowds": crowds, "meaning": meaning, "browser": in_the_browser}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    if absent := [why for tool in NEEDS if (why := missing(tool))]:
        print("\n".join(absent), file=sys.stderr)
        return 2
    for name in [only] if only else parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
    return 0


if __name__ == "__main__":
    sys.exit(main())
