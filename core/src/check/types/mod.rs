//! The types of LLVM IR:
//!
//! | Code | Rule |
//! |---|---|
//! | `syntax` | Where a type or a value belongs, there is one. |
//! | `type-mismatch` | A value is used with the type that it was defined with, a constant fits its type, and each instruction gets the types that it works on. |
//!
//! As in LLVM, a call need not agree with the declaration of its callee, unless that is an intrinsic.

mod rules;

use slotmap::SecondaryMap;

use super::first_few;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Instruction, Type, Undecoded};
use crate::ir::{Def, Function, OpId, Props, ValueId};
use crate::text::{Checks, Finding, Span};

pub fn check(module: &Module<'_>, f: &Function) -> Vec<Finding> {
    let mut checker = Checker {
        module,
        f,
        returns: None,
        types: SecondaryMap::new(),
        early_uses: Vec::new(),
        faults: Vec::new(),
        gap: None,
    };
    checker.header();
    for op in f.blocks(f.body()).flat_map(|block| f.ops(block)) {
        // The check of structure has a note on each unknown op.
        if !f[op].is(Props::DEBUG | Props::UNKNOWN) {
            checker.op(op);
        }
    }
    for (op, value, ty) in std::mem::take(&mut checker.early_uses) {
        checker.compare(op, value, &ty);
    }

    let Checker { mut faults, gap, .. } = checker;
    if (gap.is_some() || !faults.is_empty()) && module.is_in_alive2_notation(f) {
        let message = "types are not checked: this is Alive2's notation, which differs from LLVM's";
        return vec![Finding::not_checked(Checks::TYPES, f.span, message)];
    }
    faults.sort_by_key(|fault| fault.span.start);
    faults.dedup_by_key(|fault| fault.span);
    first_few(faults.into_iter().chain(gap))
}

struct Checker<'a> {
    module: &'a Module<'a>,
    f: &'a Function,
    /// The type in the header, if there is one.
    returns: Option<Type>,
    types: SecondaryMap<ValueId, Type>,
    /// Uses that the text has before the definition, each with the type that it claims.
    early_uses: Vec<(OpId, ValueId, Type)>,
    faults: Vec<Finding>,
    /// The first thing that could not be judged.
    gap: Option<Finding>,
}

impl Checker<'_> {
    fn header(&mut self) {
        let f = self.f;
        match self.module.header(f) {
            Some(Ok(header)) => {
                let arguments = f.blocks(f.body()).take(1).flat_map(|entry| f[entry].args());
                let types = header.parameters.into_iter().map(|parameter| parameter.ty);
                self.types.extend(arguments.copied().zip(types));
                self.returns = Some(header.result);
            }
            Some(Err(why)) => self.undecoded(f.span, why),
            None => {}
        }
    }

    fn op(&mut self, op: OpId) {
        match self.module.instruction(self.f, op) {
            Ok(ref instruction) => self.instruction(op, instruction),
            Err(why) => self.undecoded(self.f[op].span, why),
        }
    }

    fn instruction(&mut self, op: OpId, instruction: &Instruction) {
        instruction.for_each_operand(|operand| match operand.local() {
            Some(value) if self.types.contains_key(value) => self.compare(op, value, &operand.ty),
            Some(value) => self.early_uses.push((op, value, operand.ty.clone())),
            None => {}
        });

        // The result of a faulty op gets no type, so that its users are not blamed too.
        let op = &self.f[op];
        if let Err(message) = rules::check(self.module, instruction, self.returns.as_ref()) {
            return self.faults.push(Finding::error("type-mismatch", op.span, message));
        }
        let Some(&result) = op.results().first() else { return };
        match self.module.result_type(instruction) {
            Some(Type::Void) => {
                let name = &self.f[result].name;
                let message = format!("`{name}` names a result, but this `{}` has none", op.name);
                self.faults.push(Finding::syntax(op.span, message));
            }
            Some(ty) => _ = self.types.insert(result, ty),
            None => self.skip(op.span, "the text does not define the struct that it takes apart"),
        }
    }

    /// `op` says that `value` has type `claimed`.
    #[inline]
    fn compare(&mut self, op: OpId, value: ValueId, claimed: &Type) {
        if let Some(actual) = self.types.get(value).filter(|&actual| actual != claimed) {
            self.faults.push(mismatch(self.f, op, value, actual, claimed));
        }
    }

    fn undecoded(&mut self, span: Span, why: Undecoded) {
        match why {
            // A sketch has placeholders, such as `C1` for any constant.
            Undecoded::Malformed(why) if self.f.is_fragment => self.skip(span, &why),
            Undecoded::Malformed(why) => self.faults.push(Finding::syntax(span, why)),
            Undecoded::Mistyped(why) => {
                self.faults.push(Finding::error("type-mismatch", span, why))
            }
            Undecoded::Unsupported(why) => self.skip(span, &why),
        }
    }

    fn skip(&mut self, span: Span, why: &str) {
        self.gap.get_or_insert_with(|| {
            Finding::not_checked(Checks::TYPES, span, format!("types are not checked here: {why}"))
        });
    }
}

#[cold]
fn mismatch(f: &Function, op: OpId, value: ValueId, actual: &Type, claimed: &Type) -> Finding {
    let value = &f[value];
    let message = format!(
        "`{}` has type `{actual}`, but this `{}` uses it as `{claimed}`",
        value.name, f[op].name
    );
    let verb = if matches!(value.def(), Def::Argument(_)) { "declared" } else { "defined" };
    Finding::error("type-mismatch", f[op].span, message)
        .related(value.span, format!("{verb} here as `{actual}`"))
}
