//! A view of `apply`, `try_apply`, `begin_apply` and `partial_apply`.

use super::scan::{find_outside, group};
use super::signature::{Convention, Parameter};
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

    /// How it takes operand `index` of the op, which counts the callee as the first.
    pub fn convention(&self, index: usize) -> Convention {
        match index.checked_sub(1) {
            Some(index) => self.parameters()[index].convention,
            None if self.signature.consumes_callee() => Convention::Owned,
            None => Convention::Guaranteed,
        }
    }

    /// Whether its parameter `ours` has the type and the convention of the parameter `theirs` of `other`.
    pub fn agrees(&self, ours: &Parameter<'_>, other: &Call<'_>, theirs: &Parameter<'_>) -> bool {
        let ty = self.spelling(ours.ty);
        ours.convention == theirs.convention && ty.is_some() && ty == other.spelling(theirs.ty)
    }

    /// A type of the callee as the caller spells it. `T.Element` is not resolved, as equal spellings are enough.
    fn spelling(&self, ty: &str) -> Option<String> {
        let resolve = |ty| self.signature.resolve(ty, self.substitutions);
        resolve(ty)
            .or_else(|| Some(ty.split('.').map(resolve).collect::<Option<Vec<_>>>()?.join(".")))
    }

    /// The type of a parameter, result or yield at this call. Empty, or a lone `*`, if the text cannot tell.
    pub fn type_of(&self, parameter: &Parameter<'_>) -> String {
        let ty = self.signature.resolve(parameter.ty, self.substitutions).unwrap_or_default();
        if parameter.convention.is_indirect() { format!("*{ty}") } else { ty }
    }
}
