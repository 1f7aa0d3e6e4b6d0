//! Prints a function, and numbers its values and blocks as Swift would.

use compact_str::{CompactString, ToCompactString};

use super::comments::Comments;
use super::scan::word;
use crate::dialect::Listing;
use crate::ir::{BlockId, Function, ValueId};

/// Numbers follow the text, and an instruction without a result takes one too. Words stay, and so do
/// the numbers of a fragment, which belong to a function that is not there.
pub fn renumber(f: &mut Function) {
    let is_numbered =
        |name: &str, prefix| name.strip_prefix(prefix).is_some_and(|n| n.parse::<u32>().is_ok());
    let blocks: Vec<_> = f.blocks(f.body()).filter(|_| !f.is_fragment).collect();
    let mut slots = Vec::new();
    for (number, &block) in blocks.iter().enumerate() {
        if is_numbered(&f[block].name, "bb") {
            f.rename_block(block, numbered("bb", number));
        }
        slots.extend(f[block].args().iter().copied().map(Some));
        for results in f.ops(block).map(|op| f[op].results()) {
            slots.extend(
                results.iter().copied().map(Some).chain(results.is_empty().then_some(None)),
            );
        }
    }
    for (number, value) in slots.into_iter().enumerate() {
        if let Some(value) = value.filter(|&value| is_numbered(&f[value].name, "%")) {
            f.rename_value(value, numbered("%", number));
        }
    }
}

/// Several times as fast as `format!`, which matters for a name on every line.
pub(super) fn numbered(prefix: &str, number: usize) -> CompactString {
    CompactString::new(prefix) + &number.to_compact_string()
}

pub fn print(f: &Function, out: &mut Listing) {
    let comments = Comments::new(f);
    out.push(&f.header);
    let (start, mut indent) = (out.text.len() - f.header.len(), "  ");
    for block in f.blocks(f.body()).filter(|&block| !f[block].is_missing) {
        // An entry that was read without a label has an empty place.
        let has_label = !f[block].span.is_empty() || f[block].previous().is_some();
        if has_label {
            label(f, block, &comments, out);
        }
        // New ops line up with the old ones of their block.
        let mut leads = f.ops(block).filter_map(|id| f[id].lead.rsplit_once('\n'));
        indent = leads.find(|it| is_blank(it.1)).map_or(indent, |(_, spaces)| spaces);
        let mut may_share_line = has_label && f[block].trail.is_empty();
        for id in f.ops(block) {
            let lead = &f[id].lead;
            if let Some((_, spaces)) = lead.rsplit_once('\n') {
                if is_blank(spaces) {
                    indent = spaces;
                }
                out.push(lead);
            } else if out.text.len() == start {
                if is_blank(lead) {
                    indent = lead;
                }
                out.push(lead);
            } else if may_share_line && !lead.is_empty() {
                out.push(lead);
            } else {
                out.text.extend(["\n", indent]);
            }
            out.op(f, id);
            comments.after_op(id, out);
            may_share_line = false;
        }
    }
    out.push(&f.footer);
}

/// The verifier's arrow is no indent.
fn is_blank(lead: &str) -> bool {
    lead.trim_ascii().is_empty()
}

fn label(f: &Function, id: BlockId, comments: &Comments<'_>, out: &mut Listing) {
    let block = &f[id];
    comments.before_label(id, out);
    let argument = |&value: &ValueId| match (&f[value].name, &f[value].ty) {
        (name, ty) if ty.is_empty() => name.to_string(),
        (name, ty) => format!("{name} : {ty}"),
    };
    let arguments: Vec<String> = block.args().iter().map(argument).collect();
    let rest =
        if arguments.is_empty() { ":".to_owned() } else { format!("({}):", arguments.join(", ")) };
    let written = word(&block.label).1;
    let is_same =
        written.bytes().filter(u8::is_ascii_graphic).eq(rest.bytes().filter(u8::is_ascii_graphic));
    out.text.extend([&*block.name, if is_same { written } else { &rest }]);

    comments.after_label(id, out);
}
