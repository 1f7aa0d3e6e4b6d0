//! Where the life of a value ends: places that each path from its definition meets exactly once, as soon as
//! no user lies ahead. Liveness spreads backwards from the users to the definition.
//!
//! A block that ends in `unreachable` is no exception, and gets its place like any other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::combiner::Combiner;
use crate::ir::{BlockId, OpId, Position, Props};

/// `definition` dominates the `users`. None if a life ends on an edge that has no block to itself.
pub fn frontier(c: &Combiner<'_>, definition: OpId, users: &[OpId]) -> Option<Vec<Position>> {
    let home = c[definition].block();
    let mut last_users = FxHashMap::from_iter([(home, definition)]);
    for &user in users {
        let last = last_users.entry(c[user].block()).or_insert(user);
        *last = std::cmp::max_by_key(*last, user, |&op| c.rank(op));
    }

    let (mut live, mut live_in) = (vec![home], FxHashSet::default());
    let mut open: Vec<BlockId> = users.iter().map(|&user| c[user].block()).collect();
    while let Some(block) = open.pop() {
        if block != home && live_in.insert(block) {
            live.push(block);
            open.extend(c.predecessors(block));
        }
    }

    let (mut places, mut exits, mut left_alive) = (Vec::new(), Vec::new(), FxHashSet::default());
    for block in live {
        let successors = c.successors(block).iter().map(|to| to.block);
        if !successors.clone().any(|to| live_in.contains(&to)) {
            let last = *last_users.get(&block)?;
            if !c[last].is(Props::TERMINATOR) {
                places.push(Position::After(last));
                continue;
            }
        }
        left_alive.insert(block);
        exits.extend(successors.filter(|to| !live_in.contains(to)));
    }

    let mut seen = FxHashSet::default();
    for exit in exits.into_iter().filter(|&exit| seen.insert(exit)) {
        if !c.predecessors(exit).all(|from| left_alive.contains(&from)) {
            return None;
        }
        places.push(Position::Start(exit));
    }
    Some(places)
}
