//! How much the text tells of each callee, and so what a difference in calls means.

use std::cell::RefCell;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compare::library::is_library_function;
use crate::compare::pair::{Pair, Side};
use crate::dialect::llvm::view::{
    Attr, Attribute, Attributes, Call, Header, Instruction, Memory, ModRef,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Acquaintance {
    /// It is declared, and may do anything. Both versions have to call it alike, and in the same order.
    Noticed,
    /// It is declared to write nothing, so only its result counts.
    Pure,
    /// LLVM may know more of it than the text tells. Calls may be dropped, merged or moved.
    Vague,
    /// LLVM knows it by name, and may also replace a call by something else.
    Library,
}

pub struct Callees<'p> {
    pair: &'p Pair<'p>,
    known: RefCell<FxHashMap<Option<CompactString>, Acquaintance>>,
    /// Those with a call that `unreachable` follows.
    dead_ends: FxHashSet<&'p str>,
    /// Both modules have the bodies of the same callees, so the runs may go into them.
    pub are_entered: bool,
    /// The earlier version promises something of memory that a callee could break.
    pub are_restricted: bool,
}

fn declaration<'a>(side: &Side<'a>, name: &str) -> Option<&'a Header> {
    side.module.function(name)?.as_ref().ok()
}

fn dead_ends<'p>(side: &'p Side<'p>) -> impl Iterator<Item = &'p str> {
    side.ops.windows(2).filter_map(|ops| {
        let instruction = side.instruction(ops[0])?;
        let next = match instruction {
            Instruction::Invoke { normal, .. } => side.function[*normal].first_op()?,
            _ => ops[1],
        };
        instruction
            .call()?
            .name()
            .filter(|_| side.instruction(next) == Some(&Instruction::Unreachable))
    })
}

impl<'p> Callees<'p> {
    pub fn new(pair: &'p Pair<'p>) -> Self {
        let has_body =
            |side: &Side<'_>, name: &str| declaration(side, name).map(|it| it.is_definition);
        let agree = |[one, other]: [&Side<'_>; 2]| {
            let has_indirect_call = other.calls().any(|call| call.name().is_none());
            let in_reach = pair.globals.iter().filter(|_| has_indirect_call).map(|it| &*it.name);
            other.calls().filter_map(Call::name).chain(in_reach).all(|name| {
                has_body(one, name) != Some(true) || has_body(other, name) == Some(true)
            })
        };
        let [before, after] = pair.sides();

        let header = &before.header;
        let restricts = Attr::NOALIAS
            | Attr::READNONE
            | Attr::READONLY
            | Attr::WRITEONLY
            | Attr::DEAD_ON_RETURN
            | Attr::DEAD_ON_UNWIND;
        let is_scoped = |&op| {
            let kinds = ["noalias", "invariant.load", "invariant.group"];
            before.attachments(op).iter().any(|it| kinds.contains(&it.kind.as_str()))
        };
        let are_restricted = !header.attributes.is_complete()
            || header.attributes.memory() != Memory::ANY
            || header
                .parameters
                .iter()
                .any(|it| it.attributes.has(restricts) || it.attributes.pointee().is_some())
            || before.ops.iter().any(is_scoped);
        let are_entered = agree([before, after]) && agree([after, before]);
        let dead_ends = dead_ends(before).chain(dead_ends(after)).collect();
        Callees { pair, known: RefCell::default(), dead_ends, are_entered, are_restricted }
    }

    /// It is the same for both versions. `name` is none for a pointer that leads to no function.
    pub fn acquaintance(&self, name: Option<&str>) -> Acquaintance {
        let mut known = self.known.borrow_mut();
        *known.entry(name.map(Into::into)).or_insert_with(|| self.look_up(name))
    }

    /// Some version takes for granted that a call of it does not come back.
    pub fn may_not_return(&self, name: &str) -> bool {
        self.dead_ends.contains(name)
    }

    /// LLVM knows the attributes of hundreds of functions by name, and adds them to their declarations.
    pub fn is_declared_anew(&self, name: &str) -> bool {
        let declared = |side| declaration(side, name).filter(|it| !it.is_definition);
        let [Some(old), Some(new)] = self.pair.sides().map(declared) else { return false };
        old.attributes != new.attributes || old.parameters != new.parameters
    }

    fn look_up(&self, name: Option<&str>) -> Acquaintance {
        if name.is_some_and(|name| is_library_function(name) || self.is_declared_anew(name)) {
            return Acquaintance::Library;
        }
        let mut found = Vec::new();
        for side in self.pair.sides() {
            let declared = name.and_then(|name| declaration(side, name));
            let is_direct = |call: &&Call| call.name().is_some() && call.name() == name;
            if declared.is_some_and(|it| it.is_definition)
                || declared.is_none() && side.calls().any(|call| is_direct(&call))
            {
                return Acquaintance::Vague;
            }

            // Any indirect call may lead to it.
            let sites = side.calls().filter(|call| is_direct(call) || call.name().is_none());
            let count = found.len();
            for call in sites {
                let arguments =
                    (0..call.arguments.len()).map(|at| call.argument_attributes(at, declared));
                found.push(judge(&call.function_attributes(declared), arguments));
            }
            if let Some(declared) = declared.filter(|_| found.len() == count) {
                found.push(judge(
                    &declared.attributes,
                    declared.parameters.iter().map(|it| it.attributes.clone()),
                ));
            }
        }
        match found.first() {
            Some(&first) if found.iter().all(|&it| it == first) => first,
            _ => Acquaintance::Vague,
        }
    }
}

fn judge(attributes: &Attributes, mut arguments: impl Iterator<Item = Attributes>) -> Acquaintance {
    let allocates =
        |it: &Attribute| matches!(it, Attribute::AllocSize(..) | Attribute::AllocKind(_));
    let initializes = |it: Attributes| it.iter().any(|it| matches!(it, Attribute::Initializes(_)));
    let memory = attributes.memory();
    if !attributes.is_complete() || attributes.iter().any(allocates) || arguments.any(initializes) {
        Acquaintance::Vague
    } else if attributes.has(Attr::NORETURN)
        || memory.other == ModRef::all()
        || memory.inaccessible == ModRef::all() && !attributes.has(Attr::WILLRETURN)
    {
        Acquaintance::Noticed
    } else if memory.writes() {
        Acquaintance::Vague
    } else {
        Acquaintance::Pure
    }
}
