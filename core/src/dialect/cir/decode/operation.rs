//! What an op computes, in each of its spellings. Calls, regions and branches have views of their own.

use std::cmp::Ordering;

use crate::dialect::cir::view;
use crate::dialect::cir::view::{has_word, inside, items, quoted_name, symbol_in};
use crate::ir::Op;

pub enum Operation<'a> {
    /// A label, or a hint to the optimizer.
    Nothing,
    /// A result that has no meaning in a run, for which zero will do.
    Placeholder,
    /// Gives its first operand.
    Identity,
    Trap,
    Unreachable,

    /// With an operand, that many of its type.
    Alloca(Slot<'a>),
    EndLifetime,
    /// Of our lowering of C++: the object at its operand has been built without a constructor.
    Built,
    Load,
    Store,
    Copy,

    /// With the text of its attribute.
    Const(&'a str),
    Cast,
    /// The orders of its operands for which it is true.
    Compare(&'static [Ordering]),
    Select,
    Arithmetic(Arithmetic),

    /// Of a function, or of the part of a global that the indices lead to.
    Address {
        symbol: &'a str,
        path: Vec<u64>,
    },
    Member(u64),
    /// From a class to its base or back, by that many bytes. Null stays null.
    ClassOffset(u64),
    /// That many pointers further on, in a table of them.
    TableEntry(u64),
    /// The first operand plus as many of its elements as the second says.
    Stride,
    Distance,

    AllocateException,
    /// With the symbols of the type's information and of its destructor.
    Throw {
        ty: &'a str,
        destructor: Option<&'a str>,
    },
    Rethrow,
    /// Takes the exception in flight, and tests it for these types.
    Land(Vec<&'a str>),
    Resume,
    BeginCatch,
    /// The incubator's, which gives a thrown pointer itself.
    CatchParam,
    InitCatchParam {
        is_reference: bool,
    },
    EndCatch,
    Terminate,

    Unknown,
}

/// What an alloca is for. Clang gives its own slots names that no variable can have.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot<'a> {
    Result,
    /// An object that is built to be passed by value.
    Argument,
    Temporary,
    Named(&'a str),
    Unnamed,
}

#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub operator: Operator,
    pub overflow: Overflow,
}

/// What becomes of a result that does not fit its type.
#[derive(Clone, Copy, PartialEq)]
pub enum Overflow {
    Wraps,
    Saturates,
    UndefinedIfSigned,
    UndefinedIfUnsigned,
    Undefined,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Left,
    Right,
    Max,
    Min,
    Inc,
    Dec,
    Minus,
    Not,
}

pub fn operation(op: &Op) -> Operation<'_> {
    if op.name == "edgecase.built" {
        return Operation::Built;
    }

    let index = || inside(op.text(), "[").and_then(view::integer).unwrap_or(0) as u64;
    match op.name.strip_prefix("cir.").unwrap_or_default() {
        "label" | "lifetime.start" | "begin_cleanup" | "end_cleanup" => Operation::Nothing,
        "stackrestore" | "stack_restore" | "assume" => Operation::Nothing,
        "stacksave" | "stack_save" | "is_constant" => Operation::Placeholder,
        "expect" | "vtable.get_vptr" => Operation::Identity,
        "trap" => Operation::Trap,
        "unreachable" => Operation::Unreachable,

        "alloca" => Operation::Alloca(slot(quoted_name(op))),
        "lifetime.end" => Operation::EndLifetime,
        "load" => Operation::Load,
        "store" => Operation::Store,
        "copy" => Operation::Copy,

        "const" | "cst" => Operation::Const(view::attribute(op)),
        "cast" => Operation::Cast,
        "cmp" => comparison(view::operator(op)),
        "select" => Operation::Select,

        "vtt.address_point" if !op.operands().is_empty() => {
            Operation::TableEntry(number_after(op, "offset =").unwrap_or(0))
        }
        "get_global" | "eh.typeid" | "vtable.address_point" | "vtt.address_point" => address(op),
        "get_member" => Operation::Member(index()),
        "base_class_addr" => Operation::ClassOffset(index()),
        "derived_class_addr" => Operation::ClassOffset(index().wrapping_neg()),
        "vtable.get_virtual_fn_addr" => Operation::TableEntry(index()),
        "ptr_stride" | "get_element" => Operation::Stride,
        "ptr_diff" => Operation::Distance,

        "alloc.exception" => Operation::AllocateException,
        "throw" | "try_throw" if op.operands().is_empty() => Operation::Rethrow,
        "throw" | "try_throw" => {
            let mut symbols = items(op.text()).filter_map(symbol_in);
            Operation::Throw { ty: symbols.next().unwrap_or_default(), destructor: symbols.next() }
        }
        "eh.initiate" | "eh.inflight_exception" => {
            let types = items(inside(op.text(), "[").unwrap_or_default());
            Operation::Land(types.filter_map(symbol_in).collect())
        }
        "resume" | "resume.flat" => Operation::Resume,
        "begin_catch" => Operation::BeginCatch,
        "catch_param" if has_word(op, "end") => Operation::EndCatch,
        "catch_param" => Operation::CatchParam,
        "init_catch_param" => Operation::InitCatchParam { is_reference: has_word(op, "reference") },
        "end_catch" => Operation::EndCatch,
        "eh.terminate" => Operation::Terminate,

        _ => arithmetic(op).unwrap_or(Operation::Unknown),
    }
}

/// Of a `cir.label` or a `cir.goto`.
pub fn label_of(op: &Op) -> &str {
    quoted_name(op)
}

fn slot(name: &str) -> Slot<'_> {
    match name {
        "" => Slot::Unnamed,
        "__retval" => Slot::Result,
        _ if name.starts_with("agg.tmp") => Slot::Argument,
        _ if name.starts_with("ref.tmp") => Slot::Temporary,
        _ => Slot::Named(name),
    }
}

