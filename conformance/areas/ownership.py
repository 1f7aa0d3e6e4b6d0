"""The ownership checker: no error on the standard library, and sil-opt's verdict on damaged SIL."""

import json
import random
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sil import silgen, without_operand_types
from tools import EDGECASE, PROGRAMS, SWIFT, Case, attempt, expect, output, saved

NEEDS = (SWIFT,)
ENDS = ("destroy_value", "end_borrow", "destroy_addr", "dealloc_stack")


def judges_the_standard_library(folder: Path) -> None:
    text = output(SWIFT, "module", "Swift")
    path = saved(folder / "Swift.sil", text)
    expect(output(EDGECASE, "run", path) == text, "it does not print back byte for byte")
    findings = json.loads(output(EDGECASE, "check", "--format", "json", path))["findings"]
    functions = len(re.findall(r"^sil .*\{\n(?:\[.*\n|// .*\n)*bb0", text, re.M))
    judged = functions - len({finding["function"] for finding in findings if finding["code"] == "not-checked"})
    print(f"ownership: {judged} of the standard library's {functions} functions are judged without a note")
    expect(judged >= 0.95 * functions, "that is less than 95%")


def damaged(text: str, op: str, rng: random.Random) -> str | None:
    """`text` with one `op` dropped, doubled, or moved up by a few lines."""
    lines = text.split("\n")
    # sil-opt takes any enum in memory for one that needs no destroy, and so misses real leaks.
    enums = "|".join(["Optional", *re.findall(r"\benum (\w+)", text)])
    places = [at for at, line in enumerate(lines) if re.match(rf"  {op} (?!.*\$\*({enums})\b)", line)]
    if not places:
        return None
    at = to = rng.choice(places)
    line = lines.pop(at)
    while at - to < 3 and lines[to - 1].startswith("  ") and line.split()[1] not in re.findall(r"%\d+", lines[to - 1].split(" = ")[0]):
        to -= 1
    lines[to:to] = rng.choice([[], [line], [line, line]])
    return "\n".join(lines)


def same_verdicts(path: Path, seed: int, folder: Path) -> None:
    raw = silgen(path.read_text())
    for op in ENDS:
        if mutant := damaged(raw, op, random.Random(f"{seed} {path.name} {op}")):
            is_broken = attempt(SWIFT, "sil-opt", stdin=mutant).returncode != 0
            for text in (mutant, without_operand_types(mutant)):
                done = attempt(EDGECASE, "check", saved(folder / "mutant.sil", text))
                # sil-opt can miss a slot that is left on the stack on only one way into a block.
                is_ahead = mutant.count(op) < raw.count(op) and "is on the stack when" in done.stdout
                verdict = f"sil-opt {'rejects' if is_broken else 'accepts'} a changed {op}, and we exit {done.returncode}"
                expect(done.returncode == (is_broken or is_ahead), verdict)


def warns_of_swifts_own_output(stage: tuple[str, ...], _: Path) -> None:
    source = (PROGRAMS / "init/run/beyond-box-outlives-scope.swift").read_text()
    raw = silgen(source)
    theirs = output(SWIFT, *stage, stdin=raw if stage[0] == "sil-opt" else source)
    expect("[shared-box-freed]" in output(EDGECASE, "check", stdin=theirs), "there is no warning")
    expect("[shared-box-freed]" not in output(EDGECASE, "check", "-p", "definite-init", stdin=raw), "ours has it too")


def cases(seeds: range) -> Iterator[Case]:
    yield "the standard library", judges_the_standard_library
    for stage in (("sil-opt", "-definite-init"), ("frontend", "-emit-sil")):
        yield f"shared box after {stage[1]}", partial(warns_of_swifts_own_output, stage)
    for path in sorted((PROGRAMS / "init/run").glob("*.swift")):
        yield f"{path.name}, seed {seeds.start}", partial(same_verdicts, path, seeds.start)
