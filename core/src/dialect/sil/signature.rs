//! Function types, and the conventions by which they take and return values.

use super::scan::{find_outside, group, parts, word};
use super::types::{clause, substitute};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// No mark: a trivial value, or one that is only good for the instant.
    Unowned,
    Owned,
    Guaranteed,
    /// The callee takes the value out of the memory.
    In,
    InGuaranteed,
    Inout,
    /// A variable that a closure captures without escaping.
    InoutAliasable,
    /// The callee initializes the memory.
    Out,
    /// The same, but only when it throws.
    ErrorOut,
    /// A pack of addresses, in any direction.
    Pack,
}

impl Convention {
    pub fn is_indirect(self) -> bool {
        !matches!(self, Convention::Unowned | Convention::Owned | Convention::Guaranteed)
    }

    pub fn is_consuming(self) -> bool {
        matches!(self, Convention::Owned | Convention::In)
    }
}

/// A parameter, a result or a yield.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub convention: Convention,
    /// Before substitution, and without the `*` of an indirect one.
    pub ty: &'a str,
    /// As written, with its marks.
    pub text: &'a str,
}

#[derive(Clone, Debug, Default)]
pub struct Signature<'a> {
    /// All that stands before the generic clause and the parameters: `@noescape @callee_guaranteed`.
    pub attributes: &'a str,
    /// The inside of the generic clause.
    pub generics: &'a str,
    /// One for each argument of a full call: the indirect results, then the parameters.
    pub arguments: Vec<Parameter<'a>>,
    /// The direct results.
    pub results: Vec<Parameter<'a>>,
    pub yields: Vec<Parameter<'a>>,
    /// The direct error result.
    pub error: Option<Parameter<'a>>,
    /// The clause and the arguments of `@substituted <…> … for <…>`.
    pattern: (&'a str, &'a str),
}

impl<'a> Signature<'a> {
    pub fn parse(ty: &'a str) -> Option<Signature<'a>> {
        let (mut signature, mut rest) = (Signature::default(), ty);
        while let Some(attribute) =
            rest.strip_prefix('@').filter(|_| !rest.starts_with("@substituted"))
        {
            let after = word(attribute).1;
            rest = group(after, '(').map_or(after, |(_, after)| after).trim_start();
        }
        signature.attributes = ty[..ty.len() - rest.len()].trim_end();
        (signature.generics, rest) = clause(rest);
        if let Some(substituted) = rest.strip_prefix("@substituted") {
            let (pattern, function) = clause(substituted.trim_start());
            let (function, arguments) = function.split_at(find_outside(function, " for ").last()?);
            signature.pattern = (pattern, group(arguments[" for ".len()..].trim_start(), '<')?.0);
            rest = function;
        }
        let (parameters, rest) = group(rest, '(')?;
        let results = rest.trim_start().strip_prefix("->")?.trim();
        let results = group(results, '(')
            .filter(|(_, after)| after.is_empty())
            .map_or(results, |list| list.0);
        for text in parts(results) {
            let result = parameter(text);
            match result.convention {
                _ if text.starts_with("@yields ") => signature.yields.push(result),
                _ if text.starts_with("@error ") => signature.error = Some(result),
                convention if convention.is_indirect() => signature.arguments.push(result),
                _ => signature.results.push(result),
            }
        }
        signature.arguments.extend(parts(parameters).map(parameter));
        Some(signature)
    }

    /// Whether a call uses up the function value itself.
    pub fn consumes_callee(&self) -> bool {
        self.attributes.contains("@callee_owned") && !self.attributes.contains("@noescape")
    }

    /// One of its types, as a call with the generic arguments `substitutions` sees it.
    pub fn resolve(&self, ty: &str, substitutions: &str) -> Option<String> {
        substitute(&substitute(ty, self.pattern.0, self.pattern.1)?, self.generics, substitutions)
    }
}

fn parameter(text: &str) -> Parameter<'_> {
    let (mut convention, mut ty) = (Convention::Unowned, text);
    while let Some((mark, rest)) = ty.strip_prefix('@').map(word) {
        convention = match mark {
            "owned" | "autoreleased" => Convention::Owned,
            "guaranteed" => Convention::Guaranteed,
            "in" | "in_constant" => Convention::In,
            "in_guaranteed" | "in_cxx" => Convention::InGuaranteed,
            "inout" => Convention::Inout,
            "inout_aliasable" => Convention::InoutAliasable,
            "out" => Convention::Out,
            "error_indirect" => Convention::ErrorOut,
            "pack_owned" | "pack_guaranteed" | "pack_inout" | "pack_out" => Convention::Pack,
            "yields"
            | "error"
            | "unowned_inner_pointer"
            | "noDerivative"
            | "isolated"
            | "sil_isolated"
            | "sil_sending"
            | "sil_transferring"
            | "sil_implicit_leading_param"
                if !rest.starts_with('(') =>
            {
                convention
            }
            _ => break,
        };
        ty = rest.trim_start();
    }
    Parameter { convention, ty, text }
}
