//! A dialect with its own aggregate, variable and loop gets `sroa` and `mem2reg` by implementing interfaces alone. One
//! with its own collective op gets the uniformity analysis.
#![cfg(all(feature = "func", feature = "scf"))]

use std::collections::BTreeMap;
use std::ops::Range;

use stratir::analysis::DataLayout;
use stratir::builtin::ArrayAttr;
use stratir::pass::PassManager;
use stratir::prelude::*;
use stratir::transforms::{Mem2Reg, Sroa};
use stratir_dialects::arith::ConstantOp;
use stratir_dialects::func::Func;
use stratir_dialects::scf::Scf;

struct Toy;

impl Dialect for Toy {
    const NAME: &str = "toy";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [RecordType, RefType, VariableOp, ElementOp, LoadOp, StoreOp, RepeatOp, NextOp]);
    }
}

/// A sequence of values of any types.
#[ty("toy.record", implements(DestructurableType))]
pub struct RecordType {
    /// The type of each.
    fields: Vec<Type>,
}

impl DestructurableType for RecordType {
    fn part_count(self, context: &Context) -> Option<u64> {
        Some(self.fields(context).len() as u64)
    }

    fn part_type(self, context: &Context, index: u64) -> Option<Type> {
        self.fields(context).get(index as usize).copied()
    }
}

/// The address of a value.
#[ty("toy.ref")]
pub struct RefType {
    /// The value's type.
    target: Type,
}

fn slot_of(pointer: Value, ir: &Ir) -> Slot {
    Slot::new(pointer, pointer.ty(ir).cast::<RefType>(ir).expect("a reference").target(ir))
}

/// Makes a variable.
#[op(
    "toy.variable",
    implements(PromotableAllocation, DestructurableAllocation),
    format = "$initial attr-dict `->` qualified(type($address))"
)]
pub struct VariableOp {
    /// What it holds at first: a number, or an array with an entry for each field.
    initial: Property<Attribute>,
    /// Where it is.
    address: OpResult<RefType>,
}

impl VariableOp {
    fn slots(self, ir: &Ir, of_records: bool) -> Vec<Slot> {
        let slot = slot_of(self.address(ir), ir);
        if slot.ty().is::<RecordType>(ir) == of_records { vec![slot] } else { Vec::new() }
    }
}

impl PromotableAllocation for VariableOp {
    fn promotable_slots(self, ir: &Ir) -> Vec<Slot> {
        self.slots(ir, false)
    }

    fn initial_value(self, rewriter: &mut Rewriter<'_>, _: Slot) -> Value {
        rewriter.create(ConstantOp::build(self.initial(rewriter))).result(rewriter)
    }
}

impl DestructurableAllocation for VariableOp {
    fn destructurable_slots(self, ir: &Ir) -> Vec<Slot> {
        self.slots(ir, true)
    }

    fn allocate_part(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, slot: Slot, index: u64) -> Slot {
        let ty = slot.ty().cast::<RecordType>(rewriter).unwrap().fields(rewriter)[index as usize];
        let initial = self.initial(rewriter).cast::<ArrayAttr>(rewriter).unwrap().items(rewriter)[index as usize];
        let part = rewriter.create(Self::build(initial, RefType::new(rewriter, ty)));
        Slot::new(part.address(rewriter), ty)
    }
}

/// The address of a record's field.
#[op(
    "toy.element",
    traits(Pure),
    implements(DestructurableAccess),
    format = "$base `[` $index `]` attr-dict `:` functional-type($base, $address)"
)]
pub struct ElementOp {
    /// Where the record is.
    base: Operand<RefType>,
    /// Which field.
    index: Property<i64>,
    /// Where the field is.
    address: OpResult<RefType>,
}

impl DestructurableAccess for ElementOp {
    fn parts_used(self, ir: &Ir, _: &DataLayout, _: Slot, derived: &mut Vec<Confined>) -> Option<Vec<u64>> {
        derived.push(self.confined(ir));
        Some(vec![self.index(ir) as u64])
    }

    fn stays_within(self, ir: &Ir, _: &DataLayout, _: Confined, derived: &mut Vec<Confined>) -> bool {
        derived.push(self.confined(ir));
        true
    }

    fn rewire(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, parts: &BTreeMap<u64, Slot>) {
        rewriter.replace(self, [parts[&(self.index(rewriter) as u64)].pointer()]);
    }
}

impl ElementOp {
    fn confined(self, ir: &Ir) -> Confined {
        Confined::new(self.address(ir), slot_of(self.address(ir), ir).ty(), 0)
    }
}

