//! Contractions and convolutions as calls of a kernel for matrix products.
//!
//! With linear indices, each loop steps through each of the three buffers by a fixed stride. So some loops are the rows,
//! columns and terms of a strided product, and the others go around it. A convolution needs no copy of its windows.

use stratir::SymbolTable;
use stratir::affine::{AffineBinaryOp, AffineExprKind, AffineMap};
use stratir::builtin::{ArrayAttr, DYNAMIC, DictionaryAttr, IndexType, MemRefType, NamedAttribute};
use stratir::builtin::{StridedLayoutAttr, StringAttr, UnitAttr};
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddFOp, MulFOp};
use stratir_dialect_std::func::{CallOp, FuncOp};
use stratir_dialect_std::memref::{ExtractStridedMetadataOp, Mixed, ReinterpretCastOp, Strides};
use stratir_dialect_std::scf::ForOp;
use stratir_dialect_std::support::Window;
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};

use super::as_tensor_nest;
use super::payloads::accumulations;
use crate::linalg::structured::input_count;
use crate::linalg::{loop_sizes, static_loop_sizes};

/// On a product that was on tensors, whose destination is therefore in no input's buffer.
const APART: &str = "product_of_tensors";
/// With fewer multiplications than this, a call costs more than it saves.
const LEAST_WORK: i64 = 1024;
/// Which of the two factors and the destination a loop indexes, if it is one of the rows, the columns or the terms.
const ROLES: [[bool; 3]; 3] = [[true, false, true], [false, true, true], [true, true, false]];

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

/// Whether an op is a sum of products with rows, columns or both, as against a dot product of each row with its like.
pub(super) fn is_product(ir: &Ir, nest: AnyStructured) -> bool {
    operands_of(ir, nest).is_some_and(|operands| {
        let (maps, sizes) = (nest.operand_maps(ir), static_loop_sizes(ir, nest));
        let used = operands.map(|operand| maps[operand].value(ir).used_inputs());
        let has =
            |role: [bool; 3]| (0..sizes.len()).any(|at| sizes[at] != 1 && used.each_ref().map(|used| used[at]) == role);
        has(ROLES[2]) && (has(ROLES[0]) || has(ROLES[1]))
    })
}

/// Notes, before bufferization, the ops inside `root` that [`call_product_kernels`] is to replace after it.
pub fn mark_products(rewriter: &mut Rewriter<'_>, root: Op) {
    let ir: &Ir = rewriter;
    let is_large = |nest| {
        let sizes = static_loop_sizes(ir, nest);
        sizes.contains(&DYNAMIC) || sizes.into_iter().fold(1, i64::saturating_mul) >= LEAST_WORK
    };
    let nests = root.walk(ir).filter_map(|op| as_tensor_nest(ir, op));
    for nest in nests.filter(|&nest| is_product(ir, nest) && is_large(nest)).collect::<Vec<_>>() {
        rewriter.set_attribute(nest, APART, UnitAttr::new(rewriter));
    }
}

/// Replaces the ops that [`mark_products`] has noted by calls of `stratir.product.f32` and `stratir.product.f64`, which
/// the JIT provides. A call uses at most this many threads, or all for 0.
pub fn call_product_kernels(rewriter: &mut Rewriter<'_>, root: Op, threads: usize) {
    let marked = root.walk(rewriter).filter_map(|op| op.interface::<AnyStructured>(rewriter));
    for nest in marked.filter(|nest| nest.attribute(rewriter, APART).is_some()).collect::<Vec<_>>() {
        rewriter.remove_attribute(nest, APART);
        if let Some(operands) = operands_of(rewriter, nest).filter(|&operands| is_strided(rewriter, nest, operands)) {
            call_kernel(rewriter.before(nest), nest, operands, threads);
            rewriter.erase(nest);
        }
    }
}

