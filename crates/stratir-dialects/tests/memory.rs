//! `memory::DeclareVariableOp`, through the public API.
#![cfg(feature = "memory")]

use stratir::analysis::DataLayout;
use stratir::builtin::{IntegerAttr, IntegerType};
use stratir::prelude::*;
use stratir_dialects::memory::{AddressSpace, ArrayType, DeclareVariableOp, FieldOp, Memory, PointerType, StructType};
use stratir_dialects::ub::PoisonAttr;

fn new_ir() -> Ir {
    let mut context = Context::new();
    context.register::<Memory>();
    Ir::new(context)
}

/// An empty module, and a rewriter at its end.
fn start(ir: &mut Ir) -> (Op, Rewriter<'_>) {
    let module = ir.parse("").unwrap();
    let mut rewriter = Rewriter::new(ir);
    let end = InsertPoint::End(module.body(&rewriter));
    rewriter.set_insertion_point(end);
    (module.into(), rewriter)
}

fn declare(rewriter: &mut Rewriter<'_>, ty: &str, space: AddressSpace, initializer: Option<&str>) -> DeclareVariableOp {
    let ty = rewriter.parse_type(ty).unwrap();
    let initializer = initializer.map(|text| rewriter.parse_attribute(text).unwrap());
    rewriter.create(DeclareVariableOp::of(rewriter, ty, space, 16).initializer(initializer))
}

#[test]
fn each_setting_has_a_getter_and_a_setter() {
    let mut ir = new_ir();
    let (module, ref mut rewriter) = start(&mut ir);
    let variable = declare(rewriter, "i32", AddressSpace::Local, Some("7 : i32"));
    let (narrow, wide) = (IntegerType::signless(rewriter, 32), IntegerType::signless(rewriter, 64));
    assert!(variable.operands(rewriter).is_empty());
    assert_eq!((variable.value_type(rewriter), variable.alignment(rewriter)), (narrow.into(), 16));
    assert_eq!(variable.initializer(rewriter), Some(IntegerAttr::from_i64(rewriter, narrow, 7).into()));

    variable.set_value_type(rewriter, wide);
    assert!(module.verify(rewriter).is_err());
    let nine = Attribute::from(IntegerAttr::from_i64(rewriter, wide, 9));
    variable.set_initializer(rewriter, Some(nine));
    module.verify(rewriter).unwrap();

    variable.set_address_space(rewriter, AddressSpace::Global(2));
    assert!(module.verify(rewriter).is_err());
    variable.remove_initializer(rewriter);
    variable.set_alignment(rewriter, 8);
    module.verify(rewriter).unwrap();
    assert_eq!(variable.address_space_attribute(rewriter).value(rewriter), AddressSpace::Global(2));
    assert_eq!(
        variable.display(rewriter).to_string(),
        "%0 = memory.declare_variable align 8 : !memory.ptr<i64, global<2>>"
    );
}

#[test]
fn parts_move_with_their_variable() {
    let mut ir = new_ir();
    let (module, ref mut rewriter) = start(&mut ir);
    let variable = declare(rewriter, "!memory.struct<i8, i32>", AddressSpace::Local, None);
    let field = rewriter.create(FieldOp::build(variable.pointer(rewriter), 1));
    variable.set_address_space(rewriter, AddressSpace::Shared);
    module.verify(rewriter).unwrap();
    let part = field.result(rewriter);
    assert_eq!(
        part.ty(rewriter),
        PointerType::new(rewriter, IntegerType::signless(rewriter, 32), AddressSpace::Shared).into()
    );
    let view = field.interface::<AnyView>(rewriter).unwrap();
    assert_eq!(view.view_source(rewriter, part), Some(variable.pointer(rewriter)));
}

#[test]
fn it_can_be_removed_but_is_not_pure() {
    let mut ir = new_ir();
    let (_, ref mut rewriter) = start(&mut ir);
    let kinds = [AddressSpace::Local, AddressSpace::Shared, AddressSpace::Global(0)].map(|space| (space, None));
    for (space, initializer) in kinds.into_iter().chain([(AddressSpace::Local, Some("1 : i32"))]) {
        let variable = declare(rewriter, "i32", space, initializer);
        assert!(variable.is_trivially_dead(rewriter));
        assert!(!variable.is_effect_free(rewriter) && !variable.is_speculatable(rewriter));
        let writes = variable.effects(rewriter).unwrap().iter().any(|effect| effect.kind() == EffectKind::Write);
        assert_eq!(writes, initializer.is_some());
    }
}

