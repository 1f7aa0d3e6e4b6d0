//! Pass logs, and other pastes that show one function more than once.
//!
//! Reading a log only finds its stages. A stage is parsed when it is checked or shown, so a large log costs
//! little until then. A [`Log`] holds places, not text: its methods take the paste that it was read from.

mod banner;
mod hazards;
mod history;
mod inspect;
#[cfg(test)]
mod tests;

use history::History;
pub use inspect::Touch;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::{Dialect, Module};
use crate::text::Span;
use crate::triage::paste::{self, Piece};

#[derive(Default)]
pub struct Log {
    /// In the order of the text. Never empty.
    pub stages: Vec<Stage>,
    /// A compiler printed it. Otherwise somebody has put listings side by side.
    pub has_banners: bool,
}

/// One function at one moment.
#[derive(Clone)]
pub struct Stage {
    pub pass: String,
    pub function: String,
    pub is_changed: bool,
    /// Only a part of the function, such as one loop.
    pub is_fragment: bool,
    /// The function's text in the paste. A pass that printed nothing has that of the stage before.
    pub span: Span,
    /// The stage to compare it with: for a whole function the last whole one, in the same dialect.
    pub previous: Option<usize>,
    /// Its text is function number `outline` of this.
    pub dump: Piece,
    pub outline: usize,
    /// Fragments have changed since `previous`.
    follows_fragments: bool,
}

impl Log {
    /// None unless the paste has a dump under a banner, or two listings of a function. Only the latter needs
    /// its `pieces` of code.
    pub fn read(pasted: &str, pieces: impl FnOnce() -> Vec<Piece>) -> Option<Log> {
        let (banners, mut reader) =
            (paste::banners(pasted), Reader { pasted, ..Reader::default() });
        let ends = banners.iter().skip(1).map(|next| next.0.start).chain([pasted.len() as u32]);
        let mut above = "";
        for ((line, words), end) in banners.iter().zip(ends) {
            // A diff has a section for each function of the unit, under a banner that names only the unit.
            let (body, is_section) =
                (Span { start: line.end, end }, words.starts_with("IR for function"));
            above = if is_section { above } else { words };
            if !is_section || Piece::of_diff(pasted, body).is_some() {
                reader.dump(above, body);
            }
        }
        reader.log.has_banners = !reader.log.stages.is_empty();
        if !reader.log.has_banners {
            reader.listings(&pieces());
        }
        Some(reader.log).filter(|log| !log.stages.is_empty())
    }
}

#[derive(Default)]
struct Reader<'a> {
    pasted: &'a str,
    log: Log,
    functions: FxHashMap<String, Trail>,
}

/// The stages of one function so far.
#[derive(Default)]
struct Trail {
    history: History,
    last: Option<usize>,
    last_whole: Option<usize>,
}