fn is_linear(map: &AffineMap) -> bool {
    let mut is_linear = true;
    for index in map.results() {
        index.visit(&mut |part| is_linear &= !matches!(part.kind(), AffineExprKind::Binary(op, ..) if op != AffineBinaryOp::Add && op != AffineBinaryOp::Mul));
    }
    is_linear && (0..=map.dim_count() as usize).all(|counter| indices_at_unit(map, counter).is_some())
}

/// The indices where one counter is 1 and the others are 0. For a counter that there is not, all are 0.
fn indices_at_unit(map: &AffineMap, counter: usize) -> Option<Vec<i64>> {
    let point: Vec<_> = (0..map.dim_count() as usize).map(|each| (each == counter).into()).collect();
    map.evaluate(&point, &[]).filter(|indices| indices.iter().all(|&index| i32::try_from(index).is_ok()))
}

fn is_strided(ir: &Ir, nest: AnyStructured, operands: [usize; 3]) -> bool {
    let maps = nest.operand_maps(ir);
    let is_plain = |operand: usize| {
        let ty = nest.operand(ir, operand).ty(ir).cast::<MemRefType>(ir);
        ty.is_some_and(|ty| ty.memory_space(ir).is_none() && Strides::of(ir, ty).is_some())
            && is_linear(maps[operand].value(ir))
    };
    // No two rows or columns may be one element of the destination, and only a reduction may be taken in any order.
    let written = maps[operands[2]].value(ir);
    let is_written_apart =
        written.results().iter().all(|index| index.as_dim().is_some() || index.as_constant().is_some());
    let mut loops = nest.iterations(ir).into_iter().zip(written.used_inputs());
    let is_declared = loops.all(|(kind, is_written)| is_written || kind == Iteration::Reduction);
    operands.into_iter().all(is_plain) && is_written_apart && is_declared && SymbolTable::around(ir, nest).is_some()
}

/// A loop, or several that step through memory as one.
#[derive(Clone, Copy)]
struct Axis {
    size: Mixed,
    /// In each of the three buffers.
    strides: [Mixed; 3],
    role: [bool; 3],
}

