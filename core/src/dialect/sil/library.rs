//! What is known of the types of the standard library and of `Builtin`, which the text only imports.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Trivial,
    Never,
    /// One counted reference.
    Reference,
    /// Not trivial, and of one size whatever it holds.
    Loadable,
    /// Not trivial, and that is all that is known.
    Counted,
    Optional,
    /// Holds values of its last generic argument, and nothing else that needs a destroy.
    Wrapper,
    /// Holds a collection, and an index into it.
    Iterator,
}

impl Library {
    /// The type of that name, and whether it is generic.
    #[rustfmt::skip]
    pub fn named(name: &str) -> Option<(Library, bool)> {
        Some(match name {
            "Int" | "Int8" | "Int16" | "Int32" | "Int64" | "Int128" | "UInt" | "UInt8" | "UInt16"
            | "UInt32" | "UInt64" | "UInt128" | "Bool" | "Float" | "Float16" | "Float80" | "Double"
            | "CGFloat" | "Void" | "StaticString" | "ObjectIdentifier" | "OpaquePointer" | "Hasher"
            | "Duration" | "Unicode.Scalar" | "String.Index" | "UnsafeRawPointer"
            | "UnsafeMutableRawPointer" | "UnsafeRawBufferPointer" | "UnsafeMutableRawBufferPointer"
            | "UnownedSerialExecutor" => (Library::Trivial, false),
            "Unmanaged" | "UnsafePointer" | "UnsafeMutablePointer" | "UnsafeBufferPointer"
            | "UnsafeMutableBufferPointer" | "UnsafeContinuation" => (Library::Trivial, true),
            "Never" => (Library::Never, false),
            "AnyObject" | "Builtin.NativeObject" | "Builtin.BridgeObject" | "Builtin.UnknownObject"
            | "Builtin.AnyObject" => (Library::Reference, false),
            "String" | "Substring" | "Character" => (Library::Loadable, false),
            "Array" | "ContiguousArray" | "ArraySlice" | "Dictionary" | "Set" => {
                (Library::Loadable, true)
            }
            "Any" | "AnyHashable" | "Error" | "DefaultStringInterpolation" | "AnyKeyPath" => {
                (Library::Counted, false)
            }
            "Task" | "KeyPath" | "WritableKeyPath" => (Library::Counted, true),
            "Optional" => (Library::Optional, true),
            "Range" | "ClosedRange" | "PartialRangeFrom" | "PartialRangeUpTo"
            | "Builtin.FixedArray" => (Library::Wrapper, true),
            "IndexingIterator" => (Library::Iterator, true),
            _ if name.strip_prefix("Builtin.").is_some_and(is_plain_builtin) => {
                (Library::Trivial, false)
            }
            _ => return None,
        })
    }
}

fn is_plain_builtin(name: &str) -> bool {
    let vector = name.strip_prefix("Vec").and_then(|rest| rest.split_once('x'));
    let scalar = vector.map_or(name, |(_, element)| element);
    matches!(
        scalar.trim_end_matches(|c: char| c.is_ascii_digit()),
        "Int"
            | "IntLiteral"
            | "Word"
            | "FPIEEE"
            | "FPPPC"
            | "RawPointer"
            | "RawUnsafeContinuation"
            | "Executor"
            | "Job"
            | "PackIndex"
    )
}
