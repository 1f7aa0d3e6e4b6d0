//! What passes and edits construct.

use super::Module;
use super::holes::parts;
use super::lexer::{Lexer, Token, TokenKind};
use crate::dialect::Syntax;
use crate::ir::template::{BLOCK, DEF, SUCC, USE};
use crate::ir::{BlockId, Function, Op, OpId, Props, Rewriter, ValueId};
use crate::text::splice;

/// The text of function `index` under another name.
pub fn renamed(module: &Module<'_>, index: usize, name: &str) -> Option<String> {
    let text = &module.text[module.outlines()[index].span.range()];
    let old = Lexer::tokens(text).find(|token| token.kind == TokenKind::Global)?;
    Some(splice(text, [(old.span, format!("@{name}"))]))
}

/// An unconditional branch, still without its successor.
pub fn jump() -> Op {
    Op::new("br", Props::TERMINATOR, format!("br label %{SUCC}"))
}

/// The tokens between the `opcode` of a plain `load` or `store` and its first comma.
fn first_part<'a>(op: &'a Op, opcode: &str) -> Vec<Token<'a>> {
    let tokens: Vec<_> =
        Lexer::tokens(op.text()).skip_while(|it| it.text != opcode).skip(1).collect();
    parts(&tokens).next().unwrap_or_default().to_vec()
}

fn text_of<'a>(op: &'a Op, tokens: &[Token<'_>]) -> &'a str {
    let ends = tokens.first().zip(tokens.last());
    ends.map_or("", |(first, last)| &op.text()[first.span.to(last.span).range()])
}

/// A PHI of the type that the plain `load` reads, still without its result.
pub fn phi(f: &Function, load: OpId, entries: impl Iterator<Item = (ValueId, BlockId)>) -> Op {
    let (values, blocks): (Vec<_>, Vec<_>) = entries.unzip();
    let ty = text_of(&f[load], &first_part(&f[load], "load"));
    let entries = vec![format!("[ {USE}, %{BLOCK} ]"); values.len()].join(", ");
    Op::new("phi", Props::PHI, format!("{DEF} = phi {ty} {entries}"))
        .using(values)
        .mentioning(blocks)
}

/// What a plain `store` writes, as a literal if it is a constant. `load`, which may have been erased, reads
/// the same type.
pub fn stored_value(rw: &mut Rewriter, store: OpId, load: OpId) -> ValueId {
    if let [value, _address] = rw[store].operands() {
        return *value;
    }
    let type_length = first_part(rw.dead_or_alive(load), "load").len();
    let typed = first_part(&rw[store], "store");
    let constant = text_of(&rw[store], typed.get(type_length..).unwrap_or_default()).to_owned();
    rw.literal(&constant)
}

/// Whether a literal is free of poison and of expressions, which might make some.
pub fn is_plain_constant(literal: &str) -> bool {
    Lexer::tokens(literal).all(|token| !matches!(token.text, "poison" | "("))
}

/// As LLVM names the PHIs of a variable, unless that has only a number.
pub fn name_for_version(variable: &str, count: usize) -> Option<String> {
    let name = variable.strip_prefix('%').filter(|name| name.parse::<u32>().is_err())?;
    Some(match name.strip_suffix('"') {
        Some(open) => format!("{open}.{count}\""),
        None => format!("{name}.{count}"),
    })
}

/// Takes each entry that `goes`, by its number, out of a PHI.
pub fn remove_incoming(rw: &mut Rewriter, phi: OpId, goes: impl Fn(usize) -> bool) {
    let (op, old) = (&rw[phi], rw[phi].text());
    // Each entry is `[ USE, %BLOCK ]`, with nothing else in its brackets.
    let opens = old.match_indices(USE).filter_map(|(hole, _)| old[..hole].rfind('['));
    let closes =
        old.match_indices(BLOCK).filter_map(|(hole, _)| Some(hole + old[hole..].find(']')? + 1));
    let (mut text, mut end, mut has_entry) = (String::new(), 0, false);
    for (entry, (open, close)) in opens.zip(closes).enumerate() {
        if entry == 0 {
            text.push_str(&old[..open]);
        }
        if !goes(entry) {
            text.push_str(&old[if has_entry { end } else { open }..close]);
            has_entry = true;
        }
        end = close;
    }
    let kept = (0..op.operands().len()).filter(|&entry| !goes(entry));
    let new = Op::new(&op.name, op.props, text + &old[end..]);
    let new = new.using(kept.clone().map(|entry| op.operands()[entry]));
    rw.rewrite(phi, new.mentioning(kept.map(|entry| op.mentions()[entry])));
}

/// The constant that stands for no value. `poison` is younger than typed pointers, but older than opaque
/// ones and than debug records.
pub fn nothing(f: &Function) -> &'static str {
    let is_recent = |text| {
        Lexer::tokens(text).any(|token| {
            token.kind == TokenKind::Word
                && (matches!(token.text, "ptr" | "poison") || token.text.starts_with("#dbg_"))
        })
    };
    let has_poison = is_recent(&f.header) || f.walk(f.body()).any(|op| is_recent(f[op].text()));
    if has_poison { "poison" } else { "undef" }
}

/// As LLVM names a block on an edge, unless one of its ends has only a number.
pub fn name_for_edge(from: &str, to: &str) -> Option<String> {
    let quote = if from.starts_with('"') || to.starts_with('"') { "\"" } else { "" };
    let has_names = from.parse::<u32>().is_err() && to.parse::<u32>().is_err();
    has_names.then(|| {
        format!("{quote}{}.{}_crit_edge{quote}", from.trim_matches('"'), to.trim_matches('"'))
    })
}
