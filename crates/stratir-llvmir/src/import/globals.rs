//! Variables, aliases, ifuncs and comdats, and how they and functions link.

use stratir::builtin::{ArrayAttr, StringAttr, SymbolRefAttr};
use stratir::define::Enumeration;
use stratir::rewrite::InsertPoint;
use stratir::{Attribute, Block, Region, Rewriter, Type};
use stratir_dialects::llvm::*;

use super::body::Body;
use super::constants::Constant;
use super::outline::Symbol;
use super::reader::Reader;
use super::scanner::{Fault, Name, Parsed, Scanner, ascii, fault};

/// The `llvm.comdat` that holds all selectors.
const COMDAT_TABLE: &str = "__llvm_global_comdat";

pub(super) struct Linking {
    pub(super) linkage: Option<Linkage>,
    pub(super) is_local: bool,
    pub(super) visibility: Visibility,
}

/// What stands before `global`, `alias` and the like.
struct Header<'a> {
    symbol: &'a Symbol,
    linking: Linking,
    is_thread_local: bool,
    unnamed_addr: Option<UnnamedAddr>,
}

impl Scanner<'_> {
    fn eat_keyword<E: Enumeration>(&mut self) -> Option<E> {
        let word = Some(self.peek_word()).filter(|word| !word.is_empty())?;
        E::from_keyword(ascii(word)).inspect(|_| self.advance(word.len()))
    }

    pub(super) fn linking(&mut self) -> Parsed<Linking> {
        let linkage = self.eat_keyword();
        let is_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        let visibility = if self.eat_word("default") { None } else { self.eat_keyword() }.unwrap_or_default();
        if self.at_word("dllimport") || self.at_word("dllexport") {
            return Err(self.unspellable(self.peek_word()));
        }
        let is_implied = matches!(linkage, Some(Linkage::Private | Linkage::Internal))
            || visibility != Visibility::Default && linkage != Some(Linkage::ExternWeak);
        Ok(Linking { linkage, is_local: is_local || is_implied, visibility })
    }

    pub(super) fn unnamed_addr(&mut self) -> UnnamedAddr {
        self.eat_keyword().unwrap_or_default()
    }

    pub(super) fn unspellable(&self, keyword: &[u8]) -> Box<Fault> {
        self.error(format_args!("the llvm dialect cannot spell `{}`, and the program needs it", ascii(keyword)))
    }
}

impl<'a> Reader<'a> {
    /// Reads `$name = comdat kind` into the block of the table, which it makes if there is none yet.
    pub(super) fn comdat(&mut self, rewriter: &mut Rewriter<'_>, table: &mut Option<Block>) -> Parsed<()> {
        let name = self.name(b'$').map(|name| self.comdat_name(&name))?;
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let kind = self.keyword("a kind of comdat")?;
        let block = *table.get_or_insert_with(|| {
            let table = rewriter.create(ComdatOp::build(StringAttr::new(self.context, COMDAT_TABLE)));
            rewriter.create_block(table.body(rewriter), [])
        });
        rewriter.set_insertion_point(InsertPoint::End(block)).create(ComdatSelectorOp::build(name, kind));
        Ok(())
    }

    fn comdat_name(&self, name: &Name<'_>) -> StringAttr {
        match name {
            Name::Text(text) => StringAttr::new(self.context, text),
            Name::Number(number) => StringAttr::new(self.context, number.to_string()),
        }
    }

    /// Reads what follows `comdat` on the symbol `own`.
    pub(super) fn comdat_use(&mut self, own: StringAttr) -> Parsed<SymbolRefAttr> {
        let (start, context) = (self.offset(), self.context);
        let name = match self.eat(b'(') {
            true => (self.name(b'$')?, self.expect(b')')?).0,
            false => Name::Text(own.bytes(context).into()),
        };
        if !self.outline.comdats.contains(&name) {
            return Err(fault(start, format_args!("the comdat ${name} is not defined")));
        }
        Ok(SymbolRefAttr::new(context, StringAttr::new(context, COMDAT_TABLE), [self.comdat_name(&name)]))
    }

