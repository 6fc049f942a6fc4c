//! Random programs on tensors that are large enough for kernels, threads and arenas, which the interpreter's are not.
//!
//! All elements are small integers, so sums are exact in any order, and `-O` must give just what plain loops give.
#![cfg(all(feature = "dialects", feature = "jit"))]
#![allow(unsafe_code)]

use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir_dialects::convert::{OptimizeForCpu, lower_to_llvm};
use stratir_jit::{Array, Callable, Element, Jit};

const SIZES: [usize; 10] = [1, 2, 3, 8, 12, 17, 33, 64, 100, 130];
/// No op has more iterations than this.
const MOST_WORK: usize = 1_500_000;
/// A tensor whose elements may be greater than this is brought back to at most [`SMALL`].
const LARGE: usize = 12;
const SMALL: usize = 4;

#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Vec<usize>,
    bound: usize,
}

/// An operand and its indices.
type Access = (Tensor, Vec<String>);

struct Program {
    random: Rng,
    sizes: Vec<usize>,
    arguments: Vec<Tensor>,
    tensors: Vec<Tensor>,
    text: String,
    names: usize,
}

fn type_of(shape: &[usize]) -> String {
    format!("tensor<{}f32>", shape.iter().map(|size| format!("{size}x")).collect::<String>())
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn counters(loops: impl IntoIterator<Item = usize>) -> Vec<String> {
    loops.into_iter().map(|at| format!("d{at}")).collect()
}

fn numbers(all: &[usize]) -> String {
    list(all, usize::to_string)
}

impl Program {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%t{}", self.names)
    }

    fn define(&mut self, op: String, shape: &[usize], bound: usize) -> Tensor {
        let name = self.name();
        writeln!(self.text, "{name} = {op}").unwrap();
        Tensor { name, shape: shape.into(), bound }
    }

    fn shuffled(&mut self, mut loops: Vec<usize>) -> Vec<usize> {
        if self.random.u8(..3) == 0 {
            self.random.shuffle(&mut loops);
        }
        loops
    }

    /// The loops that `written` lacks are reductions, which start from `start`.
    fn generic(
        &mut self,
        sizes: &[usize],
        inputs: &[Access],
        written: &[usize],
        start: Option<Tensor>,
        body: &str,
    ) -> Tensor {
        let shape: Vec<_> = written.iter().map(|&at| sizes[at]).collect();
        let (ty, all) = (type_of(&shape), counters(0..sizes.len()).join(", "));
        let start = start.unwrap_or_else(|| self.define(format!("tensor.empty() : {ty}"), &shape, 0));
        let indices = inputs.iter().map(|input| input.1.clone()).chain([counters(written.iter().copied())]);
        let maps = list(indices, |indices| format!("affine_map<({all}) -> ({})>", indices.join(", ")));
        let kinds =
            list(0..sizes.len(), |at| if written.contains(&at) { r#""parallel""# } else { r#""reduction""# }.into());
        let (names, types) = (list(inputs, |each| each.0.name.clone()), list(inputs, |each| type_of(&each.0.shape)));
        let elements = list(0..inputs.len(), |at| format!("%x{at}: f32"));
        let op = format!(
            "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({names} : {types}) \
             outs({} : {ty}) {{\n^bb0({elements}, %old: f32):\n{body}\nlinalg.yield %new : f32\n}} -> {ty}",
            start.name
        );
        self.define(op, &shape, 0)
    }

    fn bounded(&mut self, tensor: Tensor, most: usize) -> Tensor {
        if tensor.bound <= most {
            return tensor;
        }
        let all: Vec<_> = (0..tensor.shape.len()).collect();
        let body = "%a = arith.fptosi %x0 : f32 to i32\n%b = arith.andi %a, %seven : i32\n\
                    %c = arith.sitofp %b : i32 to f32\n%new = arith.subf %c, %three : f32";
        let result = self.generic(&tensor.shape.clone(), &[(tensor, counters(all.clone()))], &all, None, body);
        Tensor { bound: SMALL, ..result }
    }

    /// A tensor of this shape: one that there is, a view, a transposition or a pad of one, or a new argument.
    fn operand(&mut self, shape: &[usize]) -> Tensor {
        let (ty, count) = (type_of(shape), shape.iter().product::<usize>());
        for _ in 0..self.tensors.len().min(4) {
            let old = self.tensors[self.random.usize(self.tensors.len().saturating_sub(5)..self.tensors.len())].clone();
            let (from, pairs) = (type_of(&old.shape), || old.shape.iter().zip(shape));
            let op = if old.shape == shape {
                return self.bounded(old, LARGE);
            } else if old.shape.iter().rev().eq(shape) {
                let empty = self.define(format!("tensor.empty() : {ty}"), shape, 0).name;
                let order = list((0..shape.len()).rev(), |at| at.to_string());
                format!("linalg.transpose ins({} : {from}) outs({empty} : {ty}) permutation = [{order}]", old.name)
            } else if old.shape.iter().product::<usize>() == count && old.shape.len() == 1 && !shape.is_empty() {
                let group = list(0..shape.len(), |at| at.to_string());
                format!(
                    "tensor.expand_shape {} [[{group}]] output_shape [{}] : {from} into {ty}",
                    old.name,
                    numbers(shape)
                )
            } else if old.shape.iter().product::<usize>() == count && shape.len() == 1 && !old.shape.is_empty() {
                format!(
                    "tensor.collapse_shape {} [[{}]] : {from} into {ty}",
                    old.name,
                    list(0..old.shape.len(), |at| at.to_string())
                )
            } else if old.shape.len() == shape.len() && pairs().all(|(old, new)| old >= new) {
                let offsets = list(pairs(), |(old, new)| self.random.usize(..=old - new).to_string());
                let strides = numbers(&vec![1; shape.len()]);
                format!(
                    "tensor.extract_slice {}[{offsets}] [{}] [{strides}] : {from} to {ty}",
                    old.name,
                    numbers(shape)
                )
            } else if old.shape.len() == shape.len() && pairs().all(|(old, new)| old <= new) {
                let low: Vec<_> = pairs().map(|(old, new)| self.random.usize(..=new - old)).collect();
                let high = list(pairs().zip(&low), |((old, new), low)| (new - old - low).to_string());
                let indices = list(0..shape.len(), |at| format!("%i{at}: index"));
                format!(
                    "tensor.pad {} low[{}] high[{high}] {{\n^bb0({indices}):\ntensor.yield %three : f32\n}} : {from} to {ty}",
                    old.name,
                    numbers(&low)
                )
            } else {
                continue;
            };
            let new = self.define(op, shape, old.bound.max(SMALL));
            return self.bounded(new, LARGE);
        }
        let argument = Tensor { name: self.name(), shape: shape.into(), bound: SMALL };
        self.arguments.push(argument.clone());
        argument
    }

    fn access(&mut self, sizes: &[usize], loops: Vec<usize>) -> Access {
        let loops = self.shuffled(loops);
        (self.operand(&loops.iter().map(|&at| sizes[at]).collect::<Vec<_>>()), counters(loops))
    }

    fn loop_sizes(&mut self, loops: usize) -> Vec<usize> {
        loop {
            let sizes: Vec<_> = (0..loops).map(|_| self.sizes[self.random.usize(..self.sizes.len())]).collect();
            if sizes.iter().product::<usize>() <= MOST_WORK {
                return sizes;
            }
        }
    }

    fn start(&mut self, shape: &[usize]) -> Tensor {
        let ty = type_of(shape);
        match self.random.u8(..4) {
            0 => self.operand(shape),
            1 => self.define(format!("arith.constant dense<2.0> : {ty}"), shape, 2),
            _ => {
                let empty = self.define(format!("tensor.empty() : {ty}"), shape, 0).name;
                self.define(format!("linalg.fill ins(%zero : f32) outs({empty} : {ty}) -> {ty}"), shape, 0)
            }
        }
    }

    fn elementwise(&mut self, sizes: &[usize]) -> Tensor {
        let all: Vec<_> = (0..sizes.len()).collect();
        let some = all.iter().copied().filter(|_| self.random.u8(..4) > 0).collect();
        let inputs = [self.access(sizes, all.clone()), self.access(sizes, some)];
        let (op, [first, second]) = (self.random.usize(..3), [inputs[0].0.bound, inputs[1].0.bound]);
        let body = format!("%new = arith.{} %x0, %x1 : f32", ["subf", "mulf", "maximumf"][op]);
        let result = self.generic(sizes, &inputs, &all, None, &body);
        Tensor { bound: [first + second, first * second, first.max(second)][op], ..result }
    }

    /// A contraction, a convolution, or a sum of one factor.
    fn sum(&mut self) -> Tensor {
        let loops = self.random.usize(2..6);
        let (mut sizes, mut roles) = (self.loop_sizes(loops), [vec![0], vec![], vec![0]]);
        for at in 1..loops {
            let kinds: [&[usize]; 4] = [&[1, 2], &[0, 1], &[0, 2], &[0, 1, 2]];
            let kind = if at == loops - 1 {
                1
            } else if at == 1 {
                0
            } else {
                self.random.usize(..4)
            };
            kinds[kind].iter().for_each(|&operand| roles[operand].push(at));
        }
        let mut inputs = vec![self.access(&sizes, roles[0].clone()), self.access(&sizes, roles[1].clone())];
        let mut body = "%p = arith.mulf %x0, %x1 : f32\n%new = arith.addf %old, %p : f32";
        if self.random.u8(..3) == 0 {
            let (stride, mut shape) =
                (self.random.usize(1..3), roles[0].iter().map(|&at| sizes[at]).collect::<Vec<_>>());
            let mut indices = counters(roles[0].clone());
            sizes.push(self.random.usize(1..4));
            (shape[0], indices[0]) = ((shape[0] - 1) * stride + sizes[loops], format!("d0 * {stride} + d{loops}"));
            roles[1].insert(0, loops);
            inputs = vec![(self.operand(&shape), indices), self.access(&sizes, roles[1].clone())];
        } else if self.random.u8(..4) == 0 {
            body = "%new = arith.addf %old, %x0 : f32";
        }
        let written = self.shuffled(roles[2].clone());
        let start = self.start(&written.iter().map(|&at| sizes[at]).collect::<Vec<_>>());
        let terms: usize = (0..sizes.len()).filter(|at| !written.contains(at)).map(|at| sizes[at]).product();
        if terms * LARGE * LARGE >= 1 << 23 {
            return start;
        }
        Tensor { bound: (terms + 1) * LARGE * LARGE, ..self.generic(&sizes, &inputs, &written, Some(start), body) }
    }

    /// A loop that carries two tensors of one shape.
    fn repeat(&mut self, sizes: &[usize]) -> Tensor {
        let (ty, inits) = (type_of(sizes), [self.operand(sizes), self.start(sizes)]);
        let carried = [0, 1].map(|_| Tensor { name: self.name(), shape: sizes.into(), bound: LARGE });
        let (name, counter, trips) = (self.name(), self.name(), self.random.usize(..4));
        let pairs = list(carried.iter().zip(&inits), |(new, old)| format!("{} = {}", new.name, old.name));
        writeln!(
            self.text,
            "{name}:2 = scf.for {counter} = %c0 to %c{trips} step %c1 iter_args({pairs}) -> ({ty}, {ty}) {{"
        )
        .unwrap();
        let outside = self.tensors.len();
        self.tensors.extend(carried.clone());
        for _ in 0..self.random.usize(1..4) {
            let inner: Vec<_> = sizes.iter().map(|&size| size - usize::from(size > 2 && self.random.bool())).collect();
            let step = if self.random.u8(..4) == 0 { self.sum() } else { self.elementwise(&inner) };
            self.tensors.push(step);
        }
        let first = self.operand(sizes);
        let second = if self.random.bool() { carried[0].clone() } else { self.operand(sizes) };
        writeln!(self.text, "scf.yield {}, {} : {ty}, {ty}\n}}", first.name, second.name).unwrap();
        self.tensors.truncate(outside);
        self.tensors.push(Tensor { name: format!("{name}#1"), shape: sizes.into(), bound: LARGE });
        Tensor { name: format!("{name}#0"), shape: sizes.into(), bound: LARGE }
    }

    /// Gives the text, and the shapes of the arguments.
    fn generate(seed: u64) -> (String, Vec<Vec<usize>>) {
        let mut random = Rng::with_seed(seed);
        let sizes = [0..4, 0..10, 5..10, 7..10].map(|among| SIZES[random.usize(among)]).to_vec();
        let mut program = Self { random, sizes, arguments: vec![], tensors: vec![], text: String::new(), names: 0 };
        for _ in 0..program.random.usize(3..9) {
            let loops = program.random.usize(1..4);
            let sizes = program.loop_sizes(loops);
            let tensor = match program.random.u8(..6) {
                0 => program.repeat(&sizes),
                1 | 2 => program.sum(),
                _ => program.elementwise(&sizes),
            };
            program.tensors.push(tensor);
        }
        let results: Vec<_> = program.tensors.iter().rev().step_by(3).collect();
        let (names, types) = (list(&results, |each| each.name.clone()), list(&results, |each| type_of(&each.shape)));
        let text = format!(
            "func.func @main({}) -> ({types}) {{\n%zero = arith.constant 0.0 : f32\n%three = arith.constant 3.0 : f32\n\
             %seven = arith.constant 7 : i32\n{}{}return {names} : {types}\n}}",
            list(&program.arguments, |each| format!("{}: {}", each.name, type_of(&each.shape))),
            (0..4).map(|number| format!("%c{number} = arith.constant {number} : index\n")).collect::<String>(),
            program.text,
        );
        (text, program.arguments.into_iter().map(|each| each.shape).collect())
    }
}

fn compile(text: &str, pass: Option<OptimizeForCpu>, jit: Jit) -> Callable {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let ir = &mut Ir::new(context);
    let compiled = ir.parse(text).and_then(|module| {
        pass.map_or(Ok(()), |pass| pass.kernels(true).vector_bits(jit.vector_bits()).apply(ir, module))?;
        lower_to_llvm(ir, module)?;
        // SAFETY: the module has no constructor.
        unsafe { jit.load(ir, module) }?.callable("main")
    });
    compiled.unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn inputs(shapes: &[Vec<usize>], mut element: impl FnMut() -> f32) -> Vec<Array<'static>> {
    let mut fill = |bytes: &mut [u8]| bytes.as_chunks_mut().0.fill_with(|| element().to_ne_bytes());
    shapes.iter().map(|shape| Array::filled(Element::Float(FloatFormat::F32), shape, &mut fill).unwrap()).collect()
}

fn call(function: &Callable, inputs: &[Array<'_>]) -> Vec<Vec<f32>> {
    // SAFETY: the programs stay within their tensors.
    let results = unsafe { function.call_on_arrays(inputs) }.unwrap();
    results.iter().map(|each| each.bytes().as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect()).collect()
}

fn check(seed: u64) {
    let ((text, shapes), mut random) = (Program::generate(seed), Rng::with_seed(seed));
    let exact = inputs(&shapes, || random.i8(-4..=4).into());
    let wanted = call(&compile(&text, None, Jit::new()), &exact);
    let [one, three] = [1, 3].map(|threads| compile(&text, Some(OptimizeForCpu::new().threads(threads)), Jit::new()));
    assert!(call(&one, &exact) == wanted, "seed {seed}:\n{text}");
    // Calls at the same time cannot share the arena or the pool.
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert!(call(&three, &exact) == wanted, "seed {seed}, on threads:\n{text}"));
        }
    });
    let inexact = inputs(&shapes, || random.f32() - 0.5);
    assert!(call(&one, &inexact) == call(&three, &inexact), "seed {seed}, by the number of threads:\n{text}");
}

