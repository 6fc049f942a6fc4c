//! Variables, aliases, ifuncs and comdats, and how they and functions link.

use stratir::builtin::{ArrayAttr, StringAttr, SymbolRefAttr};
use stratir::define::Enumeration;
use stratir::rewrite::InsertPoint;
use stratir::{Attribute, Block, Op, Region, Rewriter, Type};
use stratir_dialect_llvm::llvm::*;

use super::body::Body;
use super::constants::Constant;
use super::function_lists::lists_constructors;
use super::metadata::set_list;
use super::outline::Symbol;
use super::reader::Reader;
use super::scanner::{Fault, Name, Parsed, Scanner, ascii, fault};
use crate::kept::{self, Keywords};

/// The `llvm.comdat` that holds all selectors.
const COMDAT_TABLE: &str = "__llvm_global_comdat";

pub(super) struct Linking {
    pub(super) linkage: Option<Linkage>,
    pub(super) is_local: bool,
    pub(super) visibility: Visibility,
    dll_storage: Option<&'static str>,
}

impl Linking {
    /// Gives `op` what it has no property for.
    pub(super) fn keep_rest(&self, rewriter: &mut Rewriter<'_>, op: Op) {
        keep_keyword(rewriter, op, &kept::DLL_STORAGE, self.dll_storage);
    }
}

fn keep_keyword(rewriter: &mut Rewriter<'_>, op: Op, keywords: &Keywords, keyword: Option<&str>) {
    if let Some(keyword) = keyword {
        let keyword = StringAttr::new(rewriter, keyword);
        rewriter.set_attribute(op, keywords.attribute, keyword);
    }
}

/// The lists that the options of a variable add to.
#[derive(Default)]
struct Lists {
    debug_variables: Vec<Attribute>,
    metadata: Vec<Attribute>,
    sanitizer_flags: Vec<Attribute>,
}

/// What stands before `global`, `alias` and the like.
struct Header<'a> {
    symbol: &'a Symbol,
    linking: Linking,
    is_thread_local: bool,
    tls_model: Option<&'static str>,
    unnamed_addr: Option<UnnamedAddr>,
}

impl Header<'_> {
    fn keep_rest(&self, rewriter: &mut Rewriter<'_>, op: impl Into<Op>) {
        let op = op.into();
        self.linking.keep_rest(rewriter, op);
        keep_keyword(rewriter, op, &kept::TLS_MODEL, self.tls_model);
    }
}

