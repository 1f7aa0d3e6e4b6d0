//! Decides whether a smaller text still shows the same fault, and no other.

use rustc_hash::FxHashSet;

use crate::check;
use crate::compare::{Effort, Limits, Version, compare, paired_names};
use crate::dialect::{Dialect, Module};
use crate::ir::{Function, Journal};
use crate::pass::{Bug, Parsed, Pass, Pipeline};
use crate::text::Finding;

pub struct Oracle {
    dialect: Dialect,
    passes: Vec<Pass>,
    bugs: Vec<Bug>,
    /// With which `srcX` is compared with `tgtX`, if the finding is about that.
    effort: Option<Effort>,
    wanted: Sighting,
    /// Where it is in the last text that was accepted.
    offset: u32,
    /// The errors that the text had from the start.
    known: FxHashSet<Fault>,
}

/// A fault, and how it shows.
#[derive(Clone, Default, PartialEq)]
struct Sighting {
    fault: Fault,
    /// The message, without names and numbers.
    wording: String,
}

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
            effort: (code == "miscompile").then_some(Effort::Quick),
            wanted: Sighting::default(),
            offset: 0,
            known: FxHashSet::default(),
        };
        let mut seen = oracle.look(text);
        if oracle.effort.is_some() && seen.iter().all(|(sighting, _)| sighting.fault.code != code) {
            oracle.effort = Some(Effort::Full);
            seen = oracle.look(text);
        }
        let shown = seen.iter().filter(|(Sighting { fault, .. }, _)| {
            !fault.is_in_input && function.is_none_or(|name| name == fault.function)
        });
        let Some(wanted) = shown.clone().find(|(sighting, _)| sighting.fault.code == code) else {
            return Err(shown.map(|(sighting, _)| sighting.fault.code).collect());
        };

        (oracle.wanted, oracle.offset) = wanted.clone();
        oracle.known = seen.into_iter().map(|(sighting, _)| sighting.fault).collect();
        Ok(oracle)
    }

    pub fn function(&self) -> &str {
        &self.wanted.fault.function
    }

    pub fn is_about_syntax(&self) -> bool {
        self.wanted.fault.code == "syntax"
    }

    pub fn offset(&self) -> u32 {
        self.offset
    }

    pub fn accepts(&mut self, text: &str) -> bool {
        let seen = self.look(text);
        let is_new = |fault: &Fault| fault.is_serious && !self.known.contains(fault);
        let wanted = seen.iter().find(|(sighting, _)| *sighting == self.wanted);
        match wanted {
            Some(&(_, offset)) if !seen.iter().any(|(sighting, _)| is_new(&sighting.fault)) => {
                self.offset = offset;
                true
            }
            _ => false,
        }
    }

    /// Takes over the names of `new`, which is `old` with other numbers, if it has the same findings.
    pub fn adopts(&mut self, old: &str, new: &str) -> bool {
        let (old, new) = (self.look(old), self.look(new));
        let code = |(sighting, _): &(Sighting, u32)| sighting.fault.code;
        let is_same = old.iter().map(code).eq(new.iter().map(code));
        let Some(index) = old.iter().position(|(sighting, _)| is_same && *sighting == self.wanted)
        else {
            return false;
        };

        (self.wanted, self.offset) = new[index].clone();
        self.known = new.into_iter().map(|(sighting, _)| sighting.fault).collect();
        true
    }

    /// The findings on `text`, each with its offset.
    fn look(&self, text: &str) -> Vec<(Sighting, u32)> {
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
                let wording = words.filter(|c| c.is_alphabetic()).collect();
                faults.push((Sighting { fault, wording }, finding.span.start));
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
        faults.extend(self.miscompiles(&module));
        faults
    }

    /// Almost any cut on one side makes the two differ, so the whole counterexample has to stay the same.
    fn miscompiles(&self, module: &Module<'_>) -> Vec<(Sighting, u32)> {
        let (Some(effort), Module::Llvm(llvm)) = (self.effort, module) else { return Vec::new() };
        let outlines = module.outlines();
        let sighting = |(source, target): (usize, usize)| {
            let (before, after) = (module.parse(source).ok()?, module.parse(target).ok()?);
            let [old, new] = [&before, &after].map(|function| Version { module: llvm, function });
            let finding = compare(old, new, Limits::of(effort)).finding(&after)?;

            let function = outlines[target].name.clone();
            let fault =
                Fault { function, code: finding.code, is_serious: true, ..Fault::default() };
            Some((Sighting { fault, wording: finding.message }, finding.span.start))
        };
        let pairs = paired_names(outlines.iter().map(|outline| outline.name.as_str()));
        pairs.into_iter().filter_map(sighting).collect()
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
