"""sil-combine: sil-opt verifies the output, and the program prints what it did before."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import closures
from tools import EDGECASE, HERE, PROGRAMS, SWIFT, Case, expect, output, saved

NEEDS = (SWIFT,)
RULES = HERE.parent / "core/tests/fixtures/combine/rules"
REPORT = HERE.parent / "examples/sil-combine/builder-erases.sil"


def sil_opt(sil: str, *flags: str) -> str:
    return output(SWIFT, "sil-opt", *flags, stdin=sil)


def combined(sil: str, passes: str = "sil-combine") -> str:
    after = output(EDGECASE, "run", "-p", passes, stdin=sil)
    sil_opt(after)
    expect(output(EDGECASE, "run", "-p", "sil-combine", stdin=after) == after, "a second run changes it again")
    return after


def inlined(raw: str) -> str:
    """Gives most rules something to do. Variables go, as Swift cannot read inlined ones without their scopes."""
    sil = sil_opt(sil_opt(raw, "-diagnostics"), "-opt-mode=speed", "-inline", "-mem2reg")
    return re.sub(r"^  debug_value .*\n|(= alloc_(?:stack|box) .*?), (?:let|var)\b.*", r"\1", sil, flags=re.M)


def behaves_alike(source: str, folder: Path) -> None:
    raw = output(SWIFT, "frontend", "-emit-silgen", stdin=source)
    canonical = output(SWIFT, "frontend", "-emit-sil", "-Onone", stdin=source)
    results = {
        "raw": sil_opt(combined(raw, "definite-init,sil-combine"), "-raw-sil-inst-lowering"),
        "canonical": combined(canonical),
    }
    expected = output(SWIFT, "run", saved(folder / "source.swift", source))
    for stage, sil in results.items():
        printed = output(SWIFT, "run", saved(folder / f"{stage}.sil", sil))
        expect(printed == expected, f"from {stage} SIL, the program prints something else")
    ours, theirs = (sil.count("= partial_apply ") for sil in (results["canonical"], sil_opt(canonical, "-sil-combine")))
    expect(ours <= theirs, f"{ours} closures are left, and sil-opt leaves {theirs}")
    with_ownership = inlined(raw)
    combined(with_ownership)
    combined(sil_opt(with_ownership, "-ownership-model-eliminator"))


def verifies(path: Path, _: Path) -> None:
    sil_opt(path.read_text())
    combined(path.read_text())


def agrees_on_the_report(_: Path) -> None:
    sil = REPORT.read_text()
    expect(sil_opt(combined(sil)) == sil_opt(sil_opt(sil, "-sil-combine")), "sil-opt's result differs")


def cases(seeds: range) -> Iterator[Case]:
    yield REPORT.name, agrees_on_the_report
    for path in sorted(RULES.glob("*.sil")):
        yield path.name, partial(verifies, path)
    for path in sorted((PROGRAMS / "combine").iterdir()):
        yield path.name, partial(behaves_alike, path.read_text())
    for seed in seeds:
        yield f"seed {seed}", partial(behaves_alike, closures.program(seed))
