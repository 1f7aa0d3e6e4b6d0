"""Dominators and frontiers are those of opt. mem2reg gives valid IR that prints the same, with no more PHIs than opt's."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import generate
from tools import EDGECASE, PROGRAMS, Case, attempt, expect, llvm_ir, output, printed_by, saved

NEEDS = ("clang-22", "clang++-22", "opt-22")
UNOPTIMIZED = ("-O0", "-Xclang", "-disable-O0-optnone")
FORMS = ((*UNOPTIMIZED, "-g"), ("-O1", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names"))


def printed_for_each_function(module: Path, analysis: str) -> dict[str, str]:
    printed = attempt("opt-22", "-disable-output", f"-passes=print<{analysis}>", module).stderr
    return dict(re.findall(r"for function: (\S+)\n(.*?)(?=^\w+ for function|\Z)", printed, re.M | re.S))


def dominators(tree: str) -> dict[str, str]:
    """Each block stands under its dominator, with its depth in brackets."""
    above: list[str] = []
    found = {}
    for depth, name in re.findall(r"^ *\[(\d+)\] %(\S+)", tree, re.M):
        above[int(depth) - 1 :] = [name]
        if len(above) > 1:
            found[name] = above[-2]
    return found


def frontiers(listing: str) -> dict[str, set[str]]:
    rows = re.findall(r"DomFrontier for BB %(\S+) is:(.*)", listing)
    return {name: set(re.findall(r"%(\S+)", frontier)) for name, frontier in rows if frontier.strip()}


def agrees_on_dominance(name: str, source: str, flags: tuple[str, ...], folder: Path) -> None:
    module = saved(folder / "in.ll", llvm_ir(saved(folder / name, source), *flags))
    trees, listings = (printed_for_each_function(module, analysis) for analysis in ("domtree", "domfrontier"))
    ours = json.loads(output(EDGECASE, "analyze", "dominators", "--format", "json", module))["functions"]
    expect({each["function"] for each in ours} == set(trees) != set(), "opt has other functions")
    for each in ours:
        function, blocks = each["function"], each["blocks"]
        tree = {block["name"]: block["dominator"] for block in blocks if block["dominator"]}
        expect(tree == dominators(trees[function]), f"the tree of {function} is another")
        frontier = {block["name"]: set(block["frontier"]) for block in blocks if block["frontier"]}
        expect(frontier == frontiers(listings[function]), f"the frontiers of {function} are others")


def counts(module: str, opcode: str) -> list[int]:
    return [body.count(f" = {opcode} ") for body in re.findall(r"^define .*?^}$", module, re.M | re.S)]


def promotes_soundly(name: str, source: str, flags: tuple[str, ...], folder: Path) -> None:
    before = saved(folder / "before.ll", llvm_ir(saved(folder / name, source), *flags))
    ours = saved(folder / "after.ll", output(EDGECASE, "run", "-p", "mem2reg", before))
    output("opt-22", "-disable-output", "-passes=verify", ours)
    theirs = output("opt-22", "-S", "-passes=mem2reg", before)
    for opcode in ("alloca", "phi"):
        pairs = list(zip(counts(ours.read_text(), opcode), counts(theirs, opcode), strict=True))
        more = [(number, *pair) for number, pair in enumerate(pairs) if pair[0] > pair[1]]
        expect(not more, f"more of `{opcode}` than opt, as (function, ours, its): {more[:3]}")
    expect(printed_by(ours) == printed_by(before), "the program prints something else")


def cases(seeds: range) -> Iterator[Case]:
    sources = {path.name: path.read_text() for path in sorted((PROGRAMS / "llvm").glob("*.c*"))}
    for seed in seeds:
        sources |= {f"seed-{seed}.c": generate.c(seed), f"seed-{seed}.cpp": generate.cpp(seed)}
    for number, (name, source) in enumerate(sources.items()):
        level = ("-O2",) if number % 2 else UNOPTIMIZED
        yield f"dominance in {name} {level[0]}", partial(agrees_on_dominance, name, source, level)
        for flags in FORMS:
            yield f"mem2reg on {name} {flags[0]}", partial(promotes_soundly, name, source, flags)
