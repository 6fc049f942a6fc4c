//! `llvm::ConstantOp`, through the public API.
#![cfg(feature = "llvm")]

use stratir::builtin::{ArrayAttr, DenseElementsAttr, FloatAttr, FloatType, IndexType, IntegerAttr, IntegerType};
use stratir::builtin::{ModuleOp, RankedTensorType, SymbolRefAttr, VectorType};
use stratir::num::{Float, FloatFormat, Int};
use stratir::pass::PassManager;
use stratir::prelude::*;
use stratir_dialects::llvm::{AggregateAttr, ArrayType, BytesAttr, ConstantKind, ConstantOp, ExpandConstants, Llvm};
use stratir_dialects::llvm::{
    OrOp, PointerType, PoisonAttr, SplatAttr, StructType, SymbolAddrAttr, UndefAttr, ZeroAttr,
};

fn new_ir() -> Ir {
    let mut context = Context::new();
    context.register::<Llvm>();
    Ir::new(context)
}

/// A module with the global `@g`, and a rewriter at its end.
fn start(ir: &mut Ir) -> (ModuleOp, Rewriter<'_>) {
    let module = ir.parse("llvm.mlir.global @g() : i32").unwrap();
    let mut rewriter = Rewriter::new(ir);
    let end = InsertPoint::End(module.body(&rewriter));
    rewriter.set_insertion_point(end);
    (module, rewriter)
}

fn int_type(context: &Context, width: u32) -> Type {
    IntegerType::signless(context, width).into()
}

fn int(context: &Context, width: u32, value: i64) -> Attribute {
    IntegerAttr::from_i64(context, int_type(context, width), value).into()
}

fn address(context: &Context, name: &str, space: u32) -> SymbolAddrAttr {
    SymbolAddrAttr::new(context, PointerType::new(context, space), SymbolRefAttr::flat(context, name))
}

fn aggregate(context: &Context, ty: impl Into<Type>, items: &[Attribute]) -> Result<AggregateAttr, String> {
    AggregateAttr::try_new(context, ty.into(), ArrayAttr::new(context, items.iter().copied()))
}

/// The struct of these values.
fn structure(context: &Context, items: &[Attribute]) -> Attribute {
    let fields = items.iter().map(|&item| ConstantOp::type_of(context, item).unwrap());
    aggregate(context, StructType::literal(context, fields, false), items).unwrap().into()
}

fn create(rewriter: &mut Rewriter<'_>, value: impl Into<Attribute>) -> ConstantOp {
    let builder = ConstantOp::of(rewriter, value).unwrap();
    rewriter.create(builder)
}

#[test]
fn has_no_operands_no_effects_and_one_result() {
    let mut ir = new_ir();
    let (_, mut rewriter) = start(&mut ir);
    let seven = int(&rewriter, 32, 7);
    let op = create(&mut rewriter, seven);
    assert_eq!((op.operands(&ir).len(), op.results(&ir).len()), (0, 1));
    assert!(op.is_effect_free(&ir) && op.is_speculatable(&ir) && op.is_trivially_dead(&ir));
    assert!(op.has_trait::<ConstantLike>(&ir));
    assert_eq!(op.res(&ir).constant(&ir), Some(seven));
}

#[test]
fn is_given_its_type_and_folds_to_a_value_of_that_type() {
    let mut ir = new_ir();
    let (module, mut rewriter) = start(&mut ir);
    let (one, i64) = (IntegerAttr::from_i64(&rewriter, IndexType::new(&rewriter), 1), int_type(&rewriter, 64));
    let op = rewriter.create(ConstantOp::build(one, i64));
    module.verify(&ir).unwrap();
    assert_eq!(op.display(&ir).to_string(), "%0 = llvm.mlir.constant(1 : index) : i64");
    assert_eq!(op.res(&ir).constant(&ir), Some(int(&ir, 64, 1)));
}

#[test]
fn folds_to_what_llvm_makes_of_a_value_of_another_type() {
    for (text, folded) in [
        ("(true) : i8", "1 : i8"),
        ("(255 : ui8) : i32", "255 : i32"),
        ("(255 : i8) : i32", "-1 : i32"),
        ("(257) : i8", "1 : i8"),
        ("(1.0 : f32) : i32", "1065353216 : i32"),
        ("(dense<[1, -1]> : tensor<2xi8>) : vector<2xi32>", "dense<[1, -1]> : vector<2xi32>"),
        ("(dense<3> : vector<2xindex>) : vector<[4]xi64>", "dense<3> : vector<[4]xi64>"),
    ] {
        let mut ir = new_ir();
        let module = ir.parse(&format!("%0 = llvm.mlir.constant{text}")).unwrap();
        let op = module.walk_of::<ConstantOp>(&ir).next().unwrap();
        assert_eq!(op.res(&ir).constant(&ir).unwrap().display(&ir).to_string(), folded);
    }
}