/// Reads a number.
#[op(
    "toy.load",
    implements(PromotableAccess, DestructurableAccess),
    format = "$address attr-dict `:` functional-type($address, $value)"
)]
pub struct LoadOp {
    /// Where it is.
    address: Operand<RefType>,
    /// The number.
    value: OpResult<AnyInteger>,
}

impl PromotableAccess for LoadOp {
    fn slot_use(self, _: &Ir, _: &DataLayout, _: Slot) -> Option<SlotUse> {
        Some(SlotUse::Read)
    }

    fn promote(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, current: Option<Value>) -> Option<Value> {
        rewriter.replace(self, current);
        None
    }
}

/// Writes a number.
#[op(
    "toy.store",
    implements(PromotableAccess, DestructurableAccess),
    format = "$value `,` $address attr-dict `:` type($value) `,` qualified(type($address))"
)]
pub struct StoreOp {
    /// The number.
    value: Operand<AnyInteger>,
    /// Where it goes.
    address: Operand<RefType>,
}

impl PromotableAccess for StoreOp {
    fn slot_use(self, _: &Ir, _: &DataLayout, _: Slot) -> Option<SlotUse> {
        Some(SlotUse::Write)
    }

    fn promote(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, _: Option<Value>) -> Option<Value> {
        let value = self.value(rewriter);
        rewriter.erase(self);
        Some(value)
    }
}

macro_rules! accesses_one_number {
    ($($op:ty),*) => {$(
        impl DestructurableAccess for $op {
            fn parts_used(self, _: &Ir, _: &DataLayout, _: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
                None
            }

            fn stays_within(self, _: &Ir, _: &DataLayout, _: Confined, _: &mut Vec<Confined>) -> bool {
                true
            }

            fn rewire(self, _: &mut Rewriter<'_>, _: &DataLayout, _: Slot, _: &BTreeMap<u64, Slot>) {
                unreachable!("it uses no parts");
            }
        }
    )*};
}

accesses_one_number!(LoadOp, StoreOp);

/// Runs its body a number of times.
#[op(
    "toy.repeat",
    implements(RegionBranch, CarriesValues),
    format = "$count (`with` $inits^ `:` type($inits))? (`->` type($outputs)^)? $body attr-dict"
)]
pub struct RepeatOp {
    /// How many times.
    count: Operand<I32>,
    /// The arguments of the first trip.
    inits: Vec<Operand>,
    /// What the last trip passes on.
    outputs: Vec<OpResult>,
    /// One trip.
    body: Region,
}

impl RegionBranch for RepeatOp {
    fn targets(self, _: &FoldContext<'_>, _: Flow) -> Vec<Flow> {
        vec![Flow::Region(0), Flow::Parent]
    }

    fn entry_operands(self, ir: &Ir) -> Range<usize> {
        1..self.operands(ir).len()
    }
}

impl CarriesValues for RepeatOp {}

/// Ends a trip.
#[op("toy.next", traits(Pure, ReturnLike), format = "attr-dict ($values^ `:` type($values))?")]
pub struct NextOp {
    /// The arguments of the next trip.
    values: Vec<Operand>,
}

const PROGRAM: &str = "
!pair = !toy.record<i32, i32>
!state = !toy.record<i8, !pair>
func.func @f(%n: i32, %c: i1) -> (i32, i32, i8) {
  %v = toy.variable [7 : i8, [1 : i32, 2 : i32]] -> !toy.ref<!state>
  %tag = toy.element %v[0] : (!toy.ref<!state>) -> !toy.ref<i8>
  %pair = toy.element %v[1] : (!toy.ref<!state>) -> !toy.ref<!pair>
  %a = toy.element %pair[0] : (!toy.ref<!pair>) -> !toy.ref<i32>
  %b = toy.element %pair[1] : (!toy.ref<!pair>) -> !toy.ref<i32>
  toy.repeat %n {
    %old = toy.load %a : (!toy.ref<i32>) -> i32
    toy.repeat %old {
      scf.if %c {
        %x = toy.load %b : (!toy.ref<i32>) -> i32
        %sum = arith.addi %x, %old : i32
        toy.store %sum, %b : i32, !toy.ref<i32>
      }
      toy.next
    }
    %product = arith.muli %old, %n : i32
    toy.store %product, %a : i32, !toy.ref<i32>
    toy.next
  }
  %0 = toy.load %a : (!toy.ref<i32>) -> i32
  %1 = toy.load %b : (!toy.ref<i32>) -> i32
  %2 = toy.load %tag : (!toy.ref<i8>) -> i8
  return %0, %1, %2 : i32, i32, i8
}";

