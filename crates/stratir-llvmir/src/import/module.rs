//! What is said of the whole module: its target, its assembly and its named metadata.

use stratir::analysis::LayoutRules;
use stratir::builtin::{ArrayAttr, DictionaryAttr, IntegerAttr, ModuleOp, NamedAttribute, StringAttr};
use stratir::define::Enumeration;
use stratir::{Attribute, Context, Ir, Rewriter};
use stratir_dialect_llvm::llvm::{
    LinkerOptionsOp, ModFlagBehavior, ModuleFlagAttr, ModuleFlagsOp, layout_of_triple, read_layout_string,
};

use super::metadata::{Item, Node, upgrade_annotation};
use super::reader::Reader;
use super::scanner::{Parsed, fault, unescape};
use crate::kept;

/// What holds for a type that the layout does not mention.
const DEFAULT_LAYOUT: &str = "p:64:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f64:64-f128:128";

/// The address space of functions, from the module's layout or else from its triple.
pub(super) fn program_space(ir: &Ir, module: ModuleOp) -> u32 {
    let text = |name| Some(module.attribute_as::<StringAttr>(ir, name)?.as_str(ir)).filter(|text| !text.is_empty());
    let layout = text("llvm.data_layout").map(String::from).or_else(|| layout_of_triple(text("llvm.target_triple")?));
    crate::program_space(&layout.unwrap_or_default())
}

impl<'a> Reader<'a> {
    /// Reads a line that starts with `target`, `source_filename` or `module`.
    pub(super) fn directive(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        module: ModuleOp,
        assembly: &mut Vec<Attribute>,
    ) -> Parsed<()> {
        let (context, keyword) = (self.context, self.word());
        if keyword == b"module" {
            self.expect_word("asm")?;
            return self.string_attribute().map(|line| assembly.push(line.into()));
        }
        let is_layout = keyword == b"target" && self.eat_word("datalayout");
        if keyword == b"target" && !is_layout {
            self.expect_word("triple")?;
        }
        self.expect(b'=')?;
        let (start, value) = (self.offset(), self.string_attribute()?);
        if is_layout && value.bytes(context).is_empty() {
            // llvmlite writes this for a module that has no layout, and LLVM's tools then take the triple's.
        } else if is_layout {
            let layout = String::from_utf8_lossy(value.bytes(context));
            read_layout_string(context, &layout, &mut LayoutRules::default())
                .map_err(|problem| fault(start, format_args!("this data layout is not valid: {problem}")))?;
            rewriter.set_attribute(module, "llvm.data_layout", value);
            if let Some(specification) = layout_specification(context, &layout) {
                rewriter.set_attribute(module, "dlti.dl_spec", specification);
            }
        } else if keyword == b"target" {
            rewriter.set_attribute(module, "llvm.target_triple", value);
        } else {
            rewriter.set_attribute(module, kept::SOURCE_FILENAME, value);
        }
        Ok(())
    }

    pub(super) fn named_metadata(&mut self, rewriter: &mut Rewriter<'_>, module: ModuleOp) -> Parsed<()> {
        let (context, start, name, mut nodes) = (self.context, self.offset(), self.metadata_name()?, Vec::new());
        b"=!{".iter().try_for_each(|&byte| self.expect(byte))?;
        while self.next_item(nodes.is_empty(), b'}')? {
            nodes.push(self.node()?);
        }
        match name {
            b"llvm.module.flags" => {
                let (mut flags, mut others) = (Vec::new(), Vec::new());
                for node in nodes {
                    match self.module_flag(node)? {
                        Some(flag) => flags.push(flag),
                        None => others.push(node),
                    }
                }
                rewriter.create(ModuleFlagsOp::build(ArrayAttr::new(context, flags)));
                if !others.is_empty() {
                    self.keep_named(rewriter, module, start, name, &others)?;
                }
            }
            b"llvm.linker.options" => {
                for node in nodes {
                    rewriter.create(LinkerOptionsOp::build(ArrayAttr::new(context, self.strings(&[node])?)));
                }
            }
            b"llvm.dependent-libraries" => {
                let libraries = ArrayAttr::new(context, self.strings(&nodes)?);
                rewriter.set_attribute(module, "llvm.dependent_libraries", libraries);
            }
            b"llvm.ident" | b"llvm.commandline" => {
                let key = if name == b"llvm.ident" { "llvm.ident" } else { "llvm.commandline" };
                match self.strings(&nodes)?[..] {
                    [] => {}
                    [only] => rewriter.set_attribute(module, key, only),
                    ref all => rewriter.set_attribute(module, key, ArrayAttr::new(context, all.iter().copied())),
                }
            }
            // Each subprogram and global variable names its own unit.
            b"llvm.dbg.cu" => {}
            _ => self.keep_named(rewriter, module, start, name, &nodes)?,
        }
        Ok(())
    }

