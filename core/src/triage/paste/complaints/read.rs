//! The messages of the verifiers of LLVM and Swift, as they print them.

use crate::dialect::Dialect;
use crate::text::Span;
use crate::triage::paste::gutter::{self, Gutter};
use crate::triage::paste::rows::{Margin, rows};

/// What a verifier has printed about one fault.
pub struct Message {
    pub dialect: Dialect,
    pub words: String,
    /// The line that has the words, and all lines of the message.
    pub line: Span,
    pub whole: Span,
    pub function: Option<String>,
    pub block: Option<String>,
    /// The lines that may be instructions. The last one is at fault.
    pub quotes: Vec<Quote>,
}

pub struct Quote {
    /// What the verifier calls it, such as `Consuming User`.
    pub role: Option<String>,
    pub code: String,
}

struct Line {
    span: Span,
    text: String,
}

const BAD_MACHINE_CODE: &str = "*** Bad machine code: ";
const SIL_FAILURE: &str = "SIL verification failed: ";
const SIL_MEMORY_FAILURE: &str = "SIL memory lifetime failure in @";
const SIL_OWNERSHIP_ERROR: &str = "Begin Error in Function: '";
/// The one message of LLVM IR that people also quote without what follows it.
const DOMINANCE: &str = "does not dominate all uses!";
/// What LLVM's tools say above or below the verifier's messages, which look like any sentence.
const BROKEN: [&str; 4] = [
    "Broken function found",
    "Broken module found",
    "input module is broken",
    "does not verify as",
];

/// In the order of the text.
pub fn messages(pasted: &str) -> Vec<Message> {
    let signs = [BAD_MACHINE_CODE, SIL_FAILURE, SIL_MEMORY_FAILURE, SIL_OWNERSHIP_ERROR, DOMINANCE];
    let has = |sign: &&str| memchr::memmem::find(pasted.as_bytes(), sign.as_bytes()).is_some();
    if !signs.iter().chain(&BROKEN).any(has) {
        return Vec::new();
    }

    // Swift's arrow is no author's remark.
    let margin = Margin { is_literal: true, ..Margin::default() };
    let rows = rows(pasted, Span::new(0, pasted.len()), margin);
    let lines: Vec<_> =
        rows.map(|row| Line { span: row.span, text: unquoted(row.code()).to_owned() }).collect();

    let mut messages = of_llvm_ir(&lines);
    for at in 0..lines.len() {
        let readers = [of_machine_code, of_sil, of_sil_memory, of_sil_ownership];
        messages.extend(readers.iter().find_map(|read| read(&lines[at..])));
    }
    messages.sort_by_key(|message| message.line);
    messages
}

/// Comment marks stay: what a test expects a verifier to say has not been said.
fn unquoted(line: &str) -> &str {
    let is_quoted = |code: &&str| match Gutter::of(code) {
        Some((Gutter::Mark(tag), _)) => tag.starts_with('['),
        other => other.is_some(),
    };
    gutter::peelings(line).find(|code| !is_quoted(code)).unwrap_or(line).trim_ascii()
}

impl Message {
    fn new(dialect: Dialect, words: &str, first: &Line, rest: &[Line]) -> Message {
        Message {
            dialect,
            words: words.to_owned(),
            line: first.span,
            whole: first.span.to(rest.last().unwrap_or(first).span),
            function: None,
            block: None,
            quotes: Vec::new(),
        }
    }

    fn quote(&mut self, role: Option<&str>, code: &str) {
        let code = code.trim().to_owned();
        if self.quotes.iter().all(|earlier| earlier.code != code) {
            self.quotes.push(Quote { role: role.map(str::to_owned), code });
        }
    }
}

/// The lines at the start that `belong`. No message has more than a screenful.
fn leading(lines: &[Line], belongs: impl Fn(&str) -> bool) -> &[Line] {
    &lines[..lines.iter().take(50).take_while(|line| belongs(&line.text)).count()]
}

