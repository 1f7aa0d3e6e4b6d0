//! Puts a function together in the order of its text, for every dialect's parser. It resolves names,
//! forward references included. A name that is never defined is no syntax error: the value stays
//! [`Def::Undefined`] and the block [missing](Block::is_missing), for the checker to report.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::{Block, BlockId, Def, Function, Op, OpId, Region, RegionId, ValueId};
use crate::text::{Finding, MAX_NESTING, Span};

pub struct Assembler {
    /// The parser fills in the public fields, such as the header.
    pub function: Function,
    /// The values in sight, each with the depth of the region that defines it.
    visible: FxHashMap<CompactString, (ValueId, usize)>,
    /// Values that were used before their definition.
    awaited: FxHashMap<CompactString, ValueId>,
    scope: Scope,
    outer: Vec<Scope>,
}

/// A region that is being read. Its names end with it, so its siblings can use them again.
#[derive(Default)]
struct Scope {
    region: RegionId,
    blocks: FxHashMap<CompactString, BlockId>,
    /// Blocks in the order of their first mention.
    mentioned: Vec<BlockId>,
    /// The names that it defines, and what each hides.
    defined: Vec<(CompactString, Option<(ValueId, usize)>)>,
}

impl Assembler {
    /// Blocks that passes add will be called `block_prefix` and the next free number.
    pub fn new(block_prefix: &'static str) -> Assembler {
        let function = Function::new(block_prefix);
        let scope = Scope { region: function.body(), ..Scope::default() };
        Assembler {
            function,
            visible: FxHashMap::default(),
            awaited: FxHashMap::default(),
            scope,
            outer: Vec::new(),
        }
    }

    /// Makes room for about this many ops, which saves moving them while the arenas grow.
    pub fn reserve(&mut self, ops: usize) {
        // The guess may come from blank lines.
        let ops = ops.min(1 << 18);
        self.function.ops.reserve(ops);
        self.function.values.reserve(ops);
        self.visible.reserve(ops / 2);
        self.function.blocks.reserve(ops / 6);
        self.scope.blocks.reserve(ops / 6);
    }

    /// The value that `name` stands for here, defined yet or not.
    pub fn value(&mut self, name: &str, span: Span) -> ValueId {
        let known =
            self.visible.get(name).map(|found| found.0).or_else(|| self.awaited.get(name).copied());
        known.unwrap_or_else(|| {
            let value = self.function.create_value(name, Def::Undefined, span);
            self.awaited.insert(name.into(), value);
            value
        })
    }

    pub fn literal(&mut self, text: &str, span: Span) -> ValueId {
        self.function.create_value(text, Def::Literal, span)
    }

    /// Brings a result into sight. It has its definition once an op [defining](Op::defining) it is appended.
    pub fn define(&mut self, name: &str, span: Span) -> Result<ValueId, Finding> {
        let depth = self.outer.len();
        let awaited = if self.awaited.is_empty() { None } else { self.awaited.remove(name) };
        let value =
            awaited.unwrap_or_else(|| self.function.create_value(name, Def::Undefined, span));
        self.function.values[value].span = span;
        match self.visible.insert(name.into(), (value, depth)) {
            Some((first, at)) if at == depth => {
                return Err(redefined(name, span, self.function[first].span));
            }
            hidden if depth > 0 => self.scope.defined.push((name.into(), hidden)),
            _ => {}
        }
        Ok(value)
    }

    pub fn define_argument(
        &mut self,
        block: BlockId,
        name: &str,
        span: Span,
    ) -> Result<ValueId, Finding> {
        let value = self.define(name, span)?;
        self.function.values[value].def = Def::Argument(block);
        self.function.blocks[block].args.push(value);
        Ok(value)
    }

    pub fn set_type(&mut self, value: ValueId, ty: &str) {
        self.function.values[value].ty = ty.into();
    }

    /// The block that `name` stands for in this region, begun yet or not.
    pub fn block(&mut self, name: &str, span: Span) -> BlockId {
        if let Some(&block) = self.scope.blocks.get(name) {
            return block;
        }
        let block = self.function.create_block(name, span);
        self.function.blocks[block].is_missing = true;
        self.scope.blocks.insert(name.into(), block);
        self.scope.mentioned.push(block);
        block
    }

    /// Makes `name` the last block of this region, to which ops are now appended.
    pub fn begin_block(&mut self, name: &str, span: Span) -> Result<BlockId, Finding> {
        let id = self.block(name, span);
        let block = &mut self.function.blocks[id];
        if !block.is_missing {
            return Err(redefined(name, span, block.span));
        }
        (block.is_missing, block.span) = (false, span);
        self.function.link_block(id, self.scope.region, None);
        Ok(id)
    }

    pub fn current_block(&self) -> Option<BlockId> {
        self.function[self.scope.region].last_block()
    }

    /// For its label and comments.
    pub fn block_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.function.blocks[block]
    }

    /// For properties and comments that only later text reveals.
    pub fn op_mut(&mut self, op: OpId) -> &mut Op {
        &mut self.function.ops[op]
    }

    pub fn append(&mut self, block: BlockId, op: Op) -> OpId {
        let op = self.function.create_op(op);
        self.function.link_op(op, block, None);
        op
    }

    pub fn open_region(&mut self, span: Span) -> Result<(), Finding> {
        if self.outer.len() >= MAX_NESTING {
            return Err(Finding::too_deep(span));
        }
        let inner =
            Scope { region: self.function.regions.insert(Region::default()), ..Scope::default() };
        self.outer.push(std::mem::replace(&mut self.scope, inner));
        Ok(())
    }

    /// The region goes to the op [holding](Op::holding) it, which is appended afterwards.
    pub fn close_region(&mut self) -> RegionId {
        self.add_missing_blocks();
        let inner = std::mem::replace(&mut self.scope, self.outer.pop().expect("a region is open"));
        for (name, hidden) in inner.defined {
            match hidden {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(&name),
            };
        }
        inner.region
    }

    pub fn finish(mut self) -> Function {
        self.add_missing_blocks();
        self.function
    }

    fn add_missing_blocks(&mut self) {
        for &block in &self.scope.mentioned {
            if self.function[block].is_missing {
                self.function.link_block(block, self.scope.region, None);
            }
        }
    }
}

fn redefined(name: &str, span: Span, first: Span) -> Finding {
    Finding::syntax(span, format!("`{name}` is defined twice")).related(first, "first defined here")
}
