//! The instructions for a call, of a function or of an intrinsic.

use super::Compiler;
use crate::dialect::llvm::view::{Attr, Bundle, Call, Callee, Intrinsic};
use crate::exec::llvm::code::{Action, CallSite, EdgeId, Input, Register, SCRATCH};
use crate::exec::llvm::computation::Computation;
use crate::exec::llvm::intrinsics::Effect;
use crate::exec::llvm::promises::Promises;
use crate::exec::llvm::shape::Shape;
use crate::exec::llvm::value::{Value, low_ones, mistyped};
use crate::exec::{ABORTED, Result, stop, unsupported};

impl Compiler<'_> {
    pub(super) fn call(
        &mut self,
        call: &Call,
        edges: Option<[EdgeId; 2]>,
        result: Register,
    ) -> Result<()> {
        let Callee::Pointer(callee) = &call.callee else {
            return Err(unsupported("inline assembly"));
        };
        let declaration = self.module.callee(call);
        let attributes = call.function_attributes(declaration);
        self.note_unknown(&attributes);

        let (mut inputs, mut returned) = (Vec::new(), None);
        for (index, argument) in call.arguments.iter().enumerate() {
            let attributes = call.argument_attributes(index, declaration);
            if attributes.has(Attr::RETURNED) && argument.operand.ty == call.result {
                returned = Some(index);
            }
            let (input, register) = (self.input(&argument.operand)?, self.temporary());
            let promised = self.promise(input, &argument.operand.ty, &attributes, register);
            if !matches!(promised, Input::Register(used) if used == register) {
                self.code.registers -= 1;
            }
            inputs.push(promised);
        }

        let result_attributes = call.returned_attributes(declaration);
        if let Some(intrinsic) = call.intrinsic() {
            self.intrinsic(intrinsic, call, inputs, result)?;
            self.promise(Input::Register(result), &call.result, &result_attributes, result);
            if let Some([normal, _]) = edges {
                self.emit(Action::Jump(normal), [], SCRATCH);
            }
            return Ok(());
        }

        if !call.bundles.is_empty() {
            self.approximate("operand bundles are not modelled");
        }
        self.note_unknown(&result_attributes);
        inputs.push(self.input(callee)?);
        let promises = Promises::of(self.module, &call.result, &result_attributes);
        let site = CallSite {
            call: call.clone(),
            attributes: attributes.flags,
            promises,
            returned,
            edges,
        };
        self.emit(Action::Call(Box::new(site)), inputs, result);
        Ok(())
    }

    fn intrinsic(
        &mut self,
        which: Intrinsic,
        call: &Call,
        mut inputs: Vec<Input>,
        result: Register,
    ) -> Result<()> {
        use Intrinsic::*;
        let module = self.module;
        let constant = |value| (Action::Compute(Computation::First), vec![Input::Constant(value)]);
        let (action, inputs) = match which {
            _ if which.only_computes() => {
                (Action::Compute(Computation::of_intrinsic(module, which, call)?), inputs)
            }
            ThreadlocalAddress | StripInvariantGroup | LaunderInvariantGroup => {
                (Action::Compute(Computation::First), inputs)
            }
            Donothing
            | Sideeffect
            | ExperimentalNoaliasScopeDecl
            | Pseudoprobe
            | Prefetch
            | FakeUse
            | VarAnnotation
            | InvariantEnd
            | VaEnd => (Action::Nothing, Vec::new()),
            Trap | Debugtrap | Ubsantrap => {
                return Err(stop(ABORTED, format!("the program ends in `llvm.{which}`")));
            }

            IsConstant | InvariantStart => {
                self.approximate("an intrinsic is only approximated");
                constant(Shape::of(module, &call.result)?.fill(&|scalar| scalar.zero()))
            }
            Objectsize => {
                self.approximate("the size of an object is taken to be unknown");
                let wants_least =
                    call.arguments.get(1).and_then(|it| it.operand.unsigned()) == Some(1);
                let width = call.result.bits().filter(|&width| width <= 64).ok_or_else(mistyped)?;
                constant(Value::Bits(if wants_least { 0 } else { low_ones(width) }))
            }
            _ => {
                if which == Assume {
                    call.bundles.iter().try_for_each(|bundle| self.assume(bundle))?;
                }
                (Action::Effect(Effect::of(module, which, call, &mut inputs)?), inputs)
            }
        };
        self.emit(action, inputs, result);
        Ok(())
    }

    fn assume(&mut self, bundle: &Bundle) -> Result<()> {
        match (bundle.tag.as_str(), Promises::of_bundle(self.module, bundle)) {
            ("ignore" | "cold", _) => {}
            (_, Some(promises)) => {
                let input = self.input(&bundle.operands[0])?;
                self.emit(Action::Promise(Box::new(promises)), [input], SCRATCH);
            }
            (_, None) => self.approximate("an assumption is not modelled"),
        }
        Ok(())
    }
}
