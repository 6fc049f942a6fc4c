//! The attribute for each kind of entry of debug information.

use stratir::builtin::{DistinctAttr, IntegerAttr, StringAttr};
use stratir::define::Enumeration;
use stratir::{AttrHandle, Attribute, Context};
use stratir_dialect_llvm::llvm::*;

use super::debug_graph::Graph;
use super::{Node, Record};
use crate::import::scanner::{Parsed, ascii};

/// The fields that hold whole entries for which the dialect has no place.
const DROPPED_FIELDS: [&str; 6] =
    ["templateParams", "discriminator", "retainedTypes", "imports", "macros", "thrownTypes"];

/// A composite type, apart from what only Fortran's arrays have.
#[derive(Default)]
struct Composite {
    recursion: Option<DistinctAttr>,
    is_placeholder: bool,
    tag: DwarfTag,
    name: Option<StringAttr>,
    file: Option<DiFileAttr>,
    line: u32,
    scope: Option<DiScopeAttr>,
    base: Option<DiTypeAttr>,
    flags: DiFlags,
    size: u64,
    alignment: u64,
    /// The data's location, the rank, and whether it is allocated and associated.
    descriptor: [Option<DiExpressionAttr>; 4],
    elements: Vec<DiNodeAttr>,
}

impl Composite {
    fn build(self, context: &Context) -> Attribute {
        let Self { recursion, is_placeholder, tag, name, file, line, scope, base, flags, size, alignment, .. } = self;
        let [data, rank, allocated, associated] = self.descriptor;
        DiCompositeTypeAttr::new(
            context,
            recursion,
            is_placeholder,
            tag,
            name,
            file,
            line,
            scope,
            base,
            flags,
            size,
            alignment,
            data,
            rank,
            allocated,
            associated,
            self.elements,
        )
        .into()
    }
}

#[derive(Default)]
struct Subprogram {
    recursion: Option<DistinctAttr>,
    is_placeholder: bool,
    id: Option<DistinctAttr>,
    unit: Option<DiCompileUnitAttr>,
    scope: Option<DiScopeAttr>,
    name: Option<StringAttr>,
    linkage_name: Option<StringAttr>,
    file: Option<DiFileAttr>,
    line: u32,
    scope_line: u32,
    flags: DiSubprogramFlags,
    ty: Option<DiSubroutineTypeAttr>,
    retained: Vec<DiNodeAttr>,
    annotations: Vec<DiNodeAttr>,
}

impl Subprogram {
    fn build(self, context: &Context) -> Attribute {
        let Self { recursion, is_placeholder, id, unit, scope, name, linkage_name, file, line, scope_line, .. } = self;
        DiSubprogramAttr::new(
            context,
            recursion,
            is_placeholder,
            id,
            unit,
            scope,
            name,
            linkage_name,
            file,
            line,
            scope_line,
            self.flags,
            self.ty,
            self.retained,
            self.annotations,
        )
        .into()
    }
}

