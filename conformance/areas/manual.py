"""The commands in the manual that start with a compiler or install the command. `cargo test --test manual` runs the others."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from shutil import which

from tools import EDGECASE, HERE, Case, attempt, expect, output

COMPILERS = ("clang", "clang++", "opt")
NEEDS = tuple(f"{name}-22" for name in COMPILERS)


def runs(line: str, folder: Path) -> None:
    for name in COMPILERS:
        (folder / name).symlink_to(str(which(f"{name}-22")))
    (folder / "edgecase").symlink_to(EDGECASE)
    done = attempt("env", "-C", HERE.parent, f"PATH={folder}:{os.environ['PATH']}", "sh", "-c", line)
    expect(done.returncode in (0, 1) and done.stdout, f"it exits {done.returncode}: {done.stderr[:300]}")


def installs(line: str, folder: Path) -> None:
    output("env", "-C", HERE.parent, *line.split(), "--root", folder)
    said = output("env", "-C", folder, "bin/edgecase", "check", stdin="define void @f() {\n  ret void\n}\n")
    expect("No errors" in said, f"the installed command says {said!r}")


def cases(seeds: range) -> Iterator[Case]:
    for page in [HERE.parent / "README.md", *sorted(HERE.parent.glob("docs/*.md"))]:
        for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
            for line in block.splitlines():
                if line.partition(" ")[0] in COMPILERS:
                    yield f"{page.name}: {line}", partial(runs, line)
                elif line.startswith("cargo install"):
                    yield f"{page.name}: {line}", partial(installs, line)
