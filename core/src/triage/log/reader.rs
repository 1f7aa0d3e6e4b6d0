//! Finds the dumps in a paste, and the function that each belongs to.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::banner::{self, Banner, Sequel};
use super::history::{History, Listing};
use super::layouts::Layouts;
use super::{Cause, Dump, Extent, Log, Stage, fingerprint};
use crate::dialect::{Dialect, Module};
use crate::text::Span;
use crate::triage::paste::complaints::complaints;
use crate::triage::paste::{self, Piece};

/// How many bytes of functions may be read again for the sake of their loops, beyond twice the paste. A
/// function with thousands of loops would otherwise be quadratic.
const BUDGET: usize = 4 << 20;

impl Log {
    /// None unless the paste has a dump under a banner, or two listings of a function. Only the latter needs
    /// its `pieces` of code.
    pub fn read(pasted: &str, pieces: impl FnOnce() -> Vec<Piece>) -> Option<Log> {
        let banners = paste::banners(pasted);
        let mut reader = Reader { pasted, budget: BUDGET + 2 * pasted.len(), ..Reader::default() };

        let prints_changes = banners.iter().any(|(_, words)| banner::is_of_print_changed(words));
        let ends = banners.iter().skip(1).map(|next| next.0.start).chain([pasted.len() as u32]);
        let mut above = "";
        for ((line, words), end) in banners.iter().zip(ends) {
            // A diff has a section for each function of the unit, under a banner that names only the unit.
            let body = Span { start: line.end, end };
            let is_section = words.starts_with("IR for function");
            if !is_section {
                above = words;
            }
            if let Some(banner) = banner::read(above)
                && (!is_section || Piece::of_diff(pasted, body).is_some())
            {
                // The banners of `-print-after-all` are comments.
                reader.prints_only_changes =
                    prints_changes && !pasted[line.range()].starts_with(';');
                reader.banner(&banner, above, body);
            }
        }

        let pieces = LazyCell::new(pieces);
        let has_banners = !reader.stages.is_empty();
        if !has_banners {
            reader.listings(&pieces);
        }
        if reader.stages.is_empty() {
            return None;
        }

        let located = complaints(pasted, None, || pieces.clone()).into_iter().filter_map(|said| {
            Some(said.finding.in_paste(&pieces[said.about?.piece].snippet(pasted).source))
        });
        let Reader { stages, modules, .. } = reader;
        Some(Log { complaints: located.collect(), stages, modules, has_banners })
    }
}

#[derive(Default)]
struct Reader<'a> {
    pasted: &'a str,
    stages: Vec<Stage>,
    functions: FxHashMap<String, History>,
    modules: Vec<Layouts>,
    budget: usize,
    /// A dump of the function that a pass ran on then proves a change, even one that its text does not show.
    prints_only_changes: bool,
}