const PROMOTED: &str = "
module {
  func.func @f(%arg0: i32, %arg1: i1) -> (i32, i32, i8) {
    %c7_i8 = arith.constant 7 : i8
    %c1_i32 = arith.constant 1 : i32
    %c2_i32 = arith.constant 2 : i32
    %0:2 = toy.repeat %arg0 with %c1_i32, %c2_i32 : i32, i32 -> i32, i32 {
    ^bb0(%arg2: i32, %arg3: i32):
      %1 = toy.repeat %arg2 with %arg3 : i32 -> i32 {
      ^bb0(%arg4: i32):
        %3 = scf.if %arg1 -> (i32) {
          %4 = arith.addi %arg4, %arg2 : i32
          scf.yield %4 : i32
        } else {
          scf.yield %arg4 : i32
        }
        toy.next %3 : i32
      }
      %2 = arith.muli %arg2, %arg0 : i32
      toy.next %2, %1 : i32, i32
    }
    return %0#0, %0#1, %c7_i8 : i32, i32, i8
  }
}";

fn promote(program: &str) -> String {
    let mut context = Context::new();
    context.register::<Toy>().register::<Func>().register::<Scf>();
    let mut ir = Ir::new(context);
    let module = ir.parse(program).unwrap();
    PassManager::new("builtin.module").add(Sroa::new()).add(Mem2Reg::new()).run(&mut ir, module).unwrap();
    module.display(&ir).to_string()
}

#[test]
fn a_nested_record_becomes_values_that_the_loops_carry() {
    let promoted = promote(PROGRAM);
    assert!(promoted.trim() == PROMOTED.trim(), "{promoted}");
}

#[test]
fn a_variable_whose_address_escapes_stays() {
    let escape = "func.call @g(%b) : (!toy.ref<i32>) -> ()\n  return";
    let promoted = promote(&(PROGRAM.replace("return", escape) + "\nfunc.func private @g(!toy.ref<i32>)"));
    assert!(promoted.contains("toy.variable") && promoted.contains("toy.store"), "{promoted}");
}

struct Lanes;

impl Dialect for Lanes {
    const NAME: &str = "lanes";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [IdOp, AnyOp]);
    }
}

/// Whether this is the first lane. With no operands and no interface, it is not uniform.
#[op("lanes.is_first", traits(Pure), format = "attr-dict")]
pub struct IdOp {
    result: OpResult<I1>,
}

/// Whether the input is true in any of the lanes that are here together.
#[op("lanes.any", traits(Pure, Convergent), implements(UniformOpInterface, Collective), format = "$input attr-dict")]
pub struct AnyOp {
    input: Operand<I1>,
    result: OpResult<I1>,
}

impl UniformOpInterface for AnyOp {
    fn uniformity(self, _: &Ir, _: Value) -> Uniformity {
        Uniformity::Subgroup
    }

    fn depends_on(self, _: &Ir, _: Value, _: usize) -> bool {
        false
    }
}

impl Collective for AnyOp {
    fn scope(self, _: &Ir) -> Uniformity {
        Uniformity::Subgroup
    }
}

#[test]
fn a_pure_convergent_op_stays_where_it_is_and_is_checked() {
    let mut context = Context::new();
    context.register::<Lanes>().register::<Func>().register::<Scf>();
    let mut ir = Ir::new(context);
    let text = "func.func private @use(i1)
        func.func @f(%n: index) {
          %zero = arith.constant 0 : index
          %one = arith.constant 1 : index
          %first = lanes.is_first
          %together = lanes.any %first
          scf.if %together {
            %again = lanes.any %first
            func.call @use(%again) : (i1) -> ()
          }
          scf.for %i = %zero to %n step %one {
            %apart = lanes.any %first
            func.call @use(%apart) : (i1) -> ()
          }
          return
        }";
    let module = ir.parse(text).unwrap();
    stratir::transforms::optimize(&mut ir, module).unwrap();
    let parents: Vec<_> = module.walk_of::<AnyOp>(&ir).map(|op| op.parent_op(&ir).unwrap().name(&ir)).collect();
    assert_eq!(parents, ["func.func", "scf.if", "scf.for"]);
    let analysis = stratir::analysis::UniformityAnalysis::new(&ir, module);
    let lines: Vec<_> = analysis.barrier_errors(&ir).map(|error| error.place().unwrap().1).collect();
    assert_eq!(lines, [12]);
}
