"""Seeded C++ programs in which objects are built in every kind of place, and any constructor may throw."""

from collections.abc import Callable
from itertools import count
from random import Random

PRELUDE = """#include <cstdio>
unsigned state = %d;
int fuel = 0;
unsigned roll(unsigned sides) {
  state = state * 1103515245 + 12345;
  return (state >> 16) %% sides;
}
bool flip() { return fuel-- > 0 && roll(5) < 3; }
void risk(int id) { %s }
struct T {
  int id;
  T(int n = 0) : id(n) { risk(id); printf("+%%d ", id); }
  T(const T &other) : id(other.id + 1000) { risk(id); printf("copy%%d ", id); }
  T(T &&other) noexcept : id(other.id) { other.id = -id; printf("move%%d ", id); }
  T &operator=(const T &other) { printf("set%%d ", id = other.id); return *this; }
  ~T() { printf("-%%d ", id); }
  explicit operator bool() const { return flip(); }
};
struct Pair { T a; T b{7}; };
struct Derived : T {
  T parts[2];
  Derived(int n) : T(n) { risk(n); }
  ~Derived() { printf("~Derived "); }
};
struct View { const T &seen; int n; };
T make(int n) { T named(n); risk(n); return named; }
T pass(T value) { return value; }
int use(T value, const T &other) { risk(1); return value.id + other.id; }
"""


class Writer:
    def __init__(self, seed: int) -> None:
        self.rng, self.ids, self.throws = Random(seed), count(1), seed % 4 > 0

    def pick(self, *forms: Callable[[], str]) -> str:
        return self.rng.choice(forms)()

    def number(self, depth: int) -> str:
        if depth <= 0:
            return str(next(self.ids))
        return self.pick(
            lambda: self.number(0),
            lambda: f"{self.value(depth - 1)}.id",
            lambda: f"use({self.value(depth - 1)}, {self.value(depth - 1)})",
            lambda: f"({self.test(depth - 1)} ? {self.number(depth - 1)} : {self.number(depth - 1)})",
            lambda: f"({self.value(depth - 1)}, {self.number(depth - 1)})",
        )

    def test(self, depth: int) -> str:
        if depth <= 0:
            return "flip()"
        return self.pick(
            lambda: "flip()",
            lambda: f"bool({self.value(depth - 1)})",
            lambda: f"({self.test(depth - 1)} {self.rng.choice(('&&', '||'))} {self.value(depth - 1)})",
        )

    def value(self, depth: int) -> str:
        """An expression of the type T."""
        if depth <= 0:
            return self.rng.choice([f"T({next(self.ids)})"] * 3 + ["param"])
        return self.pick(
            lambda: f"T{{{self.number(depth - 1)}}}",
            lambda: f"make({self.number(depth - 1)})",
            lambda: f"pass({self.value(depth - 1)})",
            lambda: f"({self.test(depth - 1)} ? {self.value(depth - 1)} : {self.value(depth - 1)})",
            lambda: f"{self.pair(depth - 1)}.a",
        )

    def pair(self, depth: int) -> str:
        return f"Pair{{{', '.join(self.value(depth) for _ in range(self.rng.randint(0, 2)))}}}"

    def plain(self, exits: list[str]) -> str:
        name, depth = f"v{next(self.ids)}", self.rng.randint(0, 2)
        return self.pick(
            lambda: f"T {name} = {self.value(depth)};",
            lambda: f"const T &{name} = {self.value(depth)};",
            lambda: f"T {name}[3] = {{{self.value(depth)}, {self.number(depth)}}};",
            lambda: f"Pair {name} = {self.test(depth)} ? {self.pair(depth)} : Pair();",
            lambda: f"Derived {name}{{{self.number(depth)}}};",
            lambda: f"View {name}{{{self.value(depth)}, {self.number(depth)}}};",
            lambda: f"delete new T({self.value(depth)});",
            lambda: f"static T {name} = {self.value(depth)};",
            lambda: f"param = {self.value(depth)};",
            lambda: f'printf("(%d) ", {self.number(depth + 1)});',
            *[lambda: f"if ({self.test(depth)}) {self.rng.choice(exits)};"] * 4,
        )

    def block(self, depth: int, exits: list[str]) -> str:
        return "{\n" + "".join(self.statement(depth, exits) + "\n" for _ in range(self.rng.randint(1, 4))) + "}"

    def statement(self, depth: int, exits: list[str]) -> str:
        if depth == 0 or self.rng.random() < 0.5:
            return self.plain(exits)
        n = next(self.ids)

        def body(*more: str) -> str:
            return self.block(depth - 1, [*exits, *more])

        def loop() -> str:
            return body("break", "continue")

        thrown = (f"throw {n}", f"throw Derived({n})") if self.throws else ()
        return self.pick(
            lambda: f"if (T v{n} = {self.value(1)}; {self.test(1)}) {body(f'return v{n}')} else {body()}",
            lambda: f"while ({self.test(2)}) {loop()}",
            lambda: f"while (const T &v{n} = {self.value(1)}) {loop()}",
            lambda: f"do {loop()} while ({self.test(1)});",
            lambda: f"for (T i{n}({n}); T v{n} = {self.value(1)}; {self.value(1)}) {loop()}",
            lambda: f"for (T v{n} : Derived({n}).parts) {loop()}",
            lambda: f"switch (T v{n}({n}); roll(3)) {{\ncase 0: {body('break')}\ndefault: {body('break')}\n}}",
            lambda: f"{body(f'goto out{n}')}\nout{n}:;",
            lambda: f"try {body(*thrown)} catch (T v{n}) {body()} catch (int) {body(*['throw'] * self.throws)}",
        )


def program(seed: int) -> str:
    """One in four throws nothing."""
    writer = Writer(seed)
    risk = "if (fuel > 0 && roll(24) == 0) throw id;" if writer.throws else ""
    body = writer.block(3, ["return param", f"return {writer.value(1)}"])
    return (
        PRELUDE % (seed, risk)
        + f"T run(T param) {{\n{body}\nreturn 0;\n}}\n"
        + 'int main() {\nfor (int i = 0; i < 30; ++i) {\nfuel = 30;\ntry { run(i); } catch (...) { printf("caught"); }\nputs("");\n}\n}\n'
    )