impl Reader<'_> {
    fn banner(&mut self, banner: &Banner<'_>, words: &str, body: Span) {
        match banner.sequel {
            Sequel::Dump => self.dump(banner, words, body),
            Sequel::NoChange => self.repeat(&banner.pass, banner.function),
            Sequel::Deleted => self.unprinted(&banner.pass, banner.function),
        }
    }

    fn dump(&mut self, banner: &Banner<'_>, words: &str, body: Span) {
        let diff = Piece::of_diff(self.pasted, body);
        let Some(piece) = diff.or_else(|| paste::pieces(self.pasted, body).first().copied()) else {
            // Lowering may have gone on into a dialect that Edgecase does not read.
            return;
        };

        self.modules.extend(Layouts::of(self.pasted, piece));

        let mut names = FxHashSet::default();
        each_listing(self.pasted, piece, banner.function, |mut stage, listing| {
            if stage.is_fragment() {
                // Some pass managers name the loop, or nothing, and are still at the function before.
                let named = banner.function.filter(|name| {
                    diff.is_some()
                        || words.contains(" in function ")
                        || self.functions.contains_key(*name)
                });
                let known = named.or_else(|| self.origin_of(diff?)).or(self.last_function());
                stage.function = known.unwrap_or(&stage.function).to_owned();
                stage.own_name = stage.function.clone();
                if diff.is_some() {
                    stage.extent = Extent::Body;
                }
            }
            stage.pass = banner.pass.clone();
            stage.cause =
                if banner.is_across_functions { Cause::AcrossFunctions } else { Cause::Rewrite };
            stage.is_changed = diff.is_some()
                || self.prints_only_changes
                    && banner.function == Some(&stage.function)
                    && banner.is_after;

            // The compiler's own output may follow its last dump.
            if names.insert(stage.function.clone())
                && (names.len() == 1 || !words.contains("SIL function"))
            {
                self.add(stage, listing);
            }
        });

        // A function that has been deleted takes no part in later passes.
        if words.ends_with("[module]") && diff.is_none() && !names.is_empty() {
            self.functions.retain(|name, _| names.contains(name));
        }
    }

    fn last_function(&self) -> Option<&str> {
        self.stages.last().map(|last| last.function.as_str())
    }

    /// The function that has the most blocks of the old side of `diff`.
    fn origin_of(&self, diff: Piece) -> Option<&str> {
        let lines = self.pasted[diff.span.range()].split_inclusive('\n');
        let old: String = lines
            .filter(|line| !line.starts_with('+'))
            .map(|line| line.trim_start_matches('-'))
            .collect();

        let blocks = fingerprint::blocks(&old, diff.dialect);
        let shares =
            self.functions.iter().map(|(name, history)| (history.count_shared(&blocks), name));
        shares.filter(|share| share.0 > 0).max().map(|share| share.1.as_str())
    }

    /// Adds a stage that changed nothing to one function, or to all.
    fn repeat(&mut self, pass: &str, function: Option<&str>) {
        let histories: Vec<&History> = match function {
            Some(name) => self.functions.get(name).into_iter().collect(),
            None => self.functions.values().collect(),
        };
        let mut lasts: Vec<&Stage> =
            histories.into_iter().filter_map(|history| history.last.as_ref()).collect();
        lasts.sort_unstable_by_key(|last| last.span);

        self.stages.extend(lasts.into_iter().map(|last| Stage {
            pass: pass.to_owned(),
            is_changed: false,
            before: Some(last.dump.clone()),
            includes: None,
            ..last.clone()
        }));
    }

    /// Adds a stage for a pass that has deleted what it ran on, such as a loop.
    fn unprinted(&mut self, pass: &str, function: Option<&str>) {
        let Some(name) = function.or(self.last_function()).map(str::to_owned) else { return };
        let Some(history) = self.functions.get_mut(&name) else { return };

        history.miss(pass);
        self.stages.extend(history.last.clone().map(|last| Stage {
            pass: pass.to_owned(),
            is_changed: true,
            extent: Extent::Unprinted,
            before: None,
            includes: None,
            ..last
        }));
    }

    /// Listings that share a name, stand around Alive2's `=>`, or are called `src` and `tgt`.
    fn listings(&mut self, pieces: &[Piece]) {
        let pasted = self.pasted;
        let mut found = Vec::<Stage>::new();
        for &piece in pieces {
            each_listing(pasted, piece, None, |stage, _| found.push(stage));
        }

        for later in 1..found.len() {
            if has_arrow(pasted, found[later - 1].span, found[later].span) {
                found[later].function = found[later - 1].function.clone();
                found[later].cause = Cause::Rewrite;
            }
        }
        pair_targets(&mut found);

        let mut counts = FxHashMap::<String, usize>::default();
        for stage in &mut found {
            let count = counts.entry(stage.function.clone()).or_default();
            *count += 1;
            stage.pass = format!("listing {count}");
        }
        found.retain(|stage| counts[&stage.function] > 1);
        for stage in found {
            // A report may have several pairs of one name. No source comes from the target above it, and
            // two targets have the same source.
            let last = self.functions.get(&stage.function).and_then(|known| known.last.as_ref());
            let target = last.filter(|last| last.cause == Cause::Rewrite).cloned();
            if target.is_some() && stage.cause == Cause::Unknown {
                self.functions.remove(&stage.function);
            }
            let rival = target.filter(|target| {
                stage.own_name == target.own_name && stage.own_name != stage.function
            });

            let text = &pasted[stage.span.range()];
            let above = &pasted[..stage.span.start as usize];
            self.add(stage, Listing { text, above, has_own_numbers: false });
            if let (Some(rival), Some(stage)) = (rival, self.stages.last_mut()) {
                stage.before = rival.before;
                self.functions.entry(stage.function.clone()).or_default().last =
                    Some(stage.clone());
            }
        }
    }

    fn add(&mut self, mut stage: Stage, listing: Listing<'_>) {
        let history = self.functions.entry(stage.function.clone()).or_default();
        history.add(&mut stage, listing, self.pasted, &mut self.budget);
        self.stages.push(stage);
    }
}

/// Makes each `tgtX` the stage after its `srcX`: the nearest above it, or else the first below.
fn pair_targets(found: &mut [Stage]) {
    let mut sources = FxHashMap::<String, usize>::default();
    for (index, stage) in found.iter().enumerate().rev() {
        sources.extend(stage.function.strip_prefix("src").map(|rest| (rest.to_owned(), index)));
    }

    for index in 0..found.len() {
        let Some(rest) = found[index].function.strip_prefix("tgt") else { continue };
        let Some(&source) = sources.get(rest) else { continue };
        found[index].function = found[source].function.clone();
        found[index].cause = Cause::Rewrite;
        if source > index {
            found.swap(index, source);
        }
    }
}

fn has_arrow(pasted: &str, first: Span, second: Span) -> bool {
    let between = pasted.get(first.end as usize..second.start as usize).unwrap_or_default();
    between.lines().any(|line| line.trim_start_matches(['>', ' ']).trim() == "=>")
}

/// Shows `take` each function of `piece`, or only the `wanted` one if it is there.
fn each_listing(
    pasted: &str,
    piece: Piece,
    wanted: Option<&str>,
    mut take: impl FnMut(Stage, Listing<'_>),
) {
    if piece.dialect == Dialect::Cpp {
        return;
    }
    let source = piece.snippet(pasted).source;
    let module = Module::open(piece.dialect, source.text());
    let outlines = module.outlines();
    let chosen = outlines.iter().position(|outline| Some(outline.name.as_str()) == wanted);

    for index in chosen.map_or(0..outlines.len(), |index| index..index + 1) {
        let span = outlines[index].span;
        let text = &source.text()[span.range()];
        let extent = if piece.dialect != Dialect::Llvm || text.trim_start().starts_with("define") {
            Extent::Function
        } else if source.text().lines().any(|line| line.trim_ascii() == "; Loop:") {
            Extent::Loop
        } else {
            Extent::Excerpt
        };

        let stage = Stage {
            pass: String::new(),
            function: outlines[index].name.clone(),
            own_name: outlines[index].name.clone(),
            cause: Cause::Unknown,
            is_changed: false,
            extent,
            span: source.origin(span),
            dump: Dump::pasted(piece, index),
            before: None,
            includes: None,
        };
        let above = &source.text()[..span.start as usize];
        let has_own_numbers =
            piece.dialect == Dialect::Llvm && chosen.is_some() && outlines.len() == 1;
        take(stage, Listing { text, above, has_own_numbers });
    }
}
