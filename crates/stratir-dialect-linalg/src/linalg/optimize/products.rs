//! Contractions and convolutions as calls of a kernel for products.
//!
//! With linear indices, each loop steps through each of the three buffers by a fixed stride. The kernel takes a table of
//! the loops' sizes and strides, and itself finds the rows, columns and terms among them.

use hashbrown::HashMap;
use stratir::SymbolTable;
use stratir::affine::{AffineBinaryOp, AffineExprKind, AffineMap};
use stratir::analysis::DataLayout;
use stratir::builtin::{ArrayAttr, DYNAMIC, DenseElementsAttr, DictionaryAttr, FloatAttr, IndexType, IntegerType};
use stratir::builtin::{MemRefType, NamedAttribute, RankedTensorType, StringAttr, UnitAttr};
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddFOp, MulFOp};
use stratir_dialect_std::func::{CallOp, FuncOp};
use stratir_dialect_std::memref::{self, ExtractStridedMetadataOp, Mixed, Strides};
use stratir_dialect_std::scf::IfOp;
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};

use super::as_tensor_nest;
use super::payloads::accumulations;
use super::views::{Filling, is_one_to_one};
use crate::linalg::structured::{input_count, is_memref, shape_of};
use crate::linalg::{loop_sizes, static_loop_sizes, verify_structured};

/// On a product that was on tensors, whose destination is therefore in no input's buffer.
const APART: &str = "product_of_tensors";
/// With fewer multiplications than these, loops are faster than a call: for a matrix, and for a vector.
const LEAST_WORK: i64 = 1 << 11;
const LEAST_VECTOR_WORK: i64 = 1 << 16;
/// The same for the terms in each sum of a product with a vector.
const LEAST_VECTOR_TERMS: i64 = 32;
/// The bits in each number of the kernel's table.
const KERNEL_INDEX_WIDTH: u32 = 64;
/// Which of the two factors and the destination a loop indexes, for each kind of loop.
const ROWS: [bool; 3] = [true, false, true];
const COLUMNS: [bool; 3] = [false, true, true];
const TERMS: [bool; 3] = [true, true, false];
const BATCH: [bool; 3] = [true; 3];

/// What the kernel is told of the destination: it is added to, it counts as zeros, or it may overlap a factor.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Add,
    Overwrite,
    AddIfApart,
}

/// The operands that are the two factors and the destination, if an op only adds up their products.
fn operands_of(ir: &Ir, nest: AnyStructured) -> Option<[usize; 3]> {
    let (destination, [sum]) = (input_count(*nest, ir), *accumulations(ir, nest).as_array()?);
    let product = sum.cast::<AddFOp>(ir)?.operands(ir).find_map(|term| term.defined_by::<MulFOp>(ir))?;
    let operand = |factor| (0..destination).find(|&operand| nest.payload_argument(ir, operand) == Some(factor));
    let operands = [operand(product.lhs(ir))?, operand(product.rhs(ir))?, destination];
    let is_all = nest.payload(ir).ops(ir).nth(3).is_none() && destination + 1 == nest.operands(ir).len();
    let are_arrays =
        operands.iter().all(|&operand| Either::<AnyTensor, AnyMemRef>::accepts(nest.operand(ir, operand).ty(ir), ir));
    (is_all && are_arrays && Either::<F32, F64>::accepts(product.result(ir).ty(ir), ir)).then_some(operands)
}

/// The kind of each loop of a sum of products, unless it has one iteration.
fn roles_of(ir: &Ir, nest: AnyStructured) -> Option<Vec<Option<[bool; 3]>>> {
    let (operands, maps) = (operands_of(ir, nest)?, nest.operand_maps(ir));
    let used = operands.map(|operand| maps[operand].value(ir).used_inputs());
    let role = |(at, size): (usize, i64)| (size != 1).then(|| used.each_ref().map(|used| used[at]));
    Some(static_loop_sizes(ir, nest).into_iter().enumerate().map(role).collect())
}

/// Whether an op is a sum of products with rows, columns or both, as against a dot product of each row with its like.
pub(super) fn is_product(ir: &Ir, nest: AnyStructured) -> bool {
    roles_of(ir, nest).is_some_and(|roles| {
        roles.contains(&Some(TERMS)) && (roles.contains(&Some(ROWS)) || roles.contains(&Some(COLUMNS)))
    })
}

