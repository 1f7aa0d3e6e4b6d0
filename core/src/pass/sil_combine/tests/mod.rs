mod generate;

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::driver::Driver;
use super::rules::{Rule, TABLE, Table};
use crate::check;
use crate::dialect::{Dialect, Listing, Module};
use crate::ir::{Function, Journal, Rewriter, StepKind, Tone};
use crate::text::Finding;

/// A file, whose functions are combined one at a time.
struct Subject<'a> {
    module: Module<'a>,
    table: Table,
    bug: bool,
}

impl<'a> Subject<'a> {
    fn new(text: &'a str) -> Self {
        Subject { module: Module::open(Dialect::Sil, text), table: TABLE, bug: false }
    }

    fn functions(&self) -> impl Iterator<Item = (&str, Function)> {
        let outlines = self.module.outlines().iter().enumerate();
        outlines.map(|(index, outline)| (&*outline.name, self.module.parse(index).unwrap()))
    }

    /// `order` is repeated for as long as the worklist needs a choice.
    fn combine(
        &self,
        f: Function,
        order: &[Index],
        snapshot_at: Option<usize>,
    ) -> (Function, Journal) {
        let Module::Sil(module) = &self.module else { unreachable!() };
        let (mut rw, mut order) =
            (Rewriter::new(f, Journal::new(true, snapshot_at)), order.iter().cycle());
        Driver::new(module, self.table, self.bug)
            .run(&mut rw, |count| order.next().map_or(0, |it| it.index(count)));
        let (f, journal, _) = rw.finish();
        (f, journal)
    }

    fn text(&self, f: &Function) -> String {
        let mut out = Listing::default();
        self.module.print(f, &mut out);
        out.text
    }

    fn assert_valid(&self, f: &Function) {
        let errors: Vec<_> =
            check::everything(&self.module, f).into_iter().filter(Finding::is_error).collect();
        assert!(errors.is_empty(), "{}\n{errors:#?}", self.text(f));
    }

    fn assert_settles_validly(&self, order: &[Index]) {
        for (_, f) in self.functions() {
            self.assert_valid(&f);
            let (f, journal) = self.combine(f, order, None);
            assert!(journal.findings.is_empty(), "{:#?}", journal.findings);
            self.assert_valid(&f);
            let (_, again) = self.combine(f, &[], None);
            assert!(
                again.steps.iter().all(|step| step.kind != StepKind::Change),
                "{:#?}",
                again.steps
            );
        }
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn rule_fixtures() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/combine/rules");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "sil")).map(read).collect()
}

fn fired(journal: &Journal, rule: &Rule) -> bool {
    journal.steps.iter().any(|step| step.message.starts_with(&format!("`{}` fires", rule.name)))
}

/// Those of `some-rule` are the functions whose names start with `some_rule_fires` and `some_rule_stays`.
#[test]
fn each_rule_has_a_fixture_where_it_fires_and_one_where_it_must_not() {
    let texts = rule_fixtures();
    let subjects: Vec<_> = texts.iter().map(|text| Subject::new(text)).collect();
    for rule in TABLE.iter().copied().flatten() {
        for (word, fires) in [("fires", true), ("stays", false)] {
            let (prefix, mut is_found) = (format!("{}_{word}", rule.name.replace('-', "_")), false);
            for subject in &subjects {
                for (name, f) in subject.functions().filter(|(name, _)| name.starts_with(&prefix)) {
                    assert!(
                        f.walk(f.body()).any(|op| rule.reads(&f[op].name)),
                        "@{name} is beside the point"
                    );
                    assert_eq!(fired(&subject.combine(f, &[], None).1, rule), fires, "@{name}");
                    is_found = true;
                }
            }
            assert!(is_found, "tests/fixtures/combine/rules has no function @{prefix}");
        }
    }
}

fn orders() -> impl Strategy<Value = Vec<Index>> {
    prop::collection::vec(any::<Index>(), 1..50)
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

#[test]
fn any_order_of_the_worklist_gives_valid_sil_for_the_fixtures() {
    let texts = rule_fixtures();
    proptest!(config(16), |(order in orders())| {
        texts.iter().for_each(|text| Subject::new(text).assert_settles_validly(&order));
    });
}

#[test]
fn any_order_of_the_worklist_gives_valid_sil_for_generated_functions() {
    let choices = prop::collection::vec(any::<u8>(), 0..150);
    proptest!(config(200), |(choices in choices, has_ownership: bool, order in orders())| {
        Subject::new(&generate::module(&choices, has_ownership)).assert_settles_validly(&order);
    });
}

#[test]
fn a_rule_that_never_settles_is_reported_by_name() {
    const SWAP: Rule = Rule {
        name: "swap",
        on: &["tuple"],
        says: "its operands change places",
        apply: |c, op| {
            let &[a, b] = c[op].operands() else { return None };
            c.rw.set_operand(op, 0, b);
            c.rw.set_operand(op, 1, a);
            Some(())
        },
    };
    let text = "sil @f : $@convention(thin) (Int, Int) -> (Int, Int) {\nbb0(%a : $Int, %b : $Int):\n  \
        %both = tuple (%a : $Int, %b : $Int)\n  return %both : $(Int, Int)\n}\n";
    let subject = Subject { table: &[&[SWAP]], ..Subject::new(text) };
    let (f, journal) = subject.combine(subject.module.parse(0).unwrap(), &[], None);
    let [(finding, _)] = &journal.findings[..] else { panic!("{:?}", journal.findings) };
    assert_eq!(finding.code, "never-settles");
    assert!(finding.message.starts_with("the rule `swap` keeps firing on `%both = tuple"));
    assert_eq!(&text[finding.span.range()], "%both = tuple (%a : $Int, %b : $Int)");
    subject.assert_valid(&f);
}

#[test]
fn the_freed_entry_is_shown_from_the_step_that_frees_it_until_it_is_popped() {
    let text = read("../examples/sil-combine/builder-erases.sil");
    let subject = Subject { bug: true, ..Subject::new(&text) };
    let run = |step| subject.combine(subject.module.parse(0).unwrap(), &[], step).1;
    let steps = run(None).steps;
    let frees =
        1 + steps.iter().position(|step| step.message.starts_with("`dead-closure` fires")).unwrap();
    for step in 1..=steps.len() {
        let rows = run(Some(step)).snapshot.unwrap().panel.unwrap().rows;
        let bad: Vec<_> = rows
            .iter()
            .filter(|row| row.tone == Tone::Bad)
            .map(|row| (&*row.label, &*row.text))
            .collect();
        let label = if step == steps.len() { "popped" } else { "freed" };
        assert_eq!(
            bad,
            Vec::from_iter((step >= frees).then_some((label, "strong_retain %0 : $Cat"))),
            "step {step}"
        );
    }
}
