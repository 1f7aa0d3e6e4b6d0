//! The ops whose spelling has changed over time.

use super::op;
use crate::dialect::cir::view::BOOL;
use crate::dialect::cir::{Kind, kind};
use crate::ir::template::{DEF, USE};
use crate::ir::{Function, Op, ValueId};

/// Which older spellings a function uses, so that new ops look like its own.
#[derive(Clone, Copy, Default)]
pub struct Spelling {
    lists_alloca_names: bool,
    wraps_casts: bool,
    wraps_operators: bool,
}

/// The slots that flattening adds.
#[derive(Clone, Copy)]
pub enum SlotKind {
    /// Holds the number of the exit that a cleanup is run for.
    Destination,
    /// Carries an exit's operand past a cleanup.
    Operand,
}

impl Spelling {
    pub fn of(f: &Function) -> Spelling {
        let mut spelling = Spelling::default();
        for op in f.walk(f.body()).map(|op| &f[op]) {
            match kind(op) {
                Kind::Alloca => spelling.lists_alloca_names |= op.text().contains(", [\""),
                Kind::Cast => spelling.wraps_casts |= op.text().contains("cir.cast("),
                Kind::Cmp => spelling.wraps_operators |= op.text().contains("cir.cmp("),
                _ => spelling.wraps_operators |= op.name == "cir.binop",
            }
        }
        spelling
    }

    pub fn alloca(self, kind: SlotKind, ty: &str) -> Op {
        // Enough for any scalar.
        let alignment = if ty.ends_with("32i") { 4 } else { 16 };
        let separator = if self.lists_alloca_names { ", " } else { " " };
        let (name, flag) = match kind {
            SlotKind::Destination => {
                ("__cleanup_dest_slot", format!("{separator}cleanup_dest_slot"))
            }
            SlotKind::Operand => ("__ret_operand_tmp", String::new()),
        };
        op(if self.lists_alloca_names {
            format!(
                "{DEF} = cir.alloca {ty}, !cir.ptr<{ty}>, [\"{name}\"{flag}] {{alignment = {alignment} : i64}}"
            )
        } else {
            format!("{DEF} = cir.alloca \"{name}\" align({alignment}){flag} : !cir.ptr<{ty}>")
        })
    }

    pub fn subtract(self, operands: [ValueId; 2], ty: &str) -> Op {
        let text = match self.wraps_operators {
            true => format!("{DEF} = cir.binop(sub, {USE}, {USE}) : {ty}"),
            false => format!("{DEF} = cir.sub {USE}, {USE} : {ty}"),
        };
        op(text).using(operands)
    }

    pub fn at_most(self, operands: [ValueId; 2], ty: &str) -> Op {
        let text = match self.wraps_operators {
            true => format!("{DEF} = cir.cmp(le, {USE}, {USE}) : {ty}, {BOOL}"),
            false => format!("{DEF} = cir.cmp le {USE}, {USE} : {ty}"),
        };
        op(text).using(operands)
    }

    pub fn convert(self, value: ValueId, from: &str, to: &str) -> Op {
        let text = match self.wraps_casts {
            true => format!("{DEF} = cir.cast(integral, {USE} : {from}), {to}"),
            false => format!("{DEF} = cir.cast integral {USE} : {from} -> {to}"),
        };
        op(text).using([value])
    }
}
