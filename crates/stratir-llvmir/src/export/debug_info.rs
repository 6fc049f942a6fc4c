//! The nodes that describe a program's source: its types, scopes and variables.
//!
//! Attributes cannot form cycles, so one node has several spellings: its own attribute, copies that were unrolled from
//! other starting points, and stand-ins with `isRecSelf`. A node with an id is numbered by that id, and any other by
//! its text, so all the spellings come down to one node again.

use std::fmt::{Display, Write};

use hashbrown::{HashMap, HashSet};
use stratir::builtin::{DistinctAttr, IntegerAttr, StringAttr};
use stratir::prelude::*;
use stratir::with_stack;
use stratir_dialect_llvm::llvm::*;

use super::locations::Scope;
use super::metadata::{Metadata, string, tuple};
use super::writer::{push_number, push_quoted};

/// LLVM's name for each bit of [`DiFlags`]. Two bits together have the names of both, or-ed.
const FLAG_NAMES: &str = "Private Protected FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped \
    ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference ExportSymbols \
    SingleInheritance MultipleInheritance IntroducedVirtual BitField NoReturn - TypePassByValue TypePassByReference \
    EnumClass Thunk NonTrivial BigEndian LittleEndian AllCallsDescribed";
const SUBPROGRAM_FLAG_NAMES: &str =
    "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram Deleted - ObjCDirect";

const TAG_VARIABLE: u16 = 0x34;

#[derive(Default)]
pub(super) struct DebugInfo {
    by_id: HashMap<DistinctAttr, u32>,
    /// The name of each node with an id that has been defined, or is being.
    defined: HashMap<u32, Option<StringAttr>>,
    /// The nodes that a stand-in has asked for, and what each is if nothing defines it.
    promised: Vec<(u32, &'static str)>,
    definitions: HashSet<u32>,
    scopes: HashMap<Attribute, Option<Scope>>,
    units: Vec<(u32, DiCompileUnitAttr)>,
    /// Each global variable's expression, and its unit if that is known.
    globals: Vec<(u32, Option<u32>)>,
}

pub(super) fn is_definition(subprogram: DiSubprogramAttr, ir: &Ir) -> bool {
    subprogram.subprogram_flags(ir).contains(DiSubprogramFlags::DEFINITION) && subprogram.compile_unit(ir).is_some()
}

pub(super) fn expression(text: &mut String, steps: DiExpressionAttr, ir: &Ir) {
    text.push_str("!DIExpression(");
    for (index, step) in steps.operations(ir).iter().enumerate() {
        _ = write!(text, "{}{}", if index > 0 { ", " } else { "" }, step.opcode(ir));
        for &argument in step.arguments(ir) {
            text.push_str(", ");
            push_number(text, argument);
        }
    }
    text.push(')');
}

/// The scope around a scope.
fn parent(scope: Attribute, ir: &Ir) -> Option<Attribute> {
    let parent = (scope.cast::<DiLexicalBlockAttr>(ir).map(|it| it.scope(ir)))
        .or_else(|| Some(scope.cast::<DiLexicalBlockFileAttr>(ir)?.scope(ir)))
        .or_else(|| Some(scope.cast::<DiCommonBlockAttr>(ir)?.scope(ir)))
        .or_else(|| scope.cast::<DiNamespaceAttr>(ir)?.scope(ir))
        .or_else(|| scope.cast::<DiModuleAttr>(ir)?.scope(ir))
        .or_else(|| scope.cast::<DiSubprogramAttr>(ir)?.compile_unit(ir).map(Into::into));
    parent.map(Into::into)
}

/// The text of a node. A field that has its default value is left out, unless LLVM's parser requires it.
struct Fields<'m, 'a> {
    metadata: &'m mut Metadata<'a>,
    text: String,
}

impl Fields<'_, '_> {
    fn start(&mut self, name: &str) -> &mut String {
        let separator = if self.text.ends_with('(') { "" } else { ", " };
        self.text.extend([separator, name, ": "]);
        &mut self.text
    }

