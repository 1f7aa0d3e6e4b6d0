"""Input of any size for each pass: `functions` functions, each a chain of `links` branches."""

from collections.abc import Callable

Shape = Callable[[int, int], str]


def llvm(functions: int, links: int) -> str:
    body = "".join(
        f"""h{i}:
  %x{i} = mul i32 %n, {i}
  %y{i} = load i32, ptr %p
  br i1 %c, label %t{i}, label %j{i}
t{i}:
  call void @use(i32 %y{i})
  br label %j{i}
j{i}:
  %v{i} = phi i32 [ %x{i}, %h{i} ], [ 0, %t{i} ]
  store i32 %v{i}, ptr %p
  br i1 %c, label %h{i + 1}, label %h{i}
"""
        for i in range(links)
    )
    head = "(i32 %n, i1 %c, ptr %p) {\nentry:\n  br label %h0\n"
    return "".join(f"define void @f{f}{head}{body}h{links}:\n  ret void\n}}\n" for f in range(functions))


def mir(functions: int, links: int) -> str:
    body = "".join(
        f"""  bb.{2 * i + 1}:
    successors: %bb.{2 * i + 2}, %bb.{2 * i + 3}
    %{i + 2}:gr32 = IMUL32rr %0, %0, implicit-def dead $eflags
    TEST32rr %0, %0, implicit-def $eflags
    JCC_1 %bb.{2 * i + 3}, 4, implicit $eflags
  bb.{2 * i + 2}:
    successors: %bb.{2 * i + 3}
    MOV32mr %1, 1, $noreg, 0, $noreg, %{i + 2} :: (store (s32))
"""
        for i in range(links)
    )
    head = "body: |\n  bb.0:\n    successors: %bb.1\n    liveins: $edi, $rsi\n    %0:gr32 = COPY $edi\n    %1:gr64 = COPY $rsi\n"
    return "".join(f"---\nname: f{f}\n{head}{body}  bb.{2 * links + 1}:\n    RET 0\n...\n" for f in range(functions))


def cpp(functions: int, links: int) -> str:
    body = "  while (more()) { Guard a; if (more()) break; Guard b; if (more()) continue; if (more()) return; }\n" * links
    head = "struct Guard { Guard(); ~Guard(); };\nbool more();\n"
    return head + "".join(f"void f{f}() {{\n  Guard outer;\n{body}}}\n" for f in range(functions))


def raw_sil(functions: int, links: int) -> str:
    body = "".join(
        f"""  %new{i} = alloc_stack $Res, var, name "r{i}"
  %r{i} = mark_uninitialized [var] %new{i} : $*Res
  cond_br %c, bb{3 * i + 1}, bb{3 * i + 2}
bb{3 * i + 1}:
  %copy{i} = copy_value %a : $Res
  assign %copy{i} to %r{i} : $*Res
  br bb{3 * i + 3}
bb{3 * i + 2}:
  br bb{3 * i + 3}
bb{3 * i + 3}:
  destroy_addr %r{i} : $*Res
  dealloc_stack %new{i} : $*Res
"""
        for i in range(links)
    )
    return sil("raw", "[ossa] ", "@guaranteed ", body, functions)


def canonical_sil(functions: int, links: int) -> str:
    body = "".join(
        f"""  %pair{i} = tuple (%a : $Res, %c : $Builtin.Int1)
  %first{i} = tuple_extract %pair{i} : $(Res, Builtin.Int1), 0
  strong_retain %first{i} : $Res
  strong_release %a : $Res
  cond_br %c, bb{3 * i + 1}, bb{3 * i + 2}
bb{3 * i + 1}:
  br bb{3 * i + 3}
bb{3 * i + 2}:
  br bb{3 * i + 3}
bb{3 * i + 3}:
"""
        for i in range(links)
    )
    return sil("canonical", "", "", body, functions)


def sil(stage: str, form: str, ownership: str, body: str, functions: int) -> str:
    head = f": $(Builtin.Int1, @guaranteed Res) -> () {{\nbb0(%c : $Builtin.Int1, %a : {ownership}$Res):\n"
    tail = "  %none = tuple ()\n  return %none : $()\n}\n"
    definitions = "".join(f"sil {form}@f{f} {head}{body}{tail}" for f in range(functions))
    return f"sil_stage {stage}\nimport Builtin\nclass Res {{}}\n{definitions}"


def live_values(count: int) -> str:
    """SIL in which all values are alive at once, and the one in the middle leaks."""
    made = "".join(f"  %v{i} = copy_value %a : $Res\n" for i in range(count))
    destroyed = "".join(f"  destroy_value %v{i} : $Res\n" for i in range(count) if i != count // 2)
    return sil("canonical", "[ossa] ", "@guaranteed ", made + destroyed, 1)


def many_exits(count: int) -> str:
    """LLVM IR in which every block may leave for one PHI, and the last uses a value that is not defined."""
    ways = ("label %exit, label %b{}", "label %b{}, label %exit")
    blocks = "".join(
        f"b{i}:\n  %c{i} = icmp eq i32 %n, {i}\n  br i1 %c{i}, {ways[i % 3 == 0].format(i + 1)}\n" for i in range(count)
    )
    entries = ", ".join(f"[ {i}, %b{i} ]" for i in range(count + 1))
    last = f"b{count}:\n  %x = add i32 %n, %lost\n  br label %exit\n"
    return f"define i32 @f0(i32 %n) {{\n{blocks}{last}exit:\n  %r = phi i32 {entries}\n  ret i32 %r\n}}\n"


def wide_sil(functions: int, links: int) -> str:
    """A `switch_enum` with `links` cases, each of which wraps its payload again."""
    cases = "".join(f"  case c{i}(Builtin.Int64)\n" for i in range(links))
    arms = "".join(f", case #E.c{i}!enumelt: bb{i + 1}" for i in range(links))
    body = "".join(
        f"bb{i + 1}(%p{i} : $Builtin.Int64):\n"
        f"  %e{i} = enum $E, #E.c{i}!enumelt, %p{i} : $Builtin.Int64\n"
        f"  br done(%e{i} : $E)\n"
        for i in range(links)
    )
    head = f": $@convention(thin) (E) -> E {{\nbb0(%e : $E):\n  switch_enum %e : $E{arms}\n"
    definitions = "".join(f"sil [ossa] @f{f} {head}{body}done(%r : $E):\n  return %r : $E\n}}\n" for f in range(functions))
    return f"sil_stage canonical\nimport Builtin\nenum E {{\n{cases}}}\n{definitions}"


def counting(turns: int) -> str:
    return f"""define i32 @main() {{
entry:
  %slot = alloca i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %slot
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, {turns}
  br i1 %more, label %loop, label %exit
exit:
  ret i32 0
}}
"""


def long_pair(links: int) -> str:
    def function(name: str, doubling: str) -> str:
        body = "".join(f"  %y{i} = {doubling.format(i)}\n  %x{i + 1} = xor i32 %y{i}, %k\n" for i in range(links // 2))
        return f"define i32 @{name}(i32 noundef %x0, i32 noundef %k) {{\n{body}  ret i32 %x{links // 2}\n}}\n"

    return function("src", "mul i32 %x{}, 2") + function("tgt", "shl i32 %x{}, 1")
