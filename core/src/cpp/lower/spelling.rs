//! How ClangIR spells the program's types and constants.

use std::cell::Cell;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::writer::Line;
use crate::cpp::program::{Class, ClassId, Program};
use crate::cpp::types::{Signature, Type, TypeKind};

pub struct Spelling<'p> {
    program: &'p Program,
    /// For each class, a name that no other has, and its alias.
    records: Vec<(String, String)>,
    /// Only the classes that are mentioned are defined.
    is_used: Vec<Cell<bool>>,
}

impl<'p> Spelling<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut counts = FxHashMap::<String, u32>::default();
        let mut aliases = FxHashSet::default();
        let record = |class: &Class| {
            let mut name = program.qualified(&class.name);
            let count = counts.entry(name.clone()).and_modify(|count| *count += 1).or_default();
            if *count > 0 {
                let _ = write!(name, ".{count}");
            }
            let escape = |byte: u8| {
                if byte.is_ascii_alphanumeric() || byte == b'_' {
                    char::from(byte).to_string()
                } else {
                    format!("{byte:02X}")
                }
            };
            let mut alias = format!("!rec_{}", name.bytes().map(escape).collect::<String>());
            // Another class may be called what this name is escaped to.
            while !aliases.insert(alias.clone()) {
                alias.push('_');
            }
            (name, alias)
        };
        Spelling {
            program,
            records: program.classes.iter().map(record).collect(),
            is_used: vec![Cell::new(false); program.classes.len()],
        }
    }

    pub fn ty(&self, ty: Type) -> String {
        self.spell(ty, &|class| {
            self.is_used[class.0 as usize].set(true);
            self.records[class.0 as usize].1.clone()
        })
    }

    fn spell(&self, ty: Type, record: &impl Fn(ClassId) -> String) -> String {
        let inner = || self.spell(self.program.inner(ty), record);
        match (ty.kind, self.program.int(ty), self.program.signature(ty)) {
            (_, Some(int), _) => {
                format!("!{}{}i", if int.is_signed() { 's' } else { 'u' }, 8 * int.size())
            }
            (_, _, Some(Signature { params, result, is_variadic })) => {
                let params: Vec<_> = params
                    .iter()
                    .map(|&param| self.spell(param, record))
                    .chain(is_variadic.then(|| "...".into()))
                    .collect();
                let result = (result.kind != TypeKind::Void)
                    .then(|| format!(" -> {}", self.spell(*result, record)));
                format!("!cir.func<({}){}>", params.join(", "), result.unwrap_or_default())
            }
            (TypeKind::Bool, ..) => "!cir.bool".into(),
            (TypeKind::Class(class), ..) => record(class),
            (TypeKind::Null, ..) => "!cir.ptr<!void>".into(),
            (TypeKind::Pointer(_) | TypeKind::Reference { .. }, ..) => {
                format!("!cir.ptr<{}>", inner())
            }
            (TypeKind::Array(_, length), ..) => format!("!cir.array<{} x {length}>", inner()),
            _ => "!void".into(),
        }
    }

    /// With its type. An object can only be zero.
    pub fn constant(&self, number: i128, ty: Type) -> String {
        match ty.kind {
            TypeKind::Bool => format!("#{}", number != 0),
            TypeKind::Int(_) | TypeKind::Enum(_) => format!("#cir.int<{number}> : {}", self.ty(ty)),
            TypeKind::Class(_) | TypeKind::Array(..) => format!("#cir.zero : {}", self.ty(ty)),
            _ => format!("#cir.ptr<null> : {}", self.ty(ty)),
        }
    }

    /// What takes room in it.
    fn members(&self, class: ClassId) -> impl Iterator<Item = Type> {
        let Class { base, fields, .. } = &self.program[class];
        let base = base
            .filter(|&base| !self.program[base].is_empty)
            .map(|base| TypeKind::Class(base).into());
        base.into_iter().chain(fields.iter().map(|field| field.ty))
    }

    fn head(&self, class: ClassId) -> String {
        format!(
            "!cir.struct<{}\"{}\"",
            if self.program[class].is_struct { "" } else { "class " },
            self.records[class.0 as usize].0
        )
    }

    /// The classes that were mentioned, each after those that it holds.
    pub fn used_classes(&self) -> Vec<ClassId> {
        let mut depths: Vec<(u32, u32)> =
            self.program.classes.iter().map(|class| class.depth as u32).zip(0..).collect();
        depths.sort_unstable();
        let mut classes: Vec<_> = depths.into_iter().map(|(_, id)| ClassId(id)).collect();
        for &class in classes.iter().rev().filter(|class| self.is_used[class.0 as usize].get()) {
            self.members(class)
                .filter(|member| member.is_object())
                .for_each(|member| _ = self.ty(member));
        }
        classes.retain(|class| self.is_used[class.0 as usize].get());
        classes
    }

    /// A class that is not defined yet, behind a pointer, goes by its name.
    pub fn definitions(&self, classes: &[ClassId]) -> Vec<Line> {
        let mut is_defined = vec![false; self.records.len()];
        let define = |&class: &ClassId| {
            let record = |class: ClassId| {
                if is_defined[class.0 as usize] {
                    self.records[class.0 as usize].1.clone()
                } else {
                    self.head(class) + ">"
                }
            };
            let members: Vec<_> =
                self.members(class).map(|member| self.spell(member, &record)).collect();
            let body = match self.program[class].layout {
                None => "incomplete".into(),
                Some(_) if members.is_empty() => "padded {!u8i}".into(),
                Some(_) => format!("{{{}}}", members.join(", ")),
            };
            is_defined[class.0 as usize] = true;
            (
                format!("{} = {} {body}>", self.records[class.0 as usize].1, self.head(class)),
                self.program[class].name.span,
            )
        };
        classes.iter().map(define).collect()
    }

    /// An entry of `cir.record_layouts`.
    pub fn record_layout(&self, id: ClassId) -> Option<String> {
        let class = &self.program[id];
        let name = &self.records[id.0 as usize].0;
        let key = if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            name.clone()
        } else {
            format!("\"{name}\"")
        };
        let passing = if class.is_pinned { "cannot_pass_in_regs" } else { "can_pass_in_regs" };
        let (is_trivial, (_, align)) = (class.destructor.is_none(), class.layout?);
        Some(format!(
            "{key} = #cir.record_layout<arg_passing_kind = {passing}, has_trivial_dtor = {is_trivial}, record_align = {align}>"
        ))
    }
}

/// A string literal, with the zero at its end.
pub fn characters(bytes: &[u8]) -> String {
    let mut text = String::new();
    for &byte in bytes {
        let _ = match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => text.write_char(byte.into()),
            _ => write!(text, "\\{byte:02X}"),
        };
    }
    let array = |length: usize| format!("!cir.array<!s8i x {length}>");
    format!(
        "#cir.const_array<\"{text}\" : {}, trailing_zeros> : {}",
        array(bytes.len()),
        array(bytes.len() + 1)
    )
}