    fn shown(mut self, name: &str, value: Option<impl Display>) -> Self {
        if let Some(value) = value {
            _ = write!(self.start(name), "{value}");
        }
        self
    }

    fn number(mut self, name: &str, value: impl Into<u64>) -> Self {
        if let value @ 1.. = value.into() {
            push_number(self.start(name), value);
        }
        self
    }

    fn truth(self, name: &str, value: bool) -> Self {
        self.shown(name, Some(value))
    }

    fn tag(self, tag: DwarfTag) -> Self {
        self.shown("tag", Some(tag).filter(|tag| tag.code() != 0))
    }

    fn string(mut self, name: &str, value: impl Into<Option<StringAttr>>) -> Self {
        if let Some(bytes) = value.into().map(|value| value.bytes(self.metadata.ir)) {
            push_quoted(self.start(name), bytes);
        }
        self
    }

    fn required_name(self, name: Option<StringAttr>) -> Self {
        self.string("name", name).shown("name", name.is_none().then_some("\"\""))
    }

    fn node(self, name: &str, value: Option<impl Into<Attribute>>) -> Self {
        if value.is_some() { self.required(name, value) } else { self }
    }

    fn required(mut self, name: &str, value: Option<impl Into<Attribute>>) -> Self {
        let operand = self.metadata.debug_operand(value.map(Into::into));
        self.start(name).push_str(&operand);
        self
    }

    fn list(mut self, name: &str, items: &[impl Into<Attribute> + Copy]) -> Self {
        if !items.is_empty() {
            let operands: Vec<_> = items.iter().map(|&item| self.metadata.debug_operand(Some(item.into()))).collect();
            let list = self.metadata.reference(operands);
            self.start(name).push_str(&list);
        }
        self
    }

    /// A file, and a line in it.
    fn place(self, file: Option<DiFileAttr>, line: u32) -> Self {
        self.node("file", file).number("line", if file.is_some() { line } else { 0 })
    }

    fn flags(self, name: &str, prefix: &str, names: &str, bits: u64) -> Self {
        if bits == 0 {
            return self;
        }
        let set = names.split(' ').zip(0..).filter(|(_, bit)| bits >> bit & 1 != 0);
        self.shown(name, Some(set.map(|(name, _)| [prefix, name].concat()).collect::<Vec<_>>().join(" | ")))
    }

    fn common_flags(self, flags: DiFlags) -> Self {
        self.flags("flags", "DIFlag", FLAG_NAMES, flags.bits())
    }

    fn bounds(self, [count, lower, upper, stride]: [Option<Attribute>; 4]) -> Self {
        self.node("count", count).node("lowerBound", lower).node("upperBound", upper).node("stride", stride)
    }

    fn end(self) -> String {
        self.text + ")"
    }
}

impl<'a> Metadata<'a> {
    fn fields(&mut self, kind: &str) -> Fields<'_, 'a> {
        let mut text = String::with_capacity(128);
        text.extend(["!DI", kind, "("]);
        Fields { metadata: self, text }
    }

    fn debug_operand(&mut self, value: Option<Attribute>) -> String {
        let (ir, mut text) = (self.ir, String::new());
        if let Some(number) = value.and_then(|value| value.cast::<IntegerAttr>(ir)) {
            _ = write!(text, "{}", number.value(ir).sext_or_trunc(64).display_signed());
        } else if let Some(steps) = value.and_then(|value| value.cast(ir)) {
            expression(&mut text, steps, ir);
        } else if let Some(number) = value.and_then(|value| self.debug_node(value)) {
            text.push('!');
            push_number(&mut text, number);
        } else {
            text.push_str("null");
        }
        text
    }

