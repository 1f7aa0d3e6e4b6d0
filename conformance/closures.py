"""Random Swift programs whose closures are called on some paths, copied, captured by others or never used.

Each token prints its end, so a capture that is released too early, too late or twice changes the output.
"""

from itertools import count
from random import Random

PRELUDE = """\
final class Token {
  let name: String
  init(_ name: String) { self.name = name }
  deinit { print("deinit", name) }
}
struct Stop: Error {}
@_silgen_name("abort") func halt() -> Never
func pass(_ body: () throws -> Void) rethrows { try body() }
func keep(_ body: @escaping () throws -> Void) -> () throws -> Void { body }
"""


def program(seed: int, functions: int = 4) -> str:
    rng, numbers = Random(seed), count()

    def block(values: list[str], closures: list[str], depth: int) -> str:
        values, closures, lines = list(values), list(closures), []
        for _ in range(rng.randint(2, 5)):
            name, bit = f"v{next(numbers)}", f"{rng.choice(['', '!'])}(bits & {1 << rng.randrange(3)} == 0)"
            kind = rng.choice(["token", "closure", "closure"] + ["use"] * 3 * bool(closures) + ["nest"] * 2 * (depth < 3))
            if kind == "token":
                lines.append(f'let {name} = Token("{name}")')
                values.append(name)
            elif kind == "closure":
                value = rng.choice(values)
                body = [f'print("{name}", {"type(of: value), [value].count" if value == "value" else value + ".name"})']
                body += [f"try {rng.choice(closures)}()"] if closures and rng.random() < 0.3 else []
                body += [f"if {bit} && bits > 5 {{ throw Stop() }}"] if rng.random() < 0.2 else []
                lines.append(f"let {name} = {{ () throws -> Void in {'; '.join(body)} }}")
                closures.append(name)
            elif kind == "use":
                uses = ["try {0}()"] * 4 + ["let {1} = {0}", "try pass({0})", "try keep({0})()", "try Optional({0})?()"]
                lines.append(rng.choice(uses).format(rng.choice(closures), name))
            else:
                start = rng.choice([f"if {bit}", f"if {bit}", "for _ in 0..<bits % 3", "if bits < 0"])
                end = "halt()" if start == "if bits < 0" else rng.choice(["", "", "return", "throw Stop()"])
                lines.append(f"{start} {{\n{block(values, closures, depth + 1)}\n{end}\n}}")
        return "\n".join(lines)

    signature = "<Value>(_ value: Value, _ bits: Int) throws"
    bodies = [f"func f{n}{signature} {{\n{block(['value'], [], 0)}\n}}\n" for n in range(functions)]
    calls = "; ".join(f'try? f{n}(Token("f{n}"), bits)' for n in range(functions))
    return f"{PRELUDE}{''.join(bodies)}@main struct Main {{ static func main() {{ for bits in 0..<8 {{ {calls} }} }} }}\n"
