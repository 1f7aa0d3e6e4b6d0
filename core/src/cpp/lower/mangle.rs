//! Symbols, after the Itanium C++ ABI.
//!
//! A function with a body gets the symbol of the base-object constructor or destructor (`C2`, `D2`), as with
//! Clang's constructor aliases. `std::string` is `Ss`, as in the old ABI.

use std::fmt::Write;

use crate::cpp::program::*;
use crate::cpp::types::{Signature, Type, TypeKind};

/// Each operator with its code, and the code that it has with one operand.
const OPERATORS: &str = "+ plps - ming * mlde & anad / dv % rm | or ^ eo ~ co ! nt = aS < lt > gt += pL -= mI *= mL /= dV \
    %= rM &= aN |= oR ^= eO << ls >> rs <<= lS >>= rS == eq != ne <= le >= ge ++ pp -- mm -> pt () cl [] ix";

pub fn function(program: &Program, id: FunctionId) -> String {
    program[id]
        .symbol
        .clone()
        .unwrap_or_else(|| Mangler::run(program, "_Z", |mangler| mangler.encoding(id)))
}

pub fn variable(program: &Program, id: VariableId) -> String {
    let Variable { name, storage, .. } = &program[id];
    let is_internal = matches!(storage, Storage::Static { is_internal: true, .. })
        && !matches!(name.owner, Owner::Function(_));
    if name.owner == Owner::Global && !is_internal {
        return name.text.to_string();
    }
    Mangler::run(program, "_Z", |mangler| {
        mangler.name(name, false, |mangler| mangler.source_name(&name.text, is_internal))
    })
}

pub fn type_name(program: &Program, ty: Type) -> String {
    Mangler::run(program, "", |mangler| mangler.ty(ty))
}

struct Mangler<'p> {
    program: &'p Program,
    text: String,
    /// What has been spelled, and is referred to by its number from then on.
    seen: Vec<Component>,
}

#[derive(PartialEq)]
enum Component {
    Namespace(NamespaceId),
    Type(Type),
}

impl<'p> Mangler<'p> {
    fn run(program: &'p Program, start: &str, work: impl FnOnce(&mut Self)) -> String {
        let mut mangler = Mangler { program, text: start.into(), seen: Vec::new() };
        work(&mut mangler);
        mangler.text
    }

    fn source_name(&mut self, name: &str, is_internal: bool) {
        let _ = write!(self.text, "{}{}{name}", if is_internal { "L" } else { "" }, name.len());
    }

    fn once(&mut self, component: Component, spell: impl FnOnce(&mut Self)) {
        let Some(index) = self.seen.iter().position(|seen| *seen == component) else {
            spell(self);
            return self.seen.push(component);
        };
        let digits = std::iter::successors(index.checked_sub(1), |rest| {
            Some(rest / 36).filter(|&rest| rest > 0)
        });
        let digits: Vec<_> =
            digits.filter_map(|rest| char::from_digit(rest as u32 % 36, 36)).collect();
        let _ =
            write!(self.text, "S{}_", digits.iter().rev().collect::<String>().to_ascii_uppercase());
    }

    fn is_std(&self, owner: Owner) -> bool {
        matches!(owner, Owner::Namespace(id) if self.program[id].text == "std" && self.program[id].owner == Owner::Global)
    }

