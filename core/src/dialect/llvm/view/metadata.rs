//! Metadata. A numbered node stays a number until `Module::node` or `Module::resolve` is asked for it.

use compact_str::CompactString;

use super::Operand;

#[derive(Clone, Debug, PartialEq)]
pub enum Metadata {
    /// `!7`
    Node(u32),
    /// `!{…}`
    Tuple(Vec<Metadata>),
    /// `!DILocation(line: 3, …)`. The operands of a `!DIExpression` or a `!DIArgList` have empty names.
    Record {
        kind: CompactString,
        fields: Vec<(CompactString, Metadata)>,
    },
    /// `!"text"`, or a field's `"text"`, with its escapes undone.
    String(String),
    Value(Operand),
    /// A field's number, keyword or flags, as written: `3`, `DW_TAG_member`, `DIFlagA | DIFlagB`.
    Word(CompactString),
    Null,
}

/// `!kind !node` after an instruction.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    /// Without the `!`: `dbg`, `range`, `llvm.loop`.
    pub kind: CompactString,
    pub node: Metadata,
}

impl Metadata {
    /// The elements of a tuple, and none of anything else.
    pub fn elements(&self) -> &[Metadata] {
        if let Metadata::Tuple(elements) = self { elements } else { &[] }
    }

    pub fn field(&self, name: &str) -> Option<&Metadata> {
        let Metadata::Record { fields, .. } = self else { return None };
        fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    pub fn string(&self) -> Option<&str> {
        if let Metadata::String(text) = self { Some(text) } else { None }
    }

    pub fn operand(&self) -> Option<&Operand> {
        if let Metadata::Value(operand) = self { Some(operand) } else { None }
    }

    /// A field's number, or an integer constant.
    pub fn number(&self) -> Option<u64> {
        match self {
            Metadata::Word(word) => word.parse().ok(),
            _ => self.operand()?.unsigned(),
        }
    }
}
