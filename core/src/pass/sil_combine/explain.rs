//! What a step shows: its words, and the worklist beside the graph.

use super::combiner::Remark;
use super::rules::Rule;
use super::worklist::Worklist;
use crate::ir::{Op, OpId, Panel, PanelRow, Rewriter, Tone, template};

/// Of those that wait. Dead entries are shown wherever they stand.
const ROWS: usize = 24;

pub fn words(rw: &Rewriter, popped: &Op, fired: Option<&Rule>, remark: Option<Remark>) -> String {
    let text = template::summary(rw, popped);
    match (fired, remark) {
        (Some(rule), Some(Remark::LifeEnds(blocks))) => {
            let names: Vec<_> =
                blocks.iter().map(|&block| format!("`{}`", rw[block].name)).collect();
            format!("`{}` fires on `{text}`: {}, in {}", rule.name, rule.says, names.join(", "))
        }
        (Some(rule), _) => format!("`{}` fires on `{text}`: {}", rule.name, rule.says),
        (None, Some(Remark::Stays(why))) => format!("`{text}` stays: {why}"),
        (None, Some(Remark::NeededBy(user))) => {
            format!("`{text}` stays: `{}` needs it", rw.summary(user))
        }
        (None, _) => format!("`{text}` stays: no rule matches"),
    }
}

pub fn panel(
    rw: &Rewriter,
    worklist: &Worklist,
    popped: Option<(OpId, &Op)>,
    fired: Option<&Rule>,
) -> Panel {
    let row = |label: &str, text, tone| PanelRow { label: label.to_owned(), text, tone };
    let mut rows = Vec::from_iter(popped.map(|(id, op)| {
        let is_stale = fired.is_none() && !rw.contains(id);
        row("popped", template::summary(rw, op), if is_stale { Tone::Bad } else { Tone::Current })
    }));
    rows.extend(fired.map(|rule| row("rule", rule.name.to_owned(), Tone::Current)));
    let more = |count| (count > 0).then(|| row("…", format!("{count} more"), Tone::Plain));
    let (mut hidden, mut dead) = (0, 0);
    for (place, op) in worklist.waiting().enumerate() {
        let is_dead = !rw.contains(op);
        dead += usize::from(is_dead);
        if place < ROWS || is_dead && dead <= ROWS / 4 {
            let (label, tone) =
                if is_dead { ("freed", Tone::Bad) } else { ("queued", Tone::Plain) };
            rows.extend(more(std::mem::take(&mut hidden)));
            rows.push(row(label, template::summary(rw, rw.dead_or_alive(op)), tone));
        } else {
            hidden += 1;
        }
    }
    rows.extend(more(hidden));
    Panel { title: format!("Worklist: {} queued", worklist.waiting().count()), rows, grid: None }
}
