//! Decides whether a smaller text still shows the same fault, and no other.

use rustc_hash::FxHashSet;

use crate::check;
use crate::dialect::{Dialect, Module};
use crate::ir::{Function, Journal};
use crate::pass::{Bug, Parsed, Pass, Pipeline};
use crate::text::Finding;

pub struct Oracle {
    dialect: Dialect,
    passes: Vec<Pass>,
    bugs: Vec<Bug>,
    wanted: Sighting,
    /// The errors that the text had from the start.
    known: FxHashSet<Fault>,
}

/// A fault, and the wording of its message without names and numbers, which says how it shows.
type Sighting = (Fault, String);

/// A finding, less what changes as the text around it goes.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Fault {
    function: String,
    code: &'static str,
    /// What the first name in its message stands for.
    object: String,
    /// It is there before the passes run.
    is_in_input: bool,
    /// An error, or a sign that a checker could not see errors.
    is_serious: bool,
}

impl Oracle {
    /// Follows the first finding with `code`, in `function` if that is given. Fails with the codes that there are.
    pub fn new(
        text: &str,
        dialect: Dialect,
        pipeline: Pipeline<'_>,
        code: &str,
        function: Option<&str>,
    ) -> Result<Oracle, Vec<&'static str>> {
        let (passes, bugs) = (pipeline.passes.to_vec(), pipeline.bugs.to_vec());
        let mut oracle = Oracle {
            dialect,
            passes,
            bugs,
            wanted: Sighting::default(),
            known: FxHashSet::default(),
        };
        let faults = oracle.faults(text);
        let shown = faults.iter().filter(|(fault, _)| {
            !fault.is_in_input && function.is_none_or(|name| name == fault.function)
        });
        let wanted = shown.clone().find(|(fault, _)| fault.code == code);
        oracle.wanted = wanted
            .cloned()
            .ok_or_else(|| shown.map(|(fault, _)| fault.code).collect::<Vec<_>>())?;
        oracle.known = faults.into_iter().map(|(fault, _)| fault).collect();
        Ok(oracle)
    }

    pub fn function(&self) -> &str {
        &self.wanted.0.function
    }

    pub fn is_about_syntax(&self) -> bool {
        self.wanted.0.code == "syntax"
    }

    pub fn accepts(&self, text: &str) -> bool {
        let faults = self.faults(text);
        faults.contains(&self.wanted)
            && faults.iter().all(|(fault, _)| !fault.is_serious || self.known.contains(fault))
    }

    /// Takes over the names of `new`, which is `old` with other numbers, if it has the same findings.
    pub fn adopts(&mut self, old: &str, new: &str) -> bool {
        let (old, new) = (self.faults(old), self.faults(new));
        let is_same =
            old.iter().map(|(fault, _)| fault.code).eq(new.iter().map(|(fault, _)| fault.code));
        let Some(index) = old.iter().position(|fault| is_same && *fault == self.wanted) else {
            return false;
        };
        self.wanted = new[index].clone();
        self.known = new.into_iter().map(|(fault, _)| fault).collect();
        true
    }

    fn faults(&self, text: &str) -> Vec<Sighting> {
        let module = Module::open(self.dialect, text);
        let (pipeline, mut faults) =
            (Pipeline { passes: &self.passes, bugs: &self.bugs }, Vec::new());
        for (index, outline) in module.outlines().iter().enumerate() {
            let mut add = |finding: &Finding, is_in_input, renumbered: Option<&Function>| {
                let fault = Fault {
                    function: outline.name.clone(),
                    code: finding.code,
                    object: object(finding, renumbered, text),
                    is_in_input,
                    is_serious: finding.is_error() || finding.code == "not-checked",
                };
                let words = finding.message.split('`').step_by(2).flat_map(str::chars);
                faults.push((fault, words.filter(|c| c.is_alphabetic()).collect()));
            };
            match Parsed::new(&module, index) {
                Err(finding) => add(&finding, false, None),
                Ok(parsed) => {
                    if !self.passes.is_empty() {
                        check::everything(&module, &parsed.function)
                            .iter()
                            .for_each(|finding| add(finding, true, None));
                    }
                    let outcome = pipeline.run(&module, parsed, Journal::default());
                    let renumbered = Some(&outcome.function).filter(|_| !outcome.events.is_empty());
                    outcome.journal.findings.iter().for_each(|raised| add(&raised.0, false, None));
                    outcome.checked.iter().for_each(|finding| add(finding, false, renumbered));
                }
            }
        }
        faults
    }
}

/// The first name in the message. Where passes have `renumbered` the function, a value goes by the word at
/// its place in the input, and the number of a block means nothing.
fn object(finding: &Finding, renumbered: Option<&Function>, text: &str) -> String {
    let name = finding.message.split('`').nth(1).unwrap_or_default();
    let words = name.split([',', '…']).next().unwrap_or(name).split(' ');
    let Some(f) = renumbered else { return words.take_while(|&word| word != ":").collect() };
    let values = || {
        let blocks = f.blocks(f.body()).flat_map(|block| f[block].args());
        blocks.chain(f.walk(f.body()).flat_map(|op| f[op].results())).map(|&value| &f[value])
    };
    let lasting = |word: &str| match values().find(|value| value.name == word) {
        Some(value) => text
            .get(value.span.range())
            .and_then(|code| code.split(' ').next())
            .unwrap_or_default()
            .to_owned(),
        None if word.contains('%') || word.contains("bb") => {
            word.replace(|c: char| c.is_ascii_digit(), "")
        }
        None => word.to_owned(),
    };
    words.take_while(|&word| word != ":").map(lasting).collect()
}