/// Each is a sentence, with the values that it is about below it.
fn of_llvm_ir(lines: &[Line]) -> Vec<Message> {
    let says_broken = |line: &Line| BROKEN.iter().any(|words| line.text.contains(words));
    let is_sentence = |text: &str| {
        text.starts_with(char::is_uppercase)
            || text.starts_with(char::is_alphabetic) && text.ends_with('!')
    };
    let is_value = |text: &str| {
        let has_name = text.contains(['%', '@']) && !text.starts_with("define ");
        !is_sentence(text) && (has_name || text.starts_with('!') || text.starts_with("ret "))
    };

    let (mut messages, mut at) = (Vec::new(), 0);
    while at < lines.len() {
        let (start, mut run) = (at, Vec::new());
        while let Some(first) = lines.get(at).filter(|l| is_sentence(&l.text) && !says_broken(l)) {
            let values = leading(&lines[at + 1..], is_value);
            if values.is_empty() {
                break;
            }
            let mut message = Message::new(Dialect::Llvm, &first.text, first, values);
            values.iter().for_each(|value| message.quote(None, &value.text));
            run.push(message);
            at += 1 + values.len();
        }

        let function = lines.get(at).and_then(|line| line.text.strip_prefix("in function "));
        let around = lines[at..].iter().take(2).chain(lines[..start].last());
        let is_certain = around.into_iter().any(says_broken);
        run.retain(|message| is_certain || message.words.ends_with(DOMINANCE));
        run.iter_mut().for_each(|message| message.function = function.map(str::to_owned));
        messages.extend(run);
        at = at.max(start + 1);
    }
    messages
}

fn of_machine_code(lines: &[Line]) -> Option<Message> {
    let words = lines[0].text.strip_prefix(BAD_MACHINE_CODE)?.trim_end_matches([' ', '*']);
    let fields = leading(&lines[1..], |text| text.starts_with("- "));
    let mut message = Message::new(Dialect::Mir, words, &lines[0], fields);

    for (field, value) in fields.iter().filter_map(|line| line.text.split_once(':')) {
        let first_word = value.split_ascii_whitespace().next();
        match field {
            "- function" => message.function = first_word.map(str::to_owned),
            "- basic block" => message.block = first_word.map(|name| name.replace('%', "")),
            "- instruction" => message.quote(None, value.rsplit('\t').next().unwrap_or(value)),
            _ => {}
        }
    }
    Some(message)
}

/// An arrow picks the instruction out of those that give its operands and use its results.
fn of_sil(lines: &[Line]) -> Option<Message> {
    let words = lines[0].text.strip_prefix(SIL_FAILURE)?;
    let ends = ["In function", "sil ", "bb", "...", "```", SIL_FAILURE];
    let context = leading(&lines[1..], |text| !ends.iter().any(|end| text.starts_with(end)));
    let mut message = Message::new(Dialect::Sil, words, &lines[0], context);

    // A comment may stand between the arrow and its instruction.
    let pointed = context.iter().skip_while(|line| !line.text.starts_with("->"));
    let mut code = pointed.map(|line| line.text.trim_start_matches("->").trim_ascii_start());
    if let Some(code) = code.find(|code| !code.starts_with("//")) {
        message.quote(None, code);
    }
    Some(message)
}

fn of_sil_memory(lines: &[Line]) -> Option<Message> {
    let (function, words) = lines[0].text.strip_prefix(SIL_MEMORY_FAILURE)?.split_once(": ")?;
    let fields = leading(&lines[1..], |text| {
        text.is_empty()
            || ["memory location:", "at instruction:"].iter().any(|f| text.starts_with(f))
    });
    let mut message = Message::new(Dialect::Sil, words, &lines[0], fields);

    message.function = Some(function.to_owned());
    for (role, code) in fields.iter().filter_map(|line| line.text.split_once(": ")) {
        message.quote(Some(role), code);
    }
    Some(message)
}

/// A role is followed by its instruction, or by a list of them on the lines below.
fn of_sil_ownership(lines: &[Line]) -> Option<Message> {
    let (counter, function) = lines[0].text.split_once(SIL_OWNERSHIP_ERROR)?;
    if !counter.is_empty() && !counter.starts_with("Error#") {
        return None;
    }
    let body = leading(&lines[1..], |text| !text.contains("End Error in") && text != "```");
    let (words, fields) = body.split_first()?;
    let mut message = Message::new(Dialect::Sil, &words.text, words, fields);
    message.function = Some(function.trim_end_matches('\'').to_owned());

    let mut role = None;
    for Line { text, .. } in fields {
        let labelled = text.split_once(':').filter(|_| text.starts_with(char::is_uppercase));
        role = labelled.map(|(role, _)| role).or(role);
        match labelled.map_or(&**text, |(_, code)| code.trim_ascii()) {
            "" => {}
            block if role == Some("Block") => message.block = Some(block.to_owned()),
            code => message.quote(role, code),
        }
    }
    Some(message)
}
