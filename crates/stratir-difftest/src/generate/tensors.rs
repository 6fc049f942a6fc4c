//! Random programs on matrices of `i32`. Tensors are often used again after they are updated, so that an update in
//! the wrong place shows. The generator knows every size, and hides some from the types. This file has the control flow.

use std::fmt::{self, Display, Write};

use super::OBSERVED_TYPES;
use crate::random::Random;

const PRELUDE: &str = "func.func private @hide(%n: index) -> index attributes {no_inline} {
  return %n : index
}
func.func private @show(%t: tensor<?x?xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %t, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %t, %c1 : tensor<?x?xi32>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %element = tensor.extract %t[%i, %j] : tensor<?x?xi32>
      func.call @observe_i32(%element) : (i32) -> ()
    }
  }
  return
}
";
const DEEPEST: usize = 2;

/// Whether the program of this seed is on tensors.
pub fn has_tensors(seed: u64) -> bool {
    seed % 5 == 4
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) sizes: [usize; 2],
    /// Which sizes its type hides.
    pub(super) is_open: [bool; 2],
}

impl Shape {
    /// One size as the type shows it.
    pub(super) fn side(self, dimension: usize) -> String {
        if self.is_open[dimension] { "?".into() } else { self.sizes[dimension].to_string() }
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tensor<{}x{}xi32>", self.side(0), self.side(1))
    }
}

#[derive(Clone)]
pub(super) struct Matrix {
    pub(super) name: String,
    pub(super) shape: Shape,
}

impl Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} : {}", self.name, self.shape)
    }
}

/// Each function has the scalars `%x` and `%y`, and `%flag`.
pub(super) struct Writer {
    pub(super) random: Random,
    text: String,
    names: usize,
    pub(super) scope: Vec<Matrix>,
    /// The two shapes that each function takes and returns.
    callees: Vec<[Shape; 2]>,
    depth: usize,
    /// The trips of an `scf.forall` have no order in which to be observed.
    is_in_trip: bool,
    /// As in a model, the matrices are too large to become scalars, and few are updated or observed.
    pub(super) is_graph: bool,
}

pub(super) fn generate(seed: u64) -> String {
    let ((text, scope, callees), is_graph) = (Default::default(), seed % 10 == 9);
    let mut writer =
        Writer { random: Random(seed), text, names: 0, scope, callees, depth: 0, is_in_trip: false, is_graph };
    for ty in OBSERVED_TYPES {
        writer.line(format!("func.func private @observe_{ty}({ty})"));
    }
    writer.text += PRELUDE;
    for _ in 0..writer.random.below(3) {
        writer.function();
    }
    writer.line("func.func @main(%x: i32, %y: i32, %byte: i8, %long: i64, %flag: i1) {");
    writer.block(&[], 14, &[]);
    writer.line("return\n}");
    writer.text
}

impl Writer {
    pub(super) fn line(&mut self, line: impl Display) {
        _ = writeln!(self.text, "{line}");
    }

    pub(super) fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    pub(super) fn define(&mut self, op: impl Display) -> String {
        let name = self.name();
        self.line(format!("{name} = {op}"));
        name
    }

    /// Defines a matrix that later statements may use.
    pub(super) fn matrix(&mut self, shape: Shape, op: impl Display) -> Matrix {
        let matrix = Matrix { name: self.define(op), shape };
        self.scope.push(matrix.clone());
        matrix
    }

    fn function(&mut self) {
        let shapes = [(); 2].map(|()| self.any_shape());
        let [first, second] = shapes.map(|shape| Matrix { name: self.name(), shape });
        let (number, types) = (self.callees.len(), format!("{}, {}", shapes[0], shapes[1]));
        self.line(format!(
            "func.func private @f{number}({first}, {second}, %x: i32, %y: i32, %flag: i1) -> ({types}) {{"
        ));
        let returned = self.block(&[first, second], 4, &shapes);
        self.line(format!("return {returned} : {types}\n}}"));
        self.callees.push(shapes);
    }

    /// Writes statements, and gives the names of matrices of the shapes `wanted`.
    fn block(&mut self, arguments: &[Matrix], most: usize, wanted: &[Shape]) -> String {
        let outer = self.scope.len();
        self.scope.extend_from_slice(arguments);
        for _ in 0..=self.random.below(most) {
            self.statement();
        }
        let names: Vec<_> = wanted.iter().map(|&shape| self.shaped(shape).name).collect();
        let shown = match (wanted.is_empty(), self.is_graph) {
            (true, true) => 2,
            (true, false) => 4,
            (false, true) => 0,
            (false, false) => self.random.below(2),
        };
        for _ in 0..shown {
            self.show();
        }
        self.scope.truncate(outer);
        names.join(", ")
    }