    /// The node of an attribute, unless that stands for none.
    pub(super) fn debug_node(&mut self, attribute: Attribute) -> Option<u32> {
        if let Some(&number) = self.by_attribute.get(&attribute) {
            return Some(number);
        }
        let ir = self.ir;
        if let Some(it) = attribute.cast::<DiCompositeTypeAttr>(ir).filter(|it| it.is_rec_self(ir)) {
            return Some(
                self.promise(it.rec_id(ir)?, "!DICompositeType(tag: DW_TAG_structure_type, flags: DIFlagFwdDecl)"),
            );
        } else if let Some(it) = attribute.cast::<DiSubprogramAttr>(ir).filter(|it| it.is_rec_self(ir)) {
            return Some(self.promise(it.rec_id(ir)?, "!DISubprogram(spFlags: 0)"));
        }
        let number = with_stack(|| self.new_debug_node(attribute))?;
        self.by_attribute.insert(attribute, number);
        Some(number)
    }

    fn promise(&mut self, id: DistinctAttr, otherwise: &'static str) -> u32 {
        self.debug.by_id.get(&id).copied().unwrap_or_else(|| {
            let number = self.reserve();
            self.debug.by_id.insert(id, number);
            self.debug.promised.push((number, otherwise));
            number
        })
    }

    /// The number of the node with these ids, and whether the caller must define it. An id that comes again with
    /// another name is taken for another node's.
    fn claim(&mut self, ids: [Option<DistinctAttr>; 2], name: Option<StringAttr>) -> (u32, bool) {
        let debug = &self.debug;
        let mut known = ids.iter().flatten().filter_map(|id| debug.by_id.get(id).copied());
        let known = known.find(|number| debug.defined.get(number).is_none_or(|&defined| defined == name));
        let number = known.unwrap_or_else(|| self.reserve());
        self.debug.by_id.extend(ids.into_iter().flatten().map(|id| (id, number)));
        (number, self.debug.defined.insert(number, name).is_none())
    }

    fn new_debug_node(&mut self, attribute: Attribute) -> Option<u32> {
        let ir = self.ir;
        if let Some(composite) = attribute.cast(ir) {
            return Some(self.composite(composite));
        } else if let Some(subprogram) = attribute.cast(ir) {
            return Some(self.subprogram(subprogram));
        } else if let Some(unit) = attribute.cast::<DiCompileUnitAttr>(ir) {
            let (number, is_new) = self.claim([Some(unit.id(ir)), None], Some(unit.file(ir).name(ir)));
            self.debug.units.extend(is_new.then_some((number, unit)));
            return Some(number);
        } else if let Some(it) = attribute.cast::<DiAnnotationAttr>(ir) {
            return Some(self.intern(false, tuple([it.name(ir), it.value(ir)].map(|text| string(text.bytes(ir))))));
        }
        let is_distinct = attribute.is::<DiLexicalBlockAttr>(ir)
            || attribute.is::<DiLexicalBlockFileAttr>(ir)
            || attribute.is::<DiGlobalVariableAttr>(ir);
        let text = self.type_text(attribute).or_else(|| self.scope_text(attribute));
        let text = text.or_else(|| self.entity_text(attribute))?;
        Some(self.intern(is_distinct, text))
    }