impl Axis {
    /// The two as one, if `self` goes on where all of `inner` ends.
    fn around(self, inner: Self) -> Option<Self> {
        let (Mixed::Static(outer_size), Mixed::Static(size)) = (self.size, inner.size) else { return None };
        let continues = |(outer, inner)| matches!((outer, inner), (Mixed::Static(outer), Mixed::Static(inner)) if inner.checked_mul(size) == Some(outer));
        let is_one = self.role == inner.role && self.strides.into_iter().zip(inner.strides).all(continues);
        is_one.then_some(Self { size: Mixed::Static(outer_size.checked_mul(size)?), ..inner })
    }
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

fn call_kernel(rewriter: &mut Rewriter<'_>, nest: AnyStructured, operands: [usize; 3], threads: usize) {
    let maps = nest.operand_maps(rewriter);
    let maps = operands.map(|operand| maps[operand].value(rewriter).clone());
    let walks = [0, 1, 2].map(|at| walk_through(rewriter, nest.operand(rewriter, operands[at]), &maps[at]));
    let (used, mut axes) = (maps.each_ref().map(AffineMap::used_inputs), Vec::<Axis>::new());
    for (counter, size) in
        loop_sizes(rewriter, nest).into_iter().enumerate().filter(|&(_, size)| size != Mixed::Static(1))
    {
        let mut axis = Axis {
            size,
            strides: walks.each_ref().map(|walk| walk.2[counter]),
            role: used.each_ref().map(|used| used[counter]),
        };
        while let Some((at, joined)) =
            axes.iter().enumerate().find_map(|(at, &other)| Some((at, other.around(axis).or(axis.around(other))?)))
        {
            (_, axis) = (axes.remove(at), joined);
        }
        axes.push(axis);
    }
    let [rows, columns, terms] = ROLES.map(|role| {
        let length = |axis: &Axis| if let Mixed::Static(size) = axis.size { size } else { i64::MAX };
        let longest = (0..axes.len()).filter(|&at| axes[at].role == role).max_by_key(|&at| length(&axes[at]));
        longest.map_or(Axis { size: Mixed::Static(1), strides: [Mixed::Static(1); 3], role }, |at| axes.remove(at))
    });
    // Further terms come innermost, so that a part of the destination is finished while it is in the cache.
    axes.sort_by_key(|axis| !axis.role[2]);
    let mut offsets = walks.each_ref().map(|walk| walk.1);
    for axis in axes {
        let range = [Mixed::Static(0), axis.size, Mixed::Static(1)].map(|bound| bound.value(rewriter));
        let body = ForOp::create(rewriter, range, &[], |_, _, _| []).body(rewriter);
        let counter = Mixed::Dynamic(body.argument(rewriter, 0));
        rewriter.set_insertion_point(InsertPoint::Start(body));
        for (offset, stride) in offsets.iter_mut().zip(axis.strides) {
            let distance = counter.times(rewriter, stride);
            *offset = offset.plus(rewriter, distance);
        }
    }
    let element = walks[0].0.ty(rewriter).element_or_self(rewriter);
    let (kernel, matrix) = kernel_for(rewriter, *nest, element);
    let mut arguments = Vec::new();
    for (at, [first, second]) in [[rows, terms], [terms, columns], [rows, columns]].into_iter().enumerate() {
        let lists = [&[offsets[at]][..], &[first.size, second.size], &[first.strides[at], second.strides[at]]];
        let ([offset, sizes, strides], [open_offset, open_sizes, open_strides]) =
            Window::from_lists(rewriter, lists).into_parts();
        let view = ReinterpretCastOp::build(
            walks[at].0,
            open_offset,
            open_sizes,
            open_strides,
            offset,
            sizes,
            strides,
            matrix,
        );
        arguments.push(rewriter.create(view).result(rewriter));
    }
    arguments.push(Mixed::Static(threads as i64).value(rewriter));
    rewriter.create(CallOp::to(rewriter, kernel, arguments));
}

/// The declaration of the kernel, and the type of its matrices.
fn kernel_for(rewriter: &mut Rewriter<'_>, user: Op, element: Type) -> (FuncOp, Type) {
    let layout = StridedLayoutAttr::new(rewriter, [DYNAMIC; 2], DYNAMIC).into();
    let matrix =
        MemRefType::try_new(rewriter, &[DYNAMIC; 2], element, Some(layout), None).expect("it holds floats").into();
    let (name, table) = (
        format!("stratir.product.{}", element.display(rewriter)),
        SymbolTable::around(rewriter, user).expect("it was checked"),
    );
    if let Some(kernel) =
        table.lookup(rewriter, StringAttr::new(rewriter, &name)).and_then(|found| found.cast(rewriter))
    {
        return (kernel, matrix);
    }
    let (point, top) = (
        rewriter.insertion_point(),
        table.op().region_at(rewriter, 0).entry(rewriter).expect("a symbol table has a block"),
    );
    let inputs = [matrix, matrix, matrix, IndexType::new(rewriter).into()];
    let kernel = FuncOp::declare(rewriter.set_insertion_point(InsertPoint::Start(top)), &name, &inputs, &[]);
    let promises = ["llvm.nocapture", "llvm.nofree"]
        .map(|name| NamedAttribute::new(StringAttr::new(rewriter, name), UnitAttr::new(rewriter)));
    let of_input =
        |&ty: &Type| Attribute::from(DictionaryAttr::new(rewriter, promises.into_iter().filter(|_| ty == matrix)));
    let attributes = ArrayAttr::new(rewriter, inputs.iter().map(of_input).collect::<Vec<_>>());
    rewriter.set_attribute(kernel, "arg_attrs", attributes);
    point.into_iter().for_each(|point| _ = rewriter.set_insertion_point(point));
    (kernel, matrix)
}
