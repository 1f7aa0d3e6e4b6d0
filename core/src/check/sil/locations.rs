//! Splits a stack slot or indirect argument into the parts that the function handles separately.
//!
//! The tree of parts comes from the projections in the text, so it needs no declarations. The payload of
//! an enum or existential stands for the whole of it.

use std::ops::Range;

use compact_str::{CompactString, ToCompactString};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::sil::{self, types, view};
use crate::ir::{Function, OpId, Props, Use, ValueId};

struct Part<'a> {
    ty: &'a str,
    /// The struct or tuple that its children are fields of: its own type, or that of a payload.
    shape: &'a str,
    name: CompactString,
    parent: usize,
    children: Vec<usize>,
    elements: Range<usize>,
}

/// A part with no parts of its own, or all the fields of one that are never projected.
pub struct Element<'a> {
    part: usize,
    pub ty: &'a str,
    /// Stands for fields that are never projected, of which some need a destroy.
    pub is_rest: bool,
}

pub struct Location<'a> {
    parts: Vec<Part<'a>>,
    pub elements: Vec<Element<'a>>,
    /// Each use of the memory's address or one derived from it, with its part.
    uses: Vec<(Use, usize)>,
}

impl<'a> Location<'a> {
    /// Fails at a projection that sees a part as another type than an earlier one did.
    pub fn new(module: &sil::Module<'_>, f: &'a Function, root: ValueId) -> Result<Self, OpId> {
        let part = |address, name, parent| {
            let ty = view::pointee(f, address);
            Part { ty, shape: "", name, parent, children: Vec::new(), elements: 0..0 }
        };
        let mut location = Location {
            parts: vec![part(root, "".into(), 0)],
            elements: Vec::new(),
            uses: Vec::new(),
        };
        let (mut open, mut seen, mut children) =
            (vec![(root, 0)], FxHashSet::default(), FxHashMap::default());
        while let Some((address, at)) = open.pop() {
            for &used in f[address].uses() {
                let (op, parts) = (&f[used.op], &mut location.parts);
                location.uses.push((used, at));
                let Some(&result) =
                    op.results().first().filter(|_| derives(f, used) && seen.insert(used.op))
                else {
                    continue;
                };
                let field = match &*op.name {
                    "struct_element_addr" => view::member(op).map(|it| it.name.to_compact_string()),
                    "tuple_element_addr" => {
                        view::element_index(op).map(|index| index.to_compact_string())
                    }
                    _ => None,
                };
                let Some(name) = field else {
                    open.push((result, at));
                    continue;
                };
                let shape = view::pointee(f, address);
                if !parts[at].children.is_empty() && parts[at].shape != shape {
                    return Err(used.op);
                }
                parts[at].shape = shape;
                let child = *children.entry((at, name.clone())).or_insert_with(|| {
                    let child = parts.len();
                    parts.push(part(result, name, at));
                    parts[at].children.push(child);
                    child
                });
                open.push((result, child));
            }
        }
        location.number_elements(module, f, |part, name| children.contains_key(&(part, name)));
        Ok(location)
    }

    fn number_elements(
        &mut self,
        module: &sil::Module<'_>,
        f: &Function,
        is_projected: impl Fn(usize, CompactString) -> bool,
    ) {
        let mut open = vec![(0, false)];
        while let Some((at, is_leaving)) = open.pop() {
            let part = &mut self.parts[at];
            if is_leaving {
                part.elements.end = self.elements.len();
                continue;
            }
            part.elements.start = self.elements.len();
            let is_rest = !part.children.is_empty()
                && fields(module, part.shape).into_iter().any(|(name, ty)| {
                    !is_projected(at, name) && module.is_trivial(f, &ty) == Some(false)
                });
            if is_rest || part.children.is_empty() {
                self.elements.push(Element { part: at, ty: part.ty, is_rest });
            }
            open.push((at, true));
            open.extend(part.children.iter().rev().map(|&child| (child, false)));
        }
    }

    pub fn uses(&self) -> impl Iterator<Item = (Use, Range<usize>)> {
        self.uses.iter().map(|&(used, part)| (used, self.parts[part].elements.clone()))
    }

    /// The way from the whole to `element`: `first.0`, or nothing.
    pub fn path(&self, element: usize) -> String {
        let parts = std::iter::successors(Some(self.elements[element].part), |&part| {
            Some(self.parts[part].parent)
        });
        let mut names: Vec<_> =
            parts.take_while(|&part| part > 0).map(|part| &*self.parts[part].name).collect();
        names.reverse();
        names.join(".")
    }
}

/// Whether the op's result is an address in the same memory.
pub fn derives(f: &Function, used: Use) -> bool {
    match &*f[used.op].name {
        _ if f[used.op].is(Props::UNKNOWN) => false,
        "struct_element_addr"
        | "tuple_element_addr"
        | "begin_access"
        | "init_enum_data_addr"
        | "unchecked_take_enum_data_addr"
        | "init_existential_addr"
        | "open_existential_addr" => true,
        "mark_dependence" => used.index == 0,
        "store_borrow" => used.index == 1,
        _ => false,
    }
}

fn fields(module: &sil::Module<'_>, ty: &str) -> Vec<(CompactString, String)> {
    match types::tuple_elements(ty) {
        Some(elements) => elements
            .iter()
            .enumerate()
            .map(|(index, it)| (index.to_compact_string(), it.1.to_owned()))
            .collect(),
        None => module
            .fields(ty)
            .into_iter()
            .flatten()
            .map(|field| (field.name.into(), field.ty))
            .collect(),
    }
}