#[test]
fn optimised_programs_agree_with_plain_loops() {
    (0..24).for_each(check);
}

#[test]
#[ignore = "it takes minutes, even in a release build"]
fn many_optimised_programs_agree_with_plain_loops() {
    (24..2000).for_each(check);
}

#[test]
fn a_repeated_call_allocates_only_its_results() {
    static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn malloc(size: usize) -> *mut libc::c_void {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        // SAFETY: any size may be asked for.
        unsafe { libc::malloc(size) }
    }
    let ty = "tensor<90x90xf32>";
    let text = format!(
        "func.func @main(%a: {ty}) -> {ty} {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %c5 = arith.constant 5 : index
           %zeros = arith.constant dense<0.0> : {ty}
           %r = scf.for %i = %c0 to %c5 step %c1 iter_args(%x = %a) -> ({ty}) {{
             %square = linalg.matmul ins(%x, %x : {ty}, {ty}) outs(%zeros : {ty}) -> {ty}
             %next = linalg.matmul ins(%square, %x : {ty}, {ty}) outs(%zeros : {ty}) -> {ty}
             scf.yield %next : {ty}
           }}
           return %r : {ty}
         }}"
    );
    let function = compile(&text, Some(OptimizeForCpu::new()), Jit::new().symbol("malloc", malloc as *mut u8));
    let zeros = inputs(&[vec![90, 90]], || 0.0);
    (0..3).for_each(|_| _ = call(&function, &zeros));
    assert_eq!(ALLOCATIONS.load(Ordering::Relaxed), 3);
}
