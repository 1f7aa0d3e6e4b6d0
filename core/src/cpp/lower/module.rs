//! All that stands outside function bodies. Whatever the user did not write is added when it is first named.

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::{Spelling, characters};
use super::writer::Line;
use super::{Lowering, mangle};
use crate::cpp::program::*;
use crate::cpp::types::{Type, TypeKind};
use crate::cpp::{Lowered, Purpose};
use crate::text::Span;

/// Indentation stops here, so that the text stays linear in the nesting.
const DEEPEST: usize = 40;

pub struct Module<'p> {
    pub program: &'p Program,
    pub purpose: Purpose,
    pub spelling: Spelling<'p>,
    globals: Vec<Line>,
    declarations: Vec<Line>,
    definitions: Vec<Line>,
    /// The symbols of functions and strings, and all others that have their line.
    functions: FxHashMap<FunctionId, String>,
    strings: FxHashMap<Vec<u8>, String>,
    written: FxHashSet<String>,
    /// Functions that are named and not yet defined.
    due: Vec<FunctionId>,
    /// The same for variables that only the value of another has named.
    pointed_at: Vec<(VariableId, Span)>,
    initializers: Vec<String>,
}

/// Names may hold `$`, or letters beyond ASCII.
fn quoted(symbol: String) -> String {
    if symbol.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        symbol
    } else {
        format!("\"{symbol}\"")
    }
}

impl<'p> Module<'p> {
    pub fn new(program: &'p Program, purpose: Purpose) -> Self {
        Module {
            program,
            purpose,
            spelling: Spelling::new(program),
            globals: Vec::new(),
            declarations: Vec::new(),
            definitions: Vec::new(),
            functions: FxHashMap::default(),
            strings: FxHashMap::default(),
            written: FxHashSet::default(),
            due: Vec::new(),
            pointed_at: Vec::new(),
            initializers: Vec::new(),
        }
    }

    pub fn define_all(&mut self) {
        let program = self.program;
        let written = program
            .functions
            .iter()
            .zip(0..)
            .filter(|(function, _)| function.origin == Origin::Written);
        let mut written: Vec<(u32, u32)> =
            written.map(|(function, id)| (function.name.span.start, id)).collect();
        written.sort_unstable();
        written.into_iter().for_each(|(_, id)| self.define(FunctionId(id)));
        for (variable, value) in &program.startup {
            let symbol = self.numbered("__cxx_global_var_init");
            let span = program[*variable].name.span;
            self.helper(&symbol, None, span, |this| {
                this.full_expression(|this| _ = this.build_static(*variable, value))
            });
            self.initializers
                .push(format!("#cir.global_ctor<\"{}\", 65535>", symbol.trim_matches('"')));
        }
        while let Some(id) = self.due.pop() {
            self.define(id);
        }
        while let Some((id, span)) = self.pointed_at.pop() {
            self.global(id, span);
        }
    }

    fn numbered(&mut self, stem: &str) -> String {
        quoted(if self.written.insert(stem.into()) {
            stem.into()
        } else {
            format!("{stem}.{}", self.definitions.len())
        })
    }

    fn helper(
        &mut self,
        symbol: &str,
        param: Option<Type>,
        span: Span,
        write: impl FnOnce(&mut Lowering<'_, 'p>),
    ) {
        let param = param.map(|ty| format!("%arg0: !cir.ptr<{}>", self.spelling.ty(ty)));
        let mut lowering = Lowering::new(self, span);
        write(&mut lowering);
        lowering.leave();
        let body = lowering.out.finish(0);
        self.add_definition(
            format!("cir.func internal private @{symbol}({})", param.unwrap_or_default()),
            body,
            span,
        );
    }

    fn add_definition(&mut self, header: String, body: Vec<Line>, span: Span) {
        self.definitions.push((header + " {", span));
        self.definitions.extend(body);
        self.definitions.push(("}".into(), span));
    }

    fn define(&mut self, id: FunctionId) {
        let function = &self.program[id];
        if let Some(body) = &function.body {
            let span = function.name.span;
            let symbol = quoted(mangle::function(self.program, id));
            let lines = Lowering::new(self, span).function(function, body);
            self.add_definition(self.header(function, &symbol), lines, span);
        }
    }

