//! The text of each new instruction.

use std::ops::Range;

use super::{Cast, Instruction, Operation, Target, integer_type};
use crate::dialect::sil::instruction::{location, split_results};
use crate::dialect::sil::scan::{escaped, find_outside, word};
use crate::dialect::sil::view::{Flags, Member, pointee};
use crate::dialect::sil::{Module, ops, type_of, types};
use crate::ir::template::{DEF, SUCC, USE};
use crate::ir::{EdgeKind, Function, Op, Successor, ValueId};

/// In a [`Draft`], an operand that older compilers follow by its type: `%3 : $Res`.
const TYPED: char = '\u{7}';

pub struct Draft {
    text: String,
    operands: Vec<ValueId>,
    successors: Vec<Successor>,
    /// The type of its one result, if `text` still lacks the `=` for that.
    pub result: Option<String>,
}

impl Draft {
    fn new(text: String, operands: &[ValueId]) -> Draft {
        Draft { text, operands: operands.to_vec(), successors: Vec::new(), result: None }
    }

    fn giving(self, ty: impl Into<String>) -> Draft {
        Draft { result: Some(ty.into()), ..self }
    }

    fn going_to(mut self, separator: &str, (block, values): Target<'_>, kind: EdgeKind) -> Draft {
        self.text += &format!("{separator}{SUCC}");
        if !values.is_empty() {
            self.text += &format!("({})", list(TYPED, values.len()));
        }

        let args = self.operands.len()..self.operands.len() + values.len();
        self.operands.extend(values);
        self.successors.push(Successor { args, ..Successor::new(block, kind) });
        self
    }

    pub fn of(f: &Function, instruction: Instruction<'_>) -> Draft {
        use Instruction::*;
        let on = |name: &str, value| Draft::new(format!("{name} {TYPED}"), &[value]);
        let like_operand = |name, value| on(name, value).giving(type_of(f, value));
        let part = |name, whole, key: String, ty| {
            Draft::new(format!("{name} {TYPED}, {key}"), &[whole]).giving(format!("*{ty}"))
        };
        let flagged = |name, flags: Flags, value| on(format!("{name} {flags}").trim_end(), value);
        let literal = |ty: &str, number: String| {
            Draft::new(format!("integer_literal ${ty}, {number}"), &[]).giving(ty)
        };

        match instruction {
            Jump(to) => Draft::new("br".into(), &[]).going_to(" ", to, EdgeKind::Plain),
            Branch { condition, yes, no } => Draft::new(format!("cond_br {USE}"), &[condition])
                .going_to(", ", yes, EdgeKind::True)
                .going_to(", ", no, EdgeKind::False),
            Switch { value, owner, arms } => {
                arms.iter().fold(on("switch_enum", value), |draft, arm| {
                    let label = match &arm.kind {
                        EdgeKind::Case(name) => {
                            format!(", case {}!enumelt: ", path(Member { owner, name }))
                        }
                        _ => ", default ".to_owned(),
                    };
                    draft.going_to(&label, (arm.block, &[]), arm.kind.clone())
                })
            }
            Unreachable => Draft::new("unreachable".into(), &[]),
            OnValue { like, value } => on_value(&f[like], value),
            Call { like, operands, substitutions, callee_type } => {
                call(&f[like], operands, substitutions, callee_type)
            }

            AllocStack { ty, flags } => {
                Draft::new(format!("alloc_stack {flags}${ty}"), &[]).giving(format!("*{ty}"))
            }
            Load { address, flags } => flagged("load", flags, address).giving(pointee(f, address)),
            LoadBorrow(address) => on("load_borrow", address).giving(pointee(f, address)),
            Store { value, address, flags } => {
                Draft::new(format!("store {USE} to {flags}{TYPED}"), &[value, address])
            }
            CopyAddr { from, to, takes } => {
                let take = if takes { Flags::TAKE } else { Flags::empty() };
                Draft::new(format!("copy_addr {take}{USE} to [init] {TYPED}"), &[from, to])
            }

            TupleElement { address, index, ty } => {
                part("tuple_element_addr", address, index.to_string(), ty)
            }
            StructElement { address, property, ty } => {
                part("struct_element_addr", address, path(property), ty)
            }
            ClassElement { object, property, ty } => {
                part("ref_element_addr", object, path(property), ty)
            }
            ProjectBox { boxed, ty } => part("project_box", boxed, "0".into(), ty),

            CopyValue(value) => like_operand("copy_value", value),
            MoveLexical(value) => like_operand("move_value [lexical]", value),
            BeginBorrow(value) => like_operand("begin_borrow", value),
            BeginDeinitAccess(address) => like_operand("begin_access [deinit] [static]", address),
            EndBorrow(borrow) => on("end_borrow", borrow),
            EndAccess(access) => on("end_access", access),
            DestroyValue(value) => on("destroy_value", value),
            DestroyAddr(address) => on("destroy_addr", address),
            DeallocStack(slot) => on("dealloc_stack", slot),
            DeallocBox(boxed) => on("dealloc_box", boxed),
            DeallocPartialRef { object, class } => {
                Draft::new(format!("dealloc_partial_ref {TYPED}, {TYPED}"), &[object, class])
            }
            HopToExecutor(actor) => on("hop_to_executor", actor),
            Retain { value, is_strong, flags } => {
                flagged(if is_strong { "strong_retain" } else { "retain_value" }, flags, value)
            }
            Release { value, is_strong, flags } => {
                flagged(if is_strong { "strong_release" } else { "release_value" }, flags, value)
            }

            Cast { cast, value, ty } => {
                Draft::new(format!("{} {TYPED} to ${ty}", cast.name()), &[value]).giving(ty)
            }
            Enum { ty, case, payload } => {
                let text = format!("enum ${ty}, {}!enumelt, {TYPED}", path(case));
                Draft::new(text, &[payload]).giving(ty)
            }
            Metatype { class, object } => metatype(class, object),

            Integer { ty, number } => literal(ty, number.to_string()),
            Bits { width, start, end } => literal(&integer_type(width), bits(width, start..end)),
            Arithmetic { operation, width, operands } => {
                let (name, ty) = match operation {
                    Operation::Or => ("or", integer_type(width)),
                    Operation::ShiftRight => ("lshr", integer_type(width)),
                    Operation::Equal => ("cmp_eq", integer_type(1)),
                };
                let text = format!("builtin \"{name}_Int{width}\"({TYPED}, {TYPED}) : ${ty}");
                Draft::new(text, &operands).giving(ty)
            }
            LowestBit { width, value } => {
                let text = format!("builtin \"trunc_Int{width}_Int1\"({TYPED}) : $Builtin.Int1");
                Draft::new(text, &[value]).giving(integer_type(1))
            }
        }
    }

