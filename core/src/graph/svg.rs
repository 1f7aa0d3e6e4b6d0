//! A scene as SVG. It is styled by class alone, so the page can theme it under a strict content policy.

use std::fmt::{self, Display, Write};

use slotmap::Key;

use super::boxes::{BAND, CodeBox, GUTTER, LINE, PADDING, Row, TITLE};
use super::code::{Code, Style};
use super::scene::Arrow;
use super::{Point, Rect, Scene};
use crate::ir::{EdgeKind, ValueId};

/// Several scenes stand side by side, each under its caption.
pub fn document(scenes: &[(&str, Scene)]) -> String {
    let top = if scenes.len() > 1 { TITLE } else { 0 };
    let width: i32 = scenes.iter().map(|(_, scene)| scene.width).sum();
    let height = top + scenes.iter().map(|(_, scene)| scene.height).max().unwrap_or(0);
    let style = include_str!("graph.css");
    let tone = if scenes.iter().any(|(_, scene)| scene.is_fault) { " fault" } else { "" };
    let mut out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"graph{tone}\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <style>\n{style}</style>\n<rect class=\"paper\" width=\"{width}\" height=\"{height}\"/>\n"
    );

    let mut left = 0;
    for (caption, scene) in scenes {
        if scenes.len() == 1 {
            drawing(scene, &mut out);
        } else {
            let _ = writeln!(
                out,
                "<g transform=\"translate({left} {top})\"><text x=\"20\">{}</text>",
                Escaped(caption)
            );
            drawing(scene, &mut out);
            out += "</g>\n";
        }
        left += scene.width;
    }
    out + "</svg>\n"
}

fn drawing(scene: &Scene, out: &mut String) {
    // Lit edges come last, to lie on top where edges share a stretch.
    for is_lit in [false, true] {
        for arrow in scene.arrows.iter().filter(|arrow| arrow.is_lit == is_lit) {
            edge(scene, arrow, out);
            out.push('\n');
        }
    }
    for shown in scene.boxes.iter().filter(|shown| !shown.is_folded) {
        let (Rect { x, y, .. }, class, name) =
            (shown.rect, block_class(shown), Escaped(&shown.name));
        let _ = write!(
            out,
            "<g class=\"{class}\" data-block=\"{name}\" transform=\"translate({x} {y})\">"
        );
        block(shown, out);
        out.push_str("</g>\n");
    }
}

/// What the page finds a value's mentions by.
pub fn value_key(value: ValueId) -> u32 {
    value.data().as_ffi() as u32
}

pub fn block_class(shown: &CodeBox) -> String {
    classes(
        "block",
        [
            (shown.is_lit, "lit"),
            (shown.is_missing, "missing"),
            (shown.tint > 0, ["", "tint-1", "tint-2", "tint-3"][usize::from(shown.tint.min(3))]),
            (shown.mark.is_some(), shown.mark.map_or("", |mark| mark.name())),
        ],
    )
}

/// The inside of a block, from its top left corner.
pub fn block(shown: &CodeBox, out: &mut String) {
    let (Rect { width, height, .. }, head) = (shown.rect, shown.head());
    let _ = write!(out, "<rect class=\"body\" width=\"{width}\" height=\"{height}\" rx=\"5\"/>");
    let _ = write!(
        out,
        "<path class=\"head\" d=\"M0 {head}V5q0-5 5-5H{}q5 0 5 5V{head}z\"/>",
        width - 5
    );
    if !shown.band.is_empty() {
        let _ = write!(
            out,
            "<path class=\"band\" d=\"M0 {BAND}V5q0-5 5-5H{}q5 0 5 5V{BAND}z\"/>",
            width - 5
        );
        let _ =
            write!(out, "<text class=\"region\" x=\"8\" y=\"12\">{}</text>", Escaped(&shown.band));
    }
    let baseline = head - TITLE + 15;
    let _ =
        write!(out, "<text class=\"title\" x=\"8\" y=\"{baseline}\">{}</text>", Runs(&shown.title));
    if let Some(mark) = shown.mark {
        let _ = write!(
            out,
            "<text class=\"tag\" x=\"{}\" y=\"{baseline}\">{}</text>",
            width - 7,
            mark.name()
        );
    }
    for (row, top) in shown.rows.iter().zip((head + PADDING..).step_by(LINE as usize)) {
        write_row(row, top, width, out);
    }
    let _ = write!(out, "<rect class=\"frame\" width=\"{width}\" height=\"{height}\" rx=\"5\"/>");
}

