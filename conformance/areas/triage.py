"""Real pass logs raise no error, and a reduced reproducer is still valid for the real tool."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import generate
from tools import EDGECASE, SWIFT, Case, attempt, expect, llvm_ir, output, saved

NEEDS = ("clang-22", "clang++-22", "opt-22", "llc-22", SWIFT)
TRIPLES = ("x86_64", "aarch64")


def module(seed: int, folder: Path, *flags: str) -> str:
    """Even seeds give C++, with exceptions."""
    name, source = ("in.c", generate.c(seed, functions=2)) if seed % 2 else ("in.cpp", generate.cpp(seed))
    return llvm_ir(saved(folder / name, source), *flags)


def is_clean(log: str) -> None:
    stages = json.loads(output(EDGECASE, "stages", "--format", "json", stdin=log))["stages"]
    banners = len(re.findall(r"\*\*\* (?:IR Dump After(?!.*(?:omitted|filtered))|SIL \w+ after)", log))
    expect(0 < banners <= len(stages), f"{len(stages)} stages for {banners} banners")
    # swiftc does free a box that a closure still holds, as the area `ownership` shows.
    findings = [found for stage in stages for found in stage["findings"] if found["code"] != "shared-box-freed"]
    alarms = [found["message"] for found in findings if found["severity"] != "note"]
    expect(not alarms, f"false alarms: {alarms[:3]}")


def sees_each_change(seed: int, folder: Path) -> None:
    """What `-print-changed` calls a change is one in the log of `-print-after-all`, also after a loop pass."""
    ir = llvm_ir(saved(folder / "in.c", generate.c(seed, functions=1)))

    def stages(flag: str) -> list[dict[str, object]]:
        log = attempt("opt-22", "-O2", flag, "-filter-print-funcs=f0", "-disable-output", stdin=ir).stderr
        found = json.loads(output(EDGECASE, "stages", "--format", "json", stdin=log))["stages"]
        return [stage for stage in found if stage["function"] == "f0" and stage["pass"] != "start"]

    seen = Counter(stage["pass"] for stage in stages("-print-after-all") if stage["changed"])
    missed = Counter(stage["pass"] for stage in stages("-print-changed") if stage["changed"]) - seen
    expect(not missed, f"no change is seen after {list(missed)}")


def reads_llvm_log(seed: int, command: tuple[str, ...], folder: Path) -> None:
    ir = llvm_ir(saved(folder / "in.c", generate.c(seed, functions=1)), "-g")
    is_clean(attempt(*command, "-filter-print-funcs=f0", "-o", "/dev/null", stdin=ir).stderr)


def reads_swift_log(seed: int, _: Path) -> None:
    done = attempt(SWIFT, "frontend", "-emit-sil", "-o", "/dev/null", "-Xllvm", "-sil-print-all", stdin=generate.swift(3 * seed + 1))
    is_clean(done.stderr + done.stdout)


def reduced(text: str, code: str, folder: Path) -> str:
    small = output(EDGECASE, "reduce", "--finding", code, saved(folder / "large", text))
    expect(f"[{code}]" in attempt(EDGECASE, "check", saved(folder / "small", small)).stdout, "the finding is gone")
    expect(len(small.splitlines()) <= 60, f"{len(small.splitlines())} lines are left")
    return small


def spoiled(text: str, pattern: str, replacement: str, seed: int) -> str:
    """`text` with one match replaced."""
    matches = list(re.finditer(pattern, text, re.M))
    expect(matches, "there is nothing to spoil")
    match = random.Random(seed).choice(matches)
    return text[: match.start()] + match.expand(replacement) + text[match.end() :]


def reduces_ir(seed: int, folder: Path) -> None:
    ir = spoiled(module(seed, folder, "-g", *["-O2"] * (seed % 3 == 0)), r"^(  (?!#dbg)(?!.* = phi).* i32 (?:noundef )?)%\d+", r"\1%lost", seed)
    small = reduced(ir, "undefined-value", folder)
    output("opt-22", "-passes=verify", "-disable-output", stdin=small.replace("%lost", "poison"))


def reduces_mir(seed: int, triple: str, folder: Path) -> None:
    ir = re.sub(r'"(target-cpu|target-features|tune-cpu)"="[^"]*"', "", module(seed, folder, "-g"))
    mir = output("llc-22", f"-mtriple={triple}", "-stop-before=machine-sink", "-o", "-", stdin=ir)
    small = reduced(spoiled(mir, r"(%\d+:(gp?r32) = COPY )(?:%\d+|\$\w+)(?=,|$)", r"\1%99999:\2", seed), "undefined-value", folder)
    valid = small.replace("COPY %99999", "COPY undef %99999")
    output("llc-22", f"-mtriple={triple}", "-x", "mir", "-run-pass=none", "-verify-machineinstrs", "-o", "-", stdin=valid)


def reduces_sil(seed: int, folder: Path) -> None:
    sil = output(SWIFT, "frontend", "-emit-silgen", stdin=generate.swift(3 * seed + 1))
    small = reduced(spoiled(sil, r"^  destroy_value .*\n(?!  unreachable)", "", seed), "leak", folder)
    complaint = attempt(SWIFT, "sil-opt", stdin=small).stderr
    expect(re.search("leak|not consumed|without any lifetime ending", complaint, re.I), f"sil-opt says: {complaint[:300]}")


def cases(seeds: range) -> Iterator[Case]:
    logs = [(tool, *level, flag) for tool, *level in (("opt-22", "-O2"), ("llc-22",)) for flag in ("-print-after-all", "-print-changed")]
    logs += [("opt-22", "-O1", "-print-changed=diff"), ("opt-22", "-O1", "-print-before-all", "-print-after-all", "-print-pass-numbers")]
    for seed in seeds[:2]:
        for command in logs:
            yield f"log of {' '.join(command)}, seed {seed}", partial(reads_llvm_log, seed, command)
        yield f"changes in a log, seed {seed}", partial(sees_each_change, seed)
        yield f"log of Swift, seed {seed}", partial(reads_swift_log, seed)
    for seed in seeds:
        yield f"reduced IR, seed {seed}", partial(reduces_ir, seed)
        yield f"reduced MIR, seed {seed}", partial(reduces_mir, seed, TRIPLES[seed // 2 % 2])
        yield f"reduced SIL, seed {seed}", partial(reduces_sil, seed)
