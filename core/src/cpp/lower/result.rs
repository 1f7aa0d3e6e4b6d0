//! `return`. A destructor may throw after the result has been built, and then the result is destroyed.
//!
//! Clang loses it. As with g++, a flag says that it is built, and it is destroyed when the exception
//! reaches a `try` or the end of the function. A named result goes back to being a local.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::writer::{Mark, Value};
use crate::cpp::program::{Expr, Storage, VariableId};
use crate::cpp::types::Type;

#[derive(Default)]
pub struct Returns {
    /// For each local that lives in the result's place, the flag that says it is being returned.
    pub named: FxHashMap<VariableId, Value>,
    /// How many so far may be interrupted by an exception.
    pub fallible: usize,
    /// Where the function's body starts.
    pub start: Option<Mark>,
    /// The flag that says the result is built, if any has needed it.
    is_built: Option<Value>,
}

impl<'p> Lowering<'_, 'p> {
    pub(super) fn return_statement(&mut self, value: Option<&'p Expr>, named: Option<VariableId>) {
        let named = named.filter(|&local| matches!(self.program[local].storage, Storage::Result));
        match (named, value, self.result) {
            (Some(local), ..) => {
                if let Some(&flag) = self.returns.named.get(&local) {
                    self.out.set(flag, true);
                }
                self.note_result();
            }
            (None, Some(value), Some((slot, _))) => self.full_expression(|this| {
                this.initialize(slot, value);
                this.note_result();
            }),
            (None, Some(value), None) => self.effect(value),
            (None, None, _) => {}
        }
        self.leave();
    }

    pub(super) fn leave(&mut self) {
        let Some((slot, ty)) = self.result else { return self.out.end("cir.return".into()) };
        let text = format!("cir.return {} : {}", self.load(slot, ty), self.ty(ty));
        self.out.end(text);
    }

    /// The result has just been built.
    fn note_result(&mut self) {
        let (Some((_, ty)), Some(start)) = (self.result, self.returns.start) else { return };
        if self.program.destructor(ty).is_none() || !self.may_throw_from(0) {
            return;
        }

        let flag = self.returns.is_built.unwrap_or_else(|| {
            let flag = self.alloca("result.built", Type::BOOL, false);
            self.out.insert(start, |out| out.set(flag, false));
            flag
        });
        self.out.set(flag, true);
        self.returns.is_built = Some(flag);
        self.returns.fallible += 1;
    }

    /// `named` is the flag of the named result, if one is still in scope.
    pub(super) fn take_back(&mut self, named: Option<Value>) {
        let (Some((slot, ty)), Some(is_built)) = (self.result, self.returns.is_built) else {
            return;
        };
        if let Some(is_returned) = named {
            self.out.set(is_built, false);
            self.out.set(is_returned, false);
        } else {
            self.open_test(is_built, true);
            self.out.set(is_built, false);
            self.destroy(slot, ty);
            self.out.close_quietly("}".into());
        }
    }
}
