//! Reads one instruction: where its values and blocks stand, and what its text says beside them.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::scan::{find_outside, group, is_word_byte, parts, string_length, word};
use super::view::Member;
use super::{ops, types};
use crate::ir::template::{DEF, SUCC, USE};
use crate::ir::{Assembler, EdgeKind, Op, Props, Successor};
use crate::text::{Finding, Span, among};

/// What stands before the `=`, if anything, and the instruction proper.
pub(super) fn split_results(code: &str) -> (&str, &str) {
    let is_name = |byte| {
        is_word_byte(byte) || matches!(byte as char, '%' | '(' | ')' | ',' | ' ' | '\t' | DEF)
    };
    match code.bytes().position(|byte| !is_name(byte)) {
        Some(at) if code.as_bytes()[at] == b'=' => (&code[..at], code[at + 1..].trim_ascii_start()),
        _ => (&code[..0], code),
    }
}

/// The `, loc "f.swift":1:2, scope 3` at the end of an op's text.
pub(super) fn location(text: &str) -> Option<Range<usize>> {
    let starts =
        |&at: &usize| text[at..].starts_with(", loc ") || text[at..].starts_with(", scope ");
    find_outside(text, ",").find(starts).map(|start| start..text.len())
}

type Names<'a> = SmallVec<[&'a str; 4]>;

/// A block that a terminator names.
struct Target<'a> {
    name: &'a str,
    /// The part of the instruction that holds it and its arguments.
    part: &'a str,
    kind: EdgeKind,
}

pub(super) struct Reader<'a, 'b> {
    pub assembler: &'b mut Assembler,
    /// The module, which all slices are part of.
    pub text: &'a str,
    /// A sketch whose values have no `%`.
    pub has_bare_names: bool,
    pub is_fragment: bool,
}

impl<'a> Reader<'a, '_> {
    pub fn read(&mut self, code: &'a str) -> Result<Op, Finding> {
        let span = |part| Span::of(part, self.text);
        let (results, instruction) = split_results(code);
        let (name, rest) = word(instruction);
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return Err(Finding::syntax(
                span(code),
                "expected an instruction or the label of a block",
            ));
        }

        let results = result_names(results);
        let mut props = ops::props(name, rest);
        let targets = targets(name, rest, props);
        props.set(Props::TERMINATOR, props.contains(Props::TERMINATOR) || !targets.is_empty());
        let mut uses = value_names(rest, self.has_bare_names);
        uses.retain(|used| {
            targets.binary_search_by_key(&used.as_ptr(), |to| to.name.as_ptr()).is_err()
        });

        let mut holes: SmallVec<[_; 8]> = results.iter().map(|&name| (name, DEF)).collect();
        holes.extend(
            uses.iter().map(|&name| (name, USE)).chain(targets.iter().map(|to| (to.name, SUCC))),
        );
        holes.sort_by_key(|hole| hole.0.as_ptr());
        let length = code.len() - holes.iter().map(|hole| hole.0.len() - 1).sum::<usize>();
        let (mut template, mut done) = (String::with_capacity(length), 0);
        for &(name, hole) in &holes {
            let place = Span::of(name, code).range();
            template.push_str(&code[done..place.start]);
            template.push(hole);
            done = place.end;
        }

        let mut operands = SmallVec::<[_; 4]>::new();
        for &name in &uses {
            let value = match name {
                "undef" => self.assembler.literal(name, span(name)),
                _ => self.assembler.value(name, span(name)),
            };
            let after =
                code[Span::of(name, code).end as usize..].trim_ascii_start().strip_prefix(':');
            let ty = after.and_then(|after| after.trim_ascii_start().strip_prefix('$'));
            if let Some(ty) = ty.filter(|_| self.assembler.function[value].ty.is_empty()) {
                self.assembler.set_type(value, types::leading(ty));
            }
            operands.push(value);
        }

        let mut op = Op::new(name, props, template + &code[done..]).at(span(code)).using(operands);
        for to in targets {
            let before = |offset| uses.partition_point(|used| span(used).start < offset);
            let args = before(span(to.name).end)..before(span(to.part).end);
            let block = self.assembler.block(to.name, span(to.name));
            op = op.going_to([Successor { args, ..Successor::new(block, to.kind) }]);
        }
        for name in results {
            let result = match self.assembler.define(name, span(name)) {
                // A sketch may call every result that it has no use for `%_`. The last is in sight.
                Err(_) if self.is_fragment && matches!(name, "%_" | "_") => {
                    self.assembler.value(name, span(name))
                }
                result => result?,
            };
            op = op.defining([result]);
        }
        Ok(op)
    }
}

