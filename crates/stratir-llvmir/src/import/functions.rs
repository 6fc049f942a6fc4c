//! The headers of functions.

use std::ops::Range;

use stratir::builtin::{ArrayAttr, FusedLoc, SymbolRefAttr, TypeAttr};
use stratir::define::PropertyKind;
use stratir::{Attribute, Build, Location, Op, Region, Rewriter, Type};
use stratir_dialect_llvm::llvm::{DiSubprogramAttr, FuncOp, FunctionType, UnnamedAddr, VecTypeHintAttr};

use super::attributes::FunctionAttributes;
use super::metadata::{Node, set_list};
use super::outline::Symbol;
use super::reader::Reader;
use super::scanner::{Lines, Name, Parsed, fault};
use crate::kept;

pub(super) struct Parameter<'a> {
    pub(super) name: Option<Name<'a>>,
    pub(super) ty: Type,
    pub(super) offset: usize,
}

/// What the thread that reads a function's body needs from its header.
pub(super) struct Definition<'a> {
    pub(super) name: Name<'a>,
    pub(super) parameters: Vec<Parameter<'a>>,
    pub(super) region: Region,
    pub(super) location: Location,
    pub(super) has_debug_locations: bool,
    /// From the opening brace on.
    pub(super) body: Range<usize>,
    /// Counted up to the header.
    pub(super) lines: Lines,
}

impl<'a> Reader<'a> {
    /// Reads all but the body, which it skips, and creates the op.
    pub(super) fn function_header(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        lines: Lines,
    ) -> Parsed<(Op, Option<Definition<'a>>)> {
        let (context, has_body, mut attachments) = (self.context, self.word() == b"define", Vec::new());
        self.function_attachments(&mut attachments)?;
        let (linking, convention) = (self.linking()?, self.calling_convention()?);
        let (result_extent, start, result) = (self.skip_parameter_attributes()?, self.offset(), self.ty()?);
        let result_attributes = self.parameter_attributes(result_extent, result)?;
        let (name, symbol) = ({ **self }.name(b'@')?, self.symbol()?);

        let (mut parameters, mut attributes, mut is_variadic) = (Vec::new(), Vec::new(), false);
        self.expect(b'(')?;
        while !is_variadic && self.next_item(parameters.is_empty(), b')')? {
            is_variadic = self.eat_ellipsis()?;
            if !is_variadic {
                let (offset, ty) = (self.offset(), self.ty()?);
                attributes.push(self.next_parameter_attributes(ty)?);
                let name = (self.peek() == b'%').then(|| self.name(b'%')).transpose()?;
                parameters.push(Parameter { name, ty, offset });
            }
        }
        let signature = FunctionType::try_new(context, result, parameters.iter().map(|it| it.ty), is_variadic);
        let signature =
            *signature.as_ref().map(|ty| symbol.signature.get_or_init(|| *ty)).map_err(|why| fault(start, why))?;

        let unnamed_addr = Some(self.unnamed_addr()).filter(|&kind| kind != UnnamedAddr::None);
        let start = self.offset();
        if self.address_space()?.is_some_and(|space| space != self.outline.program_space()) {
            return Err(fault(
                start,
                "the llvm dialect has functions only in the data layout's address space for code",
            ));
        }
        let mut state = FuncOp::build(symbol.name, signature)
            .linkage(linking.linkage.unwrap_or_default())
            .dso_local(linking.is_local)
            .visibility(linking.visibility)
            .unnamed_addr(unnamed_addr)
            .calling_convention(convention)
            .arg_attrs(self.attribute_list(&attributes))
            .res_attrs(self.attribute_list(&[result_attributes]))
            .into_state(rewriter);
        for (name, value) in self.function_trailer(symbol)? {
            state = state.attribute(context, name, value);
        }
        self.function_attachments(&mut attachments)?;
        let (place, mut subprogram) = (rewriter.location(), None);
        let mut metadata = Vec::new();
        for (offset, kind, node) in attachments {
            match kind {
                b"dbg" if has_body => subprogram = self.debug_entry(node).and_then(|entry| entry.cast(context)),
                b"dbg" => self.lose(offset, "a declaration's metadata", kind),
                _ => match self.metadata_property(kind, node)? {
                    Some((name, value)) => state = state.attribute(context, name, value),
                    None => metadata.extend(self.keep_attachment(offset, kind, node)?),
                },
            }
        }
        let subprogram = subprogram.filter(|_| self.uses_debug_locations);
        let location = subprogram.map_or(place, |subprogram| self.subprogram_location(subprogram));
        let op = rewriter.set_location(location).create(state);
        linking.keep_rest(rewriter, op);
        set_list(rewriter, op, kept::METADATA, metadata);
        if !has_body {
            return Ok((op, None));
        }
        if self.peek() != b'{' {
            return Err(self.expected("`{`"));
        }
        let (start, length) = (self.offset(), self.rest().len());
        let region = op.regions(rewriter).next().expect("a function has a region");
        self.advance(length);
        let (body, has_debug_locations) = (start..start + length, subprogram.is_some());
        Ok((op, Some(Definition { name, parameters, region, location, has_debug_locations, body, lines })))
    }

