//! The ops that a module holds directly: functions, globals and aliases.

use stratir::builtin::{StringAttr, SymbolRefAttr};
use stratir::prelude::*;
use stratir_dialects::llvm::{self, AliasOp, FuncOp, GlobalOp, IFuncOp, Linkage, UnnamedAddr, Visibility};

use super::attributes::Parameter;
use super::constants::{Constant, Form};
use super::instructions::{Align, Bytes};
use super::locations;
use super::types::{address_space, ellipsis};
use super::writer::{Emit, Fragment, Hole, Name, Writer, global, when};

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
            || op.is::<llvm::ModuleFlagsOp>(ir)
            || op.is::<llvm::LinkerOptionsOp>(ir);
        if let Some(op) = op.cast::<IFuncOp>(ir) {
            emit!(self, global(op.sym_name(ir)), " =", Binding(op.linkage(ir), op.dso_local(ir), op.visibility(ir)));
            emit!(self, op.unnamed_addr(ir), " ifunc ", op.i_func_type(ir), ", ptr");
            emit!(self, address_space(self.shared.program_space), " ", global(op.resolver(ir)), "\n");
        } else if op.is::<stratir::builtin::ModuleOp>(ir) {
            self.refuse("LLVM's modules do not nest");
        } else if !is_written_elsewhere {
            self.refuse_op(op);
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
        emit!(self, Binding(linkage, op.dso_local(ir), op.visibility(ir)), when(op.thread_local(ir), " thread_local"));
        emit!(self, op.unnamed_addr(ir), address_space(op.addr_space(ir)));
        emit!(self, when(op.externally_initialized(ir), " externally_initialized"));
        emit!(self, if op.constant(ir) { " constant " } else { " global " }, ty);
        if let Some(value) = &value {
            emit!(self, " ");
            self.constant(value);
        }
        emit!(self, op.section(ir).map(|section| (", section ", section)));
        emit!(self, op.comdat(ir).filter(|_| value.is_some()).map(|selector| (",", comdat(selector, ir))));
        emit!(self, Align(op.alignment(ir)));
        for expression in op.dbg_exprs(ir).map_or(&[][..], |list| list.items(ir)) {
            emit!(self, expression.cast(ir).map(Hole::Global));
        }
        self.group(|this| this.passthrough(op.target_specific_attrs(ir)));
        emit!(self, "\n");
        Ok(())
    }

    fn alias(&mut self, op: AliasOp) -> Result<()> {
        let ir = self.ir;
        let target = op.initializer(ir).entry(ir).map(|block| self.initializer(block)).transpose()?.flatten();
        emit!(self, global(op.sym_name(ir)), " =", Binding(op.linkage(ir), op.dso_local(ir), op.visibility(ir)));
        emit!(
            self,
            when(op.thread_local(ir), " thread_local"),
            op.unnamed_addr(ir),
            " alias ",
            op.alias_type(ir),
            ", "
        );
        match target {
            Some(target @ Constant { form: Form::Symbol(_) | Form::Expression(_), .. }) => {
                emit!(self, when(matches!(target.form, Form::Symbol(_)), (target.ty, " ")));
                self.constant(&target);
            }
            _ => self.refuse("it must stand for the address of a symbol"),
        }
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
        emit!(self, Binding(op.linkage(ir), op.dso_local(ir), op.visibility(ir)), op.calling_convention(ir));
        emit!(self, Parameter(op.res_attrs(ir), 0), " ", signature.result(ir), " ", global(op.sym_name(ir)), "(");
        self.list(signature.parameters(ir).iter().enumerate(), |this, (index, &ty)| {
            emit!(this, ty, Parameter(op.arg_attrs(ir), index), when(has_body, (" %", index)));
        });
        emit!(self, ellipsis(signature, ir), ")", op.unnamed_addr(ir));
        self.group(|this| this.function_attributes(op));
        emit!(self, op.section(ir).map(|section| (" section ", section)));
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
            ("reqd_work_group_size", op.reqd_work_group_size(ir)),
            ("intel_reqd_sub_group_size", op.intel_reqd_sub_group_size(ir).map(|size| vec![size.cast_signed()])),
        ];
        for (name, sizes) in sizes.into_iter().filter_map(|(name, sizes)| Some((name, sizes?))) {
            emit!(self, " !", name, " !{");
            self.list(sizes, |this, size| emit!(this, "i32 ", size));
            emit!(self, "}");
        }
    }
}
