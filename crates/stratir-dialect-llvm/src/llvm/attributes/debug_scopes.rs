//! Debug information about scopes, and about what is declared in them.

use stratir::builtin::{DistinctAttr, StringAttr};
use stratir::prelude::*;

use super::{DiBasicTypeAttr, DiCompositeTypeAttr, DiDerivedTypeAttr, DiExpressionAttr, DiGenericSubrangeAttr};
use super::{DiNullTypeAttr, DiStringTypeAttr, DiSubrangeAttr, DiSubroutineTypeAttr, DiTypeAttr};
use super::{DwarfLanguage, DwarfTag};
use crate::llvm::{DiEmissionKind, DiFlags, DiNameTableKind, DiSubprogramFlags};

attribute_family! {
    /// Any entry of debug information. Expressions are not entries.
    DiNodeAttr = "an entry of debug information",
        DiDerivedTypeAttr | DiLocalVariableAttr | DiSubrangeAttr | DiLabelAttr | DiSubprogramAttr | DiAnnotationAttr
        | DiBasicTypeAttr | DiCommonBlockAttr | DiCompileUnitAttr | DiCompositeTypeAttr | DiFileAttr
        | DiGenericSubrangeAttr | DiGlobalVariableAttr | DiImportedEntityAttr | DiLexicalBlockAttr
        | DiLexicalBlockFileAttr | DiModuleAttr | DiNamespaceAttr | DiNullTypeAttr | DiStringTypeAttr
        | DiSubroutineTypeAttr;
    /// Anything in which a name can be declared.
    DiScopeAttr = "a debug scope",
        DiLexicalBlockAttr | DiSubprogramAttr | DiFileAttr | DiCompileUnitAttr | DiCompositeTypeAttr
        | DiDerivedTypeAttr | DiLexicalBlockFileAttr | DiModuleAttr | DiNamespaceAttr | DiCommonBlockAttr;
    /// A [`DiLocalVariableAttr`] or a [`DiGlobalVariableAttr`].
    DiVariableAttr = "a debug variable", DiLocalVariableAttr | DiGlobalVariableAttr;
}

/// `#llvm.di_file<"main.c" in "/src">`: a source file.
#[attribute("llvm.di_file", format = "`<` $name `in` $directory `>`", alias = "di_file")]
pub struct DiFileAttr {
    /// Its path.
    name: StringAttr,
    /// What that path is relative to.
    directory: StringAttr,
}

/// One run of a compiler.
#[attribute("llvm.di_compile_unit", format = "`<` struct(params) `>`", alias = "di_compile_unit", camel_case)]
pub struct DiCompileUnitAttr {
    /// What tells it from others.
    id: DistinctAttr,
    /// The language.
    source_language: DwarfLanguage,
    /// The main source file.
    file: DiFileAttr,
    /// The compiler's name.
    producer: Option<StringAttr>,
    /// Whether the code was optimized.
    is_optimized: bool,
    /// How much debug information is written.
    emission_kind: DiEmissionKind,
    /// Which index of names is written.
    #[default]
    name_table_kind: DiNameTableKind,
    /// The separate file that the debug information goes to.
    split_debug_filename: Option<StringAttr>,
}

/// A function.
#[attribute("llvm.di_subprogram", format = "`<` struct(params) `>`", alias = "di_subprogram", camel_case)]
pub struct DiSubprogramAttr {
    /// Set if it refers to itself, which it does through a placeholder with the same identity.
    rec_id: Option<DistinctAttr>,
    /// Whether this is only the placeholder for the enclosing attribute with the same `rec_id`.
    #[default]
    is_rec_self: bool,
    /// What tells a definition from others.
    id: Option<DistinctAttr>,
    /// The unit that a definition belongs to.
    compile_unit: Option<DiCompileUnitAttr>,
    /// What it is declared in.
    scope: Option<DiScopeAttr>,
    /// Its name in the source.
    name: Option<StringAttr>,
    /// Its name in the object file.
    linkage_name: Option<StringAttr>,
    /// The file that declares it.
    file: Option<DiFileAttr>,
    /// The line that declares it, or 0.
    #[default]
    line: u32,
    /// The line on which its body starts, or 0.
    #[default]
    scope_line: u32,
    /// Whether it is a definition, optimized, virtual and so on.
    #[default]
    subprogram_flags: DiSubprogramFlags,
    /// Its type.
    #[name = "type"]
    ty: Option<DiSubroutineTypeAttr>,
    /// Entries that are kept even if no code refers to them.
    #[default]
    retained_nodes: Vec<DiNodeAttr>,
    /// Its annotations.
    #[default]
    annotations: Vec<DiNodeAttr>,
}

/// A block inside a function.
#[attribute("llvm.di_lexical_block", format = "`<` struct(params) `>`", alias = "di_lexical_block")]
pub struct DiLexicalBlockAttr {
    /// What it is inside.
    scope: DiScopeAttr,
    /// The file that it is in.
    file: Option<DiFileAttr>,
    /// The line on which it starts, or 0.
    #[default]
    line: u32,
    /// The column at which it starts, or 0.
    #[default]
    column: u32,
}

/// A part of a scope that comes from another file, or shares its line with other parts.
#[attribute("llvm.di_lexical_block_file", format = "`<` struct(params) `>`", alias = "di_lexical_block_file")]
pub struct DiLexicalBlockFileAttr {
    /// What it is part of.
    scope: DiScopeAttr,
    /// The file that it is in.
    file: Option<DiFileAttr>,
    /// Tells apart the paths through one line.
    discriminator: u32,
}

