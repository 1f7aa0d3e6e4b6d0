//! The tree of an object's parts, whose leaves are its elements.
//!
//! Tuples open up at any depth, and a struct or class only at the top of an initializer's `self`. The tree
//! grows from the projections in the text, and is then completed from the types and declarations. So
//! without declarations, a type has the properties that the function mentions.

use std::ops::{Index, Range};

use compact_str::{CompactString, ToCompactString, format_compact};
use rustc_hash::FxHashMap;

use crate::dialect::sil::{self, types};
use crate::ir::Function;
use crate::text::{Finding, MAX_NESTING, Span};

pub type PartId = usize;
pub const WHOLE: PartId = 0;

#[derive(Default)]
pub struct Part {
    /// As the user would write it: `self.pair.0`.
    pub name: String,
    pub ty: String,
    /// The index of a tuple's element, or the name of a property.
    pub key: CompactString,
    /// For a property, the type that declares it.
    pub owner: CompactString,
    pub parent: PartId,
    pub elements: Range<usize>,
    pub is_let: bool,
    /// Only known for elements.
    pub is_trivial: bool,
    children: Vec<PartId>,
}

pub struct Parts {
    parts: Vec<Part>,
    by_key: FxHashMap<(PartId, CompactString), PartId>,
    pub elements: Vec<PartId>,
}

/// How the whole opens up.
#[derive(Clone, Copy, PartialEq)]
pub enum Top {
    Tuple,
    Properties,
    Closed,
}

impl Parts {
    pub fn new(name: &str, ty: &str, is_let: bool) -> Parts {
        let whole = Part { name: name.to_owned(), ty: ty.to_owned(), is_let, ..Part::default() };
        Parts { parts: vec![whole], by_key: FxHashMap::default(), elements: Vec::new() }
    }

    /// The first type that is known wins, so a projection's exact spelling beats a declaration's.
    pub fn child(&mut self, parent: PartId, owner: &str, key: &str, ty: &str) -> PartId {
        let id = *self.by_key.entry((parent, key.into())).or_insert(self.parts.len());
        if id == self.parts.len() {
            self.parts[parent].children.push(id);
            self.parts.push(Part {
                key: key.into(),
                owner: owner.into(),
                parent,
                ..Part::default()
            });
        }
        if self.parts[id].ty.is_empty() {
            self.parts[id].ty = ty.to_owned();
        }
        id
    }

    /// Adds the parts that no projection names, and numbers the elements from left to right.
    pub fn complete(
        &mut self,
        module: &sil::Module<'_>,
        f: &Function,
        top: Top,
        span: Span,
    ) -> Result<(), Finding> {
        let mut open = vec![(WHOLE, Some(0))];
        while let Some((id, depth)) = open.pop() {
            let Some(depth) = depth else {
                self.parts[id].elements.end = self.elements.len();
                continue;
            };
            if depth > MAX_NESTING {
                return Err(Finding::too_deep(span));
            }
            self.parts[id].elements.start = self.elements.len();
            if !self.open(module, id, if id == WHOLE { top } else { Top::Tuple }) {
                self.parts[id].is_trivial = module.is_trivial(f, &self.parts[id].ty) == Some(true);
                self.elements.push(id);
            }
            open.push((id, None));
            open.extend(
                self.parts[id].children.iter().rev().map(|&child| (child, Some(depth + 1))),
            );
        }
        Ok(())
    }

    /// Gives a part all its children, named and in order. False if it is an element.
    fn open(&mut self, module: &sil::Module<'_>, id: PartId, top: Top) -> bool {
        let (ty, mut declared) = (self.parts[id].ty.clone(), FxHashMap::default());
        let tuple = types::tuple_elements(&ty).filter(|_| top == Top::Tuple);
        for (index, &(label, ty)) in tuple.iter().flatten().enumerate() {
            let key = index.to_compact_string();
            declared.insert(
                self.child(id, "", &key, ty),
                (index, if label.is_empty() { key } else { label.into() }, false),
            );
        }
        let fields = (top == Top::Properties).then(|| module.fields(&ty)).flatten();
        for (index, field) in fields.into_iter().flatten().enumerate() {
            let child = self.child(id, &types::nominal(&ty).0, field.name, &field.ty);
            declared.insert(child, (index, field.name.into(), field.is_let));
        }
        let mut children = std::mem::take(&mut self.parts[id].children);
        children.sort_by_key(|child| {
            declared
                .get(child)
                .map_or((1, self.parts[*child].key.parse().unwrap_or(0)), |it| (0, it.0))
        });
        for &child in &children {
            let (_, label, is_let) =
                declared.remove(&child).unwrap_or((0, self.parts[child].key.clone(), false));
            self.parts[child].name = format_compact!("{}.{label}", self.parts[id].name).into();
            self.parts[child].is_let = is_let || self.parts[id].is_let && top == Top::Tuple;
        }
        self.parts[id].children = children;
        tuple.is_some() || top == Top::Properties || !self.parts[id].children.is_empty()
    }

    pub fn element(&self, index: usize) -> &Part {
        &self.parts[self.elements[index]]
    }

    /// The parts below `from`, down to element `index`.
    pub fn way(&self, from: PartId, index: usize) -> Vec<&Part> {
        let up =
            std::iter::successors(Some(self.elements[index]), |&id| Some(self.parts[id].parent));
        let mut way: Vec<_> =
            up.take_while(|&id| id != from && id != WHOLE).map(|id| &self.parts[id]).collect();
        way.reverse();
        way
    }
}

impl Index<PartId> for Parts {
    type Output = Part;

    fn index(&self, id: PartId) -> &Part {
        &self.parts[id]
    }
}
