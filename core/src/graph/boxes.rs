//! One block of a scene: its title, and the rows of its code.

use super::code::{self, Code, Style};
use super::jumps::is_jump;
use super::{Emphasis, Folding, Mark, Rect};
use crate::dialect::{FlowNode, Syntax};
use crate::ir::{Function, Props};

/// The measures of the text in a box, which `graph.css` has to agree with.
pub const COLUMN: f32 = 7.25;
pub const LINE: i32 = 16;
pub const TITLE: i32 = 22;
pub const BAND: i32 = 16;
pub const GUTTER: i32 = 16;
pub const PADDING: i32 = 5;

const BRIEF_COLUMNS: usize = 60;
const FULL_COLUMNS: usize = 200;
const REMARK_COLUMNS: usize = 28;
/// A longer block, or a longer op, shows its first and last lines and what stands out.
const MAX_LINES: usize = 24;
const MAX_OP_LINES: usize = 8;

#[derive(Default)]
pub struct CodeBox {
    pub name: String,
    pub rect: Rect,
    pub band: String,
    pub title: Code,
    pub rows: Vec<Row>,
    pub mark: Option<Mark>,
    pub is_lit: bool,
    pub is_missing: bool,
    /// It is part of an arrow, and not drawn.
    pub is_folded: bool,
    /// From an overlay: 1 to 3, or 0 for none.
    pub tint: u8,
}

#[derive(Default)]
pub struct Row {
    pub code: Code,
    /// At the right margin.
    pub remark: Code,
    /// Its op's place in the node; none for the row that stands for folded ones.
    pub op: Option<usize>,
    pub mark: Option<Mark>,
    pub is_lit: bool,
    /// It is the line of source that the op comes from.
    pub is_source: bool,
}

impl CodeBox {
    pub fn new(
        syntax: &dyn Syntax,
        f: &Function,
        node: &FlowNode,
        emphasis: &Emphasis,
        folding: Folding<'_>,
    ) -> CodeBox {
        let is_whole = folding.unfolded.iter().any(|name| *name == node.name);
        let columns = if folding.shows_details { FULL_COLUMNS } else { BRIEF_COLUMNS };

        let mut rows = Vec::new();
        let mut last_line = None;
        let ops = node.ops.iter().enumerate().filter(|&(_, &op)| !f[op].is(Props::IMPLICIT));
        for (index, &op) in ops {
            let mark = emphasis.marks.ops.get(&op).copied();
            let is_lit = emphasis.ops.contains(&op);
            let mut remark = emphasis.remarks.get(&op).cloned();

            // A jump has the place of whatever statement it was made for, which says little.
            let is_telling = is_lit || !is_jump(&f[op]) || f[op].successors().is_empty();
            if let Some(line) = folding.source_lines.get(&op).filter(|_| is_telling)
                && last_line.replace(line.number) != Some(line.number)
            {
                match &line.text {
                    Some((text, _)) => {
                        let mut code = Code::new(Style::Type, &format!("{}: ", line.number));
                        code.push(Style::Plain, text);
                        let code = code.cut_to(columns);
                        rows.push(Row { code, op: Some(index), is_source: true, ..Row::default() });
                    }
                    None => _ = remark.get_or_insert_with(|| format!("line {}", line.number)),
                }
            }

            let lines = code::lines(syntax, f, &f[op], folding.shows_details).into_iter();
            let row = |code: Code| Row {
                code: code.cut_to(columns),
                remark: Code::new(Style::Plain, &remark.take().unwrap_or_default())
                    .cut_to(REMARK_COLUMNS),
                op: Some(index),
                mark,
                is_lit,
                is_source: false,
            };
            let lines = lines.map(row).collect();
            rows.extend(if is_whole { lines } else { fold(lines, MAX_OP_LINES, |_| false) });
        }
        if !is_whole {
            rows = fold(rows, MAX_LINES, |row| row.is_lit || row.mark.is_some());
        }

        CodeBox {
            name: node.name.to_string(),
            band: node.band.clone(),
            title: title(f, node, folding.shows_details).cut_to(columns),
            rows,
            mark: emphasis.marks.blocks.get(&node.block).copied(),
            is_missing: f[node.block].is_missing,
            ..CodeBox::default()
        }
    }

    /// Whether it or one of its ops is marked.
    pub fn is_changed(&self) -> bool {
        self.mark.is_some() || self.rows.iter().any(|row| row.mark.is_some())
    }

    /// The height of band and title.
    pub fn head(&self) -> i32 {
        TITLE + if self.band.is_empty() { 0 } else { BAND }
    }

    pub fn size(&self, successors: usize) -> [i32; 2] {
        const PORT: i32 = 72;
        let title = self.title.columns + self.mark.map_or(0, |mark| mark.name().len() + 2);
        let rows = self.rows.iter().map(Row::columns);
        let columns = rows.fold(title.max(self.band.chars().count()), usize::max);
        let width = (columns as f32 * COLUMN).ceil() as i32 + GUTTER + 2 * PADDING;
        let body =
            if self.rows.is_empty() { 0 } else { self.rows.len() as i32 * LINE + 2 * PADDING };
        [width.max(PORT * successors.clamp(1, 4) as i32), self.head() + body]
    }
}

impl Row {
    fn columns(&self) -> usize {
        self.code.columns + if self.remark.columns > 0 { self.remark.columns + 1 } else { 0 }
    }
}

fn title(f: &Function, node: &FlowNode, shows_types: bool) -> Code {
    let mut title = Code::new(Style::Block, &node.name);
    let arguments = f[node.block].args();
    if node.starts_block(f) && !arguments.is_empty() {
        for (index, &arg) in arguments.iter().enumerate() {
            title.push(Style::Plain, if index == 0 { "(" } else { ", " });
            title.push(Style::Value(arg), &f[arg].name);
            if shows_types && !f[arg].ty.is_empty() {
                title.push(Style::Type, &format!(": {}", f[arg].ty));
            }
        }
        title.push(Style::Plain, ")");
    }
    title
}

/// Keeps both ends of more than `limit` rows, and up to `limit` that stand out.
fn fold(rows: Vec<Row>, limit: usize, stands_out: impl Fn(&Row) -> bool) -> Vec<Row> {
    if rows.len() <= limit {
        return rows;
    }
    let middle = limit / 2..rows.len() - limit / 4;
    let (mut kept, mut hidden, mut room) = (Vec::new(), 0, limit);
    for (index, row) in rows.into_iter().enumerate() {
        if middle.contains(&index) {
            if !stands_out(&row) || room == 0 && !row.is_lit {
                hidden += 1;
                continue;
            }
            room = room.saturating_sub(1);
        }
        if hidden > 0 {
            let code = Code::new(
                Style::Plain,
                &format!("… {hidden} more line{}", if hidden == 1 { "" } else { "s" }),
            );
            kept.push(Row { code, ..Row::default() });
            hidden = 0;
        }
        kept.push(row);
    }
    kept
}
