"""Calling edgecase and the compilers that it is compared with."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "programs"
SWIFT = HERE / "swift"
EDGECASE = Path(os.environ.get("EDGECASE", HERE.parent / "target/release/edgecase")).resolve()

Case = tuple[str, Callable[[Path], None]]


class Mismatch(Exception):
    """Edgecase and a real compiler disagree."""


def missing(tool: str | Path) -> str | None:
    """What to do if the tool is not there."""
    if tool == SWIFT:
        there = attempt(SWIFT, "frontend", "-typecheck").returncode == 0
        return None if there else "Swift is missing: run `conformance/swift install` as root on Debian"
    advice = "install Rust" if tool == "rustc" else "on Debian, `apt-get install clang-22 llvm-22 llvm-22-tools graphviz time`"
    return None if shutil.which(tool) else f"{tool} is missing: {advice}"


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Mismatch(otherwise)


def attempt(*command: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", timeout=300)
    except subprocess.TimeoutExpired:
        raise Mismatch(f"{Path(command[0]).name} did not finish") from None


def output(*command: str | Path, stdin: str = "") -> str:
    """What a command prints. It has to succeed, which for edgecase means that it found no error."""
    done = attempt(*command, stdin=stdin)
    expect(done.returncode == 0, f"{Path(command[0]).name} exited {done.returncode}: {done.stderr[:400]}")
    return done.stdout


def saved(path: Path, text: str) -> Path:
    path.write_text(text)
    return path


def printed_by(program: Path, *flags: str) -> str:
    """Builds anything that clang takes, and runs it."""
    output("clang++-22", "-w", *flags, program, "-o", program.with_suffix(".exe"))
    return output(program.with_suffix(".exe"))


def llvm_ir(source: Path, *flags: str) -> str:
    """Without an -O flag, the program in SSA form and otherwise unoptimized, which leaves most to sink."""
    is_optimized = any(flag.startswith("-O") for flag in flags)
    if source.suffix == ".rs":
        rustc = ("rustc", "--edition=2021", "--crate-name=demo", "-g", f"-Copt-level={2 if is_optimized else 0}")
        # Even the standard output goes through a file, whose name is the same for cases that run side by side.
        with tempfile.TemporaryDirectory() as own:
            return output(*rustc, "--emit=llvm-ir=-", "--out-dir", own, source)
    clang = ("clang++-22" if source.suffix == ".cpp" else "clang-22", "-w", "-S", "-emit-llvm", "-o", "-", *flags)
    if is_optimized:
        return output(*clang, source)
    raw = output(*clang, "-O1", "-Xclang", "-disable-llvm-passes", source)
    return output("opt-22", "-S", "-passes=sroa", stdin=raw)
