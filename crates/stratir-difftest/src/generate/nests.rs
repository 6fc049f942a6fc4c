//! Programs that are a few nests of loops over views of a few buffers, made for the transforms on loops.
//!
//! The views may overlap, subscripts differ by small distances, and few sizes are multiples of a vector's.

mod grids;
mod statements;

use std::fmt::{Display, Write};

use crate::random::Random;

/// Subscripts reach this far past the counters, which stay below the size.
const MARGIN: usize = 3;
const ELEMENTS: [&str; 6] = ["f32", "f32", "f64", "i32", "i8", "i64"];

/// Whether the program of a seed is nests of loops over memrefs.
pub fn has_nests(seed: u64) -> bool {
    seed % 10 == 3
}

/// A memref that the kernel takes.
struct Array {
    rank: usize,
    ty: String,
    /// In a regular program, the depths of the loops whose counters are its subscripts.
    habit: Vec<usize>,
}

struct Writer {
    random: Random,
    text: String,
    names: usize,
    element: &'static str,
    /// Each array mostly has the same counters as its subscripts wherever it is used, as in real kernels. Far fewer
    /// transforms are then ruled out by a dependence.
    is_regular: bool,
    /// What the counters stay below.
    size: usize,
    /// The name of that in the kernel, where it is a constant or an argument.
    end: String,
    arrays: Vec<Array>,
    counters: Vec<String>,
    /// The elements that are at hand.
    values: Vec<String>,
    /// The arrays before this one are not read by expressions.
    first_readable: usize,
}

pub(super) fn generate(seed: u64) -> String {
    let mut random = Random(seed);
    let depth = random.pick(&[1, 1, 2, 2, 2, 2, 3]);
    let size = match depth {
        1 => random.pick(&[0, 1, 3, 7, 16, 19, 23, 37, 70]),
        2 => random.pick(&[0, 2, 4, 5, 6, 7, 9, 10, 11, 13, 17]),
        _ => random.pick(&[3, 4, 5, 6]),
    };
    let end = if random.one_in(3) { format!("%c{size}") } else { "%n".into() };
    let (element, text) = (random.pick(&ELEMENTS), String::new());
    let (arrays, counters, values) = (Vec::new(), Vec::new(), Vec::new());
    let is_regular = !random.one_in(3);
    let mut writer =
        Writer { random, text, names: 0, element, is_regular, size, end, arrays, counters, values, first_readable: 0 };
    for ty in super::OBSERVED_TYPES {
        writer.line(format_args!("func.func private @observe_{ty}({ty})"));
    }
    writer.main(if depth == 1 { 1 } else { 2 });
    writer.kernel(depth);
    writer.text
}

impl Writer {
    fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn define(&mut self, op: impl Display) -> String {
        let name = self.name();
        self.line(format_args!("{name} = {op}"));
        name
    }

    fn is_float(&self) -> bool {
        self.element.starts_with('f')
    }

    fn constants(&mut self) {
        for number in (0..=MARGIN).chain((self.size > MARGIN).then_some(self.size)) {
            self.line(format_args!("%c{number} = arith.constant {number} : index"));
        }
    }

    fn signature(&self) -> String {
        self.arrays.iter().map(|array| format!(", {}", array.ty)).collect()
    }

