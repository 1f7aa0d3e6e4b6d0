"""Input that asks for too much is refused in words, within 2 GB of address space."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import shapes
from tools import EDGECASE, Case, attempt, expect, saved

NEEDS = ("prlimit",)
LIBRARY = "declare ptr @malloc(i64)\ndeclare i32 @puts(ptr)\ndeclare void @llvm.memset.p0.i64(ptr, i8, i64, i1)\n"


def repeat(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(i) + "\n" for i in range(count))


def main(body: str, top: str = "") -> str:
    return f"{LIBRARY}{top}\ndefine i32 @main() {{\nentry:\n{body}\n  ret i32 0\n}}\n"


def forever(body: str, top: str = "") -> str:
    return main(f"  br label %loop\nloop:\n{body}\n  br label %loop\nnever:", top)


def pair(ty: str, body: str) -> str:
    """`body` makes `%r` from `%x`. The target freezes that, so the two are not the same text."""
    head = f"({ty} %x, ptr %p) {{\nentry:\n{body}\n"
    return f"{LIBRARY}define {ty} @src{head}  ret {ty} %r\n}}\ndefine {ty} @tgt{head}  %f = freeze {ty} %r\n  ret {ty} %f\n}}\n"


def chain(ty: str, opcode: str, count: int) -> str:
    links = repeat(count, lambda i: f"  %v{i + 1} = {opcode} {ty} %v{i}, %x")
    return pair(ty, f"  %v0 = add {ty} %x, %x\n{links}  %r = add {ty} %v{count}, %x")


def objects(count: int, are_optional: bool) -> str:
    """Each is built and destroyed. If optional, a flag of its own remembers whether it is there."""
    slots = repeat(count, lambda i: f"  %o{i} = alloca %struct.S\n  %flag{i} = alloca i1")

    def on(i: int, name: str, test: str, work: str) -> str:
        guard = f"  %{name}{i} = {test}\n  br i1 %{name}{i}, label %do.{name}{i}, label %past.{name}{i}\n"
        guarded = f"{guard}do.{name}{i}:\n{work}\n  br label %past.{name}{i}\npast.{name}{i}:"
        return guarded if are_optional else work

    clear = repeat(count, lambda i: f"  store i1 false, ptr %flag{i}")
    build = repeat(count, lambda i: on(i, "b", "call i1 @_Z4morev()", f"  call void @_ZN1SC1Ev(ptr %o{i})\n  store i1 true, ptr %flag{i}"))
    end = repeat(count, lambda i: on(i, "d", f"load i1, ptr %flag{i}", f"  call void @_ZN1SD1Ev(ptr %o{i})"))
    top = "%struct.S = type { i8 }\ndeclare i1 @_Z4morev() nounwind\n"
    top += "declare void @_ZN1SC1Ev(ptr) nounwind\ndeclare void @_ZN1SD1Ev(ptr) nounwind\n"
    return f"{top}define void @_Z1fv() nounwind {{\nentry:\n{slots}{clear}{build}{end}  ret void\n}}\n"


def cases(seeds: range) -> Iterator[Case]:
    wide, line = "<60000 x i64>", f'@s = constant [1000 x i8] c"{"x" * 999}\\00"'
    far = "  %p = getelementptr i8, ptr {}, i64 7000000000\n  store i8 1, ptr %p"
    slot = f"  %p = alloca {wide}\n"
    programs = {
        "no end": forever(""),
        "recursion": main("  %r = call i32 @main()"),
        "recursion with wide registers": main(f"  %v = add {wide} zeroinitializer, splat (i64 1)\n  %r = call i32 @main()"),
        "many wide registers": main(repeat(5000, lambda i: f"  %v{i} = add {wide} zeroinitializer, splat (i64 {i})")),
        "many wide constants": main(slot + repeat(5000, lambda i: f"  store {wide} splat (i64 {i}), ptr %p")),
        "many long arrays": main(slot + repeat(5000, lambda i: f"  %v{i} = load [60000 x i64], ptr %p")),
        "many wide integers": main(repeat(20_000, lambda i: f"  %v{i} = sext i32 {-1 - i} to i1000000")),
        "recursion with many registers": main(repeat(3000, lambda i: f"  %v{i} = add i32 1, {i}") + "  %r = call i32 @main()"),
        "a huge slot": main("  %s = alloca [8000000000 x i8]\n" + far.format("%s")),
        "a huge global": main(far.format("@g"), "@g = global [8000000000 x i8] zeroinitializer"),
        "a huge value": main("  %v = add <100000000 x i64> zeroinitializer, zeroinitializer"),
        "small blocks": forever("  %p = call ptr @malloc(i64 0)"),
        "large blocks": forever("  %p = call ptr @malloc(i64 999999)\n  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 999999, i1 0)"),
        "slots in a loop": forever("  %p = alloca i8\n  store i8 1, ptr %p"),
        "output": forever("  %n = call i32 @puts(ptr @s)", line),
    }
    for name, text in programs.items():
        yield f"exec: {name}", partial(ends, "exec", text, ("[limit]", "[unsupported]"))

    pairs = {
        "wide products": chain("i1024", "mul", 200),
        "wider products": chain("i500000", "mul", 200),
        "long vectors": chain(wide, "udiv", 200),
        "many wide registers": pair("i8", repeat(5000, lambda i: f"  %v{i} = freeze {wide} splat (i64 {i})") + "  %r = add i8 %x, 1"),
        "a long chain": chain("i64", "udiv", 100_000),
        "a huge fill": pair("i8", "  call void @llvm.memset.p0.i64(ptr %p, i8 %x, i64 8000000000, i1 0)\n  %r = load i8, ptr %p"),
        "a loop of no end": pair("i8", "  br label %l\nl:\n  %s = alloca [9999 x i8]\n  store i8 %x, ptr %s\n  br label %l\nn:\n  %r = add i8 %x, 1"),
    }
    for name, text in pairs.items():
        yield f"compare: {name}", partial(ends, "compare", text, ("proved", "no-difference-found", "not-compared"))
    yield "compare: 200,000 instructions", partial(ends, "compare", shapes.long_pair(200_000), ("no-difference-found", "not-compared"))

    yield "check: 20,000 objects", partial(ends, "check", objects(20_000, False), ("No errors",))
    yield "check: 5,000 optional objects", partial(ends, "check", objects(5000, True), ("too many combinations",))


def ends(command: str, text: str, answers: tuple[str, ...], folder: Path) -> None:
    done = attempt("prlimit", "--as=2000000000", EDGECASE, command, saved(folder / "in.ll", text))
    said = done.stderr + done.stdout
    expect(done.returncode in (0, 1, 2) and any(answer in said for answer in answers), f"it exits {done.returncode}: {said[:300]}")
