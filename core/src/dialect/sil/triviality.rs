//! Whether a value of some type needs a destroy. The declarations in the text tell, and for the standard
//! library, which the text only imports, a short list does.

use super::declarations::Kind;
use super::scan::word;
use super::{Module, header_signature, types};
use crate::ir::Function;
use crate::text::among;

const TRIVIAL: &str = "Int Int8 Int16 Int32 Int64 Int128 UInt UInt8 UInt16 UInt32 UInt64 UInt128 Bool Float \
    Float16 Float80 Double CGFloat Never Void StaticString ObjectIdentifier OpaquePointer Unmanaged Hasher \
    Duration Unicode.Scalar String.Index UnsafePointer UnsafeMutablePointer UnsafeRawPointer \
    UnsafeMutableRawPointer UnsafeBufferPointer UnsafeMutableBufferPointer UnsafeRawBufferPointer \
    UnsafeMutableRawBufferPointer UnsafeContinuation UnownedSerialExecutor";
const NOT_TRIVIAL: &str = "String Substring Character Array ContiguousArray ArraySlice Dictionary Set Any \
    AnyObject AnyHashable Error DefaultStringInterpolation Task AnyKeyPath KeyPath WritableKeyPath";
/// Not trivial, and of one size whatever they hold.
const LOADABLE: &str = "String Substring Character Array ContiguousArray ArraySlice Dictionary Set";
/// As trivial as their generic argument.
const WRAPPERS: &str = "Range ClosedRange IndexingIterator PartialRangeFrom PartialRangeUpTo";
const BUILTIN_REFERENCES: &str = "NativeObject BridgeObject UnknownObject AnyObject";

/// Types may contain themselves, or double at each level.
const MOST_QUESTIONS: usize = 200;

impl Module<'_> {
    /// Whether an object of type `ty` in `f` needs no destroy. None if the text does not tell.
    pub fn is_trivial(&self, f: &Function, ty: &str) -> Option<bool> {
        let (mut open, mut is_certain, generics) = (vec![ty.to_owned()], true, opaque_generics(f));
        for _ in 0..MOST_QUESTIONS {
            let Some(ty) = open.pop() else { return is_certain.then_some(true) };
            // A generic parameter hides a type of the same name.
            if generics.contains(&word(&ty).0) && !ty.ends_with(".Type") {
                return Some(false);
            }
            match self.is_trivial_but_for(&ty, &mut open) {
                Some(true) => {}
                Some(false) => return Some(false),
                None => is_certain = false,
            }
        }
        None
    }

    /// Judges the outside of `ty`, and adds the types that it holds to `parts`.
    fn is_trivial_but_for(&self, ty: &str, parts: &mut Vec<String>) -> Option<bool> {
        if let Some(elements) = types::tuple_elements(ty) {
            parts.extend(elements.iter().map(|element| element.1.to_owned()));
            return Some(true);
        }
        if types::is_function(ty) {
            // A closure that cannot escape has a lifetime in ownership SSA only, so the type does not tell.
            let attributes = ty.split(" (").next().unwrap_or(ty);
            let is_thin =
                attributes.contains("@convention(") && !attributes.contains("@convention(block");
            return (!attributes.contains("@noescape")).then_some(is_thin);
        }
        if let Some(builtin) = ty.strip_prefix("Builtin.") {
            return Some(!among(BUILTIN_REFERENCES, builtin));
        }
        if ty.starts_with('*') || ty.starts_with("@sil_unmanaged") || ty.ends_with(".Type") {
            return Some(true);
        }
        if ty.starts_with(['@', '{', '<']) || ty.starts_with("any ") {
            return Some(false);
        }
        let (name, arguments) = types::nominal(ty);
        let declaration = self.declarations.get(&name);
        if declaration
            .is_some_and(|it| it.needs_destroy || matches!(it.kind, Kind::Class | Kind::Protocol))
        {
            return Some(false);
        }
        match self.fields(ty) {
            Some(fields) => parts.extend(fields.into_iter().map(|field| field.ty)),
            None if among(WRAPPERS, &name) => parts.push(arguments),
            None if among(NOT_TRIVIAL, &name) => return Some(false),
            None => return among(TRIVIAL, &name).then_some(true),
        }
        Some(true)
    }

    /// Whether `ty` is known to fit in a value, so that it can be loaded from memory.
    pub fn is_loadable(&self, ty: &str) -> bool {
        let mut open = vec![ty.to_owned()];
        for _ in 0..MOST_QUESTIONS {
            let Some(ty) = open.pop() else { return true };
            let name = types::nominal(&ty).0;
            if let Some(elements) = types::tuple_elements(&ty) {
                open.extend(elements.iter().map(|element| element.1.to_owned()));
            } else if self.is_reference(&ty)
                || types::is_function(&ty)
                || ty.starts_with("Builtin.Int")
            {
                continue;
            } else if self
                .declarations
                .get(&name)
                .is_some_and(|it| it.may_be_resilient || it.kind == Kind::Protocol)
            {
                return false;
            } else if let Some(fields) = self.fields(&ty) {
                open.extend(fields.into_iter().map(|field| field.ty));
            } else if !among(TRIVIAL, &name) && !among(LOADABLE, &name) {
                return false;
            }
        }
        false
    }

    /// Whether `ty` is known to have no storage, so that memory of it needs no initialization.
    pub fn is_empty(&self, ty: &str) -> bool {
        let mut open = vec![ty.to_owned()];
        for _ in 0..MOST_QUESTIONS {
            let Some(ty) = open.pop() else { return true };
            let declaration = self.declarations.get(&types::nominal(&ty).0);
            if let Some(elements) = types::tuple_elements(&ty) {
                open.extend(elements.iter().map(|element| element.1.to_owned()));
            } else if declaration.is_some_and(|it| it.kind == Kind::Struct && !it.needs_destroy) {
                open.extend(self.fields(&ty).into_iter().flatten().map(|field| field.ty));
            } else if !self.is_uninhabited(&ty) && !ty.starts_with("@thin ") {
                return false;
            }
        }
        false
    }

    /// Whether `ty` is known to be one counted reference, which `strong_retain` takes.
    pub fn is_reference(&self, ty: &str) -> bool {
        if types::is_function(ty) {
            return ty.contains("@callee_")
                && ty.starts_with('@')
                && !ty.starts_with("@convention")
                && !ty.starts_with("@noescape");
        }
        let is_class = || {
            self.declarations.get(&types::nominal(ty).0).is_some_and(|it| it.kind == Kind::Class)
        };
        among(BUILTIN_REFERENCES, ty.trim_start_matches("Builtin."))
            || types::is_box(ty)
            || is_class()
    }
}

/// The generic parameters of `f`, unless its clause may make some of them trivial.
fn opaque_generics(f: &Function) -> Vec<&str> {
    let signature = f.header.contains('<').then(|| header_signature(f)).flatten();
    let clause =
        signature.map(|signature| signature.generics).filter(|it| !it.contains("BitwiseCopyable"));
    clause.into_iter().flat_map(types::generic_parameters).collect()
}
