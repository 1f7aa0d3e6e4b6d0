//! The tree of an object's parts, whose leaves are its elements.
//!
//! Tuples open up at any depth, and a struct or class only at the top of an initializer's `self`. The tree
//! grows from the projections in the text, and is then completed from the types and declarations. So
//! without declarations, a type has the properties that the function mentions.

use std::ops::{Index, Range};

use compact_str::{CompactString, ToCompactString};
use rustc_hash::FxHashMap;

use crate::dialect::sil::view::Member;
use crate::dialect::sil::{self, types};
use crate::ir::Function;
use crate::text::{Finding, MAX_NESTING, Span};

pub type PartId = usize;
pub const WHOLE: PartId = 0;

/// Which of its parent's parts a part is.
#[derive(Clone, Default)]
pub enum Key {
    #[default]
    Whole,
    Index(usize),
    Property {
        owner: CompactString,
        name: CompactString,
    },
}

impl From<Member<'_>> for Key {
    fn from(property: Member<'_>) -> Key {
        Key::Property { owner: property.owner.into(), name: property.name.into() }
    }
}

impl Key {
    fn label(&self) -> CompactString {
        match self {
            Key::Whole => CompactString::default(),
            Key::Index(index) => index.to_compact_string(),
            Key::Property { name, .. } => name.clone(),
        }
    }
}

#[derive(Default)]
pub struct Part {
    /// As the user would write it: `self.pair.0`.
    pub name: String,
    pub ty: String,
    pub key: Key,
    pub parent: PartId,
    pub elements: Range<usize>,
    pub is_let: bool,
    /// Only known for elements.
    pub is_trivial: bool,
    children: Vec<PartId>,
}

pub struct Parts {
    parts: Vec<Part>,
    by_label: FxHashMap<(PartId, CompactString), PartId>,
    /// That of the whole.
    opening: Opening,
    pub elements: Vec<PartId>,
}

/// How a part opens up.
#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    /// If it is one.
    Tuple,
    Properties,
    Closed,
}

impl Parts {
    pub fn new(name: &str, ty: &str, is_let: bool, opening: Opening) -> Parts {
        let whole = Part { name: name.to_owned(), ty: ty.to_owned(), is_let, ..Part::default() };
        Parts { parts: vec![whole], by_label: FxHashMap::default(), opening, elements: Vec::new() }
    }

    pub fn opening(&self, part: PartId) -> Opening {
        if part == WHOLE { self.opening } else { Opening::Tuple }
    }

    /// The first type that is known wins, so a projection's exact spelling beats a declaration's.
    pub fn child(&mut self, parent: PartId, key: Key, ty: &str) -> PartId {
        let id = *self.by_label.entry((parent, key.label())).or_insert(self.parts.len());
        if id == self.parts.len() {
            self.parts[parent].children.push(id);
            self.parts.push(Part { key, parent, ..Part::default() });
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
        span: Span,
    ) -> Result<(), Finding> {
        // A part comes up a second time, without a depth, when all in it is done.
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
            if !self.open(module, id) {
                self.parts[id].is_trivial |= module.is_trivial(f, &self.parts[id].ty) == Some(true);
                self.elements.push(id);
            }
            open.push((id, None));
            let children = self.parts[id].children.iter().rev();
            open.extend(children.map(|&child| (child, Some(depth + 1))));
        }
        Ok(())
    }

    /// Gives a part all its children, named and in order. False if it is an element.
    fn open(&mut self, module: &sil::Module<'_>, id: PartId) -> bool {
        let ty = self.parts[id].ty.clone();
        let opening = self.opening(id);
        let tuple = types::tuple_elements(&ty).filter(|_| opening == Opening::Tuple);
        let mut labels = FxHashMap::default();
        for (index, &(label, ty)) in tuple.iter().flatten().enumerate() {
            let child = self.child(id, Key::Index(index), ty);
            if !label.is_empty() {
                labels.insert(child, label);
            }
        }
        let declared = match opening {
            Opening::Properties => self.add_properties(module, &ty),
            Opening::Tuple | Opening::Closed => FxHashMap::default(),
        };

        // Properties that only the function names come last.
        let mut children = std::mem::take(&mut self.parts[id].children);
        children.sort_by_key(|child| match self.parts[*child].key {
            Key::Index(index) => index,
            _ => declared.get(child).copied().unwrap_or(usize::MAX),
        });
        for &child in &children {
            let label = labels.get(&child).map_or(self.parts[child].key.label(), |&it| it.into());
            self.parts[child].name = format!("{}.{label}", self.parts[id].name);
            self.parts[child].is_let |= self.parts[id].is_let && opening == Opening::Tuple;
        }
        self.parts[id].children = children;
        tuple.is_some() || opening == Opening::Properties || !self.parts[id].children.is_empty()
    }

    /// Adds those that the text declares for the whole, and returns the place of each.
    fn add_properties(&mut self, module: &sil::Module<'_>, ty: &str) -> FxHashMap<PartId, usize> {
        let owner = &types::nominal(ty).0;
        let mut places = FxHashMap::default();
        for field in module.fields(ty).into_iter().flatten() {
            let child = self.child(WHOLE, Member { owner, name: field.name }.into(), &field.ty);
            self.parts[child].is_let = field.is_let;
            places.insert(child, places.len());
        }

        // An init accessor that sets no stored property has to be called all the same.
        for accessor in module.init_accessors(ty).iter().filter(|it| it.initializes.is_empty()) {
            let child = self.child(WHOLE, Member { owner, name: accessor.property }.into(), "");
            self.parts[child].is_trivial = true;
            places.insert(child, places.len());
        }
        places
    }

    pub fn element(&self, index: usize) -> &Part {
        &self.parts[self.elements[index]]
    }

    /// The parts below `from`, down to element `index`.
    pub fn path(&self, from: PartId, index: usize) -> Vec<&Part> {
        let up =
            std::iter::successors(Some(self.elements[index]), |&id| Some(self.parts[id].parent));
        let mut path: Vec<_> =
            up.take_while(|&id| id != from && id != WHOLE).map(|id| &self.parts[id]).collect();
        path.reverse();
        path
    }
}

impl Index<PartId> for Parts {
    type Output = Part;

    fn index(&self, id: PartId) -> &Part {
        &self.parts[id]
    }
}