    /// Reads from the attributes to the personality, and gives them as properties.
    fn function_trailer(&mut self, symbol: &Symbol) -> Parsed<Vec<(&'static str, Attribute)>> {
        let (context, mut properties, mut all) = (self.context, Vec::new(), FunctionAttributes::default());
        loop {
            all.add(&self.function_attributes()?);
            let before = **self;
            properties.push(match self.word() {
                b"section" => ("section", self.string_attribute()?.into()),
                b"comdat" => ("comdat", self.comdat_use(symbol.name)?.into()),
                b"gc" => ("garbageCollector", self.string_attribute()?.into()),
                b"personality" => ("personality", SymbolRefAttr::new(context, self.typed_symbol()?.0.name, []).into()),
                b"partition" => (kept::PARTITION, self.string_attribute()?.into()),
                word @ (b"prefix" | b"prologue") => return Err(before.unspellable(word)),
                _ => {
                    **self = before;
                    break;
                }
            });
        }
        properties.extend(all.properties.iter().map(|property| (property.name, property.value)));
        if !all.passthrough.is_empty() {
            properties.push(("passthrough", ArrayAttr::new(context, all.passthrough.iter().copied()).into()));
        }
        if all.needed_by_call.is_some() || symbol.name.bytes(context).starts_with(b"llvm.") {
            symbol.attributes.get_or_init(|| all);
        }
        Ok(properties)
    }

    fn function_attachments(&mut self, all: &mut Vec<(usize, &'a [u8], Node)>) -> Parsed<()> {
        while self.peek() == b'!' {
            all.push((self.offset(), self.metadata_name()?, self.node()?));
        }
        Ok(())
    }

    /// The property that stands for some metadata of a function.
    fn metadata_property(&mut self, kind: &[u8], node: Node) -> Parsed<Option<(&'static str, Attribute)>> {
        let (context, items) = (self.context, self.tuple(node)?);
        let numbers = || items.iter().map(|&item| Some(self.item_number(item)? as i32)).collect::<Option<Vec<_>>>();
        let sizes = || numbers().map(|sizes| <Vec<i32>>::encode(sizes, context));
        let (name, value) = match (kind, &items[..]) {
            (b"prof", &[label, count]) if self.item_is(label, "function_entry_count") => {
                ("function_entry_count", self.item_number(count).map(|count| u64::encode(count, context)))
            }
            (b"reqd_work_group_size", _) => ("reqd_work_group_size", sizes()),
            (b"work_group_size_hint", _) => ("work_group_size_hint", sizes()),
            (b"intel_reqd_sub_group_size", &[size]) => {
                ("intel_reqd_sub_group_size", self.item_number(size).map(|size| u32::encode(size as u32, context)))
            }
            (b"vec_type_hint", &[hint, is_signed]) => {
                let hint = TypeAttr::new(context, self.within(hint.0..is_signed.0, Self::ty)?);
                (
                    "vec_type_hint",
                    Some(VecTypeHintAttr::new(context, hint, self.item_number(is_signed) == Some(1)).into()),
                )
            }
            _ => return Ok(None),
        };
        Ok(value.map(|value| (name, value)))
    }

    fn subprogram_location(&self, subprogram: DiSubprogramAttr) -> Location {
        let context = self.context;
        let file = subprogram.file(context).map_or(self.file, |file| file.name(context));
        let place = Location::place(context, file, subprogram.line(context), 0);
        FusedLoc::new(context, Some(subprogram.into()), [place]).into()
    }
}
