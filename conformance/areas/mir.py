"""machine-sink on MIR: llc verifies and compiles the output, and makes the same moves itself.

Also, no stage of llc's own pipeline raises an error, on any target.
"""

import json
import re
from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import NamedTuple

import generate
from tools import EDGECASE, HERE, PROGRAMS, Case, attempt, expect, llvm_ir, output, printed_by, saved

NEEDS = ("clang-22", "clang++-22", "opt-22", "llc-22")
# Without their names, llc cannot read back the labels around calls that may throw.
LLC = ("llc-22", "-relocation-model=pic", "-save-temp-labels", "-o", "-")
SHARE = 0.98
PIPELINES = (
    "x86_64",
    "x86_64 -O0",
    "aarch64",
    "aarch64 -global-isel -global-isel-abort=0",
    "thumbv7m-none-eabi",
    "riscv64",
    "powerpc64le",
    "mips",
    "hexagon",
    "wasm32",
)

# A block's number, or for a new block the numbers at the two ends of its edge.
Home = tuple[str, ...]


class Moves(NamedTuple):
    by_llc: int = 0
    to_same_place: int = 0
    only_ours: int = 0


def blocks(mir: str) -> dict[tuple[str, str], str]:
    functions = re.findall(r"^name: +(\S+)(.*?)^\.\.\.$", mir, re.M | re.S)
    block = re.compile(r"^  bb\.(\d+)(.*?)(?=^  bb\.|\Z)", re.M | re.S)
    return {(name, number): text for name, body in functions for number, text in block.findall(body)}


def homes(mir: str, original: str) -> dict[tuple[str, str], Home]:
    """Where each function defines each virtual register."""
    now, old = blocks(mir), blocks(original)
    edges = [
        (name, source, target)
        for (name, source), text in now.items()
        for line in re.findall(r"^    successors:.*", text, re.M)
        for target in re.findall(r"%bb\.(\d+)", line)
    ]
    sources = {(name, target): source for name, source, target in edges}
    targets = {(name, source): target for name, source, target in edges}
    return {
        (key[0], register): (key[1],) if key in old else (sources[key], targets[key])
        for key, text in now.items()
        for register in re.findall(r"^    (?:[a-z-]+ )*(%\d+)[^=\n]* = ", text, re.M)
    }


def sinks_like_llc(name: str, source: str, flags: tuple[str, ...], folder: Path) -> Moves:
    module = saved(folder / "module.ll", llvm_ir(saved(folder / name, source), *flags))
    # Reading MIR numbers its blocks again, so both sides start from what llc has read once.
    selected = output(*LLC, "-stop-before=machine-sink", module)
    before = output(*LLC, "-x", "mir", "-run-pass=none", stdin=selected)
    path = saved(folder / "before.mir", before)
    expect(output(EDGECASE, "run", path) == before, "it does not print back byte for byte")
    after = saved(folder / "after.mir", output(EDGECASE, "run", "-p", "machine-sink", path))
    expect(output(EDGECASE, "run", "-p", "machine-sink", after) == after.read_text(), "a second run changes it")
    assembly = output(*LLC, "-start-after=machine-sink", "-verify-machineinstrs", after)
    # MIR does not keep the tables that catching an exception takes.
    if "--target=x86_64-linux-gnu" in flags and "int main(" in source and "landingpad" not in before:
        is_same = printed_by(saved(folder / "after.s", assembly)) == printed_by(module)
        expect(is_same, "the program prints something else")
    reference = output(*LLC, "-run-pass=machine-sink", path)
    start, ours, theirs = (homes(mir, before) for mir in (before, after.read_text(), reference))
    kept = start.keys() & ours.keys() & theirs.keys()
    moved = {key for key in kept if theirs[key] != start[key]}
    same = {key for key in kept if ours[key] == theirs[key]}
    return Moves(len(moved), len(moved & same), len(kept - moved - same))


def counted(tally: "Future[Moves]", name: str, source: str, flags: tuple[str, ...], folder: Path) -> None:
    moves = Moves()
    try:
        moves = sinks_like_llc(name, source, flags, folder)
    finally:
        tally.set_result(moves)


def most_moves_agree(tallies: "list[Future[Moves]]", _: Path) -> None:
    total = Moves(*map(sum, zip(*(tally.result() for tally in tallies))))
    words = f"{total.to_same_place} of llc's {total.by_llc} moves made to the same place, and {total.only_ours} others"
    print(f"mir: {words}", flush=True)
    expect(0 < SHARE * total.by_llc <= total.to_same_place - total.only_ours, words)


def every_stage_is_clean(source: str, pipeline: str, folder: Path) -> None:
    target, *flags = pipeline.split()
    ir = llvm_ir(saved(folder / "program.c", source), "-O1", "-g", f"--target={target}")
    # Unlike a dump, YAML leaves out some lists of successors.
    output(EDGECASE, "check", stdin=output(*LLC, *flags, "-stop-after=finalize-isel", stdin=ir))
    done = attempt(*LLC, *flags, "-print-after-all", "-filter-print-funcs=f0,jump_table", stdin=ir)
    expect(done.returncode == 0, f"llc failed: {done.stderr[-400:]}")
    stages = json.loads(output(EDGECASE, "stages", "--format", "json", saved(folder / "llc.log", done.stderr)))
    expect(len(stages["stages"]) >= done.stderr.count("# Machine code for") > 0, "dumps are missing")


def llc_takes_the_output(path: Path, _: Path) -> None:
    flags = re.findall(r"# RUN: llc (\S+)", path.read_text())
    after = output(EDGECASE, "run", "-p", "machine-sink", path)
    output(*LLC, *flags, "-x", "mir", "-run-pass=none", "-verify-machineinstrs", stdin=after)


def cases(seeds: range) -> Iterator[Case]:
    # llc cannot read the MIR that it prints for several variables in one stack slot, so these get lines only.
    programs = sorted([*PROGRAMS.glob("llvm/*.c*"), *PROGRAMS.glob("constructs/*")])
    inputs = [(path.name, path.read_text(), "-gline-tables-only") for path in programs]
    inputs += [(f"seed-{seed}.c", generate.c(seed), "-g") for seed in seeds]
    tallies: list[Future[Moves]] = []
    for name, source, debug in inputs:
        # The C++ library's headers are only there for the host, and take long to compile.
        has_headers = "#include" in source
        for target in ("x86_64",) if has_headers else ("x86_64", "aarch64"):
            for level in (("-O2", debug),) if has_headers else ((), ("-O2", debug)):
                tallies.append(Future())
                flags = (f"--target={target}-linux-gnu", *level)
                yield f"{name} {' '.join(flags)}", partial(counted, tallies[-1], name, source, flags)
    staged = generate.c(seeds.start, functions=1) + (PROGRAMS / "constructs/control.c").read_text()
    for pipeline in PIPELINES:
        yield f"stages on {pipeline}", partial(every_stage_is_clean, staged, pipeline)
    fixtures = [HERE.parent / f"core/tests/fixtures/mir/{name}.mir" for name in ("edges", "calls", "loads")]
    for path in (*sorted(HERE.parent.glob("examples/machine-sink/*.mir")), *fixtures):
        yield path.name, partial(llc_takes_the_output, path)
    # Cases start in order, so this one waits only for those that are running.
    yield "share of llc's moves", partial(most_moves_agree, tallies)
