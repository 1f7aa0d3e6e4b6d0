//! What each region of an op is for.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use super::{inside, integer, items};
use crate::dialect::cir::lexer::{Class, outer_tokens, tokens};
use crate::dialect::cir::{Kind, kind};
use crate::ir::template::REGION;
use crate::ir::{Op, RegionId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role<'a> {
    /// Of a scope, loop, switch, case, try or cleanup scope.
    Body,
    /// Of an if or a ternary.
    Then,
    Else,
    Cond,
    Step,
    /// Of a cleanup scope, a loop, or one of the incubator's calls and scopes.
    Cleanup(When),
    /// Of the oldest switches, which list their cases in brackets.
    Case(Case),
    /// With the attribute that names the type: `#cir.global_view<@_ZTIi> : !cir.ptr<!u8i>`.
    Catch(&'a str),
    CatchAll,
    /// The handler for an exception that no other takes.
    Unwind,
    /// One of the two handlers of an exception specification: `filter` or `unexpected`.
    Specification,
    /// Its meaning is not known. With the word before it.
    Other(&'a str),
}

/// On which exits a cleanup runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct When {
    pub normal: bool,
    pub unwind: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Case {
    Default,
    Values(Vec<i128>),
    /// Both ends are included.
    Range(i128, i128),
}

impl When {
    pub fn keyword(self) -> &'static str {
        match (self.normal, self.unwind) {
            (true, true) => "all",
            (true, false) => "normal",
            (false, true) => "eh",
            (false, false) => "none",
        }
    }
}

impl Case {
    /// The default has no values of its own.
    pub fn has(&self, value: i128) -> bool {
        match *self {
            Case::Default => false,
            Case::Values(ref values) => values.contains(&value),
            Case::Range(low, high) => (low..=high).contains(&value),
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Case::Default => out.write_str("default"),
            Case::Values(values) => {
                out.write_str(&values.iter().map(i128::to_string).collect::<Vec<_>>().join(", "))
            }
            Case::Range(low, high) => write!(out, "{low}...{high}"),
        }
    }
}

/// One for each region of `op`.
pub fn roles(op: &Op) -> SmallVec<[Role<'_>; 4]> {
    let fixed: SmallVec<[Role; 4]> = match kind(op) {
        Kind::If | Kind::Ternary => smallvec![Role::Then, Role::Else],
        Kind::While => smallvec![Role::Cond, Role::Body],
        Kind::Do => smallvec![Role::Body, Role::Cond],
        Kind::For => smallvec![Role::Cond, Role::Body, Role::Step],
        Kind::Scope | Kind::Case | Kind::Try | Kind::CleanupScope => smallvec![Role::Body],
        _ => smallvec![],
    };
    let leads = op.text().split(REGION).take(op.regions().len()).enumerate();
    leads
        .map(|(index, lead)| fixed.get(index).cloned().unwrap_or_else(|| role(kind(op), lead)))
        .collect()
}

/// The first region of `op` that has this role.
pub fn region(op: &Op, role: Role<'_>) -> Option<RegionId> {
    roles(op).iter().position(|other| *other == role).map(|index| op.regions()[index])
}

/// The cleanup region of `op`, if it has one.
pub fn cleanup(op: &Op) -> Option<(RegionId, When)> {
    match (op.regions().last(), roles(op).pop()) {
        (Some(&region), Some(Role::Cleanup(when))) => Some((region, when)),
        _ => None,
    }
}

/// `lead` is the text between the region and the one before.
fn role(kind: Kind, lead: &str) -> Role<'_> {
    let has = |word| tokens(lead).any(|token| token.text == word);
    let known = match kind {
        Kind::Switch if has("case") => known_case(lead).map(Role::Case),
        Kind::Switch => Some(Role::Body),
        Kind::Try => handler(lead),
        Kind::Call => Some(Role::Cleanup(When { normal: false, unwind: true })),
        Kind::Scope | Kind::While | Kind::For | Kind::CleanupScope => when(lead).map(Role::Cleanup),
        _ => None,
    };
    known.unwrap_or_else(|| {
        let last = outer_tokens(lead).filter(|token| token.class == Class::Word).last();
        let is_keyword = |word: &&str| word.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_');
        Role::Other(last.map(|token| token.text).filter(is_keyword).unwrap_or("body"))
    })
}

fn handler(lead: &str) -> Option<Role<'_>> {
    let mut words =
        tokens(lead).filter(|token| token.class == Class::Word && token.text != "catch");
    let first = words.next()?;
    match first.text {
        "all" | "#cir.all" => Some(Role::CatchAll),
        "unwind" | "#cir.unwind" => Some(Role::Unwind),
        "filter" | "unexpected" => Some(Role::Specification),
        "type" => {
            let rest = &lead[first.end()..];
            let ty = rest[..tokens(rest).close().start].trim();
            Some(if ty == "#cir.all" { Role::CatchAll } else { Role::Catch(ty) })
        }
        _ => None,
    }
}

fn when(lead: &str) -> Option<When> {
    let words: SmallVec<[&str; 2]> = tokens(lead).map(|token| token.text).collect();
    let (normal, unwind) = match words[..] {
        ["cleanup"] | ["cleanup", "normal"] => (true, false),
        ["cleanup", "eh"] => (false, true),
        ["cleanup", "all"] => (true, true),
        ["cleanup", "none"] => (false, false),
        _ => return None,
    };
    Some(When { normal, unwind })
}

/// The values of a `cir.case`, unless its form or one of them is not known.
pub fn case_of(op: &Op) -> Option<Case> {
    known_case(op.text())
}

fn known_case(text: &str) -> Option<Case> {
    let word = tokens(text).find(|token| matches!(token.text, "case" | "cir.case"))?;
    let mut parts = items(inside(&text[word.end()..], "(")?);
    let form = parts.next()?;
    let list = parts.next().unwrap_or_default();
    let values: Vec<i128> =
        items(inside(list, "[").unwrap_or(list)).map(integer).collect::<Option<_>>()?;
    match (form, &values[..]) {
        ("default", _) => Some(Case::Default),
        ("range", &[low, high]) => Some(Case::Range(low, high)),
        ("equal" | "anyof", _) => Some(Case::Values(values)),
        _ => None,
    }
}
