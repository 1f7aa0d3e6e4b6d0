"""What LLVM IR means: `exec` prints what native code prints, and `stages` blames a wrong fold but no real pass."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import generate
from tools import EDGECASE, PROGRAMS, Case, attempt, expect, llvm_ir, output, printed_by, saved

NEEDS = ("clang-22", "clang++-22", "opt-22")
PASSES = ("early-cse", "simplifycfg", "reassociate", "gvn")
WRONG_FOLDS = {"icmp eq": "icmp ne", "= add ": "= sub ", "= xor ": "= or ", "= lshr ": "= shl "}


def runs_alike(name: str, source: str, level: str, folder: Path) -> None:
    module = saved(folder / "in.ll", llvm_ir(saved(folder / name, source), level))
    expect(output(EDGECASE, "exec", module) == printed_by(module), "it prints something else than native code")


def stages(log: str) -> list[dict[str, Any]]:
    return list(json.loads(attempt(EDGECASE, "stages", "--format", "json", stdin=log).stdout)["stages"])


def blames_no_pass(name: str, source: str, folder: Path) -> None:
    flags = ("-w", "-O2", "-S", "-emit-llvm", "-mllvm", "-print-changed", "-o", "/dev/null")
    found = stages(attempt("clang-22", *flags, saved(folder / name, source)).stderr)
    blamed = [(stage["pass"], stage["function"]) for stage in found if stage["errors"]]
    expect(not blamed, f"these are blamed: {blamed[:3]}")
    expect(any(stage["verdict"] in ("proved", "no-difference-found") for stage in found), "no stage is compared")


def accepts_the_pipeline(path: Path, folder: Path) -> None:
    """Whole modules, so that callees are inlined, and declarations gain what LLVM knows of them."""
    before = saved(folder / "before.ll", llvm_ir(path, "-std=c++20", "-O2", "-Xclang", "-disable-llvm-passes"))
    after = saved(folder / "after.ll", output("opt-22", "-S", "-O2", before))
    found = json.loads(attempt(EDGECASE, "compare", "--format", "json", before, after).stdout)["comparisons"]
    alarms = [each["function"] for each in found if each["verdict"] == "differs"]
    expect(not alarms, f"these differ: {alarms[:3]}")
    expect(any(each["verdict"] != "not-compared" for each in found), "no function is compared")


def with_wrong_fold(module: str, body: str, random: Random, folder: Path) -> str:
    """`body` with one instruction changed, so that the program prints something else."""
    expected = printed_by(saved(folder / "right.ll", module))
    sites = [(found.start(), old) for old in WRONG_FOLDS for found in re.finditer(f"{old}(?!n[su]w|exact)", body)]
    for at, old in random.sample(sites, len(sites)):
        wrong = body[:at] + WRONG_FOLDS[old] + body[at + len(old) :]
        output("clang-22", "-w", saved(folder / "wrong.ll", module.replace(body, wrong)), "-o", folder / "wrong")
        done = attempt("timeout", "2", folder / "wrong")
        if done.returncode == 0 and done.stdout != expected:
            return wrong
    raise AssertionError("no fold changes the output")


def blames_planted_fault(seed: int, folder: Path) -> None:
    def function(module: str) -> str:
        return str(re.findall(r"^define [^\n]*@f0\(.*?^}\n", module, re.M | re.S)[0])

    random, module = Random(seed), llvm_ir(saved(folder / "in.c", generate.c(seed, 1, 4)))
    guilty, log = random.choice(PASSES), f"; *** IR Dump After sroa on f0 ***\n{function(module)}"
    for name in PASSES:
        module = output("opt-22", "-S", f"-passes={name}", stdin=module)
        if name == guilty:
            module = module.replace(function(module), with_wrong_fold(module, function(module), random, folder))
        log += f"; *** IR Dump After {name} on f0 ***\n{function(module)}"
    blamed = [stage["pass"] for stage in stages(saved(folder / "planted.log", log).read_text()) if stage["errors"]]
    expect(blamed == [guilty], f"{guilty} is guilty, and {blamed} are blamed")


def cases(seeds: range) -> Iterator[Case]:
    in_c = {path.name: path.read_text() for path in sorted((PROGRAMS / "llvm").glob("*.c"))}
    in_c |= {f"seed-{seed}.c": generate.c(seed) for seed in seeds}
    for name, source in {**in_c, **{f"seed-{seed}.cpp": generate.cpp(seed) for seed in seeds}}.items():
        for level in ("-O0", "-O2"):
            yield f"running {name} {level}", partial(runs_alike, name, source, level)
    for name, source in in_c.items():
        yield f"the log of {name}", partial(blames_no_pass, name, source)
    for name in ("llvm/expression-tree.cpp", "cpp/tracer.cpp"):
        yield f"{name} before and after -O2", partial(accepts_the_pipeline, PROGRAMS / name)
    for seed in seeds:
        yield f"a planted fault, seed {seed}", partial(blames_planted_fault, seed)