    /// Reads an entity that starts with `@name =`.
    pub(super) fn global(&mut self, rewriter: &mut Rewriter<'_>) -> Parsed<()> {
        let symbol = self.symbol()?;
        self.expect(b'=')?;
        let (linking, is_thread_local) = (self.linking()?, self.eat_word("thread_local"));
        if is_thread_local && self.peek() == b'(' {
            let start = self.offset();
            self.lose(start, "the model of a thread-local variable, for which the general one will do,", b"");
            self.skip_piece()?;
        }
        let unnamed_addr = Some(self.unnamed_addr()).filter(|&kind| kind != UnnamedAddr::None);
        let header = Header { symbol, linking, is_thread_local, unnamed_addr };
        if self.eat_word("alias") {
            self.alias(rewriter, header)
        } else if self.eat_word("ifunc") {
            self.ifunc(rewriter, header)
        } else {
            self.variable(rewriter, header)
        }
    }

    fn variable(&mut self, rewriter: &mut Rewriter<'_>, header: Header<'a>) -> Parsed<()> {
        let (context, name, linkage) = (self.context, header.symbol.name, header.linking.linkage);
        let (space, is_written_outside) = (self.address_space()?, self.eat_word("externally_initialized"));
        let is_constant = self.eat_word("constant");
        if !is_constant && !self.eat_word("global") {
            return Err(self.expected("`global`, `constant`, `alias` or `ifunc`"));
        }
        let ty = self.value_type()?;
        let before = **self;
        if linkage == Some(Linkage::Appending) && self.function_list(rewriter, name).is_some() {
            return Ok(());
        }
        **self = before;
        let global = GlobalOp::build(name, ty, linkage.unwrap_or_default())
            .constant(is_constant)
            .dso_local(header.linking.is_local)
            .visibility(header.linking.visibility)
            .thread_local(header.is_thread_local)
            .unnamed_addr(header.unnamed_addr)
            .externally_initialized(is_written_outside)
            .addr_space(space.unwrap_or(0));
        let global = rewriter.create(global);
        if !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak)) {
            let value = self.initializer(rewriter, global.initializer(rewriter), ty)?;
            global.set_value(rewriter, value);
        }
        let mut variables = Vec::new();
        while self.eat(b',') {
            self.variable_option(rewriter, global, &mut variables)?;
        }
        if !variables.is_empty() {
            global.set_dbg_exprs(rewriter, Some(ArrayAttr::new(context, variables)));
        }
        let (start, attributes) = (self.offset(), self.function_attributes()?);
        if !attributes.properties.is_empty() {
            return Err(fault(start, "these attributes are for a function"));
        }
        if !attributes.passthrough.is_empty() {
            global.set_target_specific_attrs(rewriter, Some(ArrayAttr::new(context, attributes.passthrough)));
        }
        Ok(())
    }

    fn variable_option(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        global: GlobalOp,
        variables: &mut Vec<Attribute>,
    ) -> Parsed<()> {
        let before = **self;
        if self.peek() == b'!' {
            match (self.metadata_name()?, self.node()?) {
                (b"dbg", node) => {
                    let is_variable = |entry: &Attribute| entry.is::<DiGlobalVariableExpressionAttr>(self.context);
                    variables.extend(self.debug_entry(node).filter(is_variable));
                }
                (b"absolute_symbol", _) => return Err(before.unspellable(b"!absolute_symbol")),
                (kind, _) => self.lose(before.offset(), "a global's metadata", kind),
            }
            return Ok(());
        }
        match self.word() {
            b"align" => global.set_alignment(rewriter, Some(self.alignment()?)),
            b"section" => global.set_section(rewriter, Some(self.string_attribute()?)),
            b"comdat" => global.set_comdat(rewriter, Some(self.comdat_use(global.sym_name(rewriter))?)),
            word @ (b"no_sanitize_address"
            | b"no_sanitize_hwaddress"
            | b"sanitize_address_dyninit"
            | b"sanitize_memtag") => {
                self.lose(before.offset(), "the flag", word);
            }
            word @ (b"partition" | b"code_model") => return Err(before.unspellable(word)),
            _ => return Err(before.expected("`align`, `section`, `comdat` or metadata")),
        }
        Ok(())
    }

    /// Reads a constant. It gives that as an attribute, or else fills `region` with ops that return it.
    fn initializer(&mut self, rewriter: &mut Rewriter<'_>, region: Region, ty: Type) -> Parsed<Option<Attribute>> {
        let context = self.context;
        let mut body = Body::new(self, rewriter, region);
        let constant = body.constant(ty)?;
        let attribute = constant.to_attribute(context, ty).filter(|_| region.is_empty(body.rewriter));
        if attribute.is_none() {
            body.return_constant(ty, constant);
        }
        Ok(attribute)
    }

    /// Reads the rest of `@llvm.global_ctors` or `@llvm.global_dtors`, if that is `name` and their ops can hold it.
    fn function_list(&mut self, rewriter: &mut Rewriter<'_>, name: StringAttr) -> Option<()> {
        let (context, mut functions, mut priorities, mut data) = (self.context, Vec::new(), Vec::new(), Vec::new());
        let runs_at_start = match name.bytes(context) {
            b"llvm.global_ctors" => true,
            b"llvm.global_dtors" => false,
            _ => return None,
        };
        let reference = |symbol: &Symbol| Attribute::from(SymbolRefAttr::new(context, symbol.name, []));
        let next_field = |reader: &mut Self| reader.expect(b',').and_then(|()| reader.ty()).ok();
        self.expect(b'[').ok()?;
        while self.next_item(functions.is_empty(), b']').ok()? {
            self.ty().and_then(|_| self.expect(b'{')).and_then(|()| self.expect_word("i32")).ok()?;
            let priority = self.signed_number().ok()?;
            priorities.push(self.i32_attribute(priority as u32).into());
            next_field(self)?;
            functions.push(reference(self.symbol().ok().filter(|function| function.has_body)?));
            next_field(self)?;
            data.push(if self.eat_word("null") {
                ZeroAttr::new(context).into()
            } else {
                reference(self.symbol().ok()?)
            });
            self.expect(b'}').ok()?;
        }
        self.at_end().then_some(())?;
        let [functions, priorities, data] = [functions, priorities, data].map(|items| ArrayAttr::new(context, items));
        if runs_at_start {
            rewriter.create(GlobalCtorsOp::build(functions, priorities, data));
        } else {
            rewriter.create(GlobalDtorsOp::build(functions, priorities, data));
        }
        Some(())
    }

    fn alias(&mut self, rewriter: &mut Rewriter<'_>, header: Header<'a>) -> Parsed<()> {
        let ty = self.ty()?;
        self.expect(b',')?;
        let alias = AliasOp::build(header.symbol.name, ty, header.linking.linkage.unwrap_or_default())
            .dso_local(header.linking.is_local)
            .visibility(header.linking.visibility)
            .thread_local(header.is_thread_local)
            .unnamed_addr(header.unnamed_addr);
        let region = rewriter.create(alias).initializer(rewriter);
        let mut body = Body::new(self, rewriter, region);
        body.is_in_constant = true;
        // An expression is written without its type.
        let (start, word) = (body.offset(), body.peek_word());
        let (ty, constant) = if word == b"ptr" {
            let ty = body.ty()?;
            (ty, body.constant(ty)?)
        } else {
            body.word();
            let address = body.constant_expression(word)?.ok_or_else(|| fault(start, "expected an address"))?;
            let address = body.hoist(address);
            (address.ty(body.rewriter), Constant::Built(address))
        };
        body.return_constant(ty, constant);
        Ok(())
    }

    fn ifunc(&mut self, rewriter: &mut Rewriter<'_>, header: Header<'a>) -> Parsed<()> {
        let ty = self.ty()?;
        let (resolver_type, resolver) = (self.expect(b',').and_then(|()| self.ty())?, self.symbol()?.name);
        if let Some(signature) = ty.cast(self.context) {
            header.symbol.signature.get_or_init(|| signature);
        }
        let space =
            resolver_type.cast::<PointerType>(self.context).map_or(0, |pointer| pointer.address_space(self.context));
        let ifunc =
            IFuncOp::build(header.symbol.name, ty, resolver, resolver_type, header.linking.linkage.unwrap_or_default())
                .dso_local(header.linking.is_local)
                .visibility(header.linking.visibility)
                .unnamed_addr(header.unnamed_addr.unwrap_or_default())
                .address_space(space);
        rewriter.create(ifunc);
        Ok(())
    }
}

impl Body<'_, '_, '_> {
    fn return_constant(&mut self, ty: Type, constant: Constant) {
        let value = self.materialize(ty, constant);
        if let Some(block) = value.block(self.rewriter) {
            self.rewriter.set_insertion_point(InsertPoint::End(block)).create(ReturnOp::build().arg(value));
        }
    }
}
