//! Makes a valid function of any list of choices: values are wrapped, captured, called and copied in nested
//! branches and loops, and each scope destroys what it still owns.

const PRELUDE: &str = "sil_stage canonical
import Builtin
import Swift
class Cat {}
sil @look : $@convention(thin) (@guaranteed Cat) -> ()
sil @take : $@convention(thin) (@owned Cat) -> ()
sil @read : $@convention(thin) (@in Cat) -> ()
";
const CAT: &str = "Cat";
const MAYBE: &str = "Optional<Cat>";
const PAIR: &str = "(Cat, Cat)";
const CLOSURE: &str = "@callee_guaranteed () -> ()";
const BIT: &str = "Builtin.Int1";

pub fn module(choices: &[u8], has_ownership: bool) -> String {
    let cat = Value { name: "%cat".to_owned(), ty: CAT };
    let mut g = Generator {
        choices: choices.iter(),
        has_ownership,
        text: String::new(),
        names: 0,
        live: vec![cat],
        own: 1,
    };
    g.scope(None);
    let (ossa, guaranteed) = (g.ossa("[ossa] "), g.ossa("@guaranteed "));
    format!(
        "{PRELUDE}sil {ossa}@f : $@convention(thin) (@guaranteed Cat, {BIT}) -> () {{\n\
        bb0(%cat : {guaranteed}$Cat, %bit : ${BIT}):\n{}  %done = tuple ()\n  return %done : $()\n}}\n",
        g.text
    )
}

#[derive(Clone)]
struct Value {
    name: String,
    ty: &'static str,
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} : ${}", self.name, self.ty)
    }
}

struct Generator<'a> {
    choices: std::slice::Iter<'a, u8>,
    has_ownership: bool,
    text: String,
    names: usize,
    live: Vec<Value>,
    /// From here on, the live values belong to the innermost scope.
    own: usize,
}

