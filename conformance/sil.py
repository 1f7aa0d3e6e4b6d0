"""Making SIL with Swift, and respelling it."""

import re

from tools import SWIFT, output

OPERAND = re.compile(r"(?:%\d+|undef)( : \$)")
TYPE_TOKEN = re.compile(r'->|"[^"]*"|[(<\[{]|[)>\]}]|,| (?:to|on|with|in|of|as|from|:|//) ')


def silgen(source: str, *flags: str) -> str:
    return output(SWIFT, "frontend", "-emit-silgen", *flags, stdin=source)


def type_end(line: str, start: int) -> int:
    depth = 0
    for token in TYPE_TOKEN.finditer(line, start):
        if token[0] in "(<[{":
            depth += 1
        elif depth and token[0] in ")>]}":
            depth -= 1
        elif not depth and token[0] != "->" and not token[0].startswith('"'):
            return token.start()
    return len(line)


def without_operand_types(text: str) -> str:
    """SIL as Swift 6.1 and later print it: `destroy_value %3`. Comments after instructions are dropped."""

    def respelled(line: str) -> str:
        line = re.sub(r" +// (users?|id|type-defs): .*", "", line)
        # In these, a type after an operand need not be that operand's.
        if not line.startswith("  ") or re.search(r"= (select_enum|witness_method|init_existential_ref|string_literal)", line):
            return line
        for operand in reversed(list(OPERAND.finditer(line))):
            if not operand[0].startswith("undef"):
                line = line[: operand.start(1)] + line[type_end(line, operand.end()) :]
        return line

    return "\n".join(map(respelled, text.split("\n")))