fn write_row(row: &Row, top: i32, width: i32, out: &mut String) {
    let class = classes(
        "row",
        [
            (row.is_lit, "lit"),
            (row.is_source, "source-line"),
            (row.op.is_none(), "fold"),
            (row.mark.is_some(), row.mark.map_or("", |mark| mark.name())),
        ],
    );
    let _ = write!(out, "<g class=\"{class}\"");
    if let Some(op) = row.op {
        let _ = write!(out, " data-op=\"{op}\"");
    }
    let _ = write!(out, "><rect y=\"{top}\" width=\"{width}\" height=\"{LINE}\"/>");

    let baseline = top + 12;
    if let Some(mark) = row.mark {
        let _ = write!(out, "<text class=\"sign\" x=\"4\" y=\"{baseline}\">{}</text>", mark.sign());
    }
    let left = if row.is_source { 8 } else { GUTTER };
    let _ = write!(
        out,
        "<text class=\"words\" x=\"{left}\" y=\"{baseline}\">{}</text>",
        Runs(&row.code)
    );
    if row.remark.columns > 0 {
        let (right, remark) = (width - PADDING, Runs(&row.remark));
        let _ =
            write!(out, "<text class=\"remark\" x=\"{right}\" y=\"{baseline}\">{remark}</text>");
    }
    out.push_str("</g>");
}

pub fn edge(scene: &Scene, arrow: &Arrow, out: &mut String) {
    let (points, [label_x, label_y]) = (&arrow.route.points, arrow.route.label);
    let ([x0, y0], [x1, y1]) = (points[0], points[points.len() - 1]);
    let kinds = [
        (arrow.route.is_back, "back"),
        (arrow.is_critical, "critical"),
        (arrow.is_lit, "lit"),
        (arrow.is_gap, "gap"),
        (arrow.kind == EdgeKind::True, "true"),
        (arrow.kind == EdgeKind::False, "false"),
        (arrow.kind == EdgeKind::Unwind, "unwind"),
    ];
    let _ =
        write!(out, "<g class=\"{}\"><path class=\"line\" d=\"M{x0} {y0}", classes("edge", kinds));
    for corner in points.windows(3) {
        let ([ax, ay], [x, y], [bx, by]) =
            (towards(corner[1], corner[0]), corner[1], towards(corner[1], corner[2]));
        let _ = write!(out, "L{ax} {ay}Q{x} {y} {bx} {by}");
    }
    let _ = write!(out, "V{}\"/><path class=\"tip\" d=\"M{x1} {y1}l-4-8h8z\"/>", y1 - 7);
    if arrow.is_critical {
        let _ = write!(out, "<path class=\"diamond\" d=\"M{x0} {}l4.5 5-4.5 5-4.5-5z\"/>", y0 + 4);
    }
    if let Some(&first) = arrow.via.first() {
        let (Rect { x, y, .. }, count) = (scene.boxes[first].rect, arrow.via.len());
        let names: Vec<_> =
            arrow.via.iter().take(8).map(|&node| &*scene.boxes[node].name).collect();
        let _ = write!(
            out,
            "<g class=\"via\" data-via=\"{first}\"><title>Jumps through {}</title>\
             <circle cx=\"{x}\" cy=\"{y}\" r=\"7\"/><text x=\"{x}\" y=\"{}\">{count}</text></g>",
            Escaped(&names.join(", ")),
            y + 3
        );
    }
    if !arrow.label.is_empty() {
        let label_x = label_x + if arrow.via.is_empty() { 0 } else { 5 };
        let _ =
            write!(out, "<text x=\"{label_x}\" y=\"{label_y}\">{}</text>", Escaped(&arrow.label));
    }
    out.push_str("</g>");
}

/// Where the rounding of a corner begins.
fn towards(corner: Point, other: Point) -> Point {
    [0, 1].map(|axis| corner[axis] + ((other[axis] - corner[axis]) / 2).clamp(-6, 6))
}

fn classes<'a>(base: &'a str, optional: impl IntoIterator<Item = (bool, &'a str)>) -> String {
    optional
        .into_iter()
        .filter(|class| class.0)
        .fold(base.to_owned(), |all, class| all + " " + class.1)
}

struct Runs<'a>(&'a Code);

impl Display for Runs<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (style, text) in self.0.runs() {
            match style {
                Style::Plain => Ok(()),
                Style::Value(value) => {
                    write!(out, "<tspan class=\"v\" data-value=\"{}\">", value_key(value))
                }
                Style::Opcode => out.write_str("<tspan class=\"o\">"),
                Style::Block => out.write_str("<tspan class=\"b\">"),
                Style::Symbol => out.write_str("<tspan class=\"s\">"),
                Style::Type => out.write_str("<tspan class=\"t\">"),
                Style::Literal => out.write_str("<tspan class=\"l\">"),
            }?;
            Escaped(text).fmt(out)?;
            if style != Style::Plain {
                out.write_str("</tspan>")?;
            }
        }
        Ok(())
    }
}

/// The user's text, as text in XML.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain =
            |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'<' | b'>' | b'&' | b'"');
        if self.0.bytes().all(is_plain) {
            return out.write_str(self.0);
        }
        self.0.chars().try_for_each(|c| match c {
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '&' => out.write_str("&amp;"),
            '"' => out.write_str("&quot;"),
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => out.write_char(' '),
            _ => out.write_char(c),
        })
    }
}