    fn show(&mut self) {
        if !self.is_in_trip {
            let shown = self.any();
            let shown = self.cast(shown, [true; 2]);
            self.line(format!("func.call @show({}) : ({}) -> ()", shown.name, shown.shape));
        }
    }

    fn statement(&mut self) {
        match self.random.below(if self.is_graph { 20 } else { 9 }) {
            8.. => {
                let matrix = self.any();
                self.layer(matrix);
            }
            0 => self.show(),
            1 | 2 if self.depth < DEEPEST => {
                self.depth += 1;
                self.control();
                self.depth -= 1;
            }
            _ => {
                let matrix = self.any();
                self.compute(matrix);
            }
        }
    }

    /// Writes an op with regions, or a call, that takes and gives two matrices.
    fn control(&mut self) {
        let kind = self.random.below(5);
        let callee =
            (kind == 4 && !self.is_in_trip && !self.callees.is_empty()).then(|| self.random.below(self.callees.len()));
        let shapes = match callee {
            Some(callee) => self.callees[callee],
            None => [(); 2].map(|()| self.any().shape),
        };
        let [first, second] = shapes.map(|shape| self.shaped(shape).name);
        let [carried, results] = [(); 2].map(|()| shapes.map(|shape| Matrix { name: self.name(), shape }));
        let (types, start) =
            (format!("{}, {}", shapes[0], shapes[1]), format!("{}, {} =", results[0].name, results[1].name));
        let inits = format!("{} = {first}, {} = {second}", carried[0].name, carried[1].name);
        let trips = self.random.below(4);
        let [zero, one, trips] = [0, 1, trips].map(|number| self.index(number));
        match (kind, callee) {
            (_, Some(callee)) => self.line(format!(
                "{start} func.call @f{callee}({first}, {second}, %y, %x, %flag) : ({types}, i32, i32, i1) -> ({types})"
            )),
            (0, _) => {
                let counter = self.name();
                self.line(format!(
                    "{start} scf.for {counter} = {zero} to {trips} step {one} iter_args({inits}) -> ({types}) {{"
                ));
                let next = self.block(&carried, 3, &shapes);
                self.line(format!("scf.yield {next} : {types}\n}}"));
            }
            (1, _) => {
                let [before, after, last] = [(); 3].map(|()| self.name());
                let signature = format!("({types}, index) -> ({types}, index)");
                let start = start.replace(" =", &format!(", {last} ="));
                self.line(format!("{start} scf.while ({inits}, {before} = {zero}) : {signature} {{"));
                let passed = self.block(&carried, 2, &shapes);
                let goes_on = self.define(format!("arith.cmpi ult, {before}, {trips} : index"));
                self.line(format!("scf.condition({goes_on}) {passed}, {before} : {types}, index\n}} do {{"));
                self.line(format!("^bb0({}, {}, {after}: index):", carried[0], carried[1]));
                let next = self.block(&carried, 2, &shapes);
                let counter = self.define(format!("arith.addi {after}, {one} : index"));
                self.line(format!("scf.yield {next}, {counter} : {types}, index\n}}"));
            }
            (2, _) if shapes[0].sizes[1] > 0 => return self.for_each_row(Matrix { name: first, shape: shapes[0] }),
            _ => {
                let condition = self.random.pick(&["eq", "slt", "ugt"]);
                let condition = self.define(format!("arith.cmpi {condition}, %x, %y : i32"));
                self.line(format!("{start} scf.if {condition} -> ({types}) {{"));
                for end in ["} else {", "}"] {
                    let chosen = self.block(&[], 2, &shapes);
                    self.line(format!("scf.yield {chosen} : {types}\n{end}"));
                }
            }
        }
        self.scope.extend(results);
    }

    /// Writes an `scf.forall` in which each trip reads and replaces one row.
    fn for_each_row(&mut self, matrix: Matrix) {
        let ([result, counter, shared], whole) = ([(); 3].map(|()| self.name()), matrix.shape);
        let (rows, row) = (self.index(whole.sizes[0]), Shape { sizes: [1, whole.sizes[1]], is_open: [false; 2] });
        let place = format!("[{counter}, 0] [1, {}] [1, 1]", row.sizes[1]);
        self.line(format!(
            "{result} = scf.forall ({counter}) in ({rows}) shared_outs({shared} = {}) -> ({whole}) {{",
            matrix.name
        ));
        let name = self.define(format!("tensor.extract_slice {shared}{place} : {whole} to {row}"));
        let was_in_trip = std::mem::replace(&mut self.is_in_trip, true);
        let new = self.block(&[Matrix { name, shape: row }], 2, &[row]);
        self.is_in_trip = was_in_trip;
        self.line("scf.forall.in_parallel {");
        self.line(format!("tensor.parallel_insert_slice {new} into {shared}{place} : {row} into {whole}\n}}\n}}"));
        self.scope.push(Matrix { name: result, shape: whole });
    }
}