fn is_worth_a_call(ir: &Ir, nest: AnyStructured) -> bool {
    let Some(roles) = roles_of(ir, nest).filter(|_| is_product(ir, nest)) else { return false };
    let (sizes, maps) = (static_loop_sizes(ir, nest), nest.operand_maps(ir));
    let count_of = |is_counted: &dyn Fn(Option<[bool; 3]>) -> bool| {
        let mut own = sizes.iter().zip(&roles).filter(|(_, role)| is_counted(**role)).map(|pair| *pair.0);
        own.try_fold(1, |count: i64, size| count.checked_mul(size).filter(|_| size != DYNAMIC))
    };
    let work = count_of(&|role| role != Some(BATCH));
    if roles.contains(&Some(ROWS)) && roles.contains(&Some(COLUMNS)) {
        return work.is_none_or(|work| work >= LEAST_WORK);
    }
    // Loops do better with short sums, with windows, and along a batch that lies innermost, as in a depthwise convolution.
    let terms = count_of(&|role| role == Some(TERMS));
    let mut indices = maps.iter().flat_map(|map| map.value(ir).results());
    let written = maps[maps.len() - 1].value(ir).results();
    let innermost = written.iter().rev().find_map(|index| roles[index.as_dim()? as usize]);
    indices.all(|index| index.as_dim().is_some() || index.as_constant().is_some())
        && innermost != Some(BATCH)
        && terms.is_none_or(|terms| terms >= LEAST_VECTOR_TERMS)
        && work.is_none_or(|work| work >= LEAST_VECTOR_WORK)
}

/// Notes, before bufferization, the products of tensors inside `root`, for [`call_product_kernels`].
pub fn mark_products(rewriter: &mut Rewriter<'_>, root: Op) {
    let ir: &Ir = rewriter;
    let nests = root.walk(ir).filter_map(|op| as_tensor_nest(ir, op));
    for nest in nests.filter(|&nest| is_product(ir, nest)).collect::<Vec<_>>() {
        rewriter.set_attribute(nest, APART, UnitAttr::new(rewriter));
    }
}

/// Replaces the large products of memrefs inside `root` by calls of `stratir.product.f32` and `stratir.product.f64`,
/// which the JIT provides. A call uses at most this many threads, or all for 0. An op that [`mark_products`] has not
/// noted stays, for when its memrefs overlap.
pub fn call_product_kernels(rewriter: &mut Rewriter<'_>, root: Op, threads: usize) {
    let mut tables = HashMap::new();
    for nest in root.walk(rewriter).filter_map(|op| op.interface::<AnyStructured>(rewriter)).collect::<Vec<_>>() {
        // A fill goes with the product after it.
        if !nest.is_live(rewriter) {
            continue;
        }
        let is_apart = nest.attribute(rewriter, APART).is_some();
        if is_apart {
            rewriter.remove_attribute(nest, APART);
        }
        let ir: &Ir = rewriter;
        let operands = operands_of(ir, nest).filter(|&operands| is_strided(ir, nest, operands));
        let Some(operands) = operands.filter(|_| is_worth_a_call(ir, nest)) else { continue };
        let zeroing = zeroing_before(ir, nest).filter(|_| is_apart);
        let mode = if !is_apart { Mode::AddIfApart } else { zeroing.map_or(Mode::Add, |_| Mode::Overwrite) };
        let is_left = call_kernel(rewriter.before(nest), nest, operands, [mode as usize, threads], &mut tables);
        if is_apart {
            zeroing.into_iter().chain([*nest]).for_each(|op| rewriter.erase(op));
        } else {
            let choice = IfOp::create(rewriter, is_left, |_| Vec::new(), |_| Vec::new());
            rewriter.move_op(*nest, InsertPoint::Start(choice.then_block(rewriter)));
        }
    }
}

/// The op just before a product that fills its destination with zeros, if the product then writes all of that.
fn zeroing_before(ir: &Ir, nest: AnyStructured) -> Option<Op> {
    let (fill, destination) = (nest.previous(ir)?.interface::<AnyStructured>(ir)?, nest.operands(ir).next_back()?);
    let Filling::Scalar(value) = Filling::written_by(ir, fill)? else { return None };
    let is_zero = value.constant(ir)?.cast::<FloatAttr>(ir)?.value(ir).to_f64().to_bits() == 0;
    let is_whole = is_one_to_one(nest.operand_maps(ir).last()?.value(ir).results(), shape_of(destination, ir));
    (is_zero && is_whole && fill.operands(ir).next_back() == Some(destination)).then_some(*fill)
}

fn is_linear(map: &AffineMap) -> bool {
    let mut is_linear = true;
    for index in map.results() {
        index.visit(&mut |part| {
            if let AffineExprKind::Binary(op, ..) = part.kind() {
                is_linear &= op == AffineBinaryOp::Add || op == AffineBinaryOp::Mul;
            }
        });
        is_linear &= index.is_pure_affine();
    }
    is_linear && (0..=map.dim_count() as usize).all(|counter| indices_at_unit(map, counter).is_some())
}