    /// Fills the buffers, calls the kernel with views of them, and observes each element.
    fn main(&mut self, highest_rank: usize) {
        let (element, side) = (self.element, self.size + MARGIN);
        self.line("func.func @main(%p0: i32, %p1: i32, %p2: i8, %p3: i64, %p4: i1) {");
        self.constants();
        let views: Vec<_> = (0..2 + self.random.below(2)).map(|at| self.view(at, highest_rank, side)).collect();
        let mut lengths = [0; 3];
        views.iter().for_each(|view| lengths[view.buffer] = view.end.max(lengths[view.buffer]));
        let buffers: Vec<_> = lengths.into_iter().enumerate().filter(|buffer| buffer.1 > 0).collect();
        for &(buffer, length) in &buffers {
            self.line(format_args!("%b{buffer} = memref.alloc() : memref<{length}x{element}>"));
            self.line(format_args!("%length{buffer} = arith.constant {length} : index"));
            self.line(format_args!("scf.for %i = %c0 to %length{buffer} step %c1 {{"));
            let factor = 37 + 2 * self.random.below(40);
            let factor = self.define(format_args!("arith.constant {factor} : index"));
            let mixed = self.define(format_args!("arith.muli %i, {factor} : index"));
            let value = self.element_from(&mixed);
            self.line(format_args!("memref.store {value}, %b{buffer}[%i] : memref<{length}x{element}>\n}}"));
        }
        let mut arguments = format!("%c{}", self.size);
        for View { buffer, offset, strides, .. } in views {
            let (rank, sizes) = (strides.len(), vec![side; strides.len()]);
            let shape = format!("{side}x").repeat(rank);
            let exact = format!("memref<{shape}{element}, strided<{strides:?}, offset: {offset}>>");
            let view = self.define(format_args!(
                "memref.reinterpret_cast %b{buffer} to offset: [{offset}], sizes: {sizes:?}, strides: {strides:?} : \
                 memref<{}x{element}> to {exact}",
                lengths[buffer]
            ));
            let is_dense = offset == 0 && strides == [side, 1][2 - rank..];
            let last = if strides[rank - 1] == 1 && !self.random.one_in(10) { "1" } else { "?" };
            let layout = format!(", strided<[{}{last}], offset: ?>", "?, ".repeat(rank - 1));
            let ty = format!("memref<{}{element}{}>", "?x".repeat(rank), if is_dense { "" } else { &layout });
            arguments += &format!(", {}", self.define(format_args!("memref.cast {view} : {exact} to {ty}")));
            self.arrays.push(Array { rank, ty, habit: Vec::new() });
        }
        self.line(format_args!("func.call @kernel({arguments}) : (index{}) -> ()", self.signature()));
        for (buffer, length) in buffers {
            self.line(format_args!("scf.for %i = %c0 to %length{buffer} step %c1 {{"));
            let value = self.define(format_args!("memref.load %b{buffer}[%i] : memref<{length}x{element}>"));
            self.line(format_args!("func.call @observe_{element}({value}) : ({element}) -> ()\n}}"));
            self.line(format_args!("memref.dealloc %b{buffer} : memref<{length}x{element}>"));
        }
        self.line("return\n}");
    }

    fn view(&mut self, position: usize, highest_rank: usize, side: usize) -> View {
        let random = &mut self.random;
        let rank = if random.one_in(3) { 1 } else { highest_rank };
        let buffer = if random.one_in(6) { 0 } else { position };
        let mut strides = [side, 1][2 - rank..].to_vec();
        if random.one_in(8) {
            // Padded or transposed, or with elements that share memory.
            let choices = [[side + 1, 1], [1, side], [side - 1, 1], [1, 1], [2, 1], [2 * side, 2], [0, 1], [1, 0]];
            strides = random.pick(&choices)[2 - rank..].to_vec();
        }
        let span = 1 + strides.iter().sum::<usize>() * (side - 1);
        let offset = if buffer == position { random.pick(&[0, 0, 1]) } else { random.pick(&[0, 1, 2, span - 1, span]) };
        View { buffer, offset, strides, end: offset + span }
    }

    fn kernel(&mut self, depth: usize) {
        let arrays = self.arrays.iter().enumerate();
        let parameters: String = arrays.map(|(at, array)| format!(", %a{at}: {}", array.ty)).collect();
        self.line(format_args!("func.func @kernel(%n: index{parameters}) {{"));
        self.constants();
        for number in ["3", "-7"] {
            let (fraction, element) = (if self.is_float() { ".1" } else { "" }, self.element);
            let value = self.define(format_args!("arith.constant {number}{fraction} : {element}"));
            self.values.push(value);
        }
        let (mut is_perfect, has_grids) = (false, self.random.one_in(4));
        for round in 0..1 + self.random.below(3) {
            // Nests that are alike can often be fused.
            if round == 0 || self.random.one_in(2) {
                for array in &mut self.arrays {
                    let mut depths: Vec<_> = (0..depth).collect();
                    array.habit = (0..array.rank).map(|_| depths.remove(self.random.below(depths.len()))).collect();
                }
                is_perfect = self.random.one_in(2);
            }
            if has_grids && !self.random.one_in(4) { self.grid() } else { self.nest(depth, is_perfect) }
        }
        if self.arrays[0].rank == self.arrays[1].rank && self.random.one_in(6) {
            self.copy();
        }
        for value in self.values.split_off(2) {
            let element = self.element;
            self.line(format_args!("func.call @observe_{element}({value}) : ({element}) -> ()"));
        }
        self.line("return\n}");
    }
}

/// Where an argument of the kernel lies.
struct View {
    buffer: usize,
    offset: usize,
    strides: Vec<usize>,
    end: usize,
}
