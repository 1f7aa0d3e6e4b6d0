use compact_str::CompactString;
use slotmap::Key;
use smallvec::SmallVec;

use super::links::Links;
use super::{BlockId, OpId, Props, RegionId, Successor, ValueId};
use crate::text::Span;

/// One instruction. It is put together by value, then handed to a builder or an assembler.
#[derive(Clone, Debug)]
pub struct Op {
    pub name: CompactString,
    pub props: Props,
    /// Its place in the input. A created op has the place of the op that it was made for.
    pub span: Span,
    /// The comment lines, blank lines and indentation before it.
    pub lead: CompactString,
    /// The spaces and the comment after it on its last line.
    pub trail: CompactString,
    pub(super) text: CompactString,
    pub(super) results: SmallVec<[ValueId; 2]>,
    pub(super) operands: SmallVec<[ValueId; 2]>,
    /// For each operand, where it stands in its value's use list.
    pub(super) slots: SmallVec<[u32; 4]>,
    /// Most ops have none, and are smaller for it.
    pub(super) control: Option<Box<Control>>,
    pub(super) block: BlockId,
    pub(super) links: Links<OpId>,
}

/// The blocks and regions of an op.
#[derive(Clone, Debug, Default)]
pub(super) struct Control {
    pub successors: SmallVec<[Successor; 2]>,
    pub mentions: SmallVec<[BlockId; 2]>,
    pub regions: SmallVec<[RegionId; 2]>,
}

impl Op {
    /// `text` is a [template](super::template).
    pub fn new(name: &str, props: Props, text: impl Into<CompactString>) -> Op {
        Op {
            name: name.into(),
            props,
            span: Span::default(),
            lead: CompactString::default(),
            trail: CompactString::default(),
            text: text.into(),
            results: SmallVec::new(),
            operands: SmallVec::new(),
            slots: SmallVec::new(),
            control: None,
            block: BlockId::null(),
            links: Links::default(),
        }
    }

    pub fn at(mut self, span: Span) -> Op {
        self.span = span;
        self
    }

    pub fn defining(mut self, results: impl IntoIterator<Item = ValueId>) -> Op {
        self.results.extend(results);
        self
    }

    pub fn using(mut self, operands: impl IntoIterator<Item = ValueId>) -> Op {
        self.operands.extend(operands);
        self
    }

    pub fn going_to(mut self, successors: impl IntoIterator<Item = Successor>) -> Op {
        successors.into_iter().for_each(|to| self.control_mut().successors.push(to));
        self
    }

    pub fn mentioning(mut self, blocks: impl IntoIterator<Item = BlockId>) -> Op {
        blocks.into_iter().for_each(|block| self.control_mut().mentions.push(block));
        self
    }

    pub fn holding(mut self, regions: impl IntoIterator<Item = RegionId>) -> Op {
        regions.into_iter().for_each(|region| self.control_mut().regions.push(region));
        self
    }

    pub(super) fn control_mut(&mut self) -> &mut Control {
        self.control.get_or_insert_default()
    }

    /// An op with the same spelling and place, and no values, blocks or regions yet.
    pub fn blank_copy(&self) -> Op {
        Op::new(&self.name, self.props, self.text.clone()).at(self.span)
    }

    pub fn is(&self, any_of: Props) -> bool {
        self.props.intersects(any_of)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn results(&self) -> &[ValueId] {
        &self.results
    }

    pub fn operands(&self) -> &[ValueId] {
        &self.operands
    }

    pub fn successors(&self) -> &[Successor] {
        self.control.as_ref().map_or(&[], |control| &control.successors)
    }

    /// Blocks that it names without being the way to them, such as a PHI's incoming blocks.
    pub fn mentions(&self) -> &[BlockId] {
        self.control.as_ref().map_or(&[], |control| &control.mentions)
    }

    pub fn regions(&self) -> &[RegionId] {
        self.control.as_ref().map_or(&[], |control| &control.regions)
    }

    pub fn block(&self) -> BlockId {
        self.block
    }

    pub fn previous(&self) -> Option<OpId> {
        self.links.previous
    }

    pub fn next(&self) -> Option<OpId> {
        self.links.next
    }
}