impl Scanner<'_> {
    fn eat_keyword<E: Enumeration>(&mut self) -> Option<E> {
        let word = Some(self.peek_word()).filter(|word| !word.is_empty())?;
        E::from_keyword(ascii(word)).inspect(|_| self.advance(word.len()))
    }

    fn eat_one_of(&mut self, keywords: &Keywords) -> Option<&'static str> {
        keywords.allowed.iter().copied().find(|keyword| self.eat_word(keyword))
    }

    pub(super) fn linking(&mut self) -> Parsed<Linking> {
        let linkage = self.eat_keyword();
        let is_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        let visibility = if self.eat_word("default") { None } else { self.eat_keyword() }.unwrap_or_default();
        let dll_storage = self.eat_one_of(&kept::DLL_STORAGE);
        let is_implied = matches!(linkage, Some(Linkage::Private | Linkage::Internal))
            || visibility != Visibility::Default && linkage != Some(Linkage::ExternWeak);
        Ok(Linking { linkage, is_local: is_local || is_implied, visibility, dll_storage })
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
        let mut tls_model = None;
        if is_thread_local && self.eat(b'(') {
            let model = self.eat_one_of(&kept::TLS_MODEL);
            tls_model = Some(model.ok_or_else(|| self.expected("`localdynamic`, `initialexec` or `localexec`"))?);
            self.expect(b')')?;
        }
        let unnamed_addr = Some(self.unnamed_addr()).filter(|&kind| kind != UnnamedAddr::None);
        let header = Header { symbol, linking, is_thread_local, tls_model, unnamed_addr };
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
        let is_defined = !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
        if let Some(runs_at_start) = lists_constructors(name.bytes(context)).filter(|_| is_defined) {
            if linkage != Some(Linkage::Appending) {
                return Err(self.error("a list of constructors or destructors must have `appending` linkage"));
            }
            return self.function_list(rewriter, runs_at_start);
        }
        let global = GlobalOp::build(name, ty, linkage.unwrap_or_default())
            .constant(is_constant)
            .dso_local(header.linking.is_local)
            .visibility(header.linking.visibility)
            .thread_local(header.is_thread_local)
            .unnamed_addr(header.unnamed_addr)
            .externally_initialized(is_written_outside)
            .addr_space(space.unwrap_or(0));
        let global = rewriter.create(global);
        header.keep_rest(rewriter, global);
        if is_defined {
            let value = self.initializer(rewriter, global.initializer(rewriter), ty)?;
            global.set_value(rewriter, value);
        }
        let mut lists = Lists::default();
        while self.eat(b',') {
            self.variable_option(rewriter, global, &mut lists)?;
        }
        set_list(rewriter, global, "dbg_exprs", lists.debug_variables);
        set_list(rewriter, global, kept::METADATA, lists.metadata);
        set_list(rewriter, global, kept::SANITIZER_FLAGS.attribute, lists.sanitizer_flags);
        let (start, attributes) = (self.offset(), self.function_attributes()?);
        if !attributes.properties.is_empty() {
            return Err(fault(start, "these attributes are for a function"));
        }
        if !attributes.passthrough.is_empty() {
            global.set_target_specific_attrs(rewriter, Some(ArrayAttr::new(context, attributes.passthrough)));
        }
        Ok(())
    }

    fn variable_option(&mut self, rewriter: &mut Rewriter<'_>, global: GlobalOp, lists: &mut Lists) -> Parsed<()> {
        let before = **self;
        if self.peek() == b'!' {
            match (self.metadata_name()?, self.node()?) {
                (b"dbg", node) => {
                    let is_variable = |entry: &Attribute| entry.is::<DiGlobalVariableExpressionAttr>(self.context);
                    lists.debug_variables.extend(self.debug_entry(node).filter(is_variable));
                }
                (kind, node) => lists.metadata.extend(self.keep_attachment(before.offset(), kind, node)?),
            }
            return Ok(());
        }
        if let Some(flag) = self.eat_one_of(&kept::SANITIZER_FLAGS) {
            lists.sanitizer_flags.push(StringAttr::new(self.context, flag).into());
            return Ok(());
        }
        match self.word() {
            b"align" => global.set_alignment(rewriter, Some(self.alignment()?)),
            b"section" => global.set_section(rewriter, Some(self.string_attribute()?)),
            b"comdat" => global.set_comdat(rewriter, Some(self.comdat_use(global.sym_name(rewriter))?)),
            b"partition" => rewriter.set_attribute(global, kept::PARTITION, self.string_attribute()?),
            b"code_model" => rewriter.set_attribute(global, kept::CODE_MODEL, self.string_attribute()?),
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

    /// Reads the one option that an alias or an ifunc can have.
    fn partition(&mut self, rewriter: &mut Rewriter<'_>, op: impl Into<Op>) -> Parsed<()> {
        if self.eat_comma_if(|ahead| ahead.eat_word("partition")) {
            rewriter.set_attribute(op.into(), kept::PARTITION, self.string_attribute()?);
        }
        Ok(())
    }

    fn alias(&mut self, rewriter: &mut Rewriter<'_>, header: Header<'a>) -> Parsed<()> {
        let ty = self.ty()?;
        self.expect(b',')?;
        let alias = AliasOp::build(header.symbol.name, ty, header.linking.linkage.unwrap_or_default())
            .dso_local(header.linking.is_local)
            .visibility(header.linking.visibility)
            .thread_local(header.is_thread_local)
            .unnamed_addr(header.unnamed_addr);
        let alias = rewriter.create(alias);
        header.keep_rest(rewriter, alias);
        let region = alias.initializer(rewriter);
        let mut body = Body::new(self, rewriter, region);
        body.is_in_constant = true;
        // An expression is written without its type.
        let (start, word) = (body.offset(), body.peek_word());
        let pointer = body.common.pointer;
        let (ty, constant) = if let Some(symbol) = body.eat_bitcast_symbol(pointer) {
            (pointer, Constant::Symbol(symbol.name))
        } else if !matches!(word, b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr") {
            let ty = body.ty()?;
            (ty, body.constant(ty)?)
        } else {
            body.word();
            let address = body.constant_expression(word)?.ok_or_else(|| fault(start, "expected an address"))?;
            let address = body.hoist(address);
            (address.ty(body.rewriter), Constant::Built(address))
        };
        body.return_constant(ty, constant);
        self.partition(rewriter, alias)
    }

    fn ifunc(&mut self, rewriter: &mut Rewriter<'_>, header: Header<'a>) -> Parsed<()> {
        let ty = self.ty()?;
        self.expect(b',')?;
        // A cast is written without its type.
        let (resolver, resolver_type) =
            if self.at_word("bitcast") { self.cast_symbol(self.common.pointer)? } else { self.typed_symbol()? };
        let resolver = resolver.name;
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
        let ifunc = rewriter.create(ifunc);
        self.partition(rewriter, ifunc)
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
