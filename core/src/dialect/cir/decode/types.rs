//! Types, as far as their layout goes.

use crate::dialect::cir::Module;
use crate::dialect::cir::view;
use crate::dialect::cir::view::{Role, inside, items, leading, symbol_in};
use crate::text::Span;

pub enum Type<'a> {
    Bool,
    Integer {
        is_signed: bool,
        bits: u16,
    },
    Float {
        bytes: u64,
    },
    /// With what it points to, unless that is a table of virtual functions.
    Pointer(Option<&'a str>),
    Function,
    Array {
        element: &'a str,
        count: u64,
    },
    Record(Record<'a>),
    /// Also `void`, and a record that the text does not define.
    Unknown,
}

pub struct Record<'a> {
    pub members: Vec<&'a str>,
    pub is_union: bool,
    pub is_packed: bool,
}

pub fn ty<'a>(module: &'a Module<'_>, text: &'a str) -> Type<'a> {
    let text = module.resolve(text);
    match text.trim_start_matches('!').split(['<', ' ']).next().unwrap_or_default() {
        "cir.bool" => Type::Bool,
        "cir.float" => Type::Float { bytes: 4 },
        "cir.double" => Type::Float { bytes: 8 },
        "cir.long_double" => Type::Float { bytes: 16 },
        "cir.vptr" => Type::Pointer(None),
        "cir.func" => Type::Function,
        "cir.struct" | "cir.record" | "cir.union" => {
            record(text).map_or(Type::Unknown, Type::Record)
        }
        _ => match (view::pointee(text), view::element(text)) {
            (Some(target), _) => Type::Pointer(Some(target)),
            (_, Some((element, count))) => Type::Array { element, count },
            (None, None) => integer(text).unwrap_or(Type::Unknown),
        },
    }
}

/// From its definition, or else from its alias.
pub fn class_name<'a>(module: &'a Module<'_>, record: &'a str) -> &'a str {
    let record = module.resolve(record);
    let alias = record.strip_prefix("!rec_").or_else(|| record.strip_prefix("!ty_"));
    record.split('"').nth(1).or(alias).unwrap_or(record)
}

/// The symbol of the type that a handler takes, unless it takes any.
pub fn handler_type<'a>(role: &Role<'a>) -> Option<&'a str> {
    if let Role::Catch(attribute) = role { symbol_in(attribute) } else { None }
}

fn record(text: &str) -> Option<Record<'_>> {
    let list = inside(text, "{")?;
    let members = items(list).map(|member| leading(&member[member.find('!').unwrap_or(0)..]));

    // The name, in quotes between the keywords, may hold any word.
    let mut head = text[..Span::of(list, text).start as usize].split('"');
    let before = head.next().unwrap_or_default();
    let after = head.next_back().unwrap_or(before);
    Some(Record {
        members: members.collect(),
        is_union: before.contains("union"),
        is_packed: after.contains("packed"),
    })
}

/// `!cir.int<s, 32>`, or its usual alias `!s32i`, which a pasted function comes without.
fn integer(text: &str) -> Option<Type<'static>> {
    let spelled = text.strip_prefix("!cir.int<").and_then(|rest| rest.strip_suffix('>'));
    let short = || text.strip_prefix('!')?.strip_suffix('i');
    let (sign, bits) = spelled.or_else(short)?.split_at_checked(1)?;
    let bits = bits.trim_start_matches([',', ' ']).parse().ok()?;
    matches!(sign, "s" | "u").then_some(Type::Integer { is_signed: sign == "s", bits })
}
