//! Swift's SILCombine: peephole rules, applied from a worklist until none fires.
//!
//! Rules change the function through the rewriter alone, and the worklist learns of each change from the
//! rewriter's events. So no rule and no utility has to remember the worklist, and none takes a callback.
//!
//! | File | Job |
//! |---|---|
//! | `driver` | pops, and tries the rules |
//! | `explain` | the words and the worklist of a step |
//! | `worklist` | what is queued, kept right by events |
//! | `rules/` | the table of rules, by subject |
//! | `combiner` | what a rule may ask and do |
//! | `closure` | what a closure captures, and who uses it |
//! | `frontier` | where the life of a value ends |
//! | `emitter` | creates copies and destroys; the switch is here |

mod closure;
mod combiner;
mod driver;
mod emitter;
mod explain;
mod frontier;
mod rules;
#[cfg(test)]
mod tests;
mod worklist;

use self::driver::Driver;
use crate::dialect::sil::{self, view};
use crate::ir::{Function, Rewriter, StepKind, Subject};
use crate::text::Finding;

pub fn run(module: &sil::Module<'_>, rw: &mut Rewriter, bug: bool) -> Result<(), Finding> {
    match obstacle(rw) {
        Some(why) => {
            rw.step(StepKind::Refusal, Subject::Function, |_| format!("Nothing is combined: {why}"))
        }
        None => Driver::new(module, rules::TABLE, bug).run(rw, |_| 0),
    }
    Ok(())
}

fn obstacle(f: &Function) -> Option<&'static str> {
    if f.is_fragment {
        return Some("part of the function is missing, and may use any value");
    }
    f.walk(f.body())
        .any(|op| view::awaits_move_checker(&f[op]))
        .then_some("Swift's move checker has yet to run here, and needs the copies as they are")
}