fn number_after(op: &Op, key: &str) -> Option<u64> {
    view::integer(op.text().split_once(key)?.1).map(|number| number as u64)
}

fn address(op: &Op) -> Operation<'_> {
    let path = ["index =", "offset ="].into_iter().filter_map(|key| number_after(op, key));
    view::symbol(op)
        .map_or(Operation::Unknown, |symbol| Operation::Address { symbol, path: path.collect() })
}

fn comparison(predicate: &str) -> Operation<'static> {
    use Ordering::{Equal, Greater, Less};

    Operation::Compare(match predicate {
        "eq" => &[Equal],
        "ne" => &[Less, Greater],
        "lt" => &[Less],
        "le" => &[Less, Equal],
        "gt" => &[Greater],
        "ge" => &[Greater, Equal],
        _ => return Operation::Unknown,
    })
}

fn arithmetic(op: &Op) -> Option<Operation<'static>> {
    let operator = match (view::operator(op).trim_end_matches(".overflow"), op.operands().len()) {
        ("add", 2) => Operator::Add,
        ("sub", 2) => Operator::Sub,
        ("mul", 2) => Operator::Mul,
        ("div", 2) => Operator::Div,
        ("rem", 2) => Operator::Rem,
        ("and", 2) => Operator::And,
        ("or", 2) => Operator::Or,
        ("xor", 2) => Operator::Xor,
        ("left", 2) => Operator::Left,
        ("right", 2) => Operator::Right,
        ("max", 2) => Operator::Max,
        ("min", 2) => Operator::Min,
        ("plus", 1) => return Some(Operation::Identity),
        ("inc", 1) => Operator::Inc,
        ("dec", 1) => Operator::Dec,
        ("minus", 1) => Operator::Minus,
        ("not", 1) => Operator::Not,
        _ => return None,
    };

    let overflow = match (has_word(op, "nsw"), has_word(op, "nuw")) {
        _ if has_word(op, "sat") || has_word(op, "saturated") => Overflow::Saturates,
        (false, false) => Overflow::Wraps,
        (true, false) => Overflow::UndefinedIfSigned,
        (false, true) => Overflow::UndefinedIfUnsigned,
        (true, true) => Overflow::Undefined,
    };
    Some(Operation::Arithmetic(Arithmetic { operator, overflow }))
}
