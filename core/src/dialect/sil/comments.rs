//! Keeps the comments that Swift generates true: `users:`, `id:`, `type-defs:` and `Preds:`.
//!
//! Swift lists users and predecessors in an order that the text does not show, so a list that still has
//! the right members stays as it was. A function without such comments gets none.

use compact_str::{CompactString, format_compact};
use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::printer::numbered;
use crate::dialect::Listing;
use crate::ir::{BlockId, Function, OpId, ValueId};

const COLUMN: usize = 50;
const GENERATED: [&str; 5] = ["// user: ", "// users: ", "// id: ", "// type-defs: ", "// Preds:"];

#[derive(Default)]
struct Facts<'a> {
    /// The place of each op in the text, and what comments call it.
    ids: SecondaryMap<OpId, (usize, CompactString)>,
    predecessors: SecondaryMap<BlockId, Vec<&'a str>>,
    /// The ops whose types name an existential that a value opened, and the other way round.
    type_users: FxHashMap<ValueId, Vec<OpId>>,
    type_definitions: FxHashMap<OpId, Vec<&'a str>>,
}

pub struct Comments<'a> {
    f: &'a Function,
    facts: Option<Facts<'a>>,
}

impl<'a> Comments<'a> {
    pub fn new(f: &'a Function) -> Self {
        let has_generated = f.walk(f.body()).any(|op| !split(&f[op].trail).1.is_empty())
            || f.blocks(f.body()).any(|block| !split(&f[block].trail).1.is_empty());
        Comments { f, facts: (has_generated && !f.is_fragment).then(|| Facts::new(f)) }
    }

    pub fn after_op(&self, id: OpId, out: &mut Listing) {
        let op = &self.f[id];
        let Some(facts) = &self.facts else { return out.push(&op.trail) };
        let mut words = match op.results() {
            [] => CompactString::from_iter(["id: ", &facts.ids[id].1]),
            results => facts.users(self.f, results),
        };
        if let Some(names) = facts.type_definitions.get(&id) {
            let separator = if words.is_empty() { "" } else { "; " };
            words = format_compact!("type-defs: {}{separator}{words}", names.join(", "));
        }
        replace(&op.trail, &words, out);
    }

    /// The lead, with a line for each argument that has a name or users.
    pub fn before_label(&self, id: BlockId, out: &mut Listing) {
        let block = &self.f[id];
        let lead = if block.label.is_empty() { "\n\n" } else { &block.lead };
        let Some((facts, (above, indent))) = self.facts.as_ref().zip(lead.rsplit_once('\n')) else {
            return out.push(lead);
        };
        if block.args().is_empty() && !above.contains('%') {
            return out.push(lead);
        }
        let (old, others): (Vec<_>, Vec<_>) =
            above.split('\n').partition(|line| line.starts_with("// %"));
        out.push(&others.join("\n"));
        for (index, &argument) in block.args().iter().enumerate() {
            let old = old.get(index).filter(|_| old.len() == block.args().len());
            let users = facts.users(self.f, &[argument]);
            if old.is_some() || !users.is_empty() {
                out.text.extend(["\n// ", &self.f[argument].name]);
                let rest =
                    old.map_or("", |line| line["// ".len()..].trim_start_matches(|c| c != ' '));
                replace(rest, &users, out);
            }
        }
        out.text.extend(["\n", indent]);
    }

    pub fn after_label(&self, id: BlockId, out: &mut Listing) {
        let Some(facts) = &self.facts else { return out.push(&self.f[id].trail) };
        let words = facts.predecessors.get(id).map(|names| ["Preds: ", &names.join(" ")].concat());
        replace(&self.f[id].trail, &words.unwrap_or_default(), out);
    }
}

impl<'a> Facts<'a> {
    fn new(f: &'a Function) -> Self {
        let (mut facts, mut number, mut openers) = (Facts::default(), 0, FxHashMap::default());
        for block in f.blocks(f.body()) {
            number += f[block].args().len();
            for id in f.ops(block) {
                let results = f[id].results();
                let name =
                    results.first().map_or_else(|| numbered("%", number), |&v| f[v].name.clone());
                facts.ids.insert(id, (number, name));
                number += results.len().max(1);
                if let Some(&result) = results.first().filter(|_| f[id].name.starts_with("open_")) {
                    openers.extend(opened_types(f[id].text()).last().map(|uuid| (uuid, result)));
                }
            }
            for to in f.successors(block) {
                let names = facts.predecessors.entry(to.block).map(|entry| entry.or_default());
                names.into_iter().for_each(|names| names.push(&f[block].name));
            }
        }
        for id in
            f.walk(f.body()).filter(|&id| !openers.is_empty() && f[id].trail.contains("type-defs"))
        {
            let mut values: Vec<_> =
                opened_types(f[id].text()).filter_map(|uuid| openers.get(uuid)).collect();
            values.sort();
            values.dedup();
            for &value in values {
                facts.type_users.entry(value).or_default().push(id);
                facts.type_definitions.entry(id).or_default().push(&f[value].name);
            }
        }
        facts
    }

    fn users(&self, f: &Function, values: &[ValueId]) -> CompactString {
        let direct = values.iter().flat_map(|&value| f[value].uses()).map(|used| used.op);
        let by_type =
            values.iter().filter_map(|value| self.type_users.get(value)).flatten().copied();
        let mut ids: SmallVec<[_; 4]> = direct.chain(by_type).map(|op| &self.ids[op]).collect();
        ids.sort_by_key(|id| std::cmp::Reverse(id.0));
        let mut words = CompactString::from(["", "user: ", "users: "][ids.len().min(2)]);
        for (index, id) in ids.iter().enumerate() {
            words.extend([if index == 0 { "" } else { ", " }, &id.1]);
        }
        words
    }
}

fn opened_types(text: &str) -> impl Iterator<Item = &str> {
    text.split("@opened(\"").skip(1).filter_map(|rest| rest.split('"').next())
}

/// What somebody wrote after a statement, and the generated words after that.
fn split(trail: &str) -> (&str, &str) {
    let mut slashes = memchr::memchr_iter(b'/', trail.as_bytes());
    let start = slashes.find(|&at| GENERATED.iter().any(|start| trail[at..].starts_with(start)));
    start.map_or((trail, ""), |at| {
        (trail[..at].trim_end(), trail[at + "// ".len()..].trim_ascii_end())
    })
}

/// Prints `trail` with `words` as its generated part.
fn replace(trail: &str, words: &str, out: &mut Listing) {
    fn members(list: &str) -> Vec<&str> {
        let mut members: Vec<_> =
            list.split([' ', ',']).filter(|member| !member.is_empty()).collect();
        members.sort_unstable();
        members
    }
    // Most lists have changed, which this shows without sorting them.
    let sum = |list: &str| list.bytes().map(usize::from).sum::<usize>();
    let (written, old) = split(trail);
    out.push(written);
    if !words.is_empty() {
        out.pad_to(COLUMN);
        let is_same = old == words || sum(old) == sum(words) && members(old) == members(words);
        out.text.extend(["// ", if is_same { old } else { words }]);
    }
}
