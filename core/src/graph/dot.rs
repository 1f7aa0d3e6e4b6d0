//! A scene for Graphviz, which lays it out anew.

use std::fmt::Write;

use super::Scene;

/// As in `graph.css`.
const TINTS: [&str; 3] = ["#dff4f5", "#b5e3e8", "#8fd0da"];

pub fn document(scene: &Scene, name: &str) -> String {
    let mut out = format!(
        "digraph \"{}\" {{\n  node [shape=box, fontname=monospace, fontsize=10];\n",
        escaped(name)
    );
    for (index, shown) in scene.boxes.iter().enumerate().filter(|(_, shown)| !shown.is_folded) {
        let band = (!shown.band.is_empty()).then(|| format!("[{}]", shown.band));
        let rows = shown
            .rows
            .iter()
            .map(|row| format!("{} {}", row.mark.map_or(' ', |mark| mark.sign()), row.code.text()));
        let label: String = band
            .into_iter()
            .chain([shown.title.text().to_owned()])
            .chain(rows)
            .map(|line| escaped(&line) + "\\l")
            .collect();
        let tint = usize::from(shown.tint).checked_sub(1).and_then(|index| TINTS.get(index));
        let fill =
            tint.map(|tint| format!(", style=filled, fillcolor=\"{tint}\"")).unwrap_or_default();
        let _ = writeln!(
            out,
            "  n{index} [label=\"{label}\"{}{fill}];",
            if shown.is_lit { ", color=red" } else { "" }
        );
    }
    for arrow in &scene.arrows {
        let styles = [
            (arrow.is_lit, ", color=red"),
            (arrow.is_gap, ", style=dashed"),
            (arrow.route.is_back, ", penwidth=2"),
        ];
        let styles: String = styles.iter().filter(|style| style.0).map(|style| style.1).collect();
        let _ = writeln!(
            out,
            "  n{} -> n{} [label=\"{}\"{styles}];",
            arrow.from,
            arrow.to,
            escaped(&arrow.label)
        );
    }
    out + "}\n"
}

/// Graphviz reads escapes and entities in a quoted string.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace(|c: char| c.is_control(), " ")
}