/// The indices where one counter is 1 and the others are 0. For a counter that there is not, all are 0.
fn indices_at_unit(map: &AffineMap, counter: usize) -> Option<Vec<i64>> {
    let point: Vec<_> = (0..map.dim_count() as usize).map(|each| (each == counter).into()).collect();
    map.evaluate(&point, &[]).filter(|indices| indices.iter().all(|&index| i32::try_from(index).is_ok()))
}

fn is_strided(ir: &Ir, nest: AnyStructured, operands: [usize; 3]) -> bool {
    if !operands.iter().all(|&at| is_memref(nest.operand(ir, at), ir)) || verify_structured(ir, *nest).is_err() {
        return false;
    }
    let maps = nest.operand_maps(ir);
    let is_plain = |operand: usize| {
        let ty = nest.operand(ir, operand).ty_as::<MemRefType>(ir);
        ty.memory_space(ir).is_none() && Strides::of(ir, ty).is_some() && is_linear(maps[operand].value(ir))
    };
    // No two rows or columns may be one element of the destination, and only a reduction may be taken in any order.
    let written = maps[operands[2]].value(ir);
    let is_written_apart =
        written.results().iter().all(|index| index.as_dim().is_some() || index.as_constant().is_some());
    let mut loops = nest.iterations(ir).into_iter().zip(written.used_inputs());
    let is_declared = loops.all(|(kind, is_written)| is_written == (kind == Iteration::Parallel));
    let is_on_device = nest.ancestors(ir).any(|op| op.dialect(ir).is_some() && op.dialect(ir) == ir.dialect("gpu"));
    operands.into_iter().all(is_plain)
        && is_written_apart
        && is_declared
        && !is_on_device
        && DataLayout::index_width_at(ir, *nest) == KERNEL_INDEX_WIDTH
        && SymbolTable::around(ir, nest).is_some()
}

/// The buffer that an operand lies in, where its first iteration's element is, and the stride of each loop.
fn walk_through(rewriter: &mut Rewriter<'_>, buffer: Value, map: &AffineMap) -> (Value, Mixed, Vec<Mixed>) {
    let layout = Strides::of(rewriter, buffer.ty_as(rewriter)).expect("it is strided");
    let parts = rewriter.create(ExtractStridedMetadataOp::build(buffer));
    let known =
        |number: i64, value: Value| if number == DYNAMIC { Mixed::Dynamic(value) } else { Mixed::Static(number) };
    let strides: Vec<_> =
        layout.strides().iter().zip(parts.strides(rewriter)).map(|(&number, value)| known(number, value)).collect();
    let (base, offset) = (parts.base_buffer(rewriter), known(layout.offset(), parts.offset(rewriter)));
    let mut distance = |start: Mixed, indices: Vec<i64>| {
        indices.into_iter().zip(&strides).fold(start, |sum, (index, &stride)| {
            let term = Mixed::Static(index).times(rewriter, stride);
            sum.plus(rewriter, term)
        })
    };
    let indices = |counter| indices_at_unit(map, counter).expect("it is linear");
    let origin = indices(usize::MAX);
    let step = |counter| indices(counter).into_iter().zip(&origin).map(|(index, origin)| index - origin).collect();
    let steps = (0..map.dim_count() as usize).map(|counter| distance(Mixed::Static(0), step(counter))).collect();
    (base, distance(offset, origin), steps)
}

/// The name of each constant table so far, by its module and its numbers.
type Tables = HashMap<(Op, Vec<i64>), StringAttr>;

/// Gives whether the kernel has left the product undone.
fn call_kernel(
    rewriter: &mut Rewriter<'_>,
    nest: AnyStructured,
    operands: [usize; 3],
    settings: [usize; 2],
    tables: &mut Tables,
) -> Value {
    let (maps, symbols) = (nest.operand_maps(rewriter), SymbolTable::around(rewriter, nest).expect("it was checked"));
    let maps = operands.map(|operand| maps[operand].value(rewriter).clone());
    let walks = [0, 1, 2].map(|at| walk_through(rewriter, nest.operand(rewriter, operands[at]), &maps[at]));
    let (sizes, iterations) = (loop_sizes(rewriter, nest), nest.iterations(rewriter));
    let mut entries = [settings[0], settings[1], sizes.len()].map(|number| Mixed::Static(number as i64)).to_vec();
    for (counter, size) in sizes.into_iter().enumerate() {
        entries.extend([size, Mixed::Static((iterations[counter] == Iteration::Reduction).into())]);
        entries.extend(walks.iter().map(|walk| walk.2[counter]));
    }
    let table = table_of(rewriter, *nest, symbols, &entries, tables);
    let mut arguments = vec![rewriter.create(ExtractStridedMetadataOp::build(table)).base_buffer(rewriter)];
    for (base, offset, _) in walks {
        arguments.extend([base, offset.value(rewriter)]);
    }
    let kernel = kernel_for(rewriter, symbols, &arguments);
    let call = CallOp::to(rewriter, kernel, arguments);
    rewriter.before(nest).create(call).result_at(rewriter, 0)
}