#[test]
fn another_of_its_kind_can_be_built_detached() {
    let mut ir = new_ir();
    let (_, ref mut rewriter) = start(&mut ir);
    let variable = declare(rewriter, "i32", AddressSpace::Local, None);
    let ty = rewriter.parse_type("!memory.ptr<f32, shared>").unwrap();
    let other = rewriter.create_detached(OpState::of(rewriter, variable).result_types([ty]));
    let other = other.cast::<DeclareVariableOp>(rewriter).unwrap();
    assert_eq!((other.block(rewriter), other.address_space(rewriter)), (None, AddressSpace::Shared));
}

#[test]
fn only_a_local_is_promoted_and_it_starts_as_its_initializer_or_poison() {
    let mut ir = new_ir();
    let (_, ref mut rewriter) = start(&mut ir);
    for initializer in [None, Some("[1 : i8]")] {
        let variable = declare(rewriter, "!memory.struct<i8>", AddressSpace::Local, initializer);
        let expected = variable.initializer(rewriter).unwrap_or(PoisonAttr::new(rewriter).into());
        let allocation = variable.interface::<AnyPromotableAllocation>(rewriter).unwrap();
        let slot = allocation.promotable_slots(rewriter)[0];
        assert_eq!(allocation.initial_value(rewriter, slot).constant(rewriter), Some(expected));
        assert_eq!(allocation.release_promoted(rewriter, slot), None);
        assert!(!variable.is_live(rewriter));
    }
    for space in [AddressSpace::Shared, AddressSpace::Global(0)] {
        let variable = declare(rewriter, "!memory.struct<i8>", space, None);
        assert!(variable.promotable_slots(rewriter).is_empty() && variable.destructurable_slots(rewriter).is_empty());
    }
}

#[test]
fn a_part_keeps_its_initializer_and_alignment() {
    let mut ir = new_ir();
    let (_, ref mut rewriter) = start(&mut ir);
    let variable =
        declare(rewriter, "!memory.array<3 x i16>", AddressSpace::Local, Some("[0 : i16, 1 : i16, 2 : i16]"));
    let (layout, slot) = (DataLayout::default(), variable.destructurable_slots(rewriter)[0]);
    for (index, alignment) in (0..).zip([16, 2, 4]) {
        let part = variable.allocate_part(rewriter, &layout, slot, index);
        let made = part.pointer().defined_by::<DeclareVariableOp>(rewriter).unwrap();
        assert_eq!(made.alignment(rewriter), alignment);
        assert_eq!(made.initializer(rewriter), Some(IntegerAttr::from_i64(rewriter, part.ty(), index as i64).into()));
    }
}

#[test]
fn types_are_laid_out_as_in_c() {
    let (ir, layout) = (new_ir(), DataLayout::default());
    let [byte, word] = [8, 32].map(|width| Type::from(IntegerType::signless(&ir, width)));
    let padded = StructType::new(&ir, [byte, word, byte]);
    assert_eq!(padded.field_offsets(&ir, &layout), Some(vec![0, 4, 8]));
    assert_eq!(layout.size(&ir, ArrayType::new(&ir, padded, Some(2))), Some(24));
    assert_eq!(layout.size(&ir, ArrayType::new(&ir, padded, None)), None);
}

#[test]
fn a_heavily_shared_initializer_is_checked_in_linear_time() {
    let mut ir = new_ir();
    let (module, ref mut rewriter) = start(&mut ir);
    let mut ty = Type::from(IntegerType::signless(rewriter, 8));
    let mut value = Attribute::from(IntegerAttr::from_i64(rewriter, ty, 1));
    for _ in 0..60 {
        ty = StructType::new(rewriter, [ty, ty]).into();
        value = stratir::builtin::ArrayAttr::new(rewriter, [value, value]).into();
    }
    rewriter.create(DeclareVariableOp::of(rewriter, ty, AddressSpace::Local, 1).initializer(value));
    module.verify(rewriter).unwrap();
}
