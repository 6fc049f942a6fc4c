//! The ops that a module holds directly: functions, globals and aliases.

use stratir::builtin::{ArrayAttr, StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, AliasOp, FuncOp, GlobalOp, IFuncOp, Linkage, UnnamedAddr, Visibility};

use super::attributes::Parameter;
use super::compact::Compact;
use super::constants::{Constant, Form};
use super::instructions::{Align, Bytes};
use super::types::{address_space, ellipsis};
use super::writer::{Emit, Fragment, Hole, Name, Writer, global, when};
use super::{kernels, locations};
use crate::kept::{self, Keywords};

/// A symbol's linkage, whether it is local to its shared object, and its visibility.
struct Binding(Linkage, bool, Visibility);

impl Emit for Binding {
    fn emit(self, writer: &mut Writer<'_>) {
        let Self(linkage, is_dso_local, visibility) = self;
        emit!(writer, when(linkage != Linkage::External, (" ", linkage.keyword())));
        // The rest is implied for a local symbol, and LLVM refuses to hear otherwise.
        if !matches!(linkage, Linkage::Internal | Linkage::Private) {
            emit!(writer, when(is_dso_local, " dso_local"));
            emit!(writer, when(visibility != Visibility::Default, (" ", visibility.keyword())));
        }
    }
}

impl Emit for UnnamedAddr {
    fn emit(self, writer: &mut Writer<'_>) {
        emit!(writer, when(self != Self::None, (" ", self.keyword())));
    }
}

fn comdat(selector: SymbolRefAttr, ir: &Ir) -> impl Emit + use<> {
    (" comdat(", Name("$", selector.nested(ir).last().copied().unwrap_or(selector.root(ir))), ")")
}