    fn type_text(&mut self, attribute: Attribute) -> Option<String> {
        let ir = self.ir;
        let fields = if let Some(it) = attribute.cast::<DiDerivedTypeAttr>(ir) {
            // The attribute has no flags, and LLVM takes a variable among members only if it is marked as static.
            let flags = if it.tag(ir).code() == TAG_VARIABLE { DiFlags::STATIC_MEMBER } else { DiFlags::ZERO };
            (self.fields("DerivedType").shown("tag", Some(it.tag(ir))).string("name", it.name(ir)))
                .required("baseType", it.base_type(ir))
                .number("size", it.size_in_bits(ir))
                .number("align", it.align_in_bits(ir))
                .number("offset", it.offset_in_bits(ir))
                .common_flags(flags)
                .node("extraData", it.extra_data(ir))
                .shown("dwarfAddressSpace", it.dwarf_address_space(ir))
        } else if let Some(it) = attribute.cast::<DiBasicTypeAttr>(ir) {
            (self.fields("BasicType").tag(it.tag(ir)).string("name", it.name(ir)))
                .number("size", it.size_in_bits(ir))
                .shown("encoding", it.encoding(ir))
        } else if let Some(it) = attribute.cast::<DiSubroutineTypeAttr>(ir) {
            (self.fields("SubroutineType").shown("cc", it.calling_convention(ir)).list("types", it.types(ir)))
                .shown("types", it.types(ir).is_empty().then_some("!{}"))
        } else if let Some(it) = attribute.cast::<DiStringTypeAttr>(ir) {
            (self.fields("StringType").tag(it.tag(ir)).string("name", it.name(ir)))
                .node("stringLength", it.string_length(ir))
                .node("stringLengthExpression", it.string_length_exp(ir))
                .node("stringLocationExpression", it.string_location_exp(ir))
                .number("size", it.size_in_bits(ir))
                .number("align", it.align_in_bits(ir))
                .shown("encoding", it.encoding(ir))
        } else if let Some(it) = attribute.cast::<DiSubrangeAttr>(ir) {
            self.fields("Subrange").bounds([it.count(ir), it.lower_bound(ir), it.upper_bound(ir), it.stride(ir)])
        } else {
            let it = attribute.cast::<DiGenericSubrangeAttr>(ir)?;
            let bounds = [it.count(ir), Some(it.lower_bound(ir)), it.upper_bound(ir), Some(it.stride(ir))];
            self.fields("GenericSubrange").bounds(bounds)
        };
        Some(fields.end())
    }

    fn scope_text(&mut self, attribute: Attribute) -> Option<String> {
        let ir = self.ir;
        let fields = if let Some(it) = attribute.cast::<DiLexicalBlockAttr>(ir) {
            let column = Some(it.column(ir)).filter(|&column| column <= u16::MAX.into() && it.line(ir) > 0);
            (self.fields("LexicalBlock").required("scope", Some(it.scope(ir))).node("file", it.file(ir)))
                .number("line", it.line(ir))
                .number("column", column.unwrap_or(0))
        } else if let Some(it) = attribute.cast::<DiLexicalBlockFileAttr>(ir) {
            (self.fields("LexicalBlockFile").required("scope", Some(it.scope(ir))).node("file", it.file(ir)))
                .shown("discriminator", Some(it.discriminator(ir)))
        } else if let Some(it) = attribute.cast::<DiFileAttr>(ir) {
            self.fields("File").string("filename", it.name(ir)).string("directory", it.directory(ir))
        } else if let Some(it) = attribute.cast::<DiNamespaceAttr>(ir) {
            (self.fields("Namespace").string("name", it.name(ir)).required("scope", it.scope(ir)))
                .truth("exportSymbols", it.export_symbols(ir))
        } else if let Some(it) = attribute.cast::<DiModuleAttr>(ir) {
            (self.fields("Module").required("scope", it.scope(ir)).required_name(it.name(ir)))
                .string("configMacros", it.config_macros(ir))
                .string("includePath", it.include_path(ir))
                .string("apinotes", it.apinotes(ir))
                .place(it.file(ir), it.line(ir))
                .truth("isDecl", it.is_decl(ir))
        } else {
            let it = attribute.cast::<DiCommonBlockAttr>(ir)?;
            (self.fields("CommonBlock").required("scope", Some(it.scope(ir))).node("declaration", it.decl(ir)))
                .string("name", it.name(ir))
                .place(it.file(ir), it.line(ir))
        };
        Some(fields.end())
    }

