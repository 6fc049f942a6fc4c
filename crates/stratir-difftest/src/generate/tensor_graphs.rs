//! The structured ops that models are made of, for the programs of [`super::tensors`]. They write to new tensors, so
//! that producers can be fused into their users.

use super::tensors::{Matrix, Shape, Writer};

const OPERATORS: [&str; 5] = ["addi", "subi", "muli", "xori", "maxsi"];

/// An operand of a `linalg.generic`: its name, its type and its indices.
type Operand = (String, String, String);

fn indexed(matrix: &Matrix, indices: &str) -> Operand {
    (matrix.name.clone(), matrix.shape.to_string(), indices.into())
}

impl Writer {
    /// Makes a matrix from `source`, and often from others that are in use too.
    pub(super) fn layer(&mut self, source: Matrix) {
        let (shape, [rows, columns]) = (source.shape, source.shape.sizes);
        match self.random.below(8) {
            // A column or a row is broadcast.
            0 => {
                let (sizes, indices) = self.random.pick(&[([rows, 1], "i, 0"), ([1, columns], "0, j")]);
                let line = self.sized(sizes);
                self.elementwise(shape, &[indexed(&source, "i, j"), indexed(&line, indices)]);
            }
            // As in a normalisation, the source is reduced and then read again.
            1 | 2 => {
                let is_row = !self.random.one_in(3);
                let sizes = if is_row { [rows, 1] } else { [1, columns] };
                let is_open = [shape.is_open[0] && is_row, shape.is_open[1] && !is_row];
                let (place, kinds) = if is_row { ("i, 0", "pr") } else { ("0, j", "rp") };
                let totals = self.reduction(Shape { sizes, is_open }, place, kinds, &[indexed(&source, "i, j")]);
                self.elementwise(shape, &[indexed(&source, "i, j"), indexed(&totals, place)]);
            }
            // A contraction.
            3 => {
                let width = self.random.pick(&[rows, columns, 3]);
                let (sizes, indices) = self.random.pick(&[([columns, width], "k, j"), ([width, columns], "j, k")]);
                let (other, product) = (self.sized(sizes), self.shape([rows, width]));
                self.reduction(product, "i, j", "ppr", &[indexed(&source, "i, k"), indexed(&other, indices)]);
            }
            // A convolution, which may have a stride.
            4 if rows >= 2 && columns >= 2 => {
                let (stride, window) = (1 + self.random.below(2), self.sized([2, 2]));
                let image = indexed(&source, &format!("i + k, j * {stride} + l"));
                let result = self.shape([rows - 1, (columns - 2) / stride + 1]);
                self.reduction(result, "i, j", "pprr", &[image, indexed(&window, "k, l")]);
            }
            5 => self.elementwise(shape, &[indexed(&source, "i, j")]),
            _ => {
                let other = self.sized(shape.sizes);
                self.elementwise(shape, &[indexed(&source, "i, j"), indexed(&other, "i, j")]);
            }
        }
    }

    fn elementwise(&mut self, shape: Shape, inputs: &[Operand]) {
        let (room, operator) = (self.empty(shape), self.random.pick(&OPERATORS));
        let other = if inputs.len() > 1 { "%in1" } else { "%y" };
        let body = format!("%new = arith.{operator} %in0, {other} : i32");
        self.matrix(shape, generic("pp", inputs, indexed(&room, "i, j"), &body));
    }

    fn reduction(&mut self, shape: Shape, place: &str, kinds: &str, inputs: &[Operand]) -> Matrix {
        let room = self.empty(shape);
        let start = Matrix { name: self.define(format!("linalg.fill ins(%x : i32) outs({room}) -> {shape}")), shape };
        let term = format!("%term = arith.muli %in0, {} : i32", if inputs.len() > 1 { "%in1" } else { "%in0" });
        let update = match self.random.below(5) {
            0 => "%new = arith.maxsi %old, %term : i32",
            // This one shows the order of its terms.
            1 => "%new = arith.subi %term, %old : i32",
            _ => "%new = arith.addi %old, %term : i32",
        };
        self.matrix(shape, generic(kinds, inputs, indexed(&start, place), &format!("{term}\n{update}")))
    }
}

/// `kinds` has a `p` for each parallel loop and an `r` for each reduction. The body defines `%new`.
fn generic(kinds: &str, inputs: &[Operand], destination: Operand, body: &str) -> String {
    let joined = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
    let counters = ["i", "j", "k", "l"][..kinds.len()].join(", ");
    let map = |operand: &Operand| format!("affine_map<({counters}) -> ({})>", operand.2);
    let maps = joined(&mut inputs.iter().chain([&destination]).map(map));
    let kinds =
        joined(&mut kinds.chars().map(|kind| if kind == 'p' { "\"parallel\"" } else { "\"reduction\"" }.into()));
    let names = joined(&mut inputs.iter().map(|input| input.0.clone()));
    let types = joined(&mut inputs.iter().map(|input| input.1.clone()));
    let elements = joined(&mut (0..inputs.len()).map(|at| format!("%in{at}: i32")));
    let (name, ty, _) = destination;
    format!(
        "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} ins({names} : {types}) \
         outs({name} : {ty}) {{\n^bb0({elements}, %old: i32):\n{body}\nlinalg.yield %new : i32\n}} -> {ty}"
    )
}
