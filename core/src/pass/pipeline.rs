//! Runs passes on one function, and checks what comes out.

use rustc_hash::FxHashSet;

use super::{Bug, Pass, definite_init, flatten_cfg, machine_sink, mem2reg, sil_combine};
use crate::check;
use crate::dialect::{Dialect, Module, Renamed};
use crate::ir::{Event, Function, Journal, Rewriter, StepKind, Subject};
use crate::text::{Finding, Span};

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub passes: &'a [Pass],
    pub bugs: &'a [Bug],
}

/// Function `index` of a module, with the findings on its structure.
#[derive(Clone)]
pub struct Parsed {
    pub index: usize,
    pub function: Function,
    pub findings: Vec<Finding>,
}

impl Parsed {
    pub fn new(module: &Module<'_>, index: usize) -> Result<Parsed, Finding> {
        let function = module.parse(index)?;
        Ok(Parsed { index, findings: check::structure(module, &function), function })
    }
}

pub struct Outcome {
    /// After the last pass, with its numbers up to date.
    pub function: Function,
    /// Empty if the passes changed nothing.
    pub events: Vec<Event>,
    pub journal: Journal,
    /// What the checkers say of `function`. The passes' own findings are in the journal.
    pub checked: Vec<Finding>,
    pub renamed: Vec<Renamed>,
    /// The input had errors in its structure, so no pass ran.
    pub was_malformed: bool,
}

impl Outcome {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.journal.findings.iter().map(|raised| &raised.0).chain(&self.checked)
    }
}

impl Pipeline<'_> {
    pub const NONE: Self = Pipeline { passes: &[], bugs: &[] };

    /// Number `n` has the first `n` passes.
    pub fn stages(self) -> Vec<Self> {
        let first = |count| Pipeline { passes: &self.passes[..count], ..self };
        (0..=self.passes.len()).map(first).collect()
    }

    /// Says what to do instead if a pass does not read `dialect`, or a switch has no pass.
    pub fn fits(&self, dialect: Dialect) -> Result<(), Finding> {
        let refuse = |message| Err(Finding::error("usage", Span::default(), message));
        if let Some(pass) = self.passes.iter().find(|pass| !pass.reads().contains(&dialect)) {
            let reads: Vec<_> = pass.reads().iter().map(|dialect| dialect.title()).collect();
            let fitting = Pass::ALL.iter().filter(|other| other.reads().contains(&dialect));
            let fitting: Vec<_> = fitting.map(|other| format!("`{}`", other.name())).collect();
            return refuse(format!(
                "`{}` reads {}, but this is {}. Choose {}, or give it {}",
                pass.name(),
                reads.join(" and "),
                dialect.title(),
                fitting.join(" or "),
                pass.recipe(),
            ));
        }
        match Pass::ALL
            .iter()
            .find(|pass| self.bugs.contains(&pass.bug()) && !self.passes.contains(pass))
        {
            Some(pass) => refuse(format!(
                "`{}` is a switch of `{1}`: add `-p {1}`",
                pass.bug().name(),
                pass.name()
            )),
            None => Ok(()),
        }
    }

    /// The passes have to [fit](Self::fits) the dialect of `module`.
    pub fn run(&self, module: &Module<'_>, parsed: Parsed, mut journal: Journal) -> Outcome {
        let Parsed { index, function: mut f, findings: mut checked } = parsed;
        let is_sound = !checked.iter().any(Finding::is_error);
        let mut events = Vec::new();
        for &pass in self.passes {
            let mut rw = Rewriter::new(f, journal.continued());
            if !is_sound {
                let words = |_: &Rewriter| {
                    format!(
                        "`{}` does not run: the function has errors in its structure",
                        pass.name()
                    )
                };
                rw.step(StepKind::Refusal, Subject::Function, words);
            } else if let Err(stop) = apply(module, &mut rw, pass, self.bugs.contains(&pass.bug()))
            {
                rw.raise(stop);
            }
            let more;
            (f, journal, more) = rw.finish();
            events.extend(more);
            // As in a real compiler, a pass that reports an error is the last.
            if journal.findings.iter().any(|raised| raised.0.is_error()) {
                break;
            }
        }
        let mut renamed = Vec::new();
        if !events.is_empty() {
            renamed = module.renumber(index, &mut f);
            checked = check::everything(module, &f);
        } else if is_sound {
            checked.extend(check::meaning(module, &f));
        }

        // A pass that stops on a fault in its input has said what a checker says of it too.
        let raised: FxHashSet<_> =
            journal.findings.iter().map(|(raised, _)| (raised.code, raised.span)).collect();
        checked.retain(|found| !raised.contains(&(found.code, found.span)));
        Outcome { function: f, events, journal, checked, renamed, was_malformed: !is_sound }
    }
}

/// `pass` reads the dialect of `module`. An error stops it where it stands.
fn apply(module: &Module<'_>, rw: &mut Rewriter, pass: Pass, bug: bool) -> Result<(), Finding> {
    match module {
        Module::Llvm(module) if pass == Pass::Mem2Reg => {
            mem2reg::run(module, rw, bug);
            Ok(())
        }
        Module::Llvm(module) => machine_sink::on_ir(module, rw, bug),
        Module::Mir(module) => machine_sink::on_mir(module, rw, bug),
        Module::Cir(module) => flatten_cfg::run(module, rw, bug),
        Module::Sil(module) if pass == Pass::DefiniteInit => definite_init::run(module, rw, bug),
        Module::Sil(module) => sil_combine::run(module, rw, bug),
    }
}
