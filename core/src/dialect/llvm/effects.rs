//! What an op does beside giving its result. For a call, the attributes of the call and the callee tell.

use super::Module;
use super::lexer::{Token, TokenKind};
use super::view::{
    Access, Attr, Call, Callee, GlobalKind, Instruction, Intrinsic, Memory, ModRef, Ordering,
};
use crate::ir::{Function, Op, Props};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// For a load or a store, its pointer counts as an argument.
    pub memory: Memory,
    /// Volatile, or atomic in a way that orders other accesses.
    pub is_ordered: bool,
    pub may_unwind: bool,
    pub may_not_return: bool,
    /// False where the worst is assumed because the text lacks a declaration or an attribute group.
    pub is_known: bool,
}

impl Effects {
    const NONE: Effects = Effects {
        memory: Memory::NONE,
        is_ordered: false,
        may_unwind: false,
        may_not_return: false,
        is_known: true,
    };

    /// Whether it would show if the op did not run, though nothing uses its result.
    pub fn are_observable(self) -> bool {
        self.memory.writes() || self.is_ordered || self.may_unwind || self.may_not_return
    }

    fn of_access(kind: ModRef, access: &Access) -> Effects {
        let orders = access.ordering.is_some_and(|ordering| ordering != Ordering::Unordered);
        let is_ordered = access.is_volatile || orders;
        Effects { memory: Memory::of_arguments(kind), is_ordered, ..Effects::NONE }
    }
}

impl Module<'_> {
    pub fn effects_of(&self, instruction: &Instruction) -> Effects {
        use Instruction::*;
        let any_memory = Effects { memory: Memory::ANY, ..Effects::NONE };
        match instruction {
            Load { access, .. } => Effects::of_access(ModRef::READ, access),
            Store { access, .. } => Effects::of_access(ModRef::WRITE, access),
            CompareExchange { access, .. } | AtomicUpdate { access, .. } => {
                Effects::of_access(ModRef::all(), access)
            }
            Fence { .. } => Effects { is_ordered: true, ..any_memory },
            VaArg { .. } | CatchPad { .. } | CatchReturn { .. } => any_memory,
            Call(call) | Invoke { call, .. } | CallBranch { call, .. } => self.call_effects(call),
            Resume { .. }
            | CleanupReturn { unwind: None, .. }
            | CatchSwitch { unwind: None, .. } => Effects { may_unwind: true, ..Effects::NONE },
            _ => Effects::NONE,
        }
    }

    pub fn call_effects(&self, call: &Call) -> Effects {
        let callee = self.callee(call);
        let attributes = call.function_attributes(callee);
        let built_in = call.intrinsic().and_then(Intrinsic::memory);
        let mut memory = attributes.memory().intersection(built_in.unwrap_or(Memory::ANY));

        // What the call does around its callee.
        if call.arguments.iter().enumerate().any(|(index, argument)| {
            argument.operand.ty.is_pointer()
                && call.argument_attributes(index, callee).is_by_value()
        }) {
            memory.arguments |= ModRef::READ;
        }
        let is_inert =
            |tag: &str| matches!(tag, "funclet" | "ptrauth" | "kcfi" | "convergencectrl");
        let has_live_bundle = call.bundles.iter().any(|bundle| !is_inert(&bundle.tag))
            && call.intrinsic() != Some(Intrinsic::Assume);
        if has_live_bundle || call.callee == (Callee::Assembly { has_side_effects: true }) {
            memory = Memory::ANY;
        }

        let is_declared = callee.is_some() || call.name().is_none();
        Effects {
            memory,
            is_ordered: false,
            may_unwind: built_in.is_none() && !attributes.has(Attr::NOUNWIND),
            may_not_return: built_in.is_none() && !attributes.has(Attr::WILLRETURN),
            is_known: built_in.is_some() || is_declared && !attributes.lacks_a_group(),
        }
    }

    /// The properties of `op`, with what the rest of the module tells. This runs while it is parsed, so its
    /// `tokens` first show whether decoding can pay.
    pub(super) fn refined_props(&self, f: &Function, op: &Op, tokens: &[Token<'_>]) -> Props {
        if op.props == Props::READS && self.is_invariant(f, op, tokens) {
            return Props::READS | Props::INVARIANT;
        }
        if op.props == Props::CALL
            && self.mentions_read_only(tokens)
            && let Ok(Instruction::Call(call)) = self.decode(f, op)
        {
            let memory = self.call_effects(&call).memory;
            let attributes = call.function_attributes(self.callee(&call));
            if !memory.writes() && !attributes.has(Attr::CONVERGENT | Attr::RETURNS_TWICE) {
                let reads = if memory.reads() { Props::READS } else { Props::empty() };
                return Props::READ_ONLY_CALL | reads;
            }
        }
        op.props
    }

    fn mentions_read_only(&self, tokens: &[Token<'_>]) -> bool {
        tokens.iter().any(|token| match token.kind {
            TokenKind::Global => {
                let header = self.function(token.name()).and_then(|header| header.as_ref().ok());
                let built_in = Intrinsic::named(token.name()).and_then(Intrinsic::memory);
                let memory = built_in.or(header.map(|header| header.attributes.memory()));
                memory.is_some_and(|memory| !memory.writes())
            }
            TokenKind::Word => match token.text.strip_prefix('#') {
                Some(number) => (number.parse().ok().and_then(|number| self.group(number)))
                    .is_some_and(|group| !group.memory().writes()),
                None => matches!(token.text, "memory" | "readnone" | "readonly"),
            },
            _ => false,
        })
    }

    /// Whether a load is known to be both invariant and dereferenceable.
    fn is_invariant(&self, f: &Function, load: &Op, tokens: &[Token<'_>]) -> bool {
        let is_constant = |name: &str| self.global_kind(name) == Some(GlobalKind::Constant);
        let is_marked = tokens.iter().any(|token| token.text == "!invariant.load");
        let names_constant = load.operands().is_empty()
            && tokens.iter().any(|it| it.kind == TokenKind::Global && is_constant(it.name()));
        if !is_marked && !names_constant {
            return false;
        }

        let Ok(Instruction::Load { ty, pointer, .. }) = self.decode(f, load) else { return false };
        let parameter = pointer.local().and_then(|value| self.parameter(f, value));
        match parameter.zip(self.layout(&ty)) {
            Some((parameter, layout)) => {
                parameter.attributes.dereferenceable() >= layout.store_size
            }
            None => pointer.global().is_some(),
        }
    }
}