/// A memref that holds the entries.
fn table_of(
    rewriter: &mut Rewriter<'_>,
    user: Op,
    symbols: SymbolTable,
    entries: &[Mixed],
    tables: &mut Tables,
) -> Value {
    let (shape, index) = ([entries.len() as i64], Type::from(IndexType::new(rewriter)));
    let ty = MemRefType::try_new(rewriter, &shape, index, None, None).expect("it holds indices");
    let known = |entry: &Mixed| if let Mixed::Static(number) = *entry { Some(number) } else { None };
    let Some(numbers) = entries.iter().map(known).collect::<Option<Vec<_>>>() else {
        // On the stack of a loop's body, it would take more room in each trip.
        let scope = user.ancestors(rewriter).find(|op| op.interface::<AnyFunction>(rewriter).is_some());
        let entry = scope.and_then(|function| function.region_at(rewriter, 0).entry(rewriter));
        let point = entry.map_or(InsertPoint::Before(user), InsertPoint::Start);
        let table = rewriter.set_insertion_point(point).create(memref::AllocaOp::build(ty)).result_at(rewriter, 0);
        for (at, entry) in (0..).zip(entries) {
            let [at, entry] = [Mixed::Static(at), *entry].map(|number| number.value(rewriter.before(user)));
            rewriter.create(memref::StoreOp::build(entry, table, [at]));
        }
        return table;
    };
    let mut suffixes = tables.len()..;
    let name = *tables.entry((symbols.op(), numbers.clone())).or_insert_with(|| {
        let mut names = suffixes.by_ref().map(|suffix| StringAttr::new(rewriter, format!("__product_{suffix}")));
        let name = names.find(|&name| symbols.lookup(rewriter, name).is_none()).expect("the names are endless");
        let bytes = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let tensor = RankedTensorType::new(rewriter, shape.to_vec(), index, None);
        let elements = DenseElementsAttr::from_bytes(rewriter, tensor, bytes).expect("an index has eight bytes");
        let global = memref::GlobalOp::build(name, Type::from(ty)).sym_visibility(StringAttr::new(rewriter, "private"));
        at_top(rewriter, symbols).create(global.initial_value(Attribute::from(elements)).constant(true));
        name
    });
    rewriter.before(user).create(memref::GetGlobalOp::build(name, Type::from(ty))).result(rewriter)
}

fn at_top<'a, 'b>(rewriter: &'a mut Rewriter<'b>, symbols: SymbolTable) -> &'a mut Rewriter<'b> {
    let top = symbols.op().region_at(rewriter, 0).entry(rewriter).expect("a symbol table has a block");
    rewriter.set_insertion_point(InsertPoint::Start(top))
}

/// The declaration of the kernel that takes these arguments.
fn kernel_for(rewriter: &mut Rewriter<'_>, symbols: SymbolTable, arguments: &[Value]) -> FuncOp {
    let inputs: Vec<_> = arguments.iter().map(|argument| argument.ty(rewriter)).collect();
    let name = format!("stratir.product.{}", inputs[1].element_or_self(rewriter).display(rewriter));
    if let Some(kernel) = symbols.lookup(rewriter, StringAttr::new(rewriter, &name)).and_then(|op| op.cast(rewriter)) {
        return kernel;
    }
    let is_left = IntegerType::signless(rewriter, 1).into();
    let kernel = FuncOp::declare(at_top(rewriter, symbols), &name, &inputs, &[is_left]);
    let promises = ["llvm.nocapture", "llvm.nofree"]
        .map(|name| NamedAttribute::new(StringAttr::new(rewriter, name), UnitAttr::new(rewriter)));
    let of_input = |&ty: &Type| {
        Attribute::from(DictionaryAttr::new(
            rewriter,
            promises.into_iter().filter(|_| AnyMemRef::accepts(ty, rewriter)),
        ))
    };
    let attributes = ArrayAttr::new(rewriter, inputs.iter().map(of_input).collect::<Vec<_>>());
    rewriter.set_attribute(kernel, "arg_attrs", attributes);
    kernel
}
