//! What a compiler's own verifier says in a paste, set beside the instructions that it names.
//!
//! Edgecase cannot replay such a message, and the code in the paste may be from before the pass that broke
//! it. So it is a warning in the compiler's name, never an error of ours.

mod read;

use read::{Message, Quote};

use super::Piece;
use crate::dialect::{Dialect, Module};
use crate::ir::{BlockId, Function, OpId};
use crate::text::{Finding, Span};

pub const CODE: &str = "verifier";

/// A verifier may print hundreds, and each is looked for in every function.
const MAX_COMPLAINTS: usize = 20;

#[derive(Clone)]
pub struct Complaint {
    /// Its places lie in the snippet of `about`, or else in the paste.
    pub finding: Finding,
    /// None if the paste does not have the code.
    pub about: Option<About>,
}

/// A function, by its place among the pieces and among that piece's outlines.
#[derive(Clone, Copy, PartialEq)]
pub struct About {
    pub piece: usize,
    pub outline: usize,
}

/// How well a function fits a message. The fields are in the order of their weight.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Fit {
    is_more_than_the_quote: bool,
    instructions: usize,
    is_named: bool,
    nearness: std::cmp::Reverse<u32>,
}

/// `suspect` is the function that a crash in the paste names. `pieces` are asked for only if a verifier speaks.
pub fn complaints(
    pasted: &str,
    suspect: Option<&str>,
    pieces: impl FnOnce() -> Vec<Piece>,
) -> Vec<Complaint> {
    let mut messages = read::messages(pasted);
    messages.truncate(MAX_COMPLAINTS);
    if messages.is_empty() {
        return Vec::new();
    }

    let alone =
        |message: &Message| Complaint { finding: message.warning(message.line), about: None };
    let mut best: Vec<_> = messages.iter().map(|message| (None, alone(message))).collect();
    for (piece_index, piece) in pieces().into_iter().enumerate() {
        if messages.iter().all(|message| message.dialect != piece.dialect) {
            continue;
        }
        let source = piece.snippet(pasted).source;
        let module = Module::open(piece.dialect, source.text());

        for (index, outline) in module.outlines().iter().enumerate() {
            let Ok(f) = module.parse(index) else { continue };
            let place = source.origin(outline.span);
            for (message, best) in messages.iter().zip(&mut best) {
                let is_named = message.function.as_deref().or(suspect) == Some(&outline.name);
                let is_another = message.function.is_some() && !is_named && !f.is_fragment;
                if message.dialect != piece.dialect || is_another {
                    continue;
                }

                let (finding, instructions) = message.in_function(&f, source.text());
                let fit = Fit {
                    is_more_than_the_quote: place.start < message.whole.start
                        || place.end > message.whole.end,
                    instructions,
                    is_named,
                    nearness: std::cmp::Reverse(message.line.start.abs_diff(place.start)),
                };
                if (is_named || instructions > 0) && Some(fit) > best.0 {
                    let about = Some(About { piece: piece_index, outline: index });
                    *best = (Some(fit), Complaint { finding, about });
                }
            }
        }
    }
    best.into_iter().map(|(_, complaint)| complaint).collect()
}

impl Message {
    fn warning(&self, span: Span) -> Finding {
        let verifier = match self.dialect {
            Dialect::Llvm => "LLVM's verifier",
            Dialect::Mir => "LLVM's machine verifier",
            Dialect::Sil => "Swift's verifier",
            Dialect::Cir | Dialect::Cpp => "the verifier",
        };
        Finding::warning(CODE, span, format!("{verifier} says: “{}”", self.words))
    }

    /// The warning with its places in `f`, whose text is in `text`, and how many instructions were found.
    fn in_function(&self, f: &Function, text: &str) -> (Finding, usize) {
        let is_named = |&block: &BlockId| {
            let rest = self.block.as_deref().and_then(|name| f[block].name.strip_prefix(name));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let block = f.blocks(f.body()).find(is_named);
        let mut found: Vec<(OpId, Option<&str>)> = Vec::new();
        for quote in &self.quotes {
            let others = f.walk(f.body()).filter(|op| found.iter().all(|(taken, _)| taken != op));
            let op = self.find(quote, others, f, text, block);
            found.extend(op.map(|op| (op, quote.role.as_deref())));
        }
        let count = found.len();

        let fault = found.pop().map(|(op, _)| op);
        let block = fault.map(|op| f[op].block()).or(block);
        let span = fault.map(|op| f[op].span).or(block.map(|block| f[block].span));
        let mut finding = self.warning(span.unwrap_or(f.span));
        finding.path.extend(block.map(|block| f[block].name.to_string()));
        for (op, role) in found {
            let label = match role {
                Some(role) => format!("it names this as “{role}”"),
                None => "it names this too".to_owned(),
            };
            finding.related.push((f[op].span, label));
        }
        (finding, count)
    }

    fn find(
        &self,
        quote: &Quote,
        among: impl Iterator<Item = OpId>,
        f: &Function,
        text: &str,
        block: Option<BlockId>,
    ) -> Option<OpId> {
        let (code, comment) =
            quote.code.split_once(self.dialect.comment()).unwrap_or((&quote.code, ""));
        let wanted = self.skeleton(code);
        let spelling = |op: OpId| text.get(f[op].span.range()).unwrap_or_default();

        // Of two that look alike, SIL's comment tells which is meant.
        let alike = among.filter(|&op| self.skeleton(spelling(op)) == wanted);
        alike.min_by_key(|&op| {
            let has_comment = f[op].trail.trim_ascii_end().ends_with(comment.trim_ascii());
            (Some(f[op].block()) != block, !has_comment, spelling(op) != code.trim_ascii())
        })
    }

    /// The opcode and the names of an instruction. A verifier may print types and metadata that a dump omits.
    fn skeleton<'a>(&self, code: &'a str) -> Vec<&'a str> {
        let words = |text: &'a str| {
            let is_in_word = |c: char| c.is_alphanumeric() || "%$_.-".contains(c);
            text.split(move |c| !is_in_word(c)).filter(|word| !word.is_empty())
        };
        let is_name = |word: &&str| {
            word.starts_with('%') || self.dialect == Dialect::Mir && word.starts_with('$')
        };
        let operation = code.split_once(" = ").map_or(code, |(_, operation)| operation);
        words(operation).take(1).chain(words(code).filter(is_name)).collect()
    }
}