    fn entity_text(&mut self, attribute: Attribute) -> Option<String> {
        let ir = self.ir;
        let fields = if let Some(it) = attribute.cast::<DiLocalVariableAttr>(ir) {
            (self.fields("LocalVariable").string("name", it.name(ir)).number("arg", it.arg(ir)))
                .required("scope", Some(it.scope(ir)))
                .place(it.file(ir), it.line(ir))
                .node("type", it.ty(ir))
                .common_flags(it.flags(ir))
                .number("align", it.align_in_bits(ir))
        } else if let Some(it) = attribute.cast::<DiGlobalVariableAttr>(ir) {
            let name = it.name(ir).filter(|name| !name.bytes(ir).is_empty());
            (self.fields("GlobalVariable").string("name", name).string("linkageName", it.linkage_name(ir)))
                .node("scope", it.scope(ir))
                .place(Some(it.file(ir)), it.line(ir))
                .node("type", Some(it.ty(ir)))
                .truth("isLocal", it.is_local_to_unit(ir))
                .truth("isDefinition", it.is_defined(ir))
                .number("align", it.align_in_bits(ir))
        } else if let Some(it) = attribute.cast::<DiLabelAttr>(ir) {
            (self.fields("Label").required("scope", Some(it.scope(ir))).required_name(it.name(ir)))
                .required("file", it.file(ir))
                .shown("line", Some(it.line(ir)))
        } else {
            let it = attribute.cast::<DiImportedEntityAttr>(ir)?;
            (self.fields("ImportedEntity").shown("tag", Some(it.tag(ir))).required("scope", Some(it.scope(ir))))
                .node("entity", Some(it.entity(ir)))
                .place(it.file(ir), it.line(ir))
                .string("name", it.name(ir))
                .list("elements", it.elements(ir))
        };
        Some(fields.end())
    }

    fn composite(&mut self, it: DiCompositeTypeAttr) -> u32 {
        let ir = self.ir;
        let claimed = it.rec_id(ir).map(|id| self.claim([Some(id), None], it.name(ir)));
        if let Some((number, false)) = claimed {
            return number;
        }
        let mut elements = it.elements(ir).to_vec();
        elements.retain(|element| !element.is::<DiNullTypeAttr>(ir));
        let text = (self.fields("CompositeType").shown("tag", Some(it.tag(ir))).string("name", it.name(ir)))
            .node("scope", it.scope(ir))
            .place(it.file(ir), it.line(ir))
            .node("baseType", it.base_type(ir))
            .number("size", it.size_in_bits(ir))
            .number("align", u32::try_from(it.align_in_bits(ir)).unwrap_or(0))
            .common_flags(it.flags(ir))
            .list("elements", &elements)
            .node("dataLocation", it.data_location(ir))
            .node("associated", it.associated(ir))
            .node("allocated", it.allocated(ir))
            .node("rank", it.rank(ir))
            .end();
        // A class, an enumeration, a structure or a union.
        let is_distinct = matches!(it.tag(ir).code(), 0x02 | 0x04 | 0x13 | 0x17);
        match claimed {
            Some((number, _)) => self.define(number, is_distinct, &text),
            None => self.intern(is_distinct, text),
        }
    }

    fn subprogram(&mut self, it: DiSubprogramAttr) -> u32 {
        let (ir, is_definition) = (self.ir, is_definition(it, self.ir));
        let (number, is_new) = self.claim([it.id(ir), it.rec_id(ir)], it.linkage_name(ir).or(it.name(ir)));
        if !is_new {
            return number;
        }
        self.debug.definitions.extend(is_definition.then_some(number));
        let mut retained = it.retained_nodes(ir).to_vec();
        retained.retain(|node| {
            let scope = (node.cast::<DiLocalVariableAttr>(ir).map(|it| it.scope(ir)))
                .or_else(|| Some(node.cast::<DiLabelAttr>(ir)?.scope(ir)))
                .or_else(|| Some(node.cast::<DiImportedEntityAttr>(ir)?.scope(ir)));
            scope.and_then(|scope| self.local_scope(*scope)).is_some_and(|scope| scope.subprogram == number)
        });
        let flags =
            it.subprogram_flags(ir).bits() & !if is_definition { 0 } else { DiSubprogramFlags::DEFINITION.bits() };
        let text = (self.fields("Subprogram").string("name", it.name(ir)).string("linkageName", it.linkage_name(ir)))
            .node("scope", it.scope(ir))
            .place(it.file(ir), it.line(ir))
            .node("type", it.ty(ir))
            .number("scopeLine", it.scope_line(ir))
            .flags("spFlags", "DISPFlag", SUBPROGRAM_FLAG_NAMES, flags)
            .shown("spFlags", (flags == 0).then_some(0))
            .node("unit", it.compile_unit(ir).filter(|_| is_definition))
            .list("retainedNodes", &retained)
            .list("annotations", it.annotations(ir))
            .end();
        self.define(number, is_definition, &text)
    }

