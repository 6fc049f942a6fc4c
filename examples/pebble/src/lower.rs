//! From `pebble` to `arith`, `memory` and `func`, which every back end takes.

use stratir::builtin::{ModuleOp, StringAttr};
use stratir::convert::{Conversion, Converter, Mode};
use stratir::prelude::*;
use stratir_dialects::{arith, func, memory, scf, ub};

use crate::dialect::{AddOp, CompareOp, ConstantOp, MulOp, Pebble, PrintOp, Relation, StructType, SubOp};

/// The function that `print` calls. C compilers allow the `$`, and Pebble does not, so no program can take the name.
pub(crate) const PRINT: &str = "pebble$print";

/// Leaves no op or type of the `pebble` dialect.
pub fn lower(ir: &mut Ir, module: ModuleOp) -> Result<()> {
    let mut conversion = Conversion::new();
    conversion.target().illegal_dialect::<Pebble>();
    conversion.retype_dialect::<arith::Arith>().retype_dialect::<func::Func>().retype_dialect::<memory::Memory>();
    conversion.retype_dialect::<scf::Scf>().retype_dialect::<ub::Ub>();

    conversion.types().add(|_, ty| Some(ty));
    conversion.types().add(|types, ty| {
        let fields = ty.cast::<StructType>(&types)?.fields(&types).iter().map(|field| field.ty(&types));
        Some(memory::StructType::new(&types, types.convert_all(fields)?).into())
    });
    conversion.types().add(|types, ty| {
        let pointer = ty.cast::<memory::PointerType>(&types)?;
        let pointee = types.convert(pointer.pointee(&types))?;
        Some(memory::PointerType::new(&types, pointee, pointer.address_space(&types)).into())
    });

    conversion.add(|op: ConstantOp, rw| rw.convert_to(op, arith::ConstantOp::build(op.value(rw))));
    conversion.add(|op: AddOp, rw| rw.convert_to(op, arith::AddIOp::build(op.lhs(rw), op.rhs(rw))));
    conversion.add(|op: SubOp, rw| rw.convert_to(op, arith::SubIOp::build(op.lhs(rw), op.rhs(rw))));
    conversion.add(|op: MulOp, rw| rw.convert_to(op, arith::MulIOp::build(op.lhs(rw), op.rhs(rw))));
    conversion.add(compare).add(print);
    conversion.run(&mut Rewriter::new(ir), module, Mode::Partial)
}

fn compare(op: CompareOp, rw: &mut Converter<'_>) -> Rewrite {
    let predicate = match op.relation(rw) {
        Relation::Less => arith::CmpIPredicate::Slt,
        Relation::Equal => arith::CmpIPredicate::Eq,
    };
    rw.convert_to(op, arith::CmpIOp::build(predicate, op.lhs(rw), op.rhs(rw)))
}

fn print(op: PrintOp, rw: &mut Converter<'_>) -> Rewrite {
    let (name, int) = (StringAttr::new(rw, PRINT), op.value(rw).ty(rw));
    rw.require_symbol(op, name, move |rw| _ = func::FuncOp::declare(rw, PRINT, &[int], &[]));
    rw.convert_to(op, func::CallOp::build(name, [op.value(rw)], []))
}