/// A module of the source language.
#[attribute("llvm.di_module", format = "`<` struct(params) `>`", alias = "di_module", camel_case)]
pub struct DiModuleAttr {
    /// The file that declares it.
    file: Option<DiFileAttr>,
    /// What it is declared in.
    scope: Option<DiScopeAttr>,
    /// Its name in the source.
    name: Option<StringAttr>,
    /// The macros that it was built with.
    config_macros: Option<StringAttr>,
    /// Where it was found.
    include_path: Option<StringAttr>,
    /// The path of its API notes.
    apinotes: Option<StringAttr>,
    /// The line that declares it, or 0.
    #[default]
    line: u32,
    /// Whether it is defined elsewhere.
    #[default]
    is_decl: bool,
}

/// A namespace.
#[attribute("llvm.di_namespace", format = "`<` struct(params) `>`", alias = "di_namespace", camel_case)]
pub struct DiNamespaceAttr {
    /// Its name in the source.
    name: Option<StringAttr>,
    /// What it is declared in.
    scope: Option<DiScopeAttr>,
    /// Whether its names are visible in the scope around it.
    export_symbols: bool,
}

/// A common block of Fortran.
#[attribute("llvm.di_common_block", format = "`<` struct(params) `>`", alias = "di_common_block")]
pub struct DiCommonBlockAttr {
    /// What it is declared in.
    scope: DiScopeAttr,
    /// The variable that stands for its storage.
    decl: Option<DiGlobalVariableAttr>,
    /// Its name in the source.
    name: StringAttr,
    /// The file that declares it.
    file: Option<DiFileAttr>,
    /// The line that declares it, or 0.
    #[default]
    line: u32,
}

/// A variable or parameter of a function.
#[attribute("llvm.di_local_variable", format = "`<` struct(params) `>`", alias = "di_local_variable", camel_case)]
pub struct DiLocalVariableAttr {
    /// What it is declared in.
    scope: DiScopeAttr,
    /// Its name in the source.
    name: Option<StringAttr>,
    /// The file that declares it.
    file: Option<DiFileAttr>,
    /// The line that declares it, or 0.
    #[default]
    line: u32,
    /// A parameter's position, from 1, or 0 for any other variable.
    #[default]
    arg: u32,
    /// Its alignment, or 0 for the usual one.
    #[default]
    align_in_bits: u32,
    /// Its type.
    #[name = "type"]
    ty: Option<DiTypeAttr>,
    /// Its access and other properties.
    #[default]
    flags: DiFlags,
}

/// A variable with static storage.
#[attribute("llvm.di_global_variable", format = "`<` struct(params) `>`", alias = "di_global_variable", camel_case)]
pub struct DiGlobalVariableAttr {
    /// What it is declared in.
    scope: Option<DiScopeAttr>,
    /// Its name in the source.
    name: Option<StringAttr>,
    /// Its name in the object file.
    linkage_name: Option<StringAttr>,
    /// The file that declares it.
    file: DiFileAttr,
    /// The line that declares it, or 0.
    line: u32,
    /// Its type.
    #[name = "type"]
    ty: DiTypeAttr,
    /// Whether other units cannot name it.
    #[default]
    is_local_to_unit: bool,
    /// Whether this unit defines it.
    #[default]
    is_defined: bool,
    /// Its alignment, or 0 for the usual one.
    #[default]
    align_in_bits: u32,
}

/// Ties a source variable to the global that holds it.
#[attribute(
    "llvm.di_global_variable_expression",
    format = "`<` struct(params) `>`",
    alias = "di_global_variable_expression"
)]
pub struct DiGlobalVariableExpressionAttr {
    /// The variable.
    var: DiGlobalVariableAttr,
    /// Finds it from the global's address.
    expr: Option<DiExpressionAttr>,
}

/// A label.
#[attribute("llvm.di_label", format = "`<` struct(params) `>`", alias = "di_label")]
pub struct DiLabelAttr {
    /// What it is declared in.
    scope: DiScopeAttr,
    /// Its name in the source.
    name: Option<StringAttr>,
    /// The file that declares it.
    file: Option<DiFileAttr>,
    /// The line that declares it, or 0.
    #[default]
    line: u32,
}

/// A declaration that brings a name or a module into a scope.
#[attribute("llvm.di_imported_entity", format = "`<` struct(params) `>`", alias = "di_imported_entity")]
pub struct DiImportedEntityAttr {
    /// What kind of entry it is.
    #[default]
    tag: DwarfTag,
    /// What it is brought into.
    scope: DiScopeAttr,
    /// What is brought in.
    entity: DiNodeAttr,
    /// The file that declares it.
    file: Option<DiFileAttr>,
    /// The line that declares it, or 0.
    #[default]
    line: u32,
    /// The new name, if it is given one.
    name: Option<StringAttr>,
    /// The members that are renamed.
    #[default]
    elements: Vec<DiNodeAttr>,
}

/// A tag that the source puts on a declaration.
#[attribute("llvm.di_annotation", format = "`<` struct(params) `>`")]
pub struct DiAnnotationAttr {
    /// Its kind.
    name: StringAttr,
    /// Its text.
    value: StringAttr,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [DiFileAttr, DiCompileUnitAttr, DiSubprogramAttr, DiLexicalBlockAttr, DiLexicalBlockFileAttr]);
    register!(registry, [DiModuleAttr, DiNamespaceAttr, DiCommonBlockAttr, DiLocalVariableAttr, DiGlobalVariableAttr]);
    register!(registry, [DiGlobalVariableExpressionAttr, DiLabelAttr, DiImportedEntityAttr, DiAnnotationAttr]);
}
