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
    fn named(name: &str) -> Option<Convention> {
        Some(match name {
            "unowned" | "unowned_inner_pointer" => Convention::Unowned,
            "owned" | "autoreleased" => Convention::Owned,
            "guaranteed" => Convention::Guaranteed,
            "in" | "in_constant" => Convention::In,
            "in_guaranteed" | "in_cxx" => Convention::InGuaranteed,
            "inout" => Convention::Inout,
            "inout_aliasable" => Convention::InoutAliasable,
            "out" => Convention::Out,
            "error_indirect" => Convention::ErrorOut,
            "pack_owned" | "pack_guaranteed" | "pack_inout" | "pack_out" => Convention::Pack,
            _ => return None,
        })
    }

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
    /// The function runs on this actor.
    pub is_isolated: bool,
    /// A result that Objective-C returns in its own way.
    pub is_foreign: bool,
    is_yield: bool,
    is_error: bool,
    /// As written, with its marks.
    pub(super) text: &'a str,
}

/// What a function value is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Representation {
    Thin,
    Method,
    /// Any other that is only the address of code, such as a function of C.
    Foreign,
    Block,
    /// With a context, which a call may use up.
    Thick {
        is_consumed: bool,
    },
    /// As in Swift source, where that means thick, and in sketches.
    #[default]
    Unmarked,
    Unknown,
}

/// All that stands before the generic clause and the parameters: `@noescape @callee_guaranteed`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub representation: Representation,
    pub is_noescape: bool,
    pub is_async: bool,
    /// A `begin_apply` of it has one more result, after its token.
    pub yields_allocation: bool,
    /// One of them may change what the value is, as `@differentiable` makes it a bundle of functions.
    pub has_unknown: bool,
    /// There is none but the representation.
    pub(super) is_plain: bool,
}

impl Attributes {
    /// Those that `ty` starts with, and the rest.
    pub(super) fn read(mut ty: &str) -> (Attributes, &str) {
        let mut attributes = Attributes { is_plain: true, ..Attributes::default() };
        let mut callee = None;
        while let Some((name, argument, rest)) = mark(ty).filter(|mark| mark.0 != "substituted") {
            match name {
                "convention" => attributes.representation = Representation::named(argument),
                "callee_guaranteed" => callee = Some(Representation::Thick { is_consumed: false }),
                "callee_owned" => callee = Some(Representation::Thick { is_consumed: true }),
                "noescape" => attributes.is_noescape = true,
                "async" => attributes.is_async = true,
                "yield_once_2" => attributes.yields_allocation = true,
                "yield_once" | "yield_many" | "Sendable" | "isolated" | "pseudogeneric"
                | "escaping" | "autoclosure" => {}
                _ => attributes.has_unknown = true,
            }
            attributes.is_plain &= name == "convention";
            ty = rest;
        }

        if let (Representation::Unmarked, Some(thick)) = (attributes.representation, callee) {
            attributes.representation = thick;
        }
        (attributes, ty)
    }
}

