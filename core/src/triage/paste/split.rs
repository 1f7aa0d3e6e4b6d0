//! Cuts a paste into runs of code, in one pass over its lines. Fences and the banners of pass logs always
//! end a run. Lines that share a gutter are cut in the same way, with the gutter taken off.

use super::gutter::{self, Gutter, MAX_GUTTERS};
use super::rows::{Margin, Row, rows};
use super::run::{OpenRun, Run, Verdict};
use super::sign;
use crate::text::Span;

/// The runs in a part of the paste. `on_prose` is shown each line that is no code.
pub fn runs(pasted: &str, within: Span, on_prose: &mut dyn FnMut(&str)) -> Vec<Run> {
    Splitter { pasted, on_prose }.runs(within, 0)
}

struct Splitter<'a> {
    pasted: &'a str,
    on_prose: &'a mut dyn FnMut(&str),
}

/// Lines that start alike.
struct Listing {
    span: Span,
    /// How many are not blank.
    lines: usize,
    is_table: bool,
    /// It goes on to a fence, or to the end of the text.
    reaches_border: bool,
}

impl Splitter<'_> {
    fn runs(&mut self, within: Span, gutters: usize) -> Vec<Run> {
        let (pasted, margin) = (self.pasted, Margin { gutters, ..Margin::default() });
        let mut runs = Vec::new();
        let mut open = OpenRun::at(within.start, gutters, false);
        // Rows before these offsets have been split already, or have been found to have no gutter.
        let (mut done_until, mut bare_until) = (0, 0);
        let mut above = Above::Border;

        for row in rows(pasted, within, margin) {
            if row.span.start < done_until {
                continue;
            }
            if row.span.start >= bare_until && !open.is_in_body() && gutters < MAX_GUTTERS {
                let rest = Span { start: row.span.start, end: within.end };
                let (end, inner) = self.behind_gutter(&row, rest, margin, above);
                bare_until = end;
                if let Some(inner) = inner {
                    let closed = std::mem::replace(&mut open, OpenRun::at(end, gutters, true));
                    runs.extend(closed.finish(pasted, None).into_iter().chain(inner));
                    (done_until, above) = (end, Above::Other);
                    continue;
                }
            }

            let verdict = open.take(&row);
            above = match verdict {
                Verdict::Border => Above::Border,
                Verdict::Prose if sign::is_diagnostic(row.code()) => Above::Diagnostic,
                _ if row.code().is_empty() => above,
                _ => Above::Other,
            };
            if verdict == Verdict::Prose {
                (self.on_prose)(row.code());
            }

            let start = match verdict {
                Verdict::Inside => continue,
                Verdict::Prose if open.is_open() => continue,
                Verdict::Another => row.span.start,
                Verdict::Prose | Verdict::Border => row.span.end,
            };
            let next = OpenRun::at(start, gutters, verdict == Verdict::Prose);
            let border = (verdict == Verdict::Border).then_some(row.span.start);
            runs.extend(std::mem::replace(&mut open, next).finish(pasted, border));
            if verdict == Verdict::Another && open.take(&row) == Verdict::Prose {
                (self.on_prose)(row.code());
                open = OpenRun::at(row.span.end, gutters, true);
            }
        }
        runs.extend(open.finish(pasted, Some(within.end)));
        runs
    }

    /// Where the lines that start like `first` end and, if that start is a gutter, the runs behind it.
    fn behind_gutter(
        &mut self,
        first: &Row<'_>,
        rest: Span,
        margin: Margin,
        above: Above,
    ) -> (u32, Option<Vec<Run>>) {
        let gutter = Gutter::of(first.code()).map(|(gutter, _)| gutter);
        let Some(gutter) = gutter.filter(|gutter| !gutter.is_comment() || above == Above::Border)
        else {
            return (first.span.end, None);
        };
        let listing = self.listing(gutter, rest, margin);
        let end = listing.span.end;
        let is_everything = above == Above::Border && listing.reaches_border;

        // A diagnostic quotes the lines around a place, and those are no program.
        let is_excerpt = above == Above::Diagnostic
            && matches!(gutter, Gutter::Number(_))
            && first.code().contains(" |");
        if listing.is_table || is_excerpt {
            return (end, Some(Vec::new()));
        }
        if !gutter.is_certain() && (listing.lines < 2 || gutter.is_comment() && !is_everything) {
            return (end, None);
        }

        let runs = self.runs(listing.span, margin.gutters + 1);
        let is_gutter =
            gutter.is_certain() || is_everything || runs.iter().any(|run| run.has_shape);
        (end, is_gutter.then_some(runs))
    }

    /// The first row of `rest` starts with `gutter`.
    fn listing(&self, gutter: Gutter<'_>, rest: Span, margin: Margin) -> Listing {
        let span = Span { end: rest.start, ..rest };
        let mut listing = Listing {
            span,
            lines: 0,
            is_table: gutter == Gutter::Quote("|"),
            reaches_border: true,
        };
        let mut above = gutter;
        for row in rows(self.pasted, rest, margin).filter(|row| !row.code().is_empty()) {
            let own = Gutter::of(row.code()).map(|(gutter, _)| gutter);
            let points = own.is_none()
                && matches!(gutter, Gutter::Number(_))
                && gutter::is_pointer(row.code());
            if listing.lines > 0 && !points && !own.is_some_and(|own| own.follows(above)) {
                listing.reaches_border = sign::is_fence(row.code());
                break;
            }

            if let Some(Gutter::Number(number)) = own {
                above = Gutter::Number(number);
            }
            listing.span.end = row.span.end;
            listing.lines += usize::from(!points);
            listing.is_table &= row.code().len() > 1 && row.code().ends_with('|');
        }
        listing
    }
}

/// The last row before this one that is not blank.
#[derive(Clone, Copy, PartialEq)]
enum Above {
    /// A fence, a banner, or the start of the text.
    Border,
    Diagnostic,
    Other,
}
