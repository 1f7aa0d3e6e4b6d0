//! Tells whether one version of each LLVM function does only what another may do.

use serde::Serialize;

use super::{Diagnostic, Error, Options, Place};
use crate::compare::{self, Effort, Limits, Verdict, Version, paired_names};
use crate::dialect::llvm::view::Linkage;
use crate::dialect::{Dialect, Module, Syntax, llvm};
use crate::document::Document;
use crate::document::input::{Input, find_function};
use crate::document::threads::on_all_cores;
use crate::ir::{Function, Journal};
use crate::pass::Parsed;
use crate::text::Finding;

/// One comparison for each pair of functions, in the order of the text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparisons {
    pub comparisons: Vec<Comparison>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The name of the earlier version.
    pub function: String,
    pub verdict: Verdict,
    /// The counterexample, or what was covered, or why nothing was.
    pub reason: String,
    /// Those of the counterexample. This and the rest are empty unless the two differ.
    pub arguments: Vec<Assignment>,
    /// What memory holds in the counterexample, and what callees do.
    pub surroundings: Vec<String>,
    pub before: Option<Behaviour>,
    pub after: Option<Behaviour>,
    /// The `miscompile` error, in the text of the later version.
    #[serde(skip)]
    pub finding: Option<Diagnostic>,
}

/// A parameter, and what the counterexample passes for it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

/// What one version does with the counterexample.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Behaviour {
    /// Such as "returns 0".
    pub outcome: String,
    /// The names of the blocks that it runs.
    pub path: Vec<String>,
    /// Where it parts from the other version.
    #[serde(flatten)]
    pub place: Place,
}

impl Comparisons {
    pub fn has_errors(&self) -> bool {
        self.comparisons.iter().any(|comparison| comparison.verdict == Verdict::Differs)
    }
}

/// Once it holds, each comparison ends with what it has. Without it, the same text always gets the same
/// verdicts.
pub type ShouldStop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Compares each `@srcX` with its `@tgtX`. With passes, it compares each function before and after them.
///
/// ```
/// let text = "define i8 @src(i8 %x) {\n  %r = sdiv i8 %x, 2\n  ret i8 %r\n}\n\
///             define i8 @tgt(i8 %x) {\n  %r = ashr i8 %x, 1\n  ret i8 %r\n}\n";
/// let found = edgecase::compare(text, &edgecase::Options::default(), &|| false)?;
/// assert_eq!(
///     found.comparisons[0].reason,
///     "for `%x = -1`, before returns 0 and after returns -1; they part at `%r`"
/// );
/// # Ok::<(), edgecase::Error>(())
/// ```
pub fn compare(
    text: &str,
    options: &Options,
    should_stop: ShouldStop<'_>,
) -> Result<Comparisons, Error> {
    Document::read(text, options)?.first(options, |input| {
        let module = input.module();
        let text = Text::new(&input, &module)?;
        if !options.passes.is_empty() {
            let indices = chosen(&module, options)?;
            return Ok(each(&indices, |&index| text.through_passes(&module, index, options, should_stop)));
        }

        let mut pairs = paired_names(module.outlines().iter().map(|outline| outline.name.as_str()));
        if pairs.is_empty() {
            return Err(Error::usage(if module.parse(0).is_ok_and(|f| text.llvm.is_in_alive2_notation(&f)) {
                "this is Alive2's notation, which differs from LLVM's and is not compared"
            } else {
                "there is no `@src` with a `@tgt` in this text. Give two files, or passes with `-p`"
            }));
        }
        let chosen = chosen(&module, options)?;
        pairs.retain(|(old, new)| chosen.contains(old) || chosen.contains(new));
        if pairs.is_empty() {
            return Err(Error::usage("that function is no `@src` with a `@tgt`"));
        }
        Ok(each(&pairs, |&(old, new)| of_functions((text, old), (text, new), should_stop)))
    })
}

/// Compares the functions of the same name in two texts, or else the only function of each.
pub fn compare_texts(
    before: &str,
    after: &str,
    options: &Options,
    should_stop: ShouldStop<'_>,
) -> Result<Comparisons, TextError> {
    if !options.passes.is_empty() {
        return Err(TextError::Before(Error::usage("passes take one text, and there are two")));
    }
    let open = |text| Document::read(text, options)?.opening(options, &[]);
    let old_input = open(before).map_err(TextError::Before)?;
    let new_input = open(after).map_err(TextError::After)?;
    let (old_module, new_module) = (old_input.module(), new_input.module());
    let old = Text::new(&old_input, &old_module).map_err(TextError::Before)?;
    let new = Text::new(&new_input, &new_module).map_err(TextError::After)?;

    let places = new_module.outlines().iter().zip(0..).map(|(outline, at)| (&outline.name, at));
    let places: rustc_hash::FxHashMap<_, usize> = places.collect();
    let chosen = chosen(&old_module, options).map_err(TextError::Before)?;
    let partner = |index: usize| Some((index, *places.get(&old_module.outlines()[index].name)?));
    let mut pairs: Vec<_> = chosen.iter().copied().filter_map(partner).collect();
    if pairs.is_empty() {
        let (&[only], 1) = (&chosen[..], places.len()) else {
            return Err(TextError::After(Error::usage(
                "the two texts have no function of the same name",
            )));
        };
        pairs.push((only, 0));
    }
    Ok(each(&pairs, |&(before, after)| of_functions((old, before), (new, after), should_stop)))
}

