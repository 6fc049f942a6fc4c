//! The names of the attributes that hold what LLVM IR can say and the dialect has no property for. MLIR's tools carry
//! them along, as they do any attribute with a dialect's prefix.
//!
//! A node of metadata is spelled with builtin attributes:
//!
//! | Metadata | Attribute |
//! |---|---|
//! | `!{...}`, `distinct !{...}` | an array, and a `distinct` attribute around one |
//! | `!"text"`, `null`, the distinct node itself | a string, `unit`, `{self}` |
//! | `i32 1`, `float 1.0`, `ptr @name` | a number, a reference to the symbol |
//! | Any other constant | `{type = ..., value = ...}` |

/// On a call of any kind: more of LLVM's attributes, listed as in a function's `passthrough`.
pub(crate) const CALL_ATTRIBUTES: &str = "llvm.call_attrs";
/// On a parameter or a result: the same.
pub(crate) const PARAMETER_ATTRIBUTES: &str = "llvm.passthrough";

/// On a function, a global or an instruction: pairs of a kind and a node.
pub(crate) const METADATA: &str = "llvm.metadata";
/// On `llvm.call_intrinsic`: pairs of a position in the call and the metadata that is passed there.
pub(crate) const METADATA_ARGUMENTS: &str = "llvm.metadata_args";
/// On `llvm.module_flags`: a list of nodes for each name. On the module itself, references would not find its symbols.
pub(crate) const NAMED_METADATA: &str = "llvm.named_metadata";

/// The keys in the dictionaries among metadata.
pub(crate) const SELF_KEY: &str = "self";
pub(crate) const TYPE_KEY: &str = "type";
pub(crate) const VALUE_KEY: &str = "value";

/// On a symbol: a string.
pub(crate) const PARTITION: &str = "llvm.partition";
/// On a global: a string.
pub(crate) const CODE_MODEL: &str = "llvm.code_model";
/// On a module: a string.
pub(crate) const SOURCE_FILENAME: &str = "llvm.source_filename";

/// An attribute of a symbol that holds one of LLVM's keywords.
pub(crate) struct Keywords {
    pub(crate) attribute: &'static str,
    pub(crate) allowed: &'static [&'static str],
}

pub(crate) const DLL_STORAGE: Keywords =
    Keywords { attribute: "llvm.dll_storage_class", allowed: &["dllimport", "dllexport"] };
pub(crate) const TLS_MODEL: Keywords =
    Keywords { attribute: "llvm.tls_model", allowed: &["localdynamic", "initialexec", "localexec"] };
/// This one holds an array of them.
pub(crate) const SANITIZER_FLAGS: Keywords = Keywords {
    attribute: "llvm.sanitizer_flags",
    allowed: &["no_sanitize_address", "no_sanitize_hwaddress", "sanitize_address_dyninit", "sanitize_memtag"],
};