    /// The scope, if it is the definition of a subprogram or a block in one.
    pub(super) fn local_scope(&mut self, scope: Attribute) -> Option<Scope> {
        if let Some(&known) = self.debug.scopes.get(&scope) {
            return known;
        }
        let ir = self.ir;
        let subprogram = if scope.is::<DiSubprogramAttr>(ir) {
            self.debug_node(scope).filter(|node| self.debug.definitions.contains(node))
        } else if scope.is::<DiLexicalBlockAttr>(ir) || scope.is::<DiLexicalBlockFileAttr>(ir) {
            with_stack(|| Some(self.local_scope(parent(scope, ir)?)?.subprogram))
        } else {
            None
        };
        let found = subprogram.and_then(|subprogram| Some(Scope { node: self.debug_node(scope)?, subprogram }));
        self.debug.scopes.insert(scope, found);
        found
    }

    pub(super) fn global_expression(&mut self, it: DiGlobalVariableExpressionAttr) -> u32 {
        let (ir, variable) = (self.ir, it.var(self.ir));
        let fields = self.fields("GlobalVariableExpression").node("var", Some(variable)).node("expr", it.expr(ir));
        let text = fields.shown("expr", it.expr(ir).is_none().then_some("!DIExpression()")).end();
        let number = self.intern(false, text);
        // A debugger sees only the variables that a unit lists. One without a scope is a literal.
        if let Some(scope) = variable.scope(ir) {
            let outermost = std::iter::successors(Some(*scope), |&scope| parent(scope, ir)).last();
            let unit =
                outermost.filter(|scope| scope.is::<DiCompileUnitAttr>(ir)).and_then(|unit| self.debug_node(unit));
            self.debug.globals.push((number, unit));
        }
        number
    }

    /// Defines what had to wait for the whole module, and returns the line that lists the compile units.
    pub(super) fn finish(&mut self) -> String {
        let (ir, units) = (self.ir, std::mem::take(&mut self.debug.units));
        let (mut globals, mut listed) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for &(number, unit) in self.debug.globals.iter().filter(|global| listed.insert(global.0)) {
            globals.entry(unit.or(units.first().map(|first| first.0))).or_default().push(format!("!{number}"));
        }
        for &(number, it) in &units {
            let emission = match it.emission_kind(ir) {
                DiEmissionKind::None => "NoDebug",
                DiEmissionKind::Full => "FullDebug",
                other => other.keyword(),
            };
            let globals = globals.remove(&Some(number)).map(|globals| self.reference(globals));
            let text = (self.fields("CompileUnit").shown("language", Some(it.source_language(ir))))
                .node("file", Some(it.file(ir)))
                .string("producer", it.producer(ir))
                .truth("isOptimized", it.is_optimized(ir))
                .string("splitDebugFilename", it.split_debug_filename(ir))
                .shown("emissionKind", Some(emission))
                .shown("globals", globals)
                .shown("nameTableKind", Some(it.name_table_kind(ir).keyword()))
                .end();
            self.define(number, true, &text);
        }
        for (number, otherwise) in std::mem::take(&mut self.debug.promised) {
            if !self.debug.defined.contains_key(&number) {
                self.define(number, false, otherwise);
            }
        }
        let list = tuple(units.iter().map(|(number, _)| format!("!{number}")));
        if units.is_empty() { String::new() } else { format!("!llvm.dbg.cu = {list}\n") }
    }
}
