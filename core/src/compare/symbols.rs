//! What the two modules tell of the globals that the versions name. A dump of one function tells nothing.

use compact_str::CompactString;
use rustc_hash::FxHashSet;

use super::pair::Side;
use super::reading::reading;
use crate::dialect::llvm::view::{
    Constant, Global, GlobalKind, Intrinsic, Linkage, Operand, Symbol,
};

const MAX_GLOBALS: usize = 2000;

pub struct GlobalUse {
    pub name: CompactString,
    /// The side whose module declares it. None if some version uses it undeclared.
    pub home: Option<usize>,
    pub is_function: bool,
    /// It is a variable with an initializer, or an alias.
    pub is_defined: bool,
    /// None where only another module knows it.
    pub size: Option<u64>,
    pub align: u64,
    pub is_constant: bool,
    pub may_share_address: bool,
    /// Only its module can name it, so LLVM may know all that is done with it.
    pub is_internal: bool,
    /// The modules define it differently, or it is internal and only one has it.
    pub is_changed: bool,
    /// It may be null, or another name for something.
    pub is_elusive: bool,
    /// It is undeclared and may be constant, and the later version may rest on what it holds.
    pub may_be_folded: bool,
}

pub fn globals(sides: [&Side<'_>; 2]) -> Result<Vec<GlobalUse>, String> {
    let named = sides.map(named_globals);
    let mut seen = FxHashSet::default();
    let names = named.iter().flatten().filter(|&name| seen.insert(name));
    let used = named.each_ref().map(FxHashSet::from_iter);
    let describe = |name| describe(sides, name, used.each_ref().map(|it| it.contains(name)));
    if named.iter().any(|names| names.len() > MAX_GLOBALS) {
        return Err(format!("more than {MAX_GLOBALS} globals are within reach"));
    }
    names.map(describe).collect()
}

fn variable<'a>(side: &Side<'a>, name: &str) -> Option<&'a Global> {
    side.module.global(name)?.as_ref().ok()
}

fn describe(
    sides: [&Side<'_>; 2],
    name: &CompactString,
    is_used: [bool; 2],
) -> Result<GlobalUse, String> {
    let variables = sides.map(|side| variable(side, name));
    let headers = sides.map(|side| side.module.function(name).and_then(|it| it.as_ref().ok()));
    let symbols =
        [0, 1].map(|at| variables[at].map(|it| it.symbol).or(headers[at].map(|it| it.symbol)));
    let is_called = |side: &Side<'_>| side.calls().any(|call| call.name() == Some(name));
    let is_function = headers.iter().any(Option::is_some) || sides.into_iter().any(is_called);
    let is_constant = variables.iter().flatten().any(|it| it.kind == GlobalKind::Constant);

    // A pass may raise the alignment, so the module that asks for more counts.
    let is_missed = (0..2).any(|at| is_used[at] && symbols[at].is_none());
    let declaring = (0..2).rev().filter(|&at| symbols[at].is_some() && (is_constant || !is_missed));
    let home = declaring.max_by_key(|&at| variables[at].and_then(|it| it.align));

    let is_internal = |it: &Symbol| matches!(it.linkage, Linkage::Internal | Linkage::Private);
    let is_changed = match variables {
        [Some(old), Some(new)] => {
            (old.kind, &old.ty, &old.initializer) != (new.kind, &new.ty, &new.initializer)
        }
        [Some(only), None] | [None, Some(only)] => !is_constant && is_internal(&only.symbol),
        [None, None] => false,
    };
    if is_changed && is_constant && is_used == [true; 2] {
        return Err(format!("the two define `@{name}` differently"));
    }
    let home =
        if is_changed { is_used.iter().position(|&it| it).filter(|_| !is_missed) } else { home };
    if home.is_none()
        && !is_function
        && !is_used[0]
        && is_missed
        && reading(sides[1], name).reads > 0
    {
        return Err(format!("after reads `@{name}`, and the text does not say what that holds"));
    }

    let declared = home.and_then(|at| Some((variables[at]?, sides[at].module)));
    let layout = declared.and_then(|(global, module)| module.layout(&global.ty));
    let is_defined = declared.is_some_and(|(global, _)| global.initializer.is_some());
    let may_be_folded = home.is_none() && !is_function && {
        let [old, new] = sides.map(|side| reading(side, name));
        !old.writes && old.reads > 0 && old != new
    };
    let symbols = || symbols.iter().flatten();
    Ok(GlobalUse {
        name: name.clone(),
        home,
        is_function,
        is_defined,
        size: layout.map(|layout| layout.size).filter(|&size| size > 0 || is_defined),
        align: declared.and_then(|it| it.0.align).or(layout.map(|it| it.align)).unwrap_or(1),
        is_constant: declared.is_some_and(|it| it.0.kind == GlobalKind::Constant),
        may_share_address: symbols()
            .any(|it| it.has_unnamed_address || it.has_local_unnamed_address)
            && (is_constant || is_function),
        is_internal: home.is_none() || symbols().any(is_internal),
        is_changed,
        is_elusive: symbols().any(|it| it.linkage == Linkage::ExternWeak)
            || variables
                .iter()
                .flatten()
                .any(|it| matches!(it.kind, GlobalKind::Alias | GlobalKind::IFunc)),
        may_be_folded,
    })
}

/// In the order of the text, and then those in their initializers.
fn named_globals(side: &Side<'_>) -> Vec<CompactString> {
    let mut names = Vec::new();
    for instruction in side.instructions() {
        instruction.for_each_operand(|operand| globals_in(operand, &mut names));
    }

    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(&name) = names.get(next).filter(|_| found.len() <= MAX_GLOBALS) {
        next += 1;
        if Intrinsic::named(name).is_none() && seen.insert(name) {
            found.push(name.into());
            if let Some(Ok(initializer)) =
                variable(side, name).and_then(|it| it.initializer.as_ref())
            {
                globals_in(initializer, &mut names);
            }
        }
    }
    found
}

pub fn globals_in<'o>(operand: &'o Operand, names: &mut Vec<&'o str>) {
    match operand.constant() {
        Some(Constant::Global(name)) => names.push(name),
        Some(Constant::Aggregate(elements)) => elements.iter().for_each(|it| globals_in(it, names)),
        Some(Constant::Splat(inner) | Constant::Wrapped(inner)) => globals_in(inner, names),
        Some(Constant::Expression(inner)) => inner.for_each_operand(|it| globals_in(it, names)),
        _ => {}
    }
}