    fn header(&self, function: &Function, symbol: &str) -> String {
        let signature = &function.signature;
        let has_body = function.body.is_some();
        let this =
            function.role.class().map(|class| self.spelling.ty(TypeKind::Class(class).into()));
        let types = this
            .iter()
            .map(|class| format!("!cir.ptr<{class}>"))
            .chain(signature.params.iter().map(|&ty| self.spelling.ty(ty)));
        let params = types
            .enumerate()
            .map(|(number, ty)| if has_body { format!("%arg{number}: {ty}") } else { ty });
        let params: Vec<_> = params.chain(signature.is_variadic.then(|| "...".into())).collect();
        let linkage = if !has_body {
            "private"
        } else if function.is_internal {
            "internal private dso_local"
        } else {
            "dso_local"
        };
        let mut header = format!("cir.func {linkage} @{symbol}({})", params.join(", "));
        if signature.result.kind != TypeKind::Void {
            header += &format!(" -> {}", self.spelling.ty(signature.result));
        }
        match (function.role, this) {
            (Role::Destructor(_), Some(this)) => {
                header += &format!(" func_info<#cir.cxx_dtor<{this}>>")
            }
            (Role::Constructor(class), Some(this)) => {
                let kind = match signature.params[..] {
                    [] => "default",
                    [only] if self.program.without_reference(only).class() != Some(class) => {
                        "custom"
                    }
                    [Type { kind: TypeKind::Reference { is_rvalue: true, .. }, .. }] => "move",
                    [_] => "copy",
                    _ => "custom",
                };
                header += &format!(" func_info<#cir.cxx_ctor<{this}, {kind}>>");
            }
            _ => {}
        }
        header
            + match (function.never_returns, function.is_noexcept) {
                (true, true) => " attributes {noreturn, nothrow}",
                (true, false) => " attributes {noreturn}",
                (false, true) => " attributes {nothrow}",
                (false, false) => "",
            }
    }

    /// Its symbol. `span` is where it is named, as the library has no place in the text.
    pub fn function(&mut self, id: FunctionId, span: Span) -> String {
        if let Some(symbol) = self.functions.get(&id) {
            return symbol.clone();
        }
        let (function, symbol) = (&self.program[id], quoted(mangle::function(self.program, id)));
        match (function.origin, &function.body) {
            (Origin::Implicit, _) => self.due.push(id),
            (origin, None) if self.written.insert(symbol.clone()) => {
                self.declarations.push((
                    self.header(function, &symbol),
                    if origin == Origin::Library { span } else { function.name.span },
                ));
            }
            _ => {}
        }
        self.functions.insert(id, symbol.clone());
        symbol
    }

    pub fn declare_runtime(
        &mut self,
        symbol: &str,
        params: &[&str],
        result: Option<&str>,
        span: Span,
    ) {
        if self.written.insert(symbol.into()) {
            let result = result.map_or(String::new(), |result| format!(" -> {result}"));
            self.declarations.push((
                format!(
                    "cir.func private @{symbol}({}){result} attributes {{nothrow}}",
                    params.join(", ")
                ),
                span,
            ));
        }
    }

    /// A function that destroys the array that it is given.
    pub fn array_destructor(&mut self, ty: Type, span: Span) -> String {
        let symbol = self.numbered("__cxx_global_array_dtor");
        self.helper(&symbol, Some(ty), span, |this| {
            let array = this.out.argument();
            this.destroy(array, ty);
        });
        symbol
    }

    pub fn string(&mut self, bytes: &[u8], span: Span) -> String {
        let count = self.strings.len();
        let define = || {
            let symbol = if count == 0 { "\".str\"".into() } else { format!("\".str.{count}\"") };
            self.globals.push((
                format!(
                    "cir.global \"private\" constant cir_private dso_local @{symbol} = {}",
                    characters(bytes)
                ),
                span,
            ));
            symbol
        };
        self.strings.entry(bytes.into()).or_insert_with(define).clone()
    }

    pub fn global(&mut self, id: VariableId, span: Span) -> String {
        let symbol = quoted(mangle::variable(self.program, id));
        let variable = &self.program[id];
        if self.written.insert(symbol.clone()) {
            let line = match &variable.storage {
                Storage::Static { value: Some(value), is_internal } => {
                    let linkage = if *is_internal { "\"private\" internal" } else { "external" };
                    format!("cir.global {linkage} dso_local @{symbol} = {}", self.constant(value))
                }
                _ => format!(
                    "cir.global \"private\" external @{symbol} : {}",
                    self.spelling.ty(variable.ty)
                ),
            };
            self.globals.push((line, span));
        }
        symbol
    }

    /// The flag that says whether a static local has been initialized.
    pub fn guard(&mut self, id: VariableId) -> String {
        let symbol = quoted(mangle::variable(self.program, id).replacen("_Z", "_ZGV", 1));
        self.globals.push((
            format!("cir.global \"private\" internal dso_local @{symbol} = #false"),
            self.program[id].name.span,
        ));
        symbol
    }

    /// With its type.
    fn constant(&mut self, value: &Expr) -> String {
        let ty = self.spelling.ty(value.ty);
        match &value.kind {
            ExprKind::Int(number) => self.spelling.constant(*number, value.ty),
            ExprKind::Default(inner) => self.constant(inner),
            ExprKind::Address(place) | ExprKind::Cast(place) => {
                let symbol = match &place.kind {
                    ExprKind::String(bytes) => self.string(bytes, place.span),
                    ExprKind::Function(id) => self.function(*id, place.span),
                    ExprKind::Variable(id) => {
                        self.pointed_at.push((*id, place.span));
                        quoted(mangle::variable(self.program, *id))
                    }
                    _ => unreachable!("no other address is known at link time"),
                };
                format!("#cir.global_view<@{symbol}> : {ty}")
            }
            ExprKind::Aggregate(parts) => {
                match value.ty.class().map(|class| &self.program[class]) {
                    Some(Class { is_empty: false, base, .. }) => {
                        let skipped =
                            usize::from(base.is_some_and(|base| self.program[base].is_empty));
                        format!(
                            "#cir.const_record<{{{}}}> : {ty}",
                            self.constants(&parts[skipped..])
                        )
                    }
                    _ => self.spelling.constant(0, value.ty),
                }
            }
            ExprKind::Elements { first, rest, .. } if !first.is_empty() => {
                format!(
                    "#cir.const_array<[{}]{}> : {ty}",
                    self.constants(first),
                    if rest.is_some() { ", trailing_zeros" } else { "" }
                )
            }
            _ => self.spelling.constant(0, value.ty),
        }
    }