/// The blocks among the parts of an instruction. One that is not known may still name a `bb3`.
fn targets<'a>(op: &str, rest: &'a str, props: Props) -> Vec<Target<'a>> {
    if !props.intersects(Props::TERMINATOR | Props::UNKNOWN) {
        return Vec::new();
    }
    let target = |(index, part): (usize, &'a str)| {
        let (first, after) = word(part);
        // A block may be called `error` too, but then no other name follows.
        let is_keyword = after.starts_with(' ') && !word(after.trim_start()).0.is_empty();
        let (kind, named) = match first {
            "case" if after.contains(':') && !matches!(op, "br" | "cond_br") => {
                let (case, named) = after.rsplit_once(':')?;
                let case = Member::read(case).map_or(case.trim(), |(member, _)| member.name);
                (EdgeKind::Case(case.into()), named)
            }
            "normal" if is_keyword => (EdgeKind::Normal, after),
            "error" if is_keyword => (EdgeKind::Error, after),
            "resume" if is_keyword => (EdgeKind::Resume, after),
            "unwind" if is_keyword => (EdgeKind::Unwind, after),
            "default" if is_keyword => (EdgeKind::Default, after),
            _ if op == "br" => (EdgeKind::Plain, part),
            _ if index == 0 => return None,
            _ => (EdgeKind::Plain, part),
        };

        let (name, after) = word(named.trim_start());
        let is_numbered =
            name.strip_prefix("bb").is_some_and(|number| number.parse::<u32>().is_ok());
        let is_alone = after.is_empty() || after.trim_start().starts_with(['(', '!']);
        let is_block =
            is_alone && !name.is_empty() && (is_numbered || props.contains(Props::TERMINATOR));
        is_block.then_some(Target { name, part, kind })
    };

    let mut targets: Vec<_> = parts(rest).enumerate().filter_map(target).collect();
    if let [yes, no] = &mut targets[..]
        && yes.kind == EdgeKind::Plain
    {
        (yes.kind, no.kind) = if op == "cond_br" {
            (EdgeKind::True, EdgeKind::False)
        } else {
            (EdgeKind::Success, EdgeKind::Failure)
        };
    }
    targets
}

/// The names in `%3`, or in `(%3, %4)`.
fn result_names(text: &str) -> Names<'_> {
    match text.trim_ascii() {
        "" => Names::new(),
        name if name.bytes().all(|byte| byte == b'%' || is_word_byte(byte)) => smallvec![name],
        list => list.split(['(', ')', ',', ' ', '\t']).filter(|name| !name.is_empty()).collect(),
    }
}

/// The operands in `text`, in order.
fn value_names(text: &str, are_bare: bool) -> Names<'_> {
    let (bytes, mut names, mut at) = (text.as_bytes(), Names::new(), 0);
    while let Some(&byte) = bytes.get(at) {
        let starts_word = || at == 0 || b" (,\t".contains(&bytes[at - 1]);
        at += match byte {
            b'"' => string_length(&text[at..]),
            b'%' => {
                let length = 1 + word(&text[at + 1..]).0.len();
                if length > 1 {
                    names.push(&text[at..at + length]);
                }
                length
            }
            b'$' if are_bare => find_outside(&text[at..], " ").next().unwrap_or(1),
            b'[' if are_bare => group(&text[at..], '[').map_or(1, |(flag, _)| flag.len() + 2),
            b'a'..=b'z' if (are_bare || byte == b'u') && starts_word() => {
                let (name, after) = word(&text[at..]);
                let is_value = match name {
                    // `(undef: Int)` is a tuple with a label.
                    "undef" => {
                        after.strip_prefix(':').is_none_or(|ty| ty.trim_start().starts_with('$'))
                    }
                    _ => are_bare && !is_keyword(&text[..at], names.last().copied(), name, after),
                };
                if is_value {
                    names.push(name);
                }
                name.len()
            }
            _ if are_bare => 1,
            _ => 1 + memchr::memchr3(b'%', b'"', b'u', &bytes[at + 1..]).unwrap_or(bytes.len()),
        };
    }
    names
}

/// Whether a bare `name` is a word of SIL's. A value may be called `to` or `error` too, so its place decides.
fn is_keyword(before: &str, last_value: Option<&str>, name: &str, after: &str) -> bool {
    let is_link = |word| among("to on with in from", word);
    let is_followed = after.starts_with(' ') && !after.trim_start().starts_with([':', ',', ')']);
    if is_link(name) {
        // It joins a value, or the type of one, to what follows.
        let previous = before.trim_end().rsplit([' ', '(', ',']).next().unwrap_or("");
        let is_operand = last_value.is_some_and(|value| value.as_ptr() == previous.as_ptr());
        let is_type = previous.starts_with(|c: char| !c.is_lowercase() && c != '[');
        return is_followed && (is_operand || is_type);
    }
    let is_label = among("case default normal error resume unwind name argno", name);
    let is_linked = || matches!(word(after.trim_start()), (next, rest) if is_link(next) && rest.starts_with(' '));
    matches!(name, "var" | "let") || is_label && is_followed && !is_linked()
}