impl Reader<'_> {
    fn dump(&mut self, words: &str, body: Span) {
        let Some(banner) = banner::read(words) else { return };
        if banner.is_omitted {
            return self.repeat(&banner.pass, banner.function);
        }
        let diff = Piece::of_diff(self.pasted, body);
        let Some(dump) = diff.or_else(|| paste::pieces(self.pasted, body).first().copied()) else {
            // Lowering may have gone on into a dialect that Edgecase does not read.
            return;
        };
        let (mut names, before) = (FxHashSet::default(), self.log.stages.len());
        each_listing(self.pasted, dump, banner.function, |mut stage, text| {
            if stage.is_fragment {
                // Some pass managers name the loop, or nothing, and are still at the function before.
                let known = banner.function.filter(|name| {
                    diff.is_some()
                        || words.contains(" in function ")
                        || self.functions.contains_key(*name)
                });
                let before = self.log.stages.last().map(|before| before.function.as_str());
                let known = known.or_else(|| diff.and_then(|diff| self.origin_of(diff)));
                stage.function = known.or(before).unwrap_or(&stage.function).to_owned();
            }
            // The compiler's own output may follow its last dump.
            if names.insert(stage.function.clone())
                && (names.len() == 1 || !words.contains("SIL function"))
            {
                self.add(Stage { pass: banner.pass.clone(), ..stage }, text);
            }
        });
        // A function that has been deleted takes no part in later passes.
        if words.ends_with("[module]") && diff.is_none() && self.log.stages.len() > before {
            self.functions.retain(|name, _| names.contains(name));
        }
    }

    /// The function that has had the most blocks of the old side of `diff`.
    fn origin_of(&self, diff: Piece) -> Option<&str> {
        let old = self.pasted[diff.span.range()]
            .split_inclusive('\n')
            .filter(|line| !line.starts_with('+'));
        let old: String = old.map(|line| line.trim_start_matches('-')).collect();
        let blocks = history::paragraphs(&old, diff.dialect);
        let shares =
            self.functions.iter().map(|(name, trail)| (trail.history.count_seen(&blocks), name));
        shares.filter(|share| share.0 > 0).max().map(|share| share.1.as_str())
    }

    /// Adds a stage that changed nothing to one function, or to all.
    fn repeat(&mut self, pass: &str, function: Option<&str>) {
        let mut lasts: Vec<usize> = match function {
            Some(name) => {
                self.functions.get(name).and_then(|trail| trail.last).into_iter().collect()
            }
            None => self.functions.values().filter_map(|trail| trail.last).collect(),
        };
        lasts.sort_unstable();
        for last in lasts {
            let before = self.log.stages[last].clone();
            self.log.stages.push(Stage {
                pass: pass.to_owned(),
                is_changed: false,
                previous: Some(last),
                ..before
            });
        }
    }

    /// Listings that share a name, stand around Alive2's `=>`, or are called `src` and `tgt`.
    fn listings(&mut self, pieces: &[Piece]) {
        let pasted = self.pasted;
        let (mut found, mut counts) = (Vec::<Stage>::new(), FxHashMap::<String, usize>::default());
        for &piece in pieces {
            each_listing(pasted, piece, None, |mut stage, _| {
                let source = stage.function.strip_prefix("tgt").map(|rest| format!("src{rest}"));
                let is_target = |before: &&Stage| {
                    let between = pasted.get(before.span.end as usize..stage.span.start as usize);
                    between.is_some_and(|text| {
                        text.lines().any(|line| line.trim_start_matches(['>', ' ']).trim() == "=>")
                    })
                };
                let source = source.filter(|name| counts.contains_key(name));
                if let Some(name) =
                    source.or_else(|| Some(found.last().filter(is_target)?.function.clone()))
                {
                    stage.function = name;
                }
                let count = counts.entry(stage.function.clone()).or_default();
                *count += 1;
                found.push(Stage { pass: format!("listing {count}"), ..stage });
            });
        }
        found.retain(|stage| counts[&stage.function] > 1);
        for stage in found {
            let text = &pasted[stage.span.range()];
            self.add(stage, text);
        }
    }

    fn add(&mut self, mut stage: Stage, text: &str) {
        let (trail, stages) =
            (self.functions.entry(stage.function.clone()).or_default(), &mut self.log.stages);
        stage.previous = if stage.is_fragment { trail.last } else { trail.last_whole };
        stage.previous =
            stage.previous.filter(|&before| stages[before].dump.dialect == stage.dump.dialect);
        stage.follows_fragments = !stage.is_fragment && trail.history.has_changed_in_part;
        stage.is_changed = trail.history.add(text, stage.dump.dialect, stage.is_fragment);
        trail.last = Some(stages.len());
        trail.last_whole = if stage.is_fragment { trail.last_whole } else { trail.last };
        stages.push(stage);
    }
}

/// Shows `take` each function of `dump` with its text, or only the `wanted` one if it is there.
fn each_listing(
    pasted: &str,
    dump: Piece,
    wanted: Option<&str>,
    mut take: impl FnMut(Stage, &str),
) {
    if dump.dialect == Dialect::Cpp {
        return;
    }
    let source = dump.snippet(pasted).source;
    let module = Module::open(dump.dialect, source.text());
    let chosen = module.outlines().iter().position(|outline| Some(outline.name.as_str()) == wanted);
    for index in chosen.map_or(0..module.outlines().len(), |index| index..index + 1) {
        let outline = &module.outlines()[index];
        let text = &source.text()[outline.span.range()];
        let stage = Stage {
            pass: String::new(),
            function: outline.name.clone(),
            is_changed: true,
            is_fragment: dump.dialect == Dialect::Llvm && !text.trim_start().starts_with("define"),
            span: source.origin(outline.span),
            previous: None,
            dump,
            outline: index,
            follows_fragments: false,
        };
        take(stage, text);
    }
}