impl Representation {
    fn named(convention: &str) -> Representation {
        match word(convention).0 {
            "swift" => Representation::Unmarked,
            "thin" => Representation::Thin,
            "method" | "witness_method" | "objc_method" => Representation::Method,
            "c"
            | "closure"
            | "cxx_method"
            | "keypath_accessor_getter"
            | "keypath_accessor_setter"
            | "keypath_accessor_equals"
            | "keypath_accessor_hash" => Representation::Foreign,
            "block" => Representation::Block,
            _ => Representation::Unknown,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Signature<'a> {
    pub attributes: Attributes,
    /// The inside of the generic clause.
    pub(super) generics: &'a str,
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
    /// Fails also where a parameter or a result has a convention that is not known.
    pub(super) fn parse(ty: &'a str) -> Option<Signature<'a>> {
        let (attributes, mut rest) = Attributes::read(ty);
        let mut signature = Signature { attributes, ..Signature::default() };
        (signature.generics, rest) = clause(rest);
        if let Some(substituted) = rest.strip_prefix("@substituted") {
            let (pattern, function) = clause(substituted.trim_start());
            let (function, arguments) = function.split_at(find_outside(function, " for ").last()?);
            signature.pattern = (pattern, group(arguments[" for ".len()..].trim_start(), '<')?.0);
            rest = function;
        }

        let (parameters, rest) = group(rest, '(')?;
        let results = without_dependence(rest.trim_start().strip_prefix("->")?.trim());
        let list = group(results, '(').filter(|(_, after)| after.is_empty());
        for text in parts(list.map_or(results, |list| list.0)) {
            let result = parameter(text)?;
            match result.convention {
                _ if result.is_yield => signature.yields.push(result),
                _ if result.is_error => signature.error = Some(result),
                convention if convention.is_indirect() => signature.arguments.push(result),
                _ => signature.results.push(result),
            }
        }
        for text in parts(parameters) {
            signature.arguments.push(parameter(text)?);
        }
        Some(signature)
    }

    /// Whether a call uses up the function value itself.
    pub fn consumes_callee(&self) -> bool {
        self.attributes.representation == Representation::Thick { is_consumed: true }
            && !self.attributes.is_noescape
    }

    /// One of its types, as a call with the generic arguments `substitutions` sees it.
    pub fn resolve(&self, ty: &str, substitutions: &str) -> Option<String> {
        substitute(&substitute(ty, self.pattern.0, self.pattern.1)?, self.generics, substitutions)
    }
}

/// The name and the argument of the `@name(argument)` that `text` starts with, and the rest.
fn mark(text: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = word(text.strip_prefix('@')?);
    let (argument, rest) = group(rest, '(').unwrap_or(("", rest));
    Some((name, argument, rest.trim_start()))
}

/// Skips `@lifetime(borrow 0)`, or its older spellings, which say nothing of who owns the value.
fn without_dependence(mut text: &str) -> &str {
    while let ("lifetime" | "_lifetime" | "_inherit" | "_scope", rest) =
        word(text.trim_start_matches('@'))
        && let Some((_, rest)) = group(rest, '(')
    {
        text = rest.trim_start();
    }
    text
}

fn parameter(text: &str) -> Option<Parameter<'_>> {
    let mut parameter = Parameter {
        convention: Convention::Unowned,
        ty: without_dependence(text),
        is_isolated: false,
        is_foreign: false,
        is_yield: false,
        is_error: false,
        text,
    };
    let mut convention = None;
    let mut has_unknown = false;
    while let Some((name, argument, rest)) = mark(parameter.ty) {
        match name {
            "yields" => parameter.is_yield = true,
            "error" => parameter.is_error = true,
            "isolated" | "sil_isolated" if argument.is_empty() => parameter.is_isolated = true,
            "noDerivative" | "sil_sending" | "sil_transferring" | "sil_implicit_leading_param" => {}
            _ if convention.is_some() || starts_type(name) => break,
            _ => {
                convention = Convention::named(name);
                has_unknown |= convention.is_none();
                parameter.is_foreign = matches!(name, "autoreleased" | "unowned_inner_pointer");
            }
        }
        parameter.ty = without_dependence(rest);
    }

    // Without a convention that is known, the unknown mark may be one.
    match convention {
        Some(convention) => Some(Parameter { convention, ..parameter }),
        None if has_unknown => None,
        None => Some(parameter),
    }
}

#[rustfmt::skip]
fn starts_type(mark: &str) -> bool {
    matches!(
        mark,
        "convention" | "callee_guaranteed" | "callee_owned" | "noescape" | "async" | "Sendable"
            | "isolated" | "yield_once" | "yield_once_2" | "yield_many" | "pseudogeneric"
            | "differentiable" | "substituted" | "escaping" | "autoclosure" | "thin" | "thick"
            | "objc_metatype" | "sil_weak" | "sil_unowned" | "sil_unmanaged" | "opened" | "moveOnly"
            | "dynamic_self" | "pack_element" | "block_storage" | "_opaqueReturnTypeOf"
    )
}
