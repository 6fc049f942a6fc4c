//! What is said of a whole module: its target, comdats, constructors and named metadata.

use hashbrown::HashMap;
use stratir::SymbolTable;
use stratir::builtin::{ArrayAttr, IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, ModuleFlagAttr, ModuleFlagProfileSummaryAttr};

use super::layout::data_layout;
use super::metadata::{Metadata, string};
use super::types::address_space;
use super::writer::{Fragment, Name, Writer, global, push_name, when};

/// The strings of an attribute that is one string, or a list of them.
fn strings(ir: &Ir, module: ModuleOp, name: &str) -> Vec<StringAttr> {
    let Some(value) = module.attribute(ir, name) else { return Vec::new() };
    if let Some(libraries) = value.cast::<llvm::DependentLibrariesAttr>(ir) {
        return libraries.libs(ir).to_vec();
    }
    let items = value.cast::<ArrayAttr>(ir).map_or(std::slice::from_ref(&value), |list| list.items(ir));
    items.iter().filter_map(|item| item.cast(ir)).collect()
}

impl Writer<'_> {
    pub(super) fn header(&mut self, module: ModuleOp) -> Result<Fragment> {
        let ir = self.ir;
        let source = module.attribute_as::<StringAttr>(ir, crate::kept::SOURCE_FILENAME).or(module.sym_name(ir));
        emit!(self, source.map(|name| ("source_filename = ", name, "\n")));
        match data_layout(ir, module) {
            Ok(layout) if layout.is_empty() => {}
            Ok(layout) => emit!(self, "target datalayout = ", StringAttr::new(ir, layout), "\n"),
            Err(entry) => self.refuse(format_args!("LLVM's data layout has no place for {entry}")),
        }
        let triple = module.attribute_as::<StringAttr>(ir, "llvm.target_triple");
        emit!(self, triple.map(|triple| ("target triple = ", triple, "\n")));
        strings(ir, module, "llvm.module_asm").into_iter().for_each(|line| emit!(self, "module asm ", line, "\n"));
        self.check(module)?;
        let mut kinds = HashMap::new();
        let selectors = module.body(ir).ops_of::<llvm::ComdatOp>(ir).flat_map(|table| table.body(ir).ops(ir));
        for selector in selectors.filter_map(|op| op.cast::<llvm::ComdatSelectorOp>(ir)) {
            let (name, kind) = (selector.sym_name(ir), selector.comdat(ir));
            match kinds.insert(name, kind) {
                None => emit!(self, Name("$", name), " = comdat ", kind.keyword(), "\n"),
                Some(_) => self.refuse("another comdat has the same name"),
            }
            self.check(selector)?;
        }
        emit!(self, when(!self.text.is_empty(), "\n"));
        self.finish(module)
    }

    /// LLVM has one list of constructors and one of destructors, however many ops there are.
    pub(super) fn function_lists(&mut self, module: ModuleOp) -> Result<Fragment> {
        let (ir, body) = (self.ir, module.body(self.ir));
        let constructors =
            body.ops_of::<llvm::GlobalCtorsOp>(ir).map(|op| [op.ctors(ir), op.priorities(ir), op.data(ir)]);
        let destructors =
            body.ops_of::<llvm::GlobalDtorsOp>(ir).map(|op| [op.dtors(ir), op.priorities(ir), op.data(ir)]);
        self.function_list("ctors", constructors.collect());
        self.function_list("dtors", destructors.collect());
        self.finish(module)
    }

    fn function_list(&mut self, name: &str, lists: Vec<[ArrayAttr; 3]>) {
        let ir = self.ir;
        let entries = lists.iter().flat_map(|[functions, priorities, data]| {
            functions.items(ir).iter().zip(priorities.items(ir)).zip(data.items(ir))
        });
        let pointer = self.capture(|this| emit!(this, "ptr", address_space(this.shared.program_space)));
        let (count, ty) = (entries.clone().count(), format!("{{ i32, {pointer}, ptr }}"));
        if lists.is_empty() {
            return;
        }
        let symbol = |attribute: &Attribute| attribute.cast::<SymbolRefAttr>(ir).map(|symbol| global(symbol.root(ir)));
        emit!(self, "\n@llvm.global_", name, " = appending global [", count, " x ", &*ty, "] [");
        self.list(entries, |this, ((function, priority), data)| {
            emit!(this, &*ty, " { i32 ", priority.cast::<IntegerAttr>(ir).map(|number| number.value(ir)), ", ");
            emit!(
                this,
                &*pointer,
                " ",
                symbol(function),
                ", ptr ",
                symbol(data),
                when(symbol(data).is_none(), "null"),
                " }"
            );
        });
        emit!(self, "]\n");
    }
}

