//! The removals outside functions: whole functions, and declarations that nothing names.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Picker;
use crate::dialect::{Module, cir::view::inside};
use crate::text::{Span, among, gaps, lines, splice};

/// A function leaves a declaration behind, which goes in its turn if nothing names it.
pub fn drop_functions(text: &str, module: &Module<'_>, kept: &str, picker: &mut Picker) -> String {
    let others = module.outlines().iter().enumerate().filter(|(_, outline)| outline.name != kept);
    let changes = others.filter(|_| picker.takes()).map(|(index, outline)| {
        let declaration = module.parse(index).ok().and_then(|f| module.declaration(&f));
        (outline.span, declaration.unwrap_or_default())
    });
    splice(text, changes)
}

/// Of the chosen declarations, those go that the rest of the text does not lead to.
pub fn drop_declarations(text: &str, module: &Module<'_>, picker: &mut Picker) -> String {
    let mut items = items(text, module);
    items.retain(|_| picker.takes());
    let mut by_name: FxHashMap<&str, Vec<Span>> = FxHashMap::default();
    items.iter().for_each(|&(span, name)| by_name.entry(name).or_default().push(span));
    let mut open: Vec<Span> = gaps(text, items.iter().map(|item| item.0)).collect();
    let mut needed = FxHashSet::default();
    while let Some(span) = open.pop() {
        let code =
            text[span.range()].lines().filter(|line| !line.trim_ascii_start().starts_with("//"));
        for found in code.flat_map(names).filter_map(|name| by_name.remove(name)) {
            needed.extend(found.iter().copied());
            open.extend(found);
        }
    }
    splice(text, items.iter().filter(|item| !needed.contains(&item.0)).map(|item| (item.0, "")))
}

/// The declarations, as whole lines, each with the name that it defines. Tables have an empty name.
fn items<'a>(text: &'a str, module: &Module<'_>) -> Vec<(Span, &'a str)> {
    let mut items = Vec::new();
    for gap in gaps(text, module.outlines().iter().map(|outline| outline.span)) {
        let mut lines = lines(text, gap);
        while let Some(first) = lines.next() {
            let (name, mut depth, mut last) =
                (defined_name(first.text, module), nesting(first.text), first);
            // What a module holds are items too.
            let is_container = first.text.trim_ascii_start().starts_with("module");
            while let Some(next) = (depth > 0 && !is_container).then(|| lines.next()).flatten() {
                (depth, last) = (depth + nesting(next.text), next);
            }
            let span = Span { start: first.span.start, end: gap.end.min(last.span.end + 1) };
            items.extend(name.map(|name| (span, name)));
        }
    }
    items
}

/// How many more braces a line opens than it closes.
pub fn nesting(line: &str) -> isize {
    let code =
        line.split('"').step_by(2).flat_map(str::bytes).take_while(|&b| b != b';' && b != b'/');
    code.map(|b| isize::from(b == b'{') - isize::from(b == b'}')).sum()
}

/// None for a line that has to stay.
fn defined_name<'a>(line: &'a str, module: &Module<'_>) -> Option<&'a str> {
    const SWIFT: &str = "class struct enum protocol typealias actor extension func var let";
    let (first, mut words) = (names(line).next()?, names(line));
    match first {
        _ if line.trim_ascii_start().starts_with([';', '/']) => None,
        "declare" | "cir.func" | "cir.global" | "sil" | "sil_global" => {
            words.find(|word| word.starts_with('@'))
        }
        "attributes" => words.nth(1),
        // The IR that is embedded in MIR has to keep the functions that the MIR belongs to.
        "define" => words.find(|word| word.starts_with('@')).filter(|name| {
            module.outlines().iter().all(|outline| outline.name != name[1..].trim_matches('"'))
        }),
        "source_filename" => Some(""),
        "import" | "sil_stage" | "sil_scope" => None,
        _ if first.starts_with("sil_") => Some(""),
        _ if matches!(module, Module::Sil(_)) => {
            words.find(|word| among(SWIFT, word))?;
            words.next()
        }
        // Named metadata is found by nothing.
        _ if first.starts_with("!llvm.") && line.contains("= !{") => Some(""),
        _ => Some(first)
            .filter(|name| name.starts_with(['@', '%', '!', '#', '$']) && line.contains(" = ")),
    }
}

/// Words with their sigils. A word with dots also counts in parts, as in Swift's `Outer.Inner`.
fn names(line: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || "_.$".contains(c);
    let mut rest = line;
    let whole = std::iter::from_fn(move || {
        rest = &rest[rest.find(|c| is_word(c) || "@%!#".contains(c))?..];
        let sigil = usize::from(rest.starts_with(['@', '%', '!', '#', '$']));
        let quoted = rest[sigil..]
            .strip_prefix('"')
            .and_then(|name| name.find('"'))
            .map(|end| sigil + end + 2);
        let end = quoted.unwrap_or_else(|| {
            rest[sigil..].find(|c| !is_word(c) && c != '-').map_or(rest.len(), |end| sigil + end)
        });
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    });
    whole.flat_map(|word| {
        let is_compound = word.contains(['.', '$', '#']) && !word.starts_with(['@', '%', '!']);
        std::iter::once(word)
            .chain(word.split(['.', '$', '#']).filter(move |part| is_compound && !part.is_empty()))
    })
}

/// Offers to empty each record whose members nothing looks at, so that their types can go.
pub fn hollow_records(text: &str, picker: &mut Picker) -> String {
    let looks_inside = |line: &&str| {
        ["_member", "_bitfield", "#cir.const_", "#cir.global_view"]
            .iter()
            .any(|word| line.contains(word))
            && !line.contains("cir.func ")
    };
    let opened: String = text.lines().filter(looks_inside).collect();
    let mut hollow = |line: &str| {
        let (alias, record) = line.split_once(" = !cir.").filter(|_| line.starts_with('!'))?;
        let (name, members) =
            (record.split('"').nth(1)?, inside(record, "{").filter(|list| list.contains('!'))?);
        // A record that is also spelled out elsewhere has to be the same there.
        let is_only = |name: String| text.matches(&name).count() == line.matches(&name).count();
        (picker.takes() && !opened.contains(alias) && is_only(format!("\"{name}\""))).then(|| {
            line.replacen(&format!("{{{members}}}"), "{}", 1).replacen(" padded {", " {", 1)
        })
    };
    text.split_inclusive('\n').map(|line| hollow(line).unwrap_or_else(|| line.to_owned())).collect()
}
