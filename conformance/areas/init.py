"""definite-init: sil-opt verifies the output, Swift compiles it, and it prints what it should."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import generate
from sil import silgen, without_operand_types
from tools import EDGECASE, PROGRAMS, SWIFT, Case, attempt, expect, output, saved

NEEDS = (SWIFT,)
INIT = PROGRAMS / "init"


def lowered(source: str) -> str:
    """Lowering removes the markers, so that Swift's own pass cannot repair what ours has missed."""
    raw = silgen(source)
    expect(output(EDGECASE, "run", stdin=raw) == raw, "it does not print back byte for byte")
    ours = output(EDGECASE, "run", "-p", "definite-init", stdin=raw)
    expect(output(EDGECASE, "run", "-p", "definite-init", stdin=ours) == ours, "a second run changes it again")
    untyped = output(EDGECASE, "run", "-p", "definite-init", stdin=without_operand_types(raw))
    expect(without_operand_types(untyped) == without_operand_types(ours), "without operand types it does something else")
    return output(SWIFT, "sil-opt", "-raw-sil-inst-lowering", stdin=ours)


def prints(source: str, expected: str, folder: Path) -> None:
    printed = output(SWIFT, "run", saved(folder / "ours.sil", lowered(source)))
    expect(printed == expected, "the program prints something else")


def runs_right(path: Path, folder: Path) -> None:
    """Where Swift 6.0.3 miscompiles a program, the right output stands beside it."""
    right = path.with_suffix(".out")
    prints(path.read_text(), right.read_text() if right.exists() else output(SWIFT, "run", path), folder)


def frees_alike(source: str, _: Path) -> None:
    """Swift cannot build a subclass from printed SIL, so this is verified but not run."""
    theirs = output(SWIFT, "frontend", "-emit-sil", stdin=source)
    ours = lowered(source)
    expect(("dealloc_partial_ref" in ours) == ("dealloc_partial_ref" in theirs), "only one frees a partly built object")


def rejected_by_swift(source: str) -> set[int]:
    complaints = attempt(SWIFT, "frontend", "-emit-sil", "-sil-verify-none", stdin=source).stderr
    return {int(line) for line in re.findall(r"^<stdin>:(\d+):\d+: error", complaints, re.M)}


def rejected_by_us(source: str) -> set[int]:
    """The lines of `source` that the instructions with errors come from."""
    raw = silgen(source, "-Xllvm", "-sil-print-debuginfo")
    report = json.loads(attempt(EDGECASE, "check", "--format", "json", stdin=raw).stdout)
    lines = raw.split("\n")

    def origin(line: int) -> int:
        places = (re.search(r'loc (?:\* )?"<stdin>":([1-9]\d*)', text) for text in reversed(lines[:line]))
        return next(int(place[1]) for place in places if place)

    return {origin(finding["line"]) for finding in report["findings"] if finding["severity"] == "error"}


def same_verdicts(source: str, _: Path) -> None:
    ours, theirs = rejected_by_us(source), rejected_by_swift(source)
    expect(theirs, "Swift rejects nothing")
    expect(ours == theirs, f"only we reject lines {sorted(ours - theirs)}, only Swift {sorted(theirs - ours)}")


def generated(source: str, folder: Path) -> None:
    """Swift miscompiles some of these, so a twin with optionals says what is right."""
    if theirs := rejected_by_swift(source):
        ours = rejected_by_us(source)
        expect(ours and ours <= theirs, f"we reject lines {sorted(ours)}, Swift {sorted(theirs)}")
    else:
        prints(source, output(SWIFT, "run", saved(folder / "twin.swift", generate.with_optionals(source))), folder)


def raises_no_alarm(source: str, _: Path) -> None:
    """`output` fails on an error. The dumps are those after each of Swift's own passes."""
    raw = silgen(source)
    output(EDGECASE, "check", stdin=raw)
    output(EDGECASE, "check", "-p", "definite-init,sil-combine", stdin=raw)
    dumps = attempt(SWIFT, "frontend", "-emit-sil", "-Xllvm", "-sil-print-all", stdin=source).stderr
    output(EDGECASE, "check", stdin=dumps)


def switch_breaks_the_borrow(_: Path) -> None:
    raw = silgen((INIT / "run/boxed-one-branch.swift").read_text())
    done = attempt(EDGECASE, "run", "-p", "definite-init", "--bug", "early-end-borrow", stdin=raw)
    expect("[use-outside-borrow]" in done.stderr, "our checker does not see the bug")
    expect("outside of lifetime" in attempt(SWIFT, "sil-opt", stdin=done.stdout).stderr, "sil-opt does not see the bug")


def cases(seeds: range) -> Iterator[Case]:
    yield "early-end-borrow", switch_breaks_the_borrow
    yield "accepted.swift", partial(raises_no_alarm, (INIT / "accepted.swift").read_text())
    for path in sorted(INIT.glob("verdicts*.swift")):
        yield path.name, partial(same_verdicts, path.read_text())
    for path in sorted(INIT.glob("run/*.swift")):
        yield path.name, partial(runs_right, path)
    for path in sorted(INIT.glob("subclass/*.swift")):
        yield path.name, partial(frees_alike, path.read_text())
    for seed in seeds:
        yield f"seed {seed}", partial(generated, generate.swift(seed))