    fn abbreviation(&self, class: ClassId) -> Option<&'static str> {
        let name = &self.program[class].name;
        match &*name.text {
            "string" if self.is_std(name.owner) => Some("Ss"),
            "ostream" if self.is_std(name.owner) => Some("So"),
            _ => None,
        }
    }

    fn prefix(&mut self, owner: Owner) {
        let component = match owner {
            _ if self.is_std(owner) => return self.text.push_str("St"),
            Owner::Global | Owner::Function(_) => return,
            Owner::Namespace(id) => Component::Namespace(id),
            Owner::Class(id) => match self.abbreviation(id) {
                Some(short) => return self.text.push_str(short),
                None => Component::Type(TypeKind::Class(id).into()),
            },
        };
        if let Some(name) = self.program.name_of(owner) {
            self.once(component, |this| {
                this.prefix(name.owner);
                this.source_name(&name.text, false);
            });
        }
    }

    /// `last` spells the last part.
    fn name(&mut self, name: &Name, is_const: bool, last: impl FnOnce(&mut Self)) {
        let mut outward =
            std::iter::successors(Some(name), |name| self.program.name_of(name.owner));
        let local = outward.find_map(|name| {
            if let Owner::Function(function) = name.owner {
                Some((function, name.ordinal))
            } else {
                None
            }
        });
        if let Some((function, _)) = local {
            self.text.push('Z');
            self.encoding(function);
            self.text.push('E');
        }
        let is_nested =
            matches!(name.owner, Owner::Class(_) | Owner::Namespace(_)) && !self.is_std(name.owner);
        self.text.push_str(if is_const {
            "NK"
        } else if is_nested {
            "N"
        } else {
            ""
        });
        self.prefix(name.owner);
        last(self);
        if is_nested {
            self.text.push('E');
        }
        let _ = match local {
            Some((_, ordinal @ 1..=10)) => write!(self.text, "_{}", ordinal - 1),
            Some((_, ordinal @ 11..)) => write!(self.text, "__{}_", ordinal - 1),
            _ => Ok(()),
        };
    }

    fn encoding(&mut self, id: FunctionId) {
        let function = &self.program[id];
        let variant = if function.body.is_some() { '2' } else { '1' };
        self.name(&function.name, function.is_const, |this| {
            match (function.role, this.operator(function)) {
                (Role::Constructor(_), _) => this.text.extend(['C', variant]),
                (Role::Destructor(_), _) => this.text.extend(['D', variant]),
                (_, Some(code)) => this.text.push_str(code),
                _ if function.name.text == "operator" => {
                    this.text.push_str("cv");
                    this.ty(function.signature.result);
                }
                _ => this.source_name(&function.name.text, function.is_internal),
            }
        });
        if function.symbol.is_none() {
            self.params(&function.signature);
        }
    }

    fn operator(&self, function: &Function) -> Option<&'static str> {
        let op = function.name.text.strip_prefix("operator")?;
        let words = OPERATORS.split(' ').collect::<Vec<_>>();
        let codes = words.chunks(2).find(|pair| pair[0] == op)?[1];
        let is_unary =
            function.signature.params.len() + usize::from(function.role != Role::Free) == 1;
        Some(if is_unary { &codes[codes.len() - 2..] } else { &codes[..2] })
    }

    fn params(&mut self, signature: &Signature) {
        signature.params.iter().for_each(|&param| self.ty(param));
        self.text.extend(if signature.is_variadic {
            Some('z')
        } else {
            signature.params.is_empty().then_some('v')
        });
    }

    fn ty(&mut self, ty: Type) {
        let program = self.program;
        let inner = self.program.inner(ty);
        let (lead, inner) = match ty.kind {
            TypeKind::Array(_, length) => (format!("A{length}_"), inner),
            _ if ty.is_const => ("K".into(), ty.plain()),
            TypeKind::Pointer(_) => ("P".into(), inner),
            TypeKind::Reference { is_rvalue, .. } => {
                (if is_rvalue { "O" } else { "R" }.into(), inner)
            }
            TypeKind::Void | TypeKind::Auto => return self.text.push('v'),
            TypeKind::Bool => return self.text.push('b'),
            TypeKind::Null => return self.text.push_str("Dn"),
            TypeKind::Int(int) => return self.text.push(int.letter()),
            TypeKind::Enum(id) => return self.named_type(ty, &program[id].name),
            TypeKind::Class(id) => match self.abbreviation(id) {
                Some(short) => return self.text.push_str(short),
                None => return self.named_type(ty, &program[id].name),
            },
            TypeKind::Function(_) => {
                ("F".into(), program.signature(ty).map_or(Type::VOID, |signature| signature.result))
            }
        };
        self.once(Component::Type(ty), |this| {
            this.text.push_str(&lead);
            this.ty(inner);
            if let Some(signature) = program.signature(ty) {
                this.params(signature);
                this.text.push('E');
            }
        });
    }

    fn named_type(&mut self, ty: Type, name: &Name) {
        self.once(Component::Type(ty), |this| {
            this.name(name, false, |this| this.source_name(&name.text, false))
        });
    }
}