/// The lines such as `!llvm.ident = !{!0}`.
pub(super) fn named_metadata(ir: &Ir, module: ModuleOp, metadata: &mut Metadata<'_>) -> String {
    const VERSION: &str = "Debug Info Version";
    let (body, mut text) = (module.body(ir), String::new());
    let mut add = |name: &str, nodes: Vec<String>| {
        if !nodes.is_empty() {
            text += &format!("!{name} = !{{{}}}\n", nodes.join(", "));
        }
    };
    for name in ["llvm.ident", "llvm.commandline", "llvm.dependent_libraries"] {
        let nodes = strings(ir, module, name).into_iter().map(|each| metadata.reference([string(each.bytes(ir))]));
        add(&name.replace('_', "-"), nodes.collect());
    }
    let flags = body.ops_of::<llvm::ModuleFlagsOp>(ir).flat_map(|op| op.flags(ir).items(ir));
    let flags = flags.filter_map(|flag| flag.cast::<ModuleFlagAttr>(ir));
    let mut nodes: Vec<_> = flags.clone().map(|flag| module_flag(ir, module, flag, metadata)).collect();
    // Without it, LLVM drops all debug information.
    if flags.clone().all(|flag| flag.key(ir).as_str(ir) != VERSION) {
        nodes.push(metadata.reference(["i32 2".into(), string(VERSION), "i32 3".into()]));
    }
    add("llvm.module.flags", nodes);
    let options = body.ops_of::<llvm::LinkerOptionsOp>(ir).map(|op| {
        let options = op.options(ir).items(ir).iter().filter_map(|option| option.cast::<StringAttr>(ir));
        metadata.reference(options.map(|option| string(option.bytes(ir))))
    });
    add("llvm.linker.options", options.collect());
    text
}

fn module_flag(ir: &Ir, module: ModuleOp, flag: ModuleFlagAttr, metadata: &mut Metadata<'_>) -> String {
    let value = flag.value(ir);
    let value = if let Some(number) = value.cast::<IntegerAttr>(ir).map(|number| number.value(ir)) {
        let number = if number.width() == 1 { number.zext(32) } else { number.clone() };
        let width = if number.significant_bits() > 32 { number.width() } else { 32 };
        format!("i{width} {}", number.display_signed())
    } else if let Some(edges) = value.cast::<ArrayAttr>(ir) {
        let function = |symbol: Option<SymbolRefAttr>| {
            let symbol = symbol.map(|symbol| symbol.root(ir));
            let mut text = String::new();
            match symbol.filter(|&name| SymbolTable::of(ir, module).and_then(|table| table.lookup(ir, name)).is_some())
            {
                Some(name) => push_name(&mut text, "ptr @", name.bytes(ir)),
                None => text.push_str("null"),
            }
            text
        };
        let edges = edges.items(ir).iter().filter_map(|edge| edge.cast::<llvm::ModuleFlagCgProfileEntryAttr>(ir));
        let edges = edges.map(|edge| [function(edge.caller(ir)), function(edge.callee(ir)), long(edge.count(ir))]);
        let edges: Vec<_> = edges.map(|edge| metadata.reference(edge)).collect();
        format!("!{}", metadata.distinct(&format!("!{{{}}}", edges.join(", "))))
    } else if let Some(summary) = value.cast(ir) {
        profile_summary(ir, summary, metadata)
    } else {
        string(value.cast::<StringAttr>(ir).map_or(&[][..], |text| text.bytes(ir)))
    };
    metadata.reference([format!("i32 {}", flag.behavior(ir).bits()), string(flag.key(ir).bytes(ir)), value])
}

fn long(number: u64) -> String {
    format!("i64 {}", number.cast_signed())
}

fn profile_summary(ir: &Ir, summary: ModuleFlagProfileSummaryAttr, metadata: &mut Metadata<'_>) -> String {
    let details = summary.detailed_summary(ir).iter().map(|row| {
        metadata.reference([row.cut_off(ir).into(), row.min_count(ir), row.num_counts(ir).into()].map(long))
    });
    let details: Vec<_> = details.collect();
    let ratio = summary.partial_profile_ratio(ir).map(|ratio| ratio.value(ir).to_f64().to_bits());
    let fields = [
        ("ProfileFormat", Some(string(summary.format(ir).keyword()))),
        ("TotalCount", Some(long(summary.total_count(ir)))),
        ("MaxCount", Some(long(summary.max_count(ir)))),
        ("MaxInternalCount", Some(long(summary.max_internal_count(ir)))),
        ("MaxFunctionCount", Some(long(summary.max_function_count(ir)))),
        ("NumCounts", Some(long(summary.num_counts(ir)))),
        ("NumFunctions", Some(long(summary.num_functions(ir)))),
        ("IsPartialProfile", summary.is_partial_profile(ir).map(long)),
        ("PartialProfileRatio", ratio.map(|bits| format!("double 0x{bits:016X}"))),
        ("DetailedSummary", Some(metadata.reference(details))),
    ];
    let fields = fields.into_iter().filter_map(|(name, value)| Some(metadata.reference([string(name), value?])));
    let fields: Vec<_> = fields.collect();
    metadata.reference(fields)
}
