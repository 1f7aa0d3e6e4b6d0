bitflags::bitflags! {
    /// What the checkers look for. A verdict names only those that ran to their end.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Checks: u16 {
        const TERMINATORS = 1 << 0;
        const NAMES = 1 << 1;
        const DOMINANCE = 1 << 2;
        const PHIS = 1 << 3;
        const SUCCESSOR_LISTS = 1 << 4;
        const TYPES = 1 << 5;
        const DESTRUCTORS = 1 << 6;
        const OWNERSHIP = 1 << 7;
        const BORROW_SCOPES = 1 << 8;
        const STACK_NESTING = 1 << 9;
        const MEMORY = 1 << 10;
        const VARIABLES = 1 << 11;
    }
}

impl Checks {
    /// Those that ask whether a function is IR at all.
    pub const STRUCTURE: Checks = Checks::TERMINATORS
        .union(Checks::NAMES)
        .union(Checks::DOMINANCE)
        .union(Checks::PHIS)
        .union(Checks::SUCCESSOR_LISTS);

    /// Each one's name in a sentence.
    pub fn titles(self) -> impl Iterator<Item = (Checks, &'static str)> {
        let titles = [
            (Checks::TERMINATORS, "terminators"),
            (Checks::NAMES, "undefined names"),
            (Checks::DOMINANCE, "dominance of uses"),
            (Checks::PHIS, "PHIs against predecessors"),
            (Checks::SUCCESSOR_LISTS, "successor lists against branches"),
            (Checks::TYPES, "types"),
            (Checks::DESTRUCTORS, "destructors on every path"),
            (Checks::OWNERSHIP, "ownership"),
            (Checks::BORROW_SCOPES, "borrow scopes"),
            (Checks::STACK_NESTING, "stack nesting"),
            (Checks::MEMORY, "initialization of memory"),
            (Checks::VARIABLES, "variables set before use"),
        ];
        titles.into_iter().filter(move |&(check, _)| self.contains(check))
    }
}