    /// Keeps named metadata that the dialect has no other place for. Its line starts at `start`.
    fn keep_named(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        module: ModuleOp,
        start: usize,
        name: &'a [u8],
        nodes: &[Node],
    ) -> Parsed<()> {
        let (context, mut all) = (self.context, Vec::new());
        for node in nodes {
            let mut node = self.keep(start, name, Item(node.0))?;
            if name == b"nvvm.annotations" {
                node = node.and_then(|annotation| upgrade_annotation(rewriter, module, annotation));
            }
            all.extend(node);
        }
        // A list that was empty from the start may say something just by being there.
        if !all.is_empty() || nodes.is_empty() {
            let list = NamedAttribute::new(StringAttr::new(context, unescape(name)), ArrayAttr::new(context, all));
            let holder = rewriter.create(ModuleFlagsOp::build(ArrayAttr::new(context, [])));
            rewriter.set_attribute(holder, kept::NAMED_METADATA, DictionaryAttr::new(context, [list]));
        }
        Ok(())
    }

    fn strings(&self, nodes: &[Node]) -> Parsed<Vec<Attribute>> {
        let mut strings = Vec::new();
        for &node in nodes {
            for item in self.tuple(node)? {
                strings.push(self.item_string(item).ok_or_else(|| fault(item.0, "expected a string"))?.into());
            }
        }
        Ok(strings)
    }

    /// Gives nothing for a flag that the attribute cannot hold as it is.
    fn module_flag(&self, node: Node) -> Parsed<Option<Attribute>> {
        let (context, items) = (self.context, self.tuple(node)?);
        let malformed = || fault(node.0, "a module flag has a behavior, a name and a value");
        let [behavior, key, value] = items[..] else { return Err(malformed()) };
        let behavior = self.item_number(behavior).and_then(ModFlagBehavior::from_bits).ok_or_else(malformed)?;
        let key: StringAttr = self.item_string(key).ok_or_else(malformed)?;
        // The attribute's number is exported as an `i32`, and linking fails between flags of different types.
        let is_read_by_passes = key.bytes(context) == b"SemanticInterposition";
        let number = self.item_integer(value).filter(|bits| bits.width() == 32 || is_read_by_passes);
        let number = number.map(|bits| IntegerAttr::new(context, self.integer_type(bits.width()), bits).into());
        let value = self.item_string(value).map(Attribute::from).or(number);
        let flag = value.and_then(|value| ModuleFlagAttr::try_new(context, behavior, key, value).ok());
        Ok(flag.map(Attribute::from))
    }
}

/// A valid layout as `#dlti.dl_spec`, which MLIR's own passes read. The string, which says more, is kept too.
fn layout_specification(context: &Context, layout: &str) -> Option<Attribute> {
    let mut entries = Vec::<(String, String)>::new();
    for part in DEFAULT_LAYOUT.split('-').chain(layout.split('-')) {
        let Some((letter, rest)) = part.split_at_checked(1) else { continue };
        let dense = |numbers: &[&str]| format!("dense<[{}]> : vector<{}xi64>", numbers.join(", "), numbers.len());
        let named = |name: &str, value: String| (format!("\"dlti.{name}\""), value);
        let entry = match (letter, &rest.split(':').collect::<Vec<_>>()[..]) {
            ("e", _) => named("endianness", "\"little\"".into()),
            ("E", _) => named("endianness", "\"big\"".into()),
            ("m", [_, mode]) => named("mangling_mode", format!("\"{mode}\"")),
            ("S", _) => named("stack_alignment", format!("{rest} : i64")),
            ("A", _) => named("alloca_memory_space", format!("{rest} : ui64")),
            ("G", _) => named("global_memory_space", format!("{rest} : ui64")),
            ("P", _) => named("program_memory_space", format!("{rest} : ui64")),
            ("n", widths) if widths[0] != "i" => {
                named("legal_int_widths", format!("array<i32: {}>", widths.join(", ")))
            }
            ("i" | "f", &[size, required, ref more @ ..]) => {
                (format!("{letter}{size}"), dense(&[required, more.first().unwrap_or(&required)]))
            }
            ("p", &[space, size, required, ref more @ ..]) if let Ok(space) = format!("0{space}").parse::<u32>() => {
                let (preferred, index) = (more.first().unwrap_or(&required), more.get(1).unwrap_or(&size));
                (format!("!llvm.ptr<{space}>"), dense(&[size, required, preferred, index]))
            }
            _ => continue,
        };
        entries.retain(|(key, _)| *key != entry.0);
        entries.push(entry);
    }
    let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    context.parse_attribute(&format!("#dlti.dl_spec<{}>", entries.join(", "))).ok()
}
