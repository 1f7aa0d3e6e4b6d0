//! Typed construction of instructions, in the spelling of the module that they are for.

mod draft;

use draft::{Draft, split_location};

use super::view::{self, Flags, Member};
use super::{Module, type_of, types};
use crate::ir::template::USE;
use crate::ir::{BlockId, Builder, Function, Op, OpId, Position, Rewriter, Successor, ValueId};

/// A block, and the values that a branch passes to it.
pub type Target<'a> = (BlockId, &'a [ValueId]);

/// An instruction that does not exist yet. Types have no `$`, and are empty where the text does not tell.
#[derive(Clone, Copy)]
pub enum Instruction<'a> {
    Jump(Target<'a>),
    Branch {
        condition: ValueId,
        yes: Target<'a>,
        no: Target<'a>,
    },
    /// `owner` is the enum as its cases name it.
    Switch {
        value: ValueId,
        owner: &'a str,
        arms: &'a [Successor],
    },
    Unreachable,
    /// The `switch_enum_addr` or `select_enum_addr` `like`, on a value that was loaded from its address.
    OnValue {
        like: OpId,
        value: ValueId,
    },
    /// The call `like` with another callee, which is the first of the `operands`.
    Call {
        like: OpId,
        operands: &'a [ValueId],
        substitutions: &'a str,
        callee_type: &'a str,
    },

    AllocStack {
        ty: &'a str,
        flags: Flags,
    },
    Load {
        address: ValueId,
        flags: Flags,
    },
    LoadBorrow(ValueId),
    Store {
        value: ValueId,
        address: ValueId,
        flags: Flags,
    },
    /// Into memory that holds no value.
    CopyAddr {
        from: ValueId,
        to: ValueId,
        takes: bool,
    },

    /// Each `ty` is that of what the new address points to.
    TupleElement {
        address: ValueId,
        index: usize,
        ty: &'a str,
    },
    StructElement {
        address: ValueId,
        property: Member<'a>,
        ty: &'a str,
    },
    ClassElement {
        object: ValueId,
        property: Member<'a>,
        ty: &'a str,
    },
    ProjectBox {
        boxed: ValueId,
        ty: &'a str,
    },

    CopyValue(ValueId),
    /// A move that makes the value live as long as a variable would.
    MoveLexical(ValueId),
    BeginBorrow(ValueId),
    BeginDeinitAccess(ValueId),
    EndBorrow(ValueId),
    EndAccess(ValueId),
    DestroyValue(ValueId),
    DestroyAddr(ValueId),
    DeallocStack(ValueId),
    DeallocBox(ValueId),
    DeallocPartialRef {
        object: ValueId,
        class: ValueId,
    },
    HopToExecutor(ValueId),
    /// The strong forms take one reference, and the others any value.
    Retain {
        value: ValueId,
        is_strong: bool,
        flags: Flags,
    },
    Release {
        value: ValueId,
        is_strong: bool,
        flags: Flags,
    },

    Cast {
        cast: Cast,
        value: ValueId,
        ty: &'a str,
    },
    Enum {
        ty: &'a str,
        case: Member<'a>,
        payload: ValueId,
    },
    /// That of the class, or else the one that `object` has at run time.
    Metatype {
        class: &'a str,
        object: Option<ValueId>,
    },

    Integer {
        ty: &'a str,
        number: i128,
    },
    /// The integer of `width` bits, of which those from `start` to before `end` are set.
    Bits {
        width: usize,
        start: usize,
        end: usize,
    },
    Arithmetic {
        operation: Operation,
        width: usize,
        operands: [ValueId; 2],
    },
    LowestBit {
        width: usize,
        value: ValueId,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cast {
    Up,
    Reference,
    Address,
    TrivialBits,
    ThinToThick,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Or,
    ShiftRight,
    Equal,
}

/// Adds instructions at one place, each with the source location of the instruction there.
pub struct Maker<'a> {
    pub builder: Builder<'a>,
    pub module: &'a Module<'a>,
    location: String,
}

impl<'a> Maker<'a> {
    pub fn new(module: &'a Module<'a>, rw: &'a mut Rewriter, at: Position) -> Self {
        let neighbour = match at {
            Position::Before(op) | Position::After(op) => Some(op),
            Position::Start(block) => rw[block].first_op(),
            Position::End(block) => rw[block].last_op(),
        };
        let location = neighbour.map_or("", |op| split_location(&rw[op]).1).to_owned();
        Maker { builder: rw.build(at), module, location }
    }

    pub fn add(&mut self, instruction: Instruction<'_>) -> OpId {
        let draft = Draft::of(&self.builder, instruction);
        let result = draft.result.as_deref().map(|ty| self.builder.new_value(ty));
        let op = draft.spell(self.module, &self.builder, &self.location);
        self.builder.add(op.defining(result))
    }

    /// Adds an instruction that has a result.
    pub fn value(&mut self, instruction: Instruction<'_>) -> ValueId {
        let op = self.add(instruction);
        self.builder[op].results()[0]
    }
}

/// An instruction without a result or a source location, for the caller to place.
pub fn op(module: &Module<'_>, f: &Function, instruction: Instruction<'_>) -> Op {
    Draft::of(f, instruction).spell(module, f, "")
}

/// Turns `old` into another instruction with the same results, comments and source location.
pub fn replace(module: &Module<'_>, rw: &mut Rewriter, old: OpId, new: Instruction<'_>) {
    let new = Draft::of(rw, new).spell(module, rw, split_location(&rw[old]).1);
    rw.rewrite(old, new);
}

/// Says how a store-like instruction writes, in place of whatever it said.
pub fn qualify_store(rw: &mut Rewriter, store: OpId, flags: Flags) {
    let text = rw[store].text();
    let place = match &*rw[store].name {
        "assign_or_init" | "tuple_addr_constructor" => text.find([USE, '#']),
        _ => text.match_indices(USE).nth(1).map(|(at, _)| at),
    };

    let (before, after) = text.split_at(place.unwrap_or(text.len()));
    let old = before.rfind(" [").filter(|_| before.trim_end().ends_with(']'));
    let text = format!("{} {flags}{after}", before[..old.unwrap_or(before.len())].trim_end());
    rw.set_text(store, text);
}

/// Puts `new` after the name of the instruction, and takes the flag `old` away if that is one.
pub fn swap_flag(rw: &mut Rewriter, op: OpId, old: Flags, new: Flags) {
    let text = rw[op].text();
    let (head, tail) = text.split_at(text.len() - view::tail(&rw[op]).trim_start().len());
    let text = match tail.split_once(&old.to_string()).filter(|_| !old.is_empty()) {
        Some((before, after)) => format!("{head}{before}{new}{after}"),
        None => format!("{} {new}{tail}", head.trim_end()),
    };
    rw.set_text(op, text.trim_end());
}

/// Gives `block` the argument that a `switch_enum` on a borrowed or trivial enum passes to it.
pub fn add_arm_argument(rw: &mut Rewriter, block: BlockId, ty: &str, is_trivial: bool) {
    let mark = if is_trivial { "" } else { "@guaranteed " };
    rw.add_argument(block, &format!("{mark}${ty}"));
}

pub fn undef(rw: &mut Rewriter) -> ValueId {
    rw.literal("undef")
}

pub fn integer_type(width: usize) -> String {
    format!("Builtin.Int{width}")
}

/// Whether enough is known of `value` for a new instruction to use it.
pub fn can_spell(module: &Module<'_>, f: &Function, value: ValueId) -> bool {
    !module.spells_operand_types || types::is_known(type_of(f, value))
}