/// Why two texts could not be compared, and which of them its place is in.
#[derive(Clone, Debug)]
pub enum TextError {
    Before(Error),
    After(Error),
}

impl std::fmt::Display for TextError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (TextError::Before(error) | TextError::After(error)) = self;
        error.fmt(out)
    }
}

impl std::error::Error for TextError {}

fn each<T: Sync>(items: &[T], compare: impl Fn(&T) -> Comparison + Send + Sync) -> Comparisons {
    Comparisons { comparisons: on_all_cores(0..items.len(), |index| compare(&items[index])) }
}

fn chosen(module: &Module<'_>, options: &Options) -> Result<Vec<usize>, Error> {
    Ok(match &options.function {
        Some(name) => vec![find_function(module, name)?],
        None => (0..module.outlines().len()).collect(),
    })
}

/// A snippet of LLVM IR.
#[derive(Clone, Copy)]
pub(super) struct Text<'a, 't> {
    input: &'a Input<'t>,
    llvm: &'a llvm::Module<'a>,
}

impl<'a, 't> Text<'a, 't> {
    pub fn new(input: &'a Input<'t>, module: &'a Module<'_>) -> Result<Self, Error> {
        let Module::Llvm(llvm) = module else {
            let [wanted, given] = [Dialect::Llvm, input.snippet.dialect].map(Dialect::title);
            return Err(Error::usage(format!("only {wanted} is compared, and this is {given}")));
        };
        input.some_function(module)?;
        Ok(Text { input, llvm })
    }

    fn unreadable(&self, name: &str, finding: &Finding) -> Comparison {
        let Place { line, column, .. } = self.input.place(finding.span);
        let reason = format!("line {line}, column {column}: {}", finding.message);
        Comparison::plain(name, compare::Comparison::not_compared(reason))
    }

    fn through_passes(
        self,
        module: &Module<'_>,
        index: usize,
        options: &Options,
        should_stop: ShouldStop<'_>,
    ) -> Comparison {
        let name = &module.outlines()[index].name;
        let parsed = match Parsed::new(module, index) {
            Ok(parsed) => parsed,
            Err(finding) => return self.unreadable(name, &finding),
        };
        let before = parsed.function.clone();
        let after = options.pipeline().run(module, parsed, Journal::new(false, None)).function;
        let versions = [(self, &before), (self, &after)];
        Comparison::new(name, judge(versions, should_stop), versions)
    }

    /// Only this module calls it, so a pass that looks across functions may fit it to those calls.
    fn knows_all_callers(&self, f: &Function) -> bool {
        let header = self.llvm.header(f).and_then(Result::ok);
        self.llvm.outlines().len() > 1
            && header
                .is_some_and(|it| matches!(it.symbol.linkage, Linkage::Internal | Linkage::Private))
    }
}

fn judge(
    versions: [(Text<'_, '_>, &Function); 2],
    should_stop: ShouldStop<'_>,
) -> compare::Comparison {
    let [before, after] = versions.map(|(text, function)| Version { module: text.llvm, function });
    compare::compare(before, after, Limits { effort: Effort::Full, should_stop })
}

pub(super) fn of_functions<'t>(
    (old, before): (Text<'_, 't>, usize),
    (new, after): (Text<'_, 't>, usize),
    should_stop: ShouldStop<'_>,
) -> Comparison {
    let name = &old.llvm.outlines()[before].name;
    let (before, after) = match (old.llvm.parse(before), new.llvm.parse(after)) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(finding), _) => return old.unreadable(name, &finding),
        (_, Err(finding)) => return new.unreadable(name, &finding),
    };
    let versions = [(old, &before), (new, &after)];
    let mut found = judge(versions, should_stop);
    if found.verdict == Verdict::Differs
        && !std::ptr::eq(old.llvm, new.llvm)
        && old.knows_all_callers(&before)
    {
        let reason =
            format!("it is internal, and its callers may never make this call: {}", found.reason);
        found = compare::Comparison::not_compared(reason);
    }
    Comparison::new(name, found, versions)
}

impl Comparison {
    fn plain(name: &str, found: compare::Comparison) -> Comparison {
        Comparison {
            function: name.to_owned(),
            verdict: found.verdict,
            reason: found.reason,
            arguments: Vec::new(),
            surroundings: Vec::new(),
            before: None,
            after: None,
            finding: None,
        }
    }

    fn new(
        name: &str,
        mut found: compare::Comparison,
        [old, new]: [(Text<'_, '_>, &Function); 2],
    ) -> Comparison {
        let finding = found.finding(new.1).map(|finding| new.0.input.diagnose(&finding, name));
        let Some(witness) = found.witness.take() else { return Comparison::plain(name, found) };
        let behaviour = |(text, f): (Text<'_, '_>, &Function), run: compare::Run| Behaviour {
            outcome: run.outcome,
            path: run.path.iter().map(|&block| f[block].name.to_string()).collect(),
            place: text.input.place(run.span),
        };
        Comparison {
            arguments: witness
                .arguments
                .into_iter()
                .map(|(name, value)| Assignment { name, value })
                .collect(),
            surroundings: witness.surroundings,
            before: Some(behaviour(old, witness.before)),
            after: Some(behaviour(new, witness.after)),
            finding,
            ..Comparison::plain(name, found)
        }
    }
}
