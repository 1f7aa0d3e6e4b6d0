//! Numbers values and blocks in the order of the text, as MLIR does when it prints. Names that the user
//! chose stay, with a suffix where regions that shared one have been merged.

use compact_str::{CompactString, format_compact};
use rustc_hash::FxHashMap;

use crate::ir::{Function, RegionId, ValueId};

pub fn renumber(f: &mut Function) {
    let mut values = Names::default();
    let mut regions = vec![f.body()];
    let mut next = 0;
    while let Some(region) = regions.pop() {
        rename_blocks(f, region);
        for block in f.blocks(region).collect::<Vec<_>>() {
            let mut defined: Vec<ValueId> = f[block].args().to_vec();
            if Some(block) == f[f.body()].entry() {
                // The header spells these out.
                defined
                    .drain(..)
                    .for_each(|parameter| drop(values.unique(&f[parameter].name, '_')));
            }
            defined.extend(f.ops(block).flat_map(|op| f[op].results()));
            regions.extend(f.ops(block).flat_map(|op| f[op].regions()));
            for value in defined {
                let name = &f[value].name;
                let name = if is_numbered(name, "%") || is_numbered(name, "%arg") {
                    values.number(&mut next)
                } else {
                    values.unique(name, '_')
                };
                f.rename_value(value, name);
            }
        }
    }
}

fn rename_blocks(f: &mut Function, region: RegionId) {
    let mut names = Names::default();
    let (missing, present): (Vec<_>, Vec<_>) =
        f.blocks(region).partition(|&block| f[block].is_missing);
    missing.iter().for_each(|&block| drop(names.unique(&f[block].name, '_')));
    for (place, block) in present.into_iter().enumerate() {
        let name = &f[block].name;
        let name = if is_numbered(name, "^bb") { &format_compact!("^bb{place}") } else { name };
        f.rename_block(block, names.unique(name, '_'));
    }
}

fn is_numbered(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_digit()))
}

/// The names that are taken, each with the last suffix that was tried for it.
#[derive(Default)]
pub struct Names(FxHashMap<CompactString, usize>);

impl Names {
    pub fn unique(&mut self, wanted: &str, separator: char) -> CompactString {
        let mut name = CompactString::from(wanted);
        while self.0.contains_key(&name) {
            let suffix = self.0.entry(wanted.into()).and_modify(|suffix| *suffix += 1).or_default();
            name = format_compact!("{wanted}{separator}{suffix}");
        }
        self.0.insert(name.clone(), 1);
        name
    }

    fn number(&self, next: &mut usize) -> CompactString {
        loop {
            let name = format_compact!("%{}", std::mem::replace(next, *next + 1));
            if !self.0.contains_key(&name) {
                return name;
            }
        }
    }
}
