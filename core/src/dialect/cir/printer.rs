//! Prints a function. One whose ops stand as they were read keeps every space. Once ops have moved, it is
//! laid out as MLIR would, with the user's comments and fresh lists of predecessors.

use rustc_hash::FxHashMap;

use crate::dialect::Listing;
use crate::ir::template::{self, DEF, Piece};
use crate::ir::{BlockId, Function, OpId, Props, RegionId};

pub fn print(f: &Function, out: &mut Listing) {
    let margin = &f.header[..f.header.len() - f.header.trim_start().len()];
    let mut printer = Printer { f, out, margin, is_verbatim: is_as_read(f) };
    printer.out.push(&f.header);
    printer.region(f.body(), 0);
    printer.out.push(&f.footer);
}

fn is_as_read(f: &Function) -> bool {
    let is_in_new_block =
        |op: OpId| f[f[op].block()].label.is_empty() && f[f[op].block()].previous().is_some();
    let places = f.walk(f.body()).map(|op| f[op].span.start);
    places.is_sorted_by(|a, b| a < b) && !f.walk(f.body()).any(is_in_new_block)
}

/// The line break before the closing brace belongs to the last op, and goes if that is erased.
fn has_lost_its_end(f: &Function, region: RegionId) -> bool {
    let last = f[region].last_block().and_then(|block| f[block].last_op());
    last.is_some_and(|op| f[op].lead.contains('\n') && !f[op].trail.contains('\n'))
}

struct Printer<'a> {
    f: &'a Function,
    out: &'a mut Listing,
    margin: &'a str,
    is_verbatim: bool,
}

impl Printer<'_> {
    fn new_line(&mut self, depth: usize) {
        if !self.out.text.is_empty() {
            self.out.push("\n");
        }
        self.out.push(self.margin);
        self.out.text.extend(std::iter::repeat_n("  ", depth));
    }

    /// Prints the comments in `gap`, each on a line of its own.
    fn comments(&mut self, gap: &str, depth: usize) {
        for comment in gap.lines().map(str::trim).filter(|line| !line.is_empty()) {
            self.new_line(depth);
            self.out.push(comment);
        }
    }

    /// `depth` is that of its labels.
    fn region(&mut self, region: RegionId, depth: usize) {
        let f = self.f;
        let mut predecessors: FxHashMap<BlockId, Vec<&str>> = FxHashMap::default();
        for block in f.blocks(region).filter(|_| !self.is_verbatim) {
            f.successors(block)
                .iter()
                .for_each(|to| predecessors.entry(to.block).or_default().push(&f[block].name));
        }
        for block in f.blocks(region).filter(|&block| !f[block].is_missing) {
            if !f[block].label.is_empty() || f[block].previous().is_some() {
                self.label(block, depth, predecessors.get(&block).map_or(&[], Vec::as_slice));
            }
            f.ops(block).for_each(|op| self.op(op, depth + 1));
        }
    }

    fn label(&mut self, id: BlockId, depth: usize, predecessors: &[&str]) {
        let (f, block) = (self.f, &self.f[id]);
        if self.is_verbatim {
            self.out.push(&block.lead);
        } else {
            self.comments(&block.lead, depth);
            self.new_line(depth);
        }
        self.out.push(&block.name);
        if block.label.is_empty() {
            let list: Vec<_> =
                block.args().iter().map(|&arg| format!("{}: {}", f[arg].name, f[arg].ty)).collect();
            self.out.push(&if list.is_empty() {
                ":".to_owned()
            } else {
                format!("({}):", list.join(", "))
            });
        }
        let names = block.args().iter().map(|&arg| f[arg].name.as_str()).chain([""]);
        for (text, name) in block.label.split(DEF).zip(names).filter(|_| !block.label.is_empty()) {
            self.out.text.extend([text, name]);
        }

        let is_users = !block.trail.trim().is_empty() && !block.trail.contains("pred");
        match predecessors {
            _ if self.is_verbatim || is_users || block.previous().is_none() => {
                self.out.push(&block.trail)
            }
            [] => self.out.push("  // no predecessors"),
            [only] => self.out.text.extend(["  // pred: ", only]),
            all => self.out.push(&format!("  // {} preds: {}", all.len(), all.join(", "))),
        }
    }

    fn op(&mut self, id: OpId, depth: usize) {
        let (f, op) = (self.f, &self.f[id]);
        if op.is(Props::IMPLICIT) {
            return if self.is_verbatim {
                self.out.push(&op.trail)
            } else {
                self.comments(&op.trail, depth)
            };
        }
        if self.is_verbatim {
            self.out.push(&op.lead);
        } else {
            self.comments(&op.lead, depth);
            self.new_line(depth);
        }
        let start = self.out.text.len();
        for piece in template::pieces(f, op) {
            match piece {
                Piece::Text(text) => self.text(text, depth),
                Piece::Def(value) | Piece::Use(value) => self.out.push(&f[value].name),
                Piece::Block(block) => self.out.push(&f[block].name),
                Piece::Region(region) => {
                    self.out.push("{");
                    self.region(region, depth);
                    if !self.is_verbatim || has_lost_its_end(f, region) {
                        self.new_line(depth);
                    }
                    self.out.push("}");
                }
            }
        }
        self.out.mark_op(id, start);
        match op.trail.split_once('\n') {
            _ if self.is_verbatim => self.out.push(&op.trail),
            Some((beside, below)) => {
                self.out.push(beside.trim_end());
                self.comments(below, depth);
            }
            None => self.out.push(op.trail.trim_end()),
        }
    }

    /// The later lines of an op are indented below its first.
    fn text(&mut self, text: &str, depth: usize) {
        if self.is_verbatim {
            return self.out.push(text);
        }
        let mut lines = text.split('\n');
        self.out.push(lines.next().unwrap_or_default());
        for line in lines.map(str::trim_start) {
            self.new_line(depth + usize::from(!line.starts_with(']')));
            self.out.push(line);
        }
    }
}