#[test]
fn takes_its_type_from_a_typed_value() {
    let ir = new_ir();
    let type_of = |value: Attribute| ConstantOp::type_of(&ir, value).map(|ty| ty.display(&ir).to_string());
    let splat = |ty: Type| DenseElementsAttr::splat(&ir, ty, int(&ir, 8, 1)).unwrap().into();
    let i8 = int_type(&ir, 8);
    assert_eq!(type_of(int(&ir, 300, 1)).unwrap(), "i300");
    assert_eq!(type_of(BytesAttr::new(&ir, b"a\0\xff").into()).unwrap(), "!llvm.array<3 x i8>");
    assert_eq!(type_of(splat(VectorType::fixed(&ir, &[2, 3], i8).into())).unwrap(), "!llvm.array<2 x vector<3xi8>>");
    let tensor = RankedTensorType::new(&ir, [2, 3], i8, None);
    assert_eq!(type_of(splat(tensor.into())).unwrap(), "!llvm.array<2 x array<3 x i8>>");
    assert_eq!(type_of(address(&ir, "g", 3).into()).unwrap(), "!llvm.ptr<3>");
    assert_eq!(type_of(IntegerAttr::from_i64(&ir, IndexType::new(&ir), 1).into()), None);
    assert!(ConstantOp::of(&ir, ArrayAttr::new(&ir, [])).is_none());
}

#[test]
fn its_value_is_read_and_replaced() {
    let mut ir = new_ir();
    let (module, mut rewriter) = start(&mut ir);
    let (one, two, text) = (int(&rewriter, 32, 1), int(&rewriter, 32, 2), BytesAttr::new(&rewriter, "two"));
    let op = create(&mut rewriter, one);
    assert_eq!(op.value(&rewriter), one);
    op.set_value(&mut rewriter, two);
    assert_eq!(op.value(&rewriter), two);
    module.verify(&rewriter).unwrap();
    op.set_value(&mut rewriter, text.into());
    assert!(module.verify(&ir).unwrap_err().message().contains("!llvm.array<3 x i8>"));
}

#[test]
fn holds_six_kinds_of_value() {
    let mut ir = new_ir();
    let (module, mut rewriter) = start(&mut ir);
    let context: &Context = &rewriter;
    let wide = IntegerAttr::new(context, int_type(context, 1000), Int::signed_min(1000));
    let half = FloatAttr::new(context, Float::one(FloatFormat::F16));
    let (bytes, pointer) = (BytesAttr::new(context, b"\0\xff"), address(context, "g", 0));
    let scalable = |element: Type| VectorType::new(context, [4], [true], element);
    let numbers = DenseElementsAttr::splat(context, scalable(FloatType::new(context, FloatFormat::F16).into()), half);
    let pointers = SplatAttr::new(context, scalable(pointer.ty(context)), pointer);
    let pair = VectorType::fixed(context, &[2], int_type(context, 8));
    let dense = DenseElementsAttr::from_bytes(context, pair, vec![1, 2]).unwrap().into();
    let nested = structure(context, &[wide.into(), structure(context, &[bytes.into(), pointer.into(), dense])]);
    let cases: [(Attribute, _); 8] = [
        (wide.into(), ConstantKind::Integer(wide)),
        (half.into(), ConstantKind::Float(half)),
        (dense, ConstantKind::Aggregate(dense)),
        (nested, ConstantKind::Aggregate(nested)),
        (numbers.unwrap().into(), ConstantKind::Splat(half.into())),
        (pointers.into(), ConstantKind::Splat(pointer.into())),
        (bytes.into(), ConstantKind::Bytes(bytes)),
        (pointer.into(), ConstantKind::SymbolAddr(pointer)),
    ];
    for (value, kind) in cases {
        assert_eq!(create(&mut rewriter, value).value_kind(&rewriter), kind);
    }
    module.verify(&ir).unwrap();
    assert_eq!(ConstantKind::of(&ir, ZeroAttr::new(&ir)), None);
    let text = module.display(&ir).to_string();
    assert_eq!(ir.parse(&text).unwrap().display(&ir).to_string(), text);
}

#[test]
fn counts_and_types_are_checked_when_an_aggregate_is_made() {
    let ir = new_ir();
    let (pair, one) = (ArrayType::new(&ir, int_type(&ir, 32), 2), int(&ir, 32, 1));
    assert!(aggregate(&ir, pair, &[one, UndefAttr::new(&ir).into()]).is_ok());
    assert!(aggregate(&ir, pair, &[one]).unwrap_err().contains("has 2 elements, not 1"));
    assert!(aggregate(&ir, pair, &[one, int(&ir, 64, 1)]).unwrap_err().contains("element #1"));
    assert!(aggregate(&ir, int_type(&ir, 32), &[one]).is_err());
    assert!(aggregate(&ir, StructType::identified(&ir, "no body"), &[]).is_err());
    assert!(SplatAttr::try_new(&ir, pair, one).is_err());
    assert!(SymbolAddrAttr::try_new(&ir, pair, SymbolRefAttr::flat(&ir, "g")).is_err());
}

