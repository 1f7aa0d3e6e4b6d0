//! Reads one op, with its regions.

use compact_str::CompactString;
use smallvec::SmallVec;

use super::lookahead::{defines, ends_op, is_op_name, opens_region};
use super::{Argument, Parser, type_after};
use crate::dialect::cir::lexer::{Class, Token, tokens};
use crate::dialect::cir::view::{symbol_in, types};
use crate::dialect::cir::{Kind, make};
use crate::ir::template::{ARG, DEF, REGION, SUCC, USE};
use crate::ir::{EdgeKind, Op, Props, RegionId, Successor, ValueId};
use crate::text::{Finding, Span};

/// An op that is being read.
pub struct Draft<'a> {
    pub name: Token<'a>,
    pub kind: Kind,
    lead: CompactString,
    start: usize,
    template: String,
    results: SmallVec<[Token<'a>; 2]>,
    operands: SmallVec<[ValueId; 4]>,
    pub successors: Vec<Successor>,
    regions: SmallVec<[RegionId; 2]>,
    /// For the region that comes next.
    arguments: Vec<Argument<'a>>,
    pub previous: Token<'a>,
    /// Parentheses and square brackets that are open.
    pub open: Vec<Token<'a>>,
    /// Where the text since the last successor starts.
    clause: usize,
}

impl<'a> Parser<'a> {
    /// Reads on until the op is complete, or one of its regions opens.
    pub(super) fn continue_op(&mut self, mut draft: Draft<'a>) -> Result<(), Finding> {
        let Some(brace) = self.read_to_region(&mut draft)? else { return self.finish_op(draft) };
        self.hole(&mut draft.template, brace, REGION);
        self.asm.open_region(brace.span())?;
        self.entry(brace.span(), &std::mem::take(&mut draft.arguments))?;
        self.around.push((draft, brace));
        Ok(())
    }

