//! The lines of one function, each with the C++ that it stands for.
//!
//! Lowering often learns late what has to stand earlier, so it can leave a [`Mark`] and write there
//! afterwards. Values and blocks get their final numbers once the order is known.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use crate::text::Span;

pub type Line = (String, Span);

#[derive(Clone, Copy)]
pub struct Value(u32);

impl Value {
    /// Of an expression that has none.
    pub const NONE: Value = Value(0);
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "%{}", self.0)
    }
}

#[derive(Clone, Copy)]
pub struct Mark(usize);

/// What storage can end with, short of the function.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Block,
    FullExpression,
}

/// Becomes a `cir.scope` if it gets an alloca.
struct StorageScope {
    extent: Extent,
    start: Mark,
    has_allocas: bool,
}

pub struct Writer {
    /// The C++ that the next lines stand for.
    pub at: Span,
    /// Runs of lines. The first holds the allocas.
    runs: Vec<Vec<Line>>,
    current: usize,
    has_ended: bool,
    values: u32,
    blocks: u32,
    arguments: Vec<u32>,
    /// The innermost is last.
    scopes: Vec<StorageScope>,
    /// How many allocas have each numbered name.
    numbered: FxHashMap<&'static str, u32>,
}

impl Writer {
    pub fn new(at: Span) -> Writer {
        Writer {
            at,
            runs: vec![Vec::new(); 2],
            current: 1,
            has_ended: false,
            values: 0,
            blocks: 0,
            arguments: Vec::new(),
            scopes: Vec::new(),
            numbered: FxHashMap::default(),
        }
    }

    fn push(&mut self, text: String) {
        self.runs[self.current].push((text, self.at));
    }

    /// Whether the last op was a terminator.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    fn reopen(&mut self) {
        if std::mem::take(&mut self.has_ended) {
            self.blocks += 1;
            self.push(format!("^bb{}:  // no predecessors", self.blocks));
        }
    }

    /// An op, or the start of one that opens a region.
    pub fn line(&mut self, text: String) {
        self.reopen();
        self.push(text);
    }

    pub fn fresh(&mut self) -> Value {
        self.values += 1;
        Value(self.values)
    }

    /// The argument of a region.
    pub fn argument(&mut self) -> Value {
        self.arguments.push(self.values + 1);
        self.fresh()
    }

    pub fn value(&mut self, text: &str) -> Value {
        let result = self.fresh();
        self.line(format!("{result} = {text}"));
        result
    }

    /// A terminator.
    pub fn end(&mut self, text: String) {
        self.line(text);
        self.has_ended = true;
    }

    /// Ends a region. `text` starts with its closing brace.
    pub fn close(&mut self, text: String) {
        if !self.has_ended {
            self.push("cir.yield".into());
        }
        self.close_quietly(text);
    }

    /// For the regions whose last `cir.yield` goes without saying.
    pub fn close_quietly(&mut self, text: String) {
        self.has_ended = false;
        self.push(text);
    }

    /// A label starts a block.
    pub fn label(&mut self, name: &str) {
        self.blocks += 1;
        if !std::mem::take(&mut self.has_ended) {
            self.push(format!("cir.br ^bb{}", self.blocks));
        }
        self.push(format!("^bb{}:", self.blocks));
        self.push(format!("cir.label \"{name}\""));
    }

    pub fn alloca(&mut self, name: &str, align: u64, is_initialized: bool, ty: &str) -> Value {
        let slot = self.fresh();
        let init = if is_initialized { " init" } else { "" };
        self.runs[0].push((
            format!("{slot} = cir.alloca \"{name}\" align({align}){init} : !cir.ptr<{ty}>"),
            self.at,
        ));
        slot
    }

    pub fn open_storage(&mut self, extent: Extent) {
        let start = self.mark();
        self.scopes.push(StorageScope { extent, start, has_allocas: false });
    }

    /// Whether the innermost storage scope holds an alloca.
    pub fn has_storage(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.has_allocas)
    }

    pub fn close_storage(&mut self) {
        if self.scopes.pop().is_some_and(|scope| scope.has_allocas) {
            self.close_quietly("}".into());
        }
    }

    /// Moves the latest alloca from the entry block into the innermost storage scope of that extent.
    pub fn confine_alloca(&mut self, extent: Extent) {
        let Some(scope) = self.scopes.iter_mut().rfind(|scope| scope.extent == extent) else {
            return;
        };
        let alloca = self.runs[0].pop();
        let run = &mut self.runs[scope.start.0];
        if !std::mem::replace(&mut scope.has_allocas, true) {
            run.push(("cir.scope {".into(), self.at));
        }
        run.extend(alloca);
    }

    /// `ref.tmp0`, then `ref.tmp1`.
    pub fn next_name(&mut self, stem: &'static str) -> String {
        let count = self.numbered.entry(stem).or_default();
        *count += 1;
        format!("{stem}{}", *count - 1)
    }

    pub fn mark(&mut self) -> Mark {
        self.reopen();
        self.runs.push(Vec::new());
        Mark(std::mem::replace(&mut self.current, self.runs.len() - 1))
    }

    /// What `write` writes goes to the mark, after what went there before.
    pub fn insert(&mut self, mark: Mark, write: impl FnOnce(&mut Writer)) {
        let outer = (self.current, self.has_ended);
        (self.current, self.has_ended) = (mark.0, false);
        write(self);
        (self.current, self.has_ended) = outer;
    }

    /// Stores a constant in a boolean alloca.
    pub fn set(&mut self, flag: Value, to: bool) {
        let value = self.value(&format!("cir.const #{to}"));
        self.line(format!("cir.store {value}, {flag} : !cir.bool, !cir.ptr<!cir.bool>"));
    }

    /// The arguments of regions are numbered after the function's `params`.
    pub fn finish(self, params: usize) -> Vec<Line> {
        let mut numbers = vec![None; self.values as usize + 1];
        let mut count = 0;
        let renumber = |(text, span): Line| {
            let mut pieces = text.split('%');
            let mut line = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let (digits, rest) = piece
                    .split_at(piece.find(|c: char| !c.is_ascii_digit()).unwrap_or(piece.len()));
                let _ = match digits
                    .parse()
                    .map(|value: u32| (value, self.arguments.binary_search(&value)))
                {
                    Ok((_, Ok(argument))) => write!(line, "%arg{}{rest}", params + argument),
                    Ok((value, _)) => {
                        let number = numbers[value as usize].get_or_insert_with(|| {
                            count += 1;
                            count - 1
                        });
                        write!(line, "%{number}{rest}")
                    }
                    Err(_) => write!(line, "%{piece}"),
                };
            }
            (line, span)
        };
        self.runs.into_iter().flatten().map(renumber).collect()
    }
}
