//! Follows one function through a log: what each dump changes, and what it is to be compared with.

use rustc_hash::FxHashSet;

use super::loops::{self, LoopDump};
use super::{Dump, Extent, Stage, fingerprint};
use crate::dialect::Dialect;

/// The text of a stage.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    pub text: &'a str,
    /// The text of its snippet before it.
    pub above: &'a str,
    /// It is LLVM's dump of just this function. Its metadata is then numbered without that of others.
    pub has_own_numbers: bool,
}

#[derive(Default)]
pub struct History {
    /// The last stage that printed something.
    pub last: Option<Stage>,
    /// The last one with all blocks.
    complete: Option<Complete>,
    /// The first pass since then whose changes could not be set in.
    missed: Option<String>,
    /// The blocks that are known to be in the function now.
    current: FxHashSet<u64>,
}

struct Complete {
    dump: Dump,
    extent: Extent,
    size: usize,
    blocks: Vec<u64>,
    attributes: String,
    numbers: Option<u64>,
}

impl History {
    /// Fills in what `stage` changes. Setting a loop in costs the size of its function, out of `budget`.
    pub fn add(
        &mut self,
        stage: &mut Stage,
        listing: Listing<'_>,
        pasted: &str,
        budget: &mut usize,
    ) {
        if self.last.as_ref().is_some_and(|last| last.dump.dialect != stage.dump.dialect) {
            *self = History::default();
        }

        let blocks = fingerprint::blocks(listing.text, stage.dump.dialect);
        match stage.extent {
            Extent::Function | Extent::Body => self.add_complete(stage, listing, blocks),
            Extent::Loop => self.add_loop(stage, blocks, pasted, budget),
            Extent::Excerpt | Extent::SetIn | Extent::Unprinted => self.add_excerpt(stage, blocks),
        }
        self.last = Some(stage.clone());
    }

    /// `pass` has changed the function and printed nothing.
    pub fn miss(&mut self, pass: &str) {
        self.missed.get_or_insert_with(|| pass.to_owned());
    }

    pub fn count_shared(&self, blocks: &[u64]) -> usize {
        blocks.iter().filter(|block| self.current.contains(block)).count()
    }

    fn add_complete(&mut self, stage: &mut Stage, listing: Listing<'_>, blocks: Vec<u64>) {
        let attributes = fingerprint::attributes(listing.above).to_owned();
        let numbers = listing.has_own_numbers.then(|| fingerprint::numbers(listing.text));
        stage.is_changed |= self.complete.as_ref().is_none_or(|old| {
            // A loop's dump does not tell in which order its blocks lie.
            let is_same = match old.extent {
                Extent::SetIn => old.blocks.len() == blocks.len() && self.has_all(&blocks),
                _ => old.blocks == blocks,
            };
            !is_same
                || old.attributes != attributes
                || old.numbers.zip(numbers).is_some_and(|(old, new)| old != new)
        });
        stage.before = self.complete.take().map(|old| old.dump);
        stage.includes = self.missed.take().filter(|_| stage.is_changed && stage.before.is_some());

        self.current = blocks.iter().copied().collect();
        let dump = stage.dump.clone();
        let size = listing.text.len();
        self.complete =
            Some(Complete { dump, extent: stage.extent, size, blocks, attributes, numbers });
    }

    fn add_excerpt(&mut self, stage: &mut Stage, blocks: Vec<u64>) {
        let last = self.last.as_ref().filter(|last| last.extent == Extent::Excerpt);
        stage.before = last.map(|last| last.dump.clone());
        stage.is_changed |=
            !self.has_all(&blocks) || last.is_some() && blocks.len() != self.current.len();
        if stage.is_changed {
            self.miss(&stage.pass);
        }
        self.current = blocks.into_iter().collect();
    }

    fn add_loop(&mut self, stage: &mut Stage, blocks: Vec<u64>, pasted: &str, budget: &mut usize) {
        let is_same = self.has_all(&blocks);
        stage.is_changed |= !is_same;
        let is_current = self.missed.is_none();
        let whole = self.complete.as_mut().filter(|whole| whole.extent != Extent::Body);
        if is_same {
            if let Some(whole) = whole.filter(|_| is_current) {
                stage.extent = Extent::SetIn;
                stage.dump = whole.dump.clone();
                stage.before = Some(whole.dump.clone());
            }
            return;
        }

        let new = LoopDump::read(&stage.dump, pasted);
        let whole = whole.filter(|whole| whole.size <= *budget);
        *budget -= whole.as_ref().map_or(0, |whole| whole.size);
        if let (Some(new), Some(whole), true) = (&new, whole.as_deref(), is_current)
            && let Some(source) = loops::set_in(new, &whole.dump, pasted)
        {
            let blocks = fingerprint::blocks(source.text(), Dialect::Llvm);
            let size = source.text().len();
            stage.extent = Extent::SetIn;
            stage.dump = Dump::made(source);
            stage.before = Some(whole.dump.clone());

            self.current = blocks.iter().copied().collect();
            let attributes = whole.attributes.clone();
            let dump = stage.dump.clone();
            self.complete = Some(Complete {
                dump,
                extent: Extent::SetIn,
                size,
                blocks,
                attributes,
                numbers: None,
            });
            return;
        }

        // It can still be compared with the same loop in the last dump, or else in the last function.
        let cut_from = |old: &Dump, how| loops::cut_out(new.as_ref()?, old, pasted, how);
        let last = self.last.as_ref().filter(|last| last.extent == Extent::Loop);
        let mut old = last.and_then(|last| cut_from(&last.dump, loops::Likeness::Close));
        if old.is_none() {
            old = whole.and_then(|whole| cut_from(&whole.dump, loops::Likeness::Loose));
            stage.includes = self.missed.clone().filter(|_| old.is_some());
        }
        stage.before = old.map(Dump::made);

        self.miss(&stage.pass);
        // What the old blocks of this loop were is not known, so none of them may count as current.
        self.current = blocks.into_iter().collect();
    }

    fn has_all(&self, blocks: &[u64]) -> bool {
        self.count_shared(blocks) == blocks.len()
    }
}
