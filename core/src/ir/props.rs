bitflags::bitflags! {
    /// What shared code may know about an op. Each dialect's table of ops fills these in.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Props: u32 {
        /// Ends its block.
        const TERMINATOR = 1 << 0;
        /// Operand `i` is the value when control comes from block `i` of its mentions.
        const PHI = 1 << 1;
        /// Only describes the program to a debugger, so its uses decide nothing.
        const DEBUG = 1 << 2;
        const READS = 1 << 3;
        const WRITES = 1 << 4;
        /// Volatile or atomic: keeps its order with other accesses.
        const ORDERED = 1 << 5;
        const CALL = 1 << 6;
        /// Has an effect that the other flags do not describe.
        const EFFECTS = 1 << 7;
        /// Harmless to others, but means something else in another place, like an `alloca`.
        const PINNED = 1 << 8;
        /// Its result is its operand.
        const COPY = 1 << 9;
        /// Costs no more than a move between registers.
        const CHEAP = 1 << 10;
        /// Reads memory that is always there and never changes.
        const INVARIANT = 1 << 11;
        /// Belongs at the top of its block, like a landing pad or a label.
        const HEAD = 1 << 12;
        /// Is not spelled out at its place in the text, like a `cir.yield` that is left out.
        const IMPLICIT = 1 << 13;
        /// Is not in the dialect's table.
        const UNKNOWN = 1 << 14;
        /// Stands in place of `CALL` where the call is declared to write no memory, so that loads may
        /// pass it. Whether it may move itself is for its dialect to say.
        const READ_ONLY_CALL = 1 << 20;
    }
}

impl Props {
    /// An op that the table does not know may do anything.
    pub const ANYTHING: Props =
        Props::UNKNOWN.union(Props::READS).union(Props::WRITES).union(Props::EFFECTS);

    /// No load may be moved past such an op.
    pub const BARRIER: Props =
        Props::WRITES.union(Props::ORDERED).union(Props::CALL).union(Props::EFFECTS);
}