impl Writer<'_> {
    pub(super) fn symbol(&mut self, op: Op) -> Result<Fragment> {
        let ir = self.ir;
        let written = if let Some(function) = op.cast(ir) {
            self.function(function)
        } else if let Some(variable) = op.cast(ir) {
            self.variable(variable)
        } else if let Some(alias) = op.cast(ir) {
            self.alias(alias)
        } else {
            self.other_symbol(op);
            Ok(())
        };
        let fragment = self.finish(op);
        written.and(fragment)
    }

    pub(super) fn has_symbol(&self, name: StringAttr) -> bool {
        stratir::SymbolTable::of(self.ir, self.shared.module).and_then(|table| table.lookup(self.ir, name)).is_some()
    }

    fn other_symbol(&mut self, op: Op) {
        let ir = self.ir;
        let is_written_elsewhere = op.is::<llvm::ComdatOp>(ir)
            || op.is::<llvm::GlobalCtorsOp>(ir)
            || op.is::<llvm::GlobalDtorsOp>(ir)
            || op.is::<llvm::LinkerOptionsOp>(ir);
        if let Some(op) = op.cast::<IFuncOp>(ir) {
            emit!(self, global(op.sym_name(ir)), " =", Binding(op.linkage(ir), op.dso_local(ir), op.visibility(ir)));
            emit!(self, op.unnamed_addr(ir), " ifunc ", op.i_func_type(ir), ", ptr");
            emit!(self, address_space(self.shared.program_space), " ", global(op.resolver(ir)));
            self.kept_string(op, kept::PARTITION, ", partition ");
            emit!(self, "\n");
        } else if let Some(holder) = op.cast(ir) {
            self.named_metadata(holder);
        } else if op.is::<stratir::builtin::ModuleOp>(ir) {
            self.refuse("LLVM's modules do not nest");
        } else if !is_written_elsewhere {
            self.refuse_op(op);
        }
    }

    /// Writes `before` and the string in the attribute `name`, if `op` has that.
    fn kept_string(&mut self, op: impl Into<Op>, name: &str, before: &str) {
        match op.into().attribute(self.ir, name).map(|value| value.cast::<StringAttr>(self.ir)) {
            Some(Some(text)) => emit!(self, before, text),
            Some(None) => self.refuse(format_args!("its `{name}` must be a string")),
            None => {}
        }
    }

    /// Writes each of these keywords that `op` has, between `before` and `after`.
    fn kept_keywords(&mut self, op: impl Into<Op>, keywords: &Keywords, [before, after]: [&str; 2]) {
        let (ir, name) = (self.ir, keywords.attribute);
        let Some(value) = op.into().attribute(ir, name) else { return };
        for item in value.cast::<ArrayAttr>(ir).map_or(std::slice::from_ref(&value), |list| list.items(ir)) {
            match item.cast::<StringAttr>(ir).map(|it| it.as_str(ir)).filter(|it| keywords.allowed.contains(it)) {
                Some(keyword) => emit!(self, before, keyword, after),
                None => self.refuse(format_args!("its `{name}` must be one of {:?}", keywords.allowed)),
            }
        }
    }

    /// Writes where a variable or an alias is stored.
    fn storage(&mut self, op: Op, is_thread_local: bool) {
        self.kept_keywords(op, &kept::DLL_STORAGE, [" ", ""]);
        if is_thread_local {
            emit!(self, " thread_local");
            self.kept_keywords(op, &kept::TLS_MODEL, ["(", ")"]);
        }
    }

    fn variable(&mut self, op: GlobalOp) -> Result<()> {
        let (ir, ty, linkage) = (self.ir, op.global_type(self.ir), op.linkage(self.ir));
        let value = match (op.value(ir), op.initializer(ir).entry(ir)) {
            _ if linkage == Linkage::ExternWeak => None,
            (Some(value), _) => Some(self.constant_of(value, ty)),
            (_, Some(block)) => self.initializer(block)?,
            _ if linkage == Linkage::External => None,
            _ => Some(Constant { ty, form: if linkage == Linkage::Common { Form::Zero } else { Form::Undef } }),
        };
        emit!(self, global(op.sym_name(ir)), " =", when(value.is_none() && linkage == Linkage::External, " external"));
        emit!(self, Binding(linkage, op.dso_local(ir), op.visibility(ir)));
        self.storage(op.into(), op.thread_local(ir));
        emit!(self, op.unnamed_addr(ir), address_space(op.addr_space(ir)));
        emit!(self, when(op.externally_initialized(ir), " externally_initialized"));
        emit!(self, if op.constant(ir) { " constant " } else { " global " });
        let is_defined = value.is_some();
        match value {
            // The linker joins the arrays that have this linkage, so they must stay arrays.
            Some(value) if linkage == Linkage::Appending => self.typed_compact(Compact::Plain(value, Vec::new())),
            Some(value) => {
                let compact = self.compact(value, Vec::new());
                self.typed_compact(compact);
            }
            None => emit!(self, ty),
        }
        emit!(self, op.section(ir).map(|section| (", section ", section)));
        self.kept_string(op, kept::PARTITION, ", partition ");
        self.kept_string(op, kept::CODE_MODEL, ", code_model ");
        self.kept_keywords(op, &kept::SANITIZER_FLAGS, [", ", ""]);
        emit!(self, op.comdat(ir).filter(|_| is_defined).map(|selector| (",", comdat(selector, ir))));
        emit!(self, Align(op.alignment(ir)));
        for expression in op.dbg_exprs(ir).map_or(&[][..], |list| list.items(ir)) {
            emit!(self, expression.cast(ir).map(Hole::Global));
        }
        self.attachments(op, ", ");
        self.group(|this| this.passthrough(op.target_specific_attrs(ir)));
        emit!(self, "\n");
        Ok(())
    }

    fn alias(&mut self, op: AliasOp) -> Result<()> {
        let ir = self.ir;
        let target = op.initializer(ir).entry(ir).map(|block| self.initializer(block)).transpose()?.flatten();
        emit!(self, global(op.sym_name(ir)), " =", Binding(op.linkage(ir), op.dso_local(ir), op.visibility(ir)));
        self.storage(op.into(), op.thread_local(ir));
        emit!(self, op.unnamed_addr(ir), " alias ", op.alias_type(ir), ", ");
        match target {
            Some(target @ Constant { form: Form::Symbol(_) | Form::Expression(_), .. }) => {
                emit!(self, when(matches!(target.form, Form::Symbol(_)), (target.ty, " ")));
                self.constant(&target);
            }
            _ => self.refuse("it must stand for the address of a symbol"),
        }
        self.kept_string(op, kept::PARTITION, ", partition ");
        emit!(self, "\n");
        Ok(())
    }

    fn function(&mut self, op: FuncOp) -> Result<()> {
        let (ir, signature, entry) = (self.ir, op.signature(self.ir), op.body(self.ir).entry(self.ir));
        let (has_body, steps) = (entry.is_some(), self.number_values(op)?);
        emit!(self, if has_body { "\ndefine" } else { "\ndeclare" });
        if !has_body {
            self.function_metadata(op, has_body);
        }
        emit!(self, Binding(op.linkage(ir), op.dso_local(ir), op.visibility(ir)));
        self.kept_keywords(op, &kept::DLL_STORAGE, [" ", ""]);
        emit!(self, kernels::calling_convention(ir, op));
        emit!(self, Parameter(op.res_attrs(ir), 0), " ", signature.result(ir), " ", global(op.sym_name(ir)), "(");
        self.list(signature.parameters(ir).iter().enumerate(), |this, (index, &ty)| {
            emit!(this, ty, Parameter(op.arg_attrs(ir), index), when(has_body, (" %", index)));
        });
        emit!(self, ellipsis(signature, ir), ")", op.unnamed_addr(ir));
        self.group(|this| this.function_attributes(op));
        emit!(self, op.section(ir).map(|section| (" section ", section)));
        self.kept_string(op, kept::PARTITION, " partition ");
        emit!(self, op.comdat(ir).filter(|_| has_body).map(|selector| comdat(selector, ir)));
        emit!(self, op.alignment(ir).filter(|&bytes| bytes != 0).map(|bytes| (" align ", Bytes(bytes))));
        emit!(self, op.garbage_collector(ir).map(|name| (" gc ", name)));
        if has_body {
            let space = self.shared.program_space;
            emit!(self, op.personality(ir).map(|name| (" personality ptr", address_space(space), (" ", global(name)))));
            self.function_metadata(op, has_body);
            emit!(self, " {\n");
            self.check(op)?;
            self.body.is_variadic = signature.is_variadic(ir);
            let strict = StringAttr::new(ir, "strictfp").into();
            self.body.is_strict = op.passthrough(ir).is_some_and(|entries| entries.items(ir).contains(&strict));
            self.body.is_convergent = op.convergent(ir);
            self.blocks(op, steps)?;
            emit!(self, "}");
        }
        emit!(self, "\n");
        Ok(())
    }

    fn function_metadata(&mut self, op: FuncOp, has_body: bool) {
        let (ir, subprogram) = (self.ir, locations::subprogram(self.ir, op));
        self.body.has_debug_info = subprogram.is_some();
        emit!(self, subprogram.map(|subprogram| Hole::Subprogram { subprogram, has_body }));
        if let Some(count) = op.function_entry_count(ir).filter(|_| has_body) {
            emit!(self, " !prof !{!\"function_entry_count\", i64 ", count.cast_signed(), "}");
        }
        if let Some(hint) = op.vec_type_hint(ir) {
            let (ty, is_signed) = (hint.hint(ir).value(ir), u32::from(hint.is_signed(ir)));
            emit!(self, " !vec_type_hint !{", ty, " undef, i32 ", is_signed, "}");
        }
        let sizes = [
            ("work_group_size_hint", op.work_group_size_hint(ir)),
            ("reqd_work_group_size", kernels::required_size(ir, op)),
            ("intel_reqd_sub_group_size", op.intel_reqd_sub_group_size(ir).map(|size| vec![size.cast_signed()])),
        ];
        for (name, sizes) in sizes.into_iter().filter_map(|(name, sizes)| Some((name, sizes?))) {
            emit!(self, " !", name, " !{");
            self.list(sizes, |this, size| emit!(this, "i32 ", size));
            emit!(self, "}");
        }
        self.attachments(op, " ");
    }
}