    pub fn spell(self, module: &Module<'_>, f: &Function, location: &str) -> Op {
        let mut text = if self.result.is_some() { format!("{DEF} = ") } else { String::new() };
        let mut values = self.operands.iter();
        for c in self.text.chars() {
            let operand = if c == USE || c == TYPED { values.next() } else { None };
            text.push(if c == TYPED { USE } else { c });
            let ty = operand.filter(|_| c == TYPED).map_or("", |&value| type_of(f, value));
            if module.spells_operand_types && types::is_known(ty) {
                text.extend([" : $", ty]);
            }
        }
        text += location;

        let (name, tail) = word(split_results(&text).1);
        let op = Op::new(name, ops::props(name, tail), &*text);
        op.using(self.operands).going_to(self.successors)
    }
}

impl Cast {
    fn name(self) -> &'static str {
        match self {
            Cast::Up => "upcast",
            Cast::Reference => "unchecked_ref_cast",
            Cast::Address => "unchecked_addr_cast",
            Cast::TrivialBits => "unchecked_trivial_bit_cast",
            Cast::ThinToThick => "thin_to_thick_function",
        }
    }
}

fn on_value(like: &Op, value: ValueId) -> Draft {
    let name = like.name.trim_end_matches("_addr");
    let text = format!("{name} {TYPED}{}", after_first_part(split_location(like).0));
    let draft = Draft::new(text, &[&[value], &like.operands()[1..]].concat());

    let result = like.results().first().map(|_| String::new());
    Draft { successors: like.successors().to_vec(), result, ..draft }
}

/// Keeps what stands before the callee and after its type: results, flags and successors.
fn call(like: &Op, operands: &[ValueId], substitutions: &str, callee_type: &str) -> Draft {
    let code = split_location(like).0;
    let (head, rest) = code.split_once(USE).unwrap_or((code, ""));
    let generics =
        if substitutions.is_empty() { String::new() } else { format!("<{substitutions}>") };
    let arguments = list(USE, operands.len() - 1);

    let tail = after_first_part(rest);
    let text = format!("{head}{USE}{generics}({arguments}) : ${callee_type}{tail}");
    Draft { successors: like.successors().to_vec(), ..Draft::new(text, operands) }
}

fn metatype(class: &str, object: Option<ValueId>) -> Draft {
    let ty = if types::is_known(class) { format!("@thick {class}.Type") } else { String::new() };
    let spelled = if ty.is_empty() { String::new() } else { format!(" ${ty}") };
    match object {
        Some(object) => {
            Draft::new(format!("value_metatype{spelled}, {TYPED}"), &[object]).giving(ty)
        }
        None => Draft::new(format!("metatype{spelled}"), &[]).giving(ty),
    }
}

fn bits(width: usize, ones: Range<usize>) -> String {
    match ones {
        _ if ones.is_empty() => "0".to_owned(),
        // Swift reads the top bit as the sign.
        Range { start, end } if end == width && start < 64 => (-1i128 << start).to_string(),
        Range { start, end } if end <= 64 => ((1u128 << end) - (1 << start)).to_string(),
        _ => {
            let digit = |place: usize| {
                let set = (0..4).filter(|bit| ones.contains(&(4 * place + bit)));
                format!("{:X}", set.map(|bit| 1 << bit).sum::<u8>())
            };
            format!("0x{}", (0..ones.end.div_ceil(4)).rev().map(digit).collect::<String>())
        }
    }
}

fn path(member: Member<'_>) -> String {
    let owners = member.owner.split('.').filter(|owner| !owner.is_empty());
    format!("#{}", owners.chain([member.name]).map(escaped).collect::<Vec<_>>().join("."))
}

fn list(hole: char, count: usize) -> String {
    vec![hole.to_string(); count].join(", ")
}

/// From the first comma on.
fn after_first_part(code: &str) -> &str {
    &code[find_outside(code, ",").next().unwrap_or(code.len())..]
}

/// The text of `op` up to its source location, and that.
pub fn split_location(op: &Op) -> (&str, &str) {
    let text = op.text();
    text.split_at(location(text).map_or(text.len(), |location| location.start))
}