impl<'a> Graph<'_, 'a> {
    fn string(&self, record: &Record<'a>, name: &str) -> Option<StringAttr> {
        self.reader.item_string(record.field(name)?).filter(|string| !string.bytes(self.reader.context).is_empty())
    }

    fn string_or_empty(&self, record: &Record<'a>, name: &str) -> StringAttr {
        self.string(record, name).unwrap_or_else(|| StringAttr::new(self.reader.context, ""))
    }

    fn word(&self, record: &Record<'a>, name: &str) -> &'a str {
        record.field(name).map_or("", |item| ascii(self.reader.scanner_at(item.0).peek_word()))
    }

    fn number<T: TryFrom<u64> + Default>(&self, record: &Record<'a>, name: &str) -> Parsed<T> {
        self.reader.field_number(record, name)
    }

    fn tag(&self, record: &Record<'a>, default: &str) -> DwarfTag {
        DwarfTag::from_keyword(self.word(record, "tag")).or_else(|| DwarfTag::from_keyword(default)).unwrap_or_default()
    }

    /// The flags in `A | B` that the dialect has, whose names here start with `prefix`.
    fn flags<E: Enumeration + Default>(&self, record: &Record<'a>, name: &str, prefix: &str) -> E {
        let Some(mut scanner) = record.field(name).map(|item| self.reader.scanner_at(item.0)) else {
            return E::default();
        };
        let mut bits = 0;
        loop {
            bits |= ascii(scanner.word()).strip_prefix(prefix).and_then(E::from_keyword).map_or(0, E::bits);
            if !scanner.eat(b'|') {
                return E::from_bits(bits).unwrap_or_default();
            }
        }
    }

    fn any(&mut self, record: &Record<'a>, name: &str) -> Parsed<Option<Attribute>> {
        self.reader.field_node(record, name)?.map_or(Ok(None), |node| self.entry(node))
    }

    fn typed<T: AttrHandle>(&mut self, record: &Record<'a>, name: &str) -> Parsed<Option<T>> {
        Ok(self.any(record, name)?.and_then(|entry| entry.cast(self.reader.context)))
    }

    fn scope(&mut self, record: &Record<'a>) -> Parsed<Option<DiScopeAttr>> {
        Ok(self.any(record, "scope")?.and_then(|entry| DiScopeAttr::from_attribute(self.reader.context, entry)))
    }

    fn ty(&mut self, record: &Record<'a>, name: &str) -> Parsed<Option<DiTypeAttr>> {
        Ok(self.any(record, name)?.and_then(|entry| DiTypeAttr::from_attribute(self.reader.context, entry)))
    }

    fn other(&mut self, record: &Record<'a>, name: &str) -> Parsed<Option<DiNodeAttr>> {
        Ok(self.any(record, name)?.and_then(|entry| DiNodeAttr::from_attribute(self.reader.context, entry)))
    }

    /// The nodes in the tuple that a field names. `null` gives none.
    fn nodes(&self, record: &Record<'a>, name: &str) -> Parsed<Vec<Option<Node>>> {
        let Some(tuple) = self.reader.field_node(record, name)? else { return Ok(Vec::new()) };
        self.reader.tuple(tuple)?.into_iter().map(|item| self.reader.item_node(item)).collect()
    }

    /// The entries of a list, less those that the dialect lacks.
    fn list(&mut self, record: &Record<'a>, name: &str) -> Parsed<Vec<DiNodeAttr>> {
        let mut entries = Vec::new();
        for node in self.nodes(record, name)?.into_iter().flatten() {
            entries.extend(self.entry(node)?.and_then(|entry| DiNodeAttr::from_attribute(self.reader.context, entry)));
        }
        Ok(entries)
    }

    /// A number, a variable or an expression.
    fn bound(&mut self, record: &Record<'a>, name: &str) -> Parsed<Option<Attribute>> {
        match record.field(name).map(|item| self.reader.scanner_at(item.0)) {
            Some(mut scanner) if matches!(scanner.peek(), b'0'..=b'9' | b'-') => {
                let number = scanner.signed_number()?.cast_signed();
                Ok(Some(IntegerAttr::from_i64(self.reader.context, self.reader.common.i64, number).into()))
            }
            _ => self.any(record, name),
        }
    }

    pub(super) fn convert(&mut self, record: &Record<'a>) -> Parsed<Option<Attribute>> {
        for name in DROPPED_FIELDS {
            if self
                .reader
                .field_node(record, name)?
                .is_some_and(|node| !self.reader.scanner_at(node.0).rest().starts_with(b"!{}"))
            {
                self.reader.lose(record.node.0, "the field of debug information", name.as_bytes());
            }
        }
        let (context, name) = (self.reader.context, self.string(record, "name"));
        Ok(match record.kind {
            b"DIFile" => {
                let (name, directory) =
                    (self.string_or_empty(record, "filename"), self.string_or_empty(record, "directory"));
                Some(DiFileAttr::new(context, name, directory).into())
            }
            b"DICompileUnit" => self.compile_unit(record)?,
            b"DISubprogram" => Some(self.subprogram(record)?),
            b"DICompositeType" => self.composite_type(record)?,
            b"DIDerivedType" => self.derived_type(record)?,
            b"DIBasicType" => {
                let (tag, name) = (self.tag(record, "DW_TAG_base_type"), self.string_or_empty(record, "name"));
                let encoding = DwarfEncoding::from_keyword(self.word(record, "encoding"));
                Some(DiBasicTypeAttr::new(context, tag, name, self.number(record, "size")?, encoding).into())
            }
            b"DISubroutineType" => {
                let mut types = Vec::new();
                for node in self.nodes(record, "types")? {
                    let ty = node.map(|node| self.entry(node)).transpose()?.flatten();
                    let ty = ty.and_then(|ty| DiTypeAttr::from_attribute(context, ty));
                    types.push(ty.unwrap_or_else(|| DiNullTypeAttr::new(context).into()));
                }
                let convention = DwarfCallingConvention::from_keyword(self.word(record, "cc"));
                Some(DiSubroutineTypeAttr::new(context, convention, types).into())
            }
            b"DIStringType" => Some(self.string_type(record)?),
            b"DISubrange" | b"DIGenericSubrange" => {
                let (count, lower) = (self.bound(record, "count")?, self.bound(record, "lowerBound")?);
                let (upper, stride) = (self.bound(record, "upperBound")?, self.bound(record, "stride")?);
                match record.kind {
                    b"DISubrange" => Some(DiSubrangeAttr::new(context, count, lower, upper, stride).into()),
                    _ => {
                        lower.zip(stride).map(|it| DiGenericSubrangeAttr::new(context, count, it.0, upper, it.1).into())
                    }
                }
            }
            b"DINamespace" => {
                let scope = self.any(record, "scope")?;
                self.declared_in(record, scope)?
            }
            b"DIModule" => {
                let (file, scope, line) =
                    (self.typed(record, "file")?, self.scope(record)?, self.number(record, "line")?);
                let [macros, path, notes] =
                    ["configMacros", "includePath", "apinotes"].map(|name| self.string(record, name));
                let is_declaration = self.word(record, "isDecl") == "true";
                Some(DiModuleAttr::new(context, file, scope, name, macros, path, notes, line, is_declaration).into())
            }
            b"DIGlobalVariable" => self.global_variable(record)?,
            b"DIGlobalVariableExpression" => {
                let (variable, expression) = (self.typed(record, "var")?, self.typed(record, "expr")?);
                variable.map(|variable| DiGlobalVariableExpressionAttr::new(context, variable, expression).into())
            }
            b"DIExpression" => self.reader.debug_expression(record.node)?.map(Attribute::from),
            b"DILexicalBlock"
            | b"DILexicalBlockFile"
            | b"DILocalVariable"
            | b"DILabel"
            | b"DIImportedEntity"
            | b"DICommonBlock" => self.scope(record)?.map_or(Ok(None), |scope| self.scoped(record, scope, name))?,
            b"" => None,
            kind => {
                self.reader.lose(record.node.0, "the kind of debug information", kind);
                None
            }
        })
    }

    /// The entries that cannot be without a scope.
    fn scoped(
        &mut self,
        record: &Record<'a>,
        scope: DiScopeAttr,
        name: Option<StringAttr>,
    ) -> Parsed<Option<Attribute>> {
        let (context, file, line) = (self.reader.context, self.typed(record, "file")?, self.number(record, "line")?);
        Ok(Some(match record.kind {
            b"DILexicalBlock" => {
                DiLexicalBlockAttr::new(context, scope, file, line, self.number(record, "column")?).into()
            }
            b"DILexicalBlockFile" => {
                DiLexicalBlockFileAttr::new(context, scope, file, self.number(record, "discriminator")?).into()
            }
            b"DILocalVariable" => {
                let (position, alignment) = (self.number(record, "arg")?, self.number(record, "align")?);
                let (ty, flags) = (self.ty(record, "type")?, self.flags(record, "flags", "DIFlag"));
                DiLocalVariableAttr::new(context, scope, name, file, line, position, alignment, ty, flags).into()
            }
            b"DILabel" => DiLabelAttr::new(context, scope, name, file, line).into(),
            b"DICommonBlock" => {
                let (variable, name) = (self.typed(record, "declaration")?, self.string_or_empty(record, "name"));
                DiCommonBlockAttr::new(context, scope, variable, name, file, line).into()
            }
            _ => {
                let Some(entity) = self.other(record, "entity")? else { return Ok(None) };
                let (tag, elements) = (self.tag(record, ""), self.list(record, "elements")?);
                DiImportedEntityAttr::new(context, tag, scope, entity, file, line, name, elements).into()
            }
        }))
    }

    fn compile_unit(&mut self, record: &Record<'a>) -> Parsed<Option<Attribute>> {
        let language = DwarfLanguage::from_keyword(self.word(record, "language"));
        let language = language.or_else(|| DwarfLanguage::from_keyword("DW_LANG_C"));
        let Some((file, language)) = self.typed(record, "file")?.zip(language) else { return Ok(None) };
        let emission = match self.word(record, "emissionKind") {
            "FullDebug" => DiEmissionKind::Full,
            other => DiEmissionKind::from_keyword(other).unwrap_or_default(),
        };
        let names = DiNameTableKind::from_keyword(self.word(record, "nameTableKind")).unwrap_or_default();
        let (producer, split) = (self.string(record, "producer"), self.string(record, "splitDebugFilename"));
        let (id, is_optimized) = (self.reader.identity(record.node), self.word(record, "isOptimized") == "true");
        let context = self.reader.context;
        Ok(Some(
            DiCompileUnitAttr::new(context, id, language, file, producer, is_optimized, emission, names, split).into(),
        ))
    }

    fn subprogram(&mut self, record: &Record<'a>) -> Parsed<Attribute> {
        let read = |graph: &mut Self| {
            Ok(Subprogram {
                unit: graph.typed(record, "unit")?,
                scope: graph.scope(record)?,
                name: graph.string(record, "name"),
                linkage_name: graph.string(record, "linkageName"),
                file: graph.typed(record, "file")?,
                line: graph.number(record, "line")?,
                scope_line: graph.number(record, "scopeLine")?,
                flags: graph.subprogram_flags(record),
                ty: graph.typed(record, "type")?,
                annotations: graph.annotations(record)?,
                ..Subprogram::default()
            })
        };
        if record.field("unit").is_none() {
            return read(self).map(|declaration| declaration.build(self.reader.context));
        }
        let with_retained = |graph: &mut Self| Ok((read(graph)?, graph.list(record, "retainedNodes")?));
        let ((definition, retained), recursion) = self.binding(record.node, true, with_retained)?;
        let (id, flags) = (Some(self.reader.identity(record.node)), definition.flags | DiSubprogramFlags::DEFINITION);
        Ok(Subprogram { recursion, id, flags, retained, ..definition }.build(self.reader.context))
    }

    fn subprogram_flags(&self, record: &Record<'a>) -> DiSubprogramFlags {
        // Before LLVM 8 each had a field of its own.
        let old = [("isLocal", DiSubprogramFlags::LOCAL_TO_UNIT), ("isOptimized", DiSubprogramFlags::OPTIMIZED)];
        let set = old.into_iter().filter(|(field, _)| self.word(record, field) == "true");
        set.fold(self.flags(record, "spFlags", "DISPFlag"), |all, (_, flag)| all | flag)
    }

    fn annotations(&self, record: &Record<'a>) -> Parsed<Vec<DiNodeAttr>> {
        let mut annotations = Vec::new();
        for node in self.nodes(record, "annotations")?.into_iter().flatten() {
            if let [name, value] = self.reader.tuple(node)?[..]
                && let Some((name, value)) = self.reader.item_string(name).zip(self.reader.item_string(value))
            {
                annotations.push(DiAnnotationAttr::new(self.reader.context, name, value).into());
            }
        }
        Ok(annotations)
    }

    /// The part of a composite type that refers to no other type.
    fn composite_header(&mut self, record: &Record<'a>) -> Parsed<Composite> {
        let file = self.reader.field_node(record, "file")?.filter(|&file| self.reader.kind(file) == b"DIFile");
        let file = file.map(|file| self.entry(file)).transpose()?.flatten();
        Ok(Composite {
            tag: self.tag(record, ""),
            name: self.string(record, "name"),
            file: file.and_then(|file| file.cast(self.reader.context)),
            line: self.number(record, "line")?,
            size: self.number(record, "size")?,
            alignment: self.number(record, "align")?,
            ..Composite::default()
        })
    }

    /// An array needs no placeholder, since any cycle through it also passes through a struct.
    pub(super) fn is_array(&self, composite: &Record<'a>) -> bool {
        self.word(composite, "tag") == "DW_TAG_array_type"
    }

    fn composite_type(&mut self, record: &Record<'a>) -> Parsed<Option<Attribute>> {
        let read = |graph: &mut Self| {
            let mut descriptor = [None; 4];
            for (expression, name) in descriptor.iter_mut().zip(["dataLocation", "rank", "allocated", "associated"]) {
                *expression = graph.typed(record, name)?;
            }
            Ok(Composite {
                scope: graph.scope(record)?,
                base: graph.ty(record, "baseType")?,
                flags: graph.flags(record, "flags", "DIFlag"),
                descriptor,
                elements: graph.list(record, "elements")?,
                ..graph.composite_header(record)?
            })
        };
        if self.is_array(record) {
            return Ok(Some(read(self)?)
                .filter(|array| array.base.is_some())
                .map(|array| array.build(self.reader.context)));
        }
        let (composite, recursion) = self.binding(record.node, false, read)?;
        Ok(Some(Composite { recursion, ..composite }.build(self.reader.context)))
    }

    /// A namespace, or the forward declaration of a composite type.
    pub(super) fn declared_in(&mut self, record: &Record<'a>, scope: Option<Attribute>) -> Parsed<Option<Attribute>> {
        let context = self.reader.context;
        let scope = scope.and_then(|scope| DiScopeAttr::from_attribute(context, scope));
        if record.kind == b"DINamespace" {
            let exports = self.word(record, "exportSymbols") == "true";
            return Ok(Some(DiNamespaceAttr::new(context, self.string(record, "name"), scope, exports).into()));
        }
        Ok(Some(Composite { scope, flags: DiFlags::FWD_DECL, ..self.composite_header(record)? }.build(context)))
    }

    /// What stands for `node` inside itself.
    pub(super) fn placeholder(&self, node: Node, id: DistinctAttr) -> Attribute {
        let (context, recursion) = (self.reader.context, Some(id));
        match self.reader.kind(node) {
            b"DISubprogram" => Subprogram { recursion, is_placeholder: true, ..Subprogram::default() }.build(context),
            _ => Composite { recursion, is_placeholder: true, ..Composite::default() }.build(context),
        }
    }

    fn derived_type(&mut self, record: &Record<'a>) -> Parsed<Option<Attribute>> {
        // The dialect has no flags here, and without this one a static member would pass for a field.
        if self.flags::<DiFlags>(record, "flags", "DIFlag").contains(DiFlags::STATIC_MEMBER) {
            self.reader.lose(record.node.0, "the debug information of each static member", b"");
            return Ok(None);
        }
        let tag = match self.word(record, "tag") {
            "DW_TAG_template_alias" => DwarfTag::from_keyword("DW_TAG_typedef").unwrap_or_default(),
            _ => self.tag(record, ""),
        };
        let (name, base) = (self.string(record, "name"), self.ty(record, "baseType")?);
        let (size, alignment, offset) =
            (self.number(record, "size")?, self.number(record, "align")?, self.number(record, "offset")?);
        let space = record.field("dwarfAddressSpace").map(|_| self.number(record, "dwarfAddressSpace")).transpose()?;
        let extra = self.other(record, "extraData")?;
        Ok(Some(
            DiDerivedTypeAttr::new(self.reader.context, tag, name, base, size, alignment, offset, space, extra).into(),
        ))
    }

    fn string_type(&mut self, record: &Record<'a>) -> Parsed<Attribute> {
        let (context, tag) = (self.reader.context, self.tag(record, "DW_TAG_string_type"));
        let (name, size, alignment) =
            (self.string_or_empty(record, "name"), self.number(record, "size")?, self.number(record, "align")?);
        let variable =
            self.any(record, "stringLength")?.and_then(|entry| DiVariableAttr::from_attribute(context, entry));
        let (length, place) =
            (self.typed(record, "stringLengthExpression")?, self.typed(record, "stringLocationExpression")?);
        let encoding = DwarfEncoding::from_keyword(self.word(record, "encoding"));
        Ok(DiStringTypeAttr::new(context, tag, name, size, alignment, variable, length, place, encoding).into())
    }

    fn global_variable(&mut self, record: &Record<'a>) -> Parsed<Option<Attribute>> {
        let context = self.reader.context;
        let Some(ty) = self.ty(record, "type")? else { return Ok(None) };
        // Rust's vtables have no file.
        let no_file = || DiFileAttr::new(context, StringAttr::new(context, "<unknown>"), StringAttr::new(context, ""));
        let (scope, file) = (self.scope(record)?, self.typed(record, "file")?.unwrap_or_else(no_file));
        let (name, linkage_name) = (self.string(record, "name"), self.string(record, "linkageName"));
        let (line, alignment) = (self.number(record, "line")?, self.number(record, "align")?);
        let (is_local, is_defined) =
            (self.word(record, "isLocal") == "true", self.word(record, "isDefinition") != "false");
        Ok(Some(
            DiGlobalVariableAttr::new(
                context,
                scope,
                name,
                linkage_name,
                file,
                line,
                ty,
                is_local,
                is_defined,
                alignment,
            )
            .into(),
        ))
    }
}
