//! A view of `apply`, `try_apply`, `begin_apply` and `partial_apply`.

use super::scan::{find_outside, group};
use super::signature::Parameter;
use super::{Signature, types};
use crate::ir::template::USE;
use crate::ir::{Op, ValueId};

pub struct Call<'a> {
    pub arguments: &'a [ValueId],
    /// The inside of `<…>` after the callee.
    pub substitutions: &'a str,
    /// The type of the callee, as the call spells it.
    pub callee_type: &'a str,
    pub signature: Signature<'a>,
}

impl<'a> Call<'a> {
    /// Fails on another op, on a sketch without a type, and where the arguments do not fit the type.
    pub fn of(op: &'a Op) -> Option<Call<'a>> {
        if !matches!(&*op.name, "apply" | "try_apply" | "begin_apply" | "partial_apply") {
            return None;
        }
        let arguments = op.operands().get(1..)?;
        let rest = op.text().split_once(USE)?.1;
        let (substitutions, rest) = group(rest, '<').unwrap_or(("", rest));
        let callee_type = types::leading(&rest[find_outside(rest, "$").next()? + 1..]);
        let signature = Signature::parse(callee_type)?;
        let (given, taken) = (arguments.len(), signature.arguments.len());
        let fits = given == taken || given < taken && op.name == "partial_apply";
        fits.then_some(Call { arguments, substitutions, callee_type, signature })
    }

    /// One for each of the arguments. A closure captures the last of the callee's.
    pub fn parameters(&self) -> &[Parameter<'a>] {
        &self.signature.arguments[self.signature.arguments.len() - self.arguments.len()..]
    }

    /// The type of a parameter, result or yield at this call. Empty, or a lone `*`, if the text cannot tell.
    pub fn type_of(&self, parameter: &Parameter<'_>) -> String {
        let ty = self.signature.resolve(parameter.ty, self.substitutions).unwrap_or_default();
        if parameter.convention.is_indirect() { format!("*{ty}") } else { ty }
    }
}