impl Generator<'_> {
    /// `given` is an owned argument of its first block.
    fn scope(&mut self, given: Option<Value>) {
        let outer = std::mem::replace(&mut self.own, self.live.len());
        self.live.extend(given);
        for _ in 0..self.choose(8) {
            self.statement();
        }
        for value in self.live.split_off(self.own) {
            self.destroy(&value);
        }
        self.own = outer;
    }

    fn statement(&mut self) {
        match self.choose(12) {
            kind @ 0..4 => {
                let value = self.owned([CAT, MAYBE, PAIR, CLOSURE][kind]);
                self.live.push(value);
            }
            4 => {
                let ty = [CAT, MAYBE, PAIR, CLOSURE][self.choose(4)];
                let value = self.owned(ty);
                self.destroy(&value);
            }
            5 | 6 => self.borrow(),
            7 | 8 => {
                let (condition, [yes, no, join]) = (self.condition(), self.blocks());
                self.line(format!("cond_br {condition}, {yes}, {no}\n{yes}:"));
                self.scope(None);
                let end = if self.choose(3) == 0 {
                    "unreachable".to_owned()
                } else {
                    format!("br {join}")
                };
                self.line(format!("{end}\n{no}:"));
                self.scope(None);
                self.line(format!("br {join}\n{join}:"));
            }
            9 => {
                let [head, again, exit] = self.blocks();
                self.line(format!("br {head}\n{head}:"));
                self.scope(None);
                let condition = self.condition();
                self.line(format!(
                    "cond_br {condition}, {again}, {exit}\n{again}:\n  br {head}\n{exit}:"
                ));
            }
            10 => {
                let (maybe, cat, owned) =
                    (self.owned(MAYBE), self.fresh(CAT), self.ossa("@owned "));
                self.switch(
                    format!("switch_enum {maybe}"),
                    &format!("({} : {owned}$Cat)", cat.name),
                    Some(cat),
                );
            }
            _ => {
                let (cat, slot) = (
                    self.owned(CAT),
                    self.define("*Optional<Cat>", format!("alloc_stack ${MAYBE}")),
                );
                let place = self
                    .define("*Cat", format!("init_enum_data_addr {slot}, #Optional.some!enumelt"));
                self.line(format!("store {} to {}{place}", cat.name, self.ossa("[init] ")));
                self.line(format!("inject_enum_addr {slot}, #Optional.some!enumelt"));
                self.switch(format!("switch_enum_addr {slot}"), "", None);
                self.line(format!("destroy_addr {slot}\n  dealloc_stack {slot}"));
            }
        }
    }

    /// Calls a closure, or uses any other value in a way that no rule sees through.
    fn borrow(&mut self) {
        let back = self.choose(self.live.len().min(3));
        let mut value = self.live[self.live.len() - 1 - back].clone();
        if self.has_ownership {
            value = self.define(value.ty, format!("begin_borrow {value}"));
        }
        if value.ty == CLOSURE && self.choose(5) > 0 {
            self.define("()", format!("apply {}() : ${CLOSURE}", value.name));
        } else {
            self.line(format!("fix_lifetime {value}"));
        }
        if self.has_ownership {
            self.line(format!("end_borrow {value}"));
        }
    }

    fn switch(&mut self, start: String, arguments: &str, payload: Option<Value>) {
        let [some, none, join] = self.blocks();
        self.line(format!("{start}, case #Optional.some!enumelt: {some}, case #Optional.none!enumelt: {none}\n{some}{arguments}:"));
        self.scope(payload);
        self.line(format!("br {join}\n{none}:"));
        self.scope(None);
        self.line(format!("br {join}\n{join}:"));
    }

    fn condition(&mut self) -> String {
        let kind = self.choose(5);
        let constant = self.define(BIT, format!("integer_literal ${BIT}, {}", [0, -1][kind % 2]));
        match kind {
            0 | 1 => constant.name,
            2 | 3 => {
                self.define(
                    BIT,
                    format!("builtin \"xor_Int1\"(%bit : ${BIT}, {constant}) : ${BIT}"),
                )
                .name
            }
            _ => "%bit".to_owned(),
        }
    }

    /// A value that the caller has to consume: a live one, a copy of that, or a new one.
    fn owned(&mut self, ty: &'static str) -> Value {
        match (self.choose(4), self.live.iter().rposition(|value| value.ty == ty)) {
            (0, Some(index)) if index >= self.own => self.live.remove(index),
            (0 | 1, Some(index)) if self.has_ownership => {
                self.define(ty, format!("copy_value {}", self.live[index]))
            }
            (0 | 1, Some(index)) => {
                self.line(format!("retain_value {}", self.live[index]));
                self.live[index].clone()
            }
            (2, _) if ty == CAT => {
                let maybe = self.owned(MAYBE);
                self.define(CAT, format!("unchecked_enum_data {maybe}, #Optional.some!enumelt"))
            }
            _ if ty == CAT => self.half_of_pair(),
            _ if ty == MAYBE => {
                let cat = self.owned(CAT);
                self.define(MAYBE, format!("enum ${MAYBE}, #Optional.some!enumelt, {cat}"))
            }
            _ if ty == PAIR => {
                let (left, right) = (self.owned(CAT), self.owned(CAT));
                self.define(PAIR, format!("tuple ({left}, {right})"))
            }
            _ => self.closure(),
        }
    }

    fn half_of_pair(&mut self) -> Value {
        let (pair, left, right) = (self.owned(PAIR), self.fresh(CAT), self.fresh(CAT));
        self.line(match self.has_ownership {
            true => format!("({}, {}) = destructure_tuple {pair}", left.name, right.name),
            false => {
                format!(
                    "{} = tuple_extract {pair}, 0\n  {} = tuple_extract {pair}, 1",
                    left.name, right.name
                )
            }
        });
        self.live.push(right);
        left
    }

    fn closure(&mut self) -> Value {
        let (name, convention) =
            [("look", "guaranteed"), ("take", "owned"), ("read", "in")][self.choose(3)];
        let (cat, ty) = (self.owned(CAT), format!("$@convention(thin) (@{convention} Cat) -> ()"));
        let function = self.define("", format!("function_ref @{name} : {ty}")).name;
        let capture = |value: &Value| {
            format!("partial_apply [callee_guaranteed] {function}({}) : {ty}", value.name)
        };
        if convention != "in" {
            return self.define(CLOSURE, capture(&cat));
        }
        let slot = self.define("*Cat", "alloc_stack $Cat".to_owned());
        self.line(format!("store {} to {}{slot}", cat.name, self.ossa("[init] ")));
        let closure = self.define(CLOSURE, capture(&slot));
        self.line(format!("dealloc_stack {slot}"));
        closure
    }

    fn destroy(&mut self, value: &Value) {
        self.line(format!(
            "{} {value}",
            if self.has_ownership { "destroy_value" } else { "release_value" }
        ));
    }

    /// 0 once the choices are used up, which ends every recursion.
    fn choose(&mut self, count: usize) -> usize {
        self.choices.next().map_or(0, |&choice| usize::from(choice) % count)
    }

    fn ossa(&self, text: &'static str) -> &'static str {
        if self.has_ownership { text } else { "" }
    }

    fn blocks(&mut self) -> [String; 3] {
        self.names += 1;
        ["a", "b", "c"].map(|letter| format!("{letter}{}", self.names))
    }

    fn fresh(&mut self, ty: &'static str) -> Value {
        self.names += 1;
        Value { name: format!("%v{}", self.names), ty }
    }

    fn define(&mut self, ty: &'static str, instruction: String) -> Value {
        let value = self.fresh(ty);
        self.line(format!("{} = {instruction}", value.name));
        value
    }

    fn line(&mut self, line: String) {
        self.text.extend(["  ", &line, "\n"]);
    }
}