    pub(super) fn begin_op(&mut self) -> Result<Draft<'a>, Finding> {
        let first = self.lexer.peek();
        let (lead, mut template, mut results) =
            (self.take(first.start).into(), String::new(), SmallVec::new());
        if defines(self.lexer) {
            // Of `%0:2`, only `%0` becomes a value, and `%0#1` is a use of that.
            while let Some(token) = self.lexer.next().filter(|token| token.text != "=") {
                if token.class == Class::Value {
                    self.hole(&mut template, token, DEF);
                    results.push(token);
                }
            }
        }
        let name = self.lexer.token();
        if !is_op_name(name) {
            let found =
                if name.class == Class::End { "the end" } else { &format!("`{}`", name.text) };
            return Err(Finding::syntax(
                name.span(),
                format!("expected an op such as `cir.call`, found {found}"),
            ));
        }
        let kind = match Kind::named(name.bare()) {
            // In the generic form, what these do is hidden in numbers.
            Kind::Switch | Kind::Case | Kind::Try | Kind::CleanupScope
                if name.class == Class::String =>
            {
                Kind::Other
            }
            Kind::TryCall if self.lexer.peek().text == "exception" => Kind::Other,
            kind => kind,
        };
        let (operands, successors, regions, arguments, open) = Default::default();
        let (start, previous, clause) = (first.start, name, name.end());
        Ok(Draft {
            name,
            kind,
            lead,
            start,
            template,
            results,
            operands,
            successors,
            regions,
            arguments,
            previous,
            open,
            clause,
        })
    }

    /// Stops after the brace that opens a region, or else at the end of the op.
    fn read_to_region(&mut self, draft: &mut Draft<'a>) -> Result<Option<Token<'a>>, Finding> {
        loop {
            let mut ahead = self.lexer;
            let mut token = ahead.token();
            if ends_op(draft, token, self.lexer) {
                return draft.open.last().map_or(Ok(None), |&bracket| Err(unclosed(bracket)));
            }
            self.lexer = ahead;
            match (token.class, token.text) {
                (Class::Value, _) if draft.kind == Kind::Try => {
                    draft.arguments.push((token, type_after(self.text, self.lexer)));
                    self.hole(&mut draft.template, token, ARG);
                }
                (Class::Value, _) => self.operand(draft, token),
                (Class::Block, _) => token = self.successor(draft, token),
                (_, "{") if opens_region(draft, self.lexer) => return Ok(Some(token)),
                (_, "{" | "<") => {
                    let close = self.lexer.close();
                    if !matches!((token.text, close.text), ("{", "}") | ("<", ">")) {
                        return Err(unclosed(token));
                    }
                    token = close;
                }
                (_, "(" | "[") => draft.open.push(token),
                (_, ")" | "]") if draft.open.pop().is_none() => {
                    return Err(Finding::syntax(
                        token.span(),
                        format!("this `{}` closes nothing", token.text),
                    ));
                }
                _ => {}
            }
            draft.previous = token;
        }
    }

    fn operand(&mut self, draft: &mut Draft<'a>, token: Token<'a>) {
        draft.operands.push(self.asm.value(token.text, token.span()));
        self.hole(&mut draft.template, token, USE);
    }

    /// Returns the last token of the successor and its arguments.
    fn successor(&mut self, draft: &mut Draft<'a>, name: Token<'a>) -> Token<'a> {
        let kind =
            edge_kind(draft.kind, draft.successors.len(), &self.text[draft.clause..name.start]);
        let mut successor = Successor::new(self.asm.block(name.text, name.span()), kind);
        self.hole(&mut draft.template, name, SUCC);
        let (first, mut last) = (draft.operands.len(), name);
        if self.lexer.peek().text == "(" {
            self.lexer.token();
            let list = self.lexer;
            last = self.lexer.close();
            let values = list
                .take_while(|token| token.start < last.start)
                .filter(|token| token.class == Class::Value);
            values.for_each(|value| self.operand(draft, value));
        }
        successor.args = first..draft.operands.len();
        draft.successors.push(successor);
        draft.clause = last.end();
        last
    }

    /// The text before the closing brace goes to the trail of the region's last op.
    pub(super) fn close_region(
        &mut self,
        mut draft: Draft<'a>,
        brace: Token<'a>,
    ) -> Result<Draft<'a>, Finding> {
        let (close, last) = (self.lexer.token(), self.block());
        let is_cut_off = close.class == Class::End;
        if is_cut_off {
            let is_complete = draft.kind.shape().regions.contains(&(draft.regions.len() + 1));
            if !(self.may_be_cut_off && is_complete && draft.open.is_empty()) {
                return Err(unclosed(brace));
            }
        }

        let terminator = self.asm.function.terminator(last).unwrap_or_else(|| {
            let implied = if is_cut_off { make::unreachable() } else { make::yield_() };
            let mut implied = implied.at(close.span());
            implied.props |= Props::IMPLICIT;
            self.asm.append(last, implied)
        });
        let gap = self.take(close.start);
        self.asm.op_mut(terminator).trail.push_str(gap);
        (self.at, draft.previous) = (close.end(), close);
        draft.regions.push(self.asm.close_region());
        Ok(draft)
    }

    fn finish_op(&mut self, mut draft: Draft<'a>) -> Result<(), Finding> {
        draft.template.push_str(self.take(draft.previous.end()));
        self.verify(&draft)?;
        let name = match draft.kind {
            Kind::Other if Kind::named(draft.name.bare()) != Kind::Other => {
                &format!("\"{}\"", draft.name.bare())
            }
            _ => draft.name.bare(),
        };
        let mut op = Op::new(name, draft.kind.props(), draft.template.as_str());
        if !draft.successors.is_empty() {
            op.props |= Props::TERMINATOR;
        }
        // An op with regions is marked by its head alone.
        let end = if draft.regions.is_empty() { self.at } else { draft.name.end() };
        (op.span, op.lead, op.trail) = (Span::new(draft.start, end), draft.lead, self.trail());
        let types = if draft.results.is_empty() {
            SmallVec::new()
        } else {
            types::of_results(draft.kind, &draft.template)
        };
        for (index, result) in draft.results.iter().enumerate() {
            let value = self.asm.define(result.text, result.span())?;
            self.asm.set_type(value, types.get(index).copied().unwrap_or_default());
            op = op.defining([value]);
        }
        let op = op.using(draft.operands).going_to(draft.successors);
        self.asm.append(self.block(), op.holding(draft.regions));
        Ok(())
    }

    /// Holds an op to the shape of its kind, and to the ops that it has to be in.
    fn verify(&self, draft: &Draft<'a>) -> Result<(), Finding> {
        let refuse = |fault: &str| {
            Err(Finding::syntax(draft.name.span(), format!("`{}` {fault}", draft.name.bare())))
        };
        let shape = draft.kind.shape();
        for (parts, count, allowed) in [
            ("results", draft.results.len(), shape.results),
            ("operands", draft.operands.len(), shape.operands),
            ("successors", draft.successors.len(), shape.successors),
            ("regions", draft.regions.len(), shape.regions),
        ] {
            if !allowed.contains(&count) {
                return refuse(&format!(
                    "has too {} {parts}",
                    if count < *allowed.start() { "few" } else { "many" }
                ));
            }
        }
        let is_outside = |home: fn(Kind) -> bool| {
            !self.asm.function.is_fragment
                && !self
                    .around
                    .iter()
                    .rev()
                    .any(|(outer, _)| outer.kind == Kind::Other || home(outer.kind))
        };
        match draft.kind {
            Kind::Break if is_outside(|kind| kind.is_loop() || kind == Kind::Switch) => {
                refuse("is in no loop or switch")
            }
            Kind::Continue if is_outside(Kind::is_loop) => refuse("is in no loop"),
            Kind::Case if is_outside(|kind| kind == Kind::Switch) => refuse("is in no switch"),
            Kind::Yield | Kind::Condition if is_outside(|_| true) => {
                refuse("is in no region that it could end")
            }
            _ => Ok(()),
        }
    }
}

fn unclosed(bracket: Token<'_>) -> Finding {
    Finding::syntax(bracket.span(), format!("this `{}` is never closed", bracket.text))
}

/// `clause` is the text between this successor and the one before.
fn edge_kind(kind: Kind, index: usize, clause: &str) -> EdgeKind {
    let word = || {
        tokens(clause)
            .filter(|token| token.class == Class::Word)
            .last()
            .map_or("", |word| word.text)
    };
    match (kind, index) {
        (Kind::BrCond, 0) => EdgeKind::True,
        (Kind::BrCond, _) => EdgeKind::False,
        (Kind::TryCall | Kind::TryThrow, 1) => EdgeKind::Unwind,
        (Kind::SwitchFlat, 0) => EdgeKind::Default,
        (Kind::SwitchFlat, _) => EdgeKind::Case(word().into()),
        (Kind::Dispatch, _) => match (symbol_in(clause), word()) {
            (Some(caught), _) => EdgeKind::Catch(Some(caught.into())),
            (None, "catch_all") => EdgeKind::CatchAll,
            (None, "unwind") => EdgeKind::Unwind,
            (None, other) => EdgeKind::Case(other.into()),
        },
        _ => EdgeKind::Plain,
    }
}