#[test]
fn symbols_are_checked_at_any_depth() {
    for (name, space, problem) in [("missing", 0, "is not defined"), ("g", 1, "is in address space 0")] {
        let mut ir = new_ir();
        let (module, mut rewriter) = start(&mut ir);
        let deep = (0..5).fold(address(&rewriter, name, space).into(), |inner, _| structure(&rewriter, &[inner]));
        create(&mut rewriter, deep);
        assert!(module.verify(&ir).unwrap_err().message().contains(problem));
    }
}

#[test]
fn a_deep_and_shared_aggregate_is_checked_and_expanded_once_for_each_part() {
    const DEPTH: usize = 3000;
    let mut ir = new_ir();
    let (module, mut rewriter) = start(&mut ir);
    let value = (0..DEPTH).fold(address(&rewriter, "g", 0).into(), |inner, _| structure(&rewriter, &[inner, inner]));
    create(&mut rewriter, value);
    module.verify(&ir).unwrap();
    PassManager::new("builtin.module").add(ExpandConstants::new()).run(&mut ir, module).unwrap();
    assert_eq!(module.walk_of::<ConstantOp>(&ir).count(), 0);
    assert_eq!(module.body(&ir).ops(&ir).count(), 2 + 3 * DEPTH);
}

#[test]
fn a_fold_is_asked_for_and_then_applied() {
    let mut ir = new_ir();
    let text = "llvm.func @f(%a: i32) -> i32 {
        %four = llvm.mlir.constant(4 : i32) : i32
        %both = llvm.or %a, %four : i32
        llvm.return %both : i32
    }";
    let module = ir.parse(text).unwrap();
    let (or, before) = (module.walk_of::<OrOp>(&ir).next().unwrap(), module.display(&ir).to_string());
    let (argument, one) = (or.operand(&ir, 0), int(&ir, 32, 1));
    assert!(FoldContext::new(&ir).fold(or).is_none());
    let folded = FoldContext::assuming(&ir, &|value| (value == argument).then_some(one)).fold(or).unwrap();
    assert_eq!(folded.results().unwrap(), [FoldResult::Constant(int(&ir, 32, 5))]);
    assert_eq!(module.display(&ir).to_string(), before);

    let mut rewriter = Rewriter::new(&mut ir);
    let constant = create(rewriter.before(or), one).res(&rewriter);
    rewriter.replace_all_uses(argument, constant);
    assert!(rewriter.fold(or));
    assert!(!or.is_live(&ir));
    assert!(module.display(&ir).to_string().contains("%2 = llvm.mlir.constant(5 : i32) : i32\n    llvm.return %2"));
}

#[test]
fn the_dialect_materializes_each_constant_that_its_ops_fold_to() {
    let mut ir = new_ir();
    let (module, mut rewriter) = start(&mut ir);
    let (llvm, i32) = (rewriter.dialect("llvm").unwrap(), int_type(&rewriter, 32));
    let (pointer, symbol) = (PointerType::new(&rewriter, 0).into(), SymbolRefAttr::flat(&rewriter, "g").into());
    for (value, ty, name) in [
        (int(&rewriter, 32, 1), i32, Some("llvm.mlir.constant")),
        (address(&rewriter, "g", 0).into(), pointer, Some("llvm.mlir.constant")),
        (UndefAttr::new(&rewriter).into(), i32, Some("llvm.mlir.undef")),
        (PoisonAttr::new(&rewriter).into(), i32, Some("llvm.mlir.poison")),
        (ZeroAttr::new(&rewriter).into(), pointer, Some("llvm.mlir.zero")),
        (symbol, pointer, Some("llvm.mlir.addressof")),
        (symbol, i32, None),
        (int(&rewriter, 64, 1), i32, None),
    ] {
        let made = rewriter.materialize_constant(llvm, value, ty);
        assert_eq!(made.map(|made| made.defining_op(&rewriter).unwrap().name(&rewriter)), name);
        assert!(made.is_none_or(|made| made.constant(&rewriter) == Some(value)));
    }
    module.verify(&ir).unwrap();
}

#[test]
fn a_scalar_index_leaves_the_address_a_vector() {
    use stratir_dialects::llvm::{GepOp, ZeroOp};

    let mut ir = new_ir();
    let (_, mut rewriter) = start(&mut ir);
    let (scalar, pointer) = (int_type(&rewriter, 64), Type::from(PointerType::new(&rewriter, 0)));
    let [lanes, pointers] = [scalar, pointer].map(|ty| Type::from(VectorType::fixed(&rewriter, &[2], ty)));
    let array = ArrayType::new(&rewriter, scalar, 4);
    for types in [[pointers, scalar, scalar], [pointer, scalar, lanes]] {
        let [base, first, second] = types.map(|ty| rewriter.create(ZeroOp::build(ty)).res(&rewriter));
        let address = rewriter.create(GepOp::with_indices(&rewriter, base, array, [first, second]));
        assert_eq!(address.result(&rewriter).ty(&rewriter), pointers);
    }
}