    fn constants(&mut self, values: &[Expr]) -> String {
        values.iter().map(|value| self.constant(value)).collect::<Vec<_>>().join(", ")
    }

    /// The symbol of what `throw` and `catch` know of a type: its name, and its public base.
    pub fn type_info(&mut self, ty: Type, span: Span) -> String {
        let name = mangle::type_name(self.program, ty.plain());
        let symbol = quoted(format!("_ZTI{name}"));
        if !self.written.insert(symbol.clone()) {
            return symbol;
        }
        let Some(class) = ty.class().map(|class| &self.program[class]) else {
            if ty.is_pointer() {
                self.type_info(self.program.inner(ty), span);
            }
            self.globals.push((
                format!("cir.global \"private\" constant external @{symbol} : !cir.ptr<!u8i>"),
                span,
            ));
            return symbol;
        };
        let base = class
            .base
            .filter(|_| class.is_base_public)
            .map(|base| self.type_info(TypeKind::Class(base).into(), span));
        let table = if base.is_some() {
            "_ZTVN10__cxxabiv120__si_class_type_infoE"
        } else {
            "_ZTVN10__cxxabiv117__class_type_infoE"
        };
        let text = quoted(format!("_ZTS{name}"));
        if self.written.insert(table.into()) {
            self.globals.push((
                format!("cir.global \"private\" external @{table} : !cir.ptr<!cir.ptr<!u8i>>"),
                span,
            ));
        }
        self.globals.push((
            format!("cir.global linkonce_odr comdat @{text} = {}", characters(name.as_bytes())),
            span,
        ));
        let views = [format!("{table}, [2 : i32]"), text].into_iter().chain(base);
        let views: Vec<_> =
            views.map(|view| format!("#cir.global_view<@{view}> : !cir.ptr<!u8i>")).collect();
        let types = vec!["!cir.ptr<!u8i>"; views.len()].join(", ");
        self.globals.push((format!("cir.global constant linkonce_odr comdat @{symbol} = #cir.typeinfo<{{{}}}> : !cir.struct<{{{types}}}>", views.join(", ")), span));
        symbol
    }

    pub fn finish(self) -> Lowered {
        let classes = self.spelling.used_classes();
        let layouts: Vec<_> =
            classes.iter().filter_map(|&class| self.spelling.record_layout(class)).collect();
        let startup = (!self.initializers.is_empty())
            .then(|| format!("cir.global_ctors = [{}]", self.initializers.join(", ")));
        let layouts = (!layouts.is_empty())
            .then(|| format!("cir.record_layouts = {{{}}}", layouts.join(", ")));
        let attributes: Vec<_> = startup
            .into_iter()
            .chain(["cir.lang = #cir.lang<cxx>".into()])
            .chain(layouts)
            .collect();
        let mut lines = self.spelling.definitions(&classes);
        lines
            .push((format!("module attributes {{{}}} {{", attributes.join(", ")), Span::default()));
        lines.extend([self.globals, self.declarations, self.definitions].into_iter().flatten());
        lines.push(("}".into(), Span::default()));
        let integers = [8, 16, 32, 64].into_iter().flat_map(|bits| {
            ['s', 'u'].map(|sign| (format!("!{sign}{bits}i"), format!("!cir.int<{sign}, {bits}>")))
        });
        let aliases = integers
            .chain([("!void".into(), "!cir.void".into())])
            .filter(|(alias, _)| lines.iter().any(|(line, _)| line.contains(alias)));
        let aliases: Vec<_> =
            aliases.map(|(alias, ty)| (format!("{alias} = {ty}"), Span::default())).collect();
        let note = (
            "// Lowered from C++ by Edgecase, not by Clang: a clean result here does not clear Clang.".into(),
            Span::default(),
        );
        indent([note].into_iter().chain(aliases).chain(lines))
    }
}

fn indent(lines: impl Iterator<Item = Line>) -> Lowered {
    let mut lowered = Lowered { cir: String::new(), origins: Vec::new() };
    let mut depth = 0;
    for (line, span) in lines {
        depth -= usize::from(line.starts_with('}'));
        lowered.origins.push((lowered.cir.len() as u32, span));
        lowered.cir.extend(std::iter::repeat_n(
            "  ",
            DEEPEST.min(depth - usize::from(line.starts_with('^'))),
        ));
        lowered.cir.extend([&line, "\n"]);
        depth += usize::from(line.ends_with('{'));
    }
    lowered
}
