//! A scene as SVG. It is styled by class alone, so the page can theme it under a strict content policy.

use std::fmt::{self, Display, Write};

use slotmap::Key;

use super::code::{Code, Style};
use super::scene::{Arrow, BAND, CodeBox, GUTTER, LINE, PADDING, TITLE};
use super::{Point, Rect, Scene};
use crate::ir::{EdgeKind, ValueId};

pub fn document(scene: &Scene) -> String {
    let Scene { width, height, .. } = scene;
    let (style, tone) = (include_str!("graph.css"), if scene.is_fault { " fault" } else { "" });
    let mut out = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"graph{tone}\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <style>\n{style}</style>\n<rect class=\"paper\" width=\"{width}\" height=\"{height}\"/>\n"
    );
    // Lit edges come last, to lie on top where edges share a stretch.
    for is_lit in [false, true] {
        out.extend(
            scene
                .arrows
                .iter()
                .filter(|arrow| arrow.is_lit == is_lit)
                .map(|arrow| edge(arrow) + "\n"),
        );
    }
    for shown in &scene.boxes {
        let (Rect { x, y, .. }, class, name) =
            (shown.rect, block_class(shown), Escaped(&shown.name));
        let _ = writeln!(
            out,
            "<g class=\"{class}\" data-block=\"{name}\" transform=\"translate({x} {y})\">{}</g>",
            block(shown)
        );
    }
    out + "</svg>\n"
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
            (shown.mark.is_some(), shown.mark.map_or("", |mark| mark.name())),
        ],
    )
}

/// The inside of a block, from its top left corner.
pub fn block(shown: &CodeBox) -> String {
    let (Rect { width, height, .. }, head) = (shown.rect, shown.head());
    let mut out = format!("<rect class=\"body\" width=\"{width}\" height=\"{height}\" rx=\"5\"/>");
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
        let class = classes(
            "row",
            [
                (row.is_lit, "lit"),
                (row.op.is_none(), "fold"),
                (row.mark.is_some(), row.mark.map_or("", |mark| mark.name())),
            ],
        );
        let _ = write!(out, "<g class=\"{class}\"");
        let _ = row.op.map(|op| write!(out, " data-op=\"{op}\""));
        let _ = write!(out, "><rect y=\"{top}\" width=\"{width}\" height=\"{LINE}\"/>");
        let _ = row.mark.map(|mark| {
            write!(out, "<text class=\"sign\" x=\"4\" y=\"{}\">{}</text>", top + 12, mark.sign())
        });
        let _ =
            write!(out, "<text x=\"{GUTTER}\" y=\"{}\">{}</text></g>", top + 12, Runs(&row.code));
    }
    let _ = write!(out, "<rect class=\"frame\" width=\"{width}\" height=\"{height}\" rx=\"5\"/>");
    out
}

pub fn edge(arrow: &Arrow) -> String {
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
    let mut out =
        format!("<g class=\"{}\"><path class=\"line\" d=\"M{x0} {y0}", classes("edge", kinds));
    for corner in points.windows(3) {
        let ([ax, ay], [x, y], [bx, by]) =
            (towards(corner[1], corner[0]), corner[1], towards(corner[1], corner[2]));
        let _ = write!(out, "L{ax} {ay}Q{x} {y} {bx} {by}");
    }
    let _ = write!(out, "V{}\"/><path class=\"tip\" d=\"M{x1} {y1}l-4-8h8z\"/>", y1 - 7);
    if arrow.is_critical {
        let _ = write!(out, "<path class=\"diamond\" d=\"M{x0} {}l4.5 5-4.5 5-4.5-5z\"/>", y0 + 4);
    }
    if !arrow.label.is_empty() {
        let _ =
            write!(out, "<text x=\"{label_x}\" y=\"{label_y}\">{}</text>", Escaped(&arrow.label));
    }
    out + "</g>"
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
        self.0.runs.iter().try_for_each(|(style, text)| {
            let text = Escaped(text);
            let class = match *style {
                Style::Plain => return text.fmt(out),
                Style::Value(value) => {
                    return write!(
                        out,
                        "<tspan class=\"v\" data-value=\"{}\">{text}</tspan>",
                        value_key(value)
                    );
                }
                Style::Opcode => 'o',
                Style::Block => 'b',
                Style::Symbol => 's',
                Style::Type => 't',
                Style::Literal => 'l',
            };
            write!(out, "<tspan class=\"{class}\">{text}</tspan>")
        })
    }
}

/// The user's text, as text in XML.
struct Escaped<'a>(&'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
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
