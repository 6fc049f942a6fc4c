//! The ops that make matrices, for the programs of [`super::tensors`].

use super::tensors::{Matrix, Shape, Writer};

/// A matrix grows only while it has at most this many elements.
const MOST_ELEMENTS: usize = 12;
const MOST_ELEMENTS_IN_GRAPH: usize = 60;

impl Writer {
    pub(super) fn index(&mut self, number: usize) -> String {
        let constant = self.define(format!("arith.constant {number} : index"));
        if self.random.one_in(2) {
            constant
        } else {
            self.define(format!("func.call @hide({constant}) : (index) -> index"))
        }
    }

    /// A number, or if it `is_open` a value.
    fn mixed(&mut self, number: usize, is_open: bool) -> String {
        if is_open { self.index(number) } else { number.to_string() }
    }

    pub(super) fn shape(&mut self, sizes: [usize; 2]) -> Shape {
        Shape { sizes, is_open: [(); 2].map(|()| self.random.one_in(if self.is_graph { 10 } else { 3 })) }
    }

    pub(super) fn any_shape(&mut self) -> Shape {
        let sides = if self.is_graph { [1, 4, 5, 5, 9, 9] } else { [1, 2, 2, 3, 3, 3] };
        let sizes = [(); 2].map(|()| if self.random.one_in(20) { 0 } else { self.random.pick(&sides) });
        self.shape(sizes)
    }

    /// One of the latest matrices, or seldom a new one.
    pub(super) fn any(&mut self) -> Matrix {
        if self.scope.is_empty() || self.random.one_in(8) {
            let shape = self.any_shape();
            return self.fresh(shape);
        }
        let age = self.random.below(self.scope.len().min(if self.is_graph { 3 } else { 8 }));
        self.scope[self.scope.len() - 1 - age].clone()
    }

    pub(super) fn sized(&mut self, sizes: [usize; 2]) -> Matrix {
        let suitable: Vec<_> = self.scope.iter().rev().filter(|it| it.shape.sizes == sizes).take(4).cloned().collect();
        if suitable.is_empty() || self.random.one_in(10) {
            let shape = self.shape(sizes);
            return self.fresh(shape);
        }
        self.random.pick(&suitable)
    }

    pub(super) fn shaped(&mut self, shape: Shape) -> Matrix {
        let matrix = self.sized(shape.sizes);
        self.cast(matrix, shape.is_open)
    }

    pub(super) fn cast(&mut self, matrix: Matrix, is_open: [bool; 2]) -> Matrix {
        let shape = Shape { is_open, ..matrix.shape };
        if matrix.shape.is_open == is_open {
            return matrix;
        }
        Matrix { name: self.define(format!("tensor.cast {matrix} to {shape}")), shape }
    }

    fn open_sizes(&mut self, shape: Shape) -> String {
        let open = (0..2).filter(|&dimension| shape.is_open[dimension]);
        open.map(|dimension| self.index(shape.sizes[dimension])).collect::<Vec<_>>().join(", ")
    }

    /// A destination whose elements will all be replaced.
    fn room(&mut self, shape: Shape) -> Matrix {
        if self.random.one_in(if self.is_graph { 8 } else { 2 }) { self.shaped(shape) } else { self.empty(shape) }
    }

    pub(super) fn empty(&mut self, shape: Shape) -> Matrix {
        let sizes = self.open_sizes(shape);
        Matrix { name: self.define(format!("tensor.empty({sizes}) : {shape}")), shape }
    }

    fn fresh(&mut self, shape: Shape) -> Matrix {
        let [rows, columns] = shape.sizes;
        if shape.is_open == [false; 2] && rows * columns > 0 && self.random.one_in(2) {
            let mut row = || (0..columns).map(|_| self.random.below(100)).collect::<Vec<_>>();
            let numbers: Vec<_> = (0..rows).map(|_| row()).collect();
            return self.matrix(shape, format!("arith.constant dense<{numbers:?}> : {shape}"));
        }
        let (sizes, body) = (self.open_sizes(shape), self.body_of_indices());
        self.matrix(shape, format!("tensor.generate {sizes} {body} : {shape}"))
    }

    /// A region that yields another number for each pair of indices.
    fn body_of_indices(&mut self) -> String {
        let factor = 5 + self.random.below(50);
        format!(
            "{{\n^bb0(%i: index, %j: index):\n%factor = arith.constant {factor} : index\n\
             %row = arith.muli %i, %factor : index\n%place = arith.addi %row, %j : index\n\
             %word = arith.index_cast %place : index to i32\n%new = arith.addi %word, %x : i32\ntensor.yield %new : i32\n}}"
        )
    }

    /// The indices of an element, if there is one.
    fn place(&mut self, matrix: &Matrix) -> Option<String> {
        let sizes = Some(matrix.shape.sizes).filter(|sizes| !sizes.contains(&0))?;
        let indices = sizes.map(|size| self.random.below(size)).map(|index| self.index(index));
        Some(format!("{}[{}] : {}", matrix.name, indices.join(", "), matrix.shape))
    }

    fn scalar(&mut self) -> String {
        let source = self.any();
        self.place(&source).map_or("%y".into(), |place| self.define(format!("tensor.extract {place}")))
    }

    /// The offsets, sizes and strides of a slice of `whole` that has the shape `part`.
    fn window(&mut self, whole: Shape, part: Shape) -> String {
        let mut lists = [(); 3].map(|()| Vec::new());
        for dimension in 0..2 {
            let (size, room) = (part.sizes[dimension], whole.sizes[dimension]);
            let stride = if size > 1 && 2 * size - 1 <= room { 1 + self.random.below(2) } else { 1 };
            let offset = self.random.below((room - size.saturating_sub(1) * stride).max(1));
            let is_open = [self.random.one_in(3) || room == 0, part.is_open[dimension], self.random.one_in(5)];
            for ((list, number), is_open) in lists.iter_mut().zip([offset, size, stride]).zip(is_open) {
                list.push(self.mixed(number, is_open));
            }
        }
        lists.map(|list| format!("[{}]", list.join(", "))).join(" ")
    }

    fn slices(&mut self, whole: Matrix) {
        let sizes = whole.shape.sizes.map(|size| size - self.random.below(size.clamp(1, 3)));
        let shape = self.shape(sizes);
        let mut window = self.window(whole.shape, shape);
        if !self.random.one_in(4) {
            let part =
                self.matrix(shape, format!("tensor.extract_slice {}{window} : {} to {shape}", whole.name, whole.shape));
            if self.random.one_in(3) {
                return;
            }
            self.update(part);
        }
        if self.random.one_in(3) {
            window = self.window(whole.shape, shape);
        }
        let part = self.shaped(shape).name;
        self.matrix(
            whole.shape,
            format!("tensor.insert_slice {part} into {}{window} : {shape} into {}", whole.name, whole.shape),
        );
    }

    /// Makes a matrix for which `old` is the destination.
    fn update(&mut self, old: Matrix) {
        let (shape, [rows, columns]) = (old.shape, old.shape.sizes);
        let op = match self.random.below(7) {
            0 => format!("linalg.fill ins({} : i32) outs({old}) -> {shape}", self.scalar()),
            1 => format!("linalg.copy ins({}) outs({old}) -> {shape}", self.sized(shape.sizes)),
            2 => {
                let inner = self.random.pick(&[rows, columns, 2]);
                let (lhs, rhs) = (self.sized([rows, inner]), self.sized([inner, columns]));
                format!(
                    "linalg.matmul ins({}, {} : {}, {}) outs({old}) -> {shape}",
                    lhs.name, rhs.name, lhs.shape, rhs.shape
                )
            }
            3 => match self.place(&old) {
                Some(place) => format!("tensor.insert {} into {place}", self.scalar()),
                None => return,
            },
            _ => self.generic(&old),
        };
        self.matrix(shape, op);
    }

    fn generic(&mut self, old: &Matrix) -> String {
        let [rows, columns] = old.shape.sizes;
        let (sizes, indices) = match self.random.below(4) {
            0 => ([columns, rows], "j, i".into()),
            1 if rows > 0 => ([rows, columns], format!("{} - i, j", rows - 1)),
            _ => ([rows, columns], "i, j".into()),
        };
        let (input, captured) = (self.sized(sizes), self.any());
        let other = match (self.random.below(4), self.place(&captured)) {
            (0, Some(place)) => format!("tensor.extract {place}"),
            (1, _) => "arith.addi %old, %old : i32".into(),
            _ => "arith.index_cast %counter : index to i32".into(),
        };
        let counter = self.random.below(2);
        format!(
            "linalg.generic {{indexing_maps = [affine_map<(i, j) -> ({indices})>, affine_map<(i, j) -> (i, j)>], \
             iterator_types = [\"parallel\", \"parallel\"]}} ins({input}) outs({old}) {{\n^bb0(%in: i32, %old: i32):\n\
             %counter = linalg.index {counter} : index\n%other = {other}\n%new = arith.subi %other, %in : i32\n\
             linalg.yield %new : i32\n}} -> {}",
            old.shape
        )
    }

    /// Makes one matrix or more from `source`.
    pub(super) fn compute(&mut self, source: Matrix) {
        let (shape, [rows, columns], name) = (source.shape, source.shape.sizes, source.name.clone());
        let most_elements = if self.is_graph { MOST_ELEMENTS_IN_GRAPH } else { MOST_ELEMENTS };
        let turned = Shape { sizes: [columns, rows], is_open: [shape.is_open[1], shape.is_open[0]] };
        let (shape, op) = match self.random.below(16) {
            0..=3 => return self.slices(source),
            4 => (turned, format!("linalg.transpose ins({source}) outs({}) permutation = [1, 0]", self.room(turned))),
            5 => (shape, format!("arith.xori {name}, {}", self.shaped(shape))),
            6 => (shape, format!("arith.select %flag, {name}, {}", self.shaped(shape))),
            7 => {
                let count = if shape.is_open == [false; 2] { (rows * columns).to_string() } else { "?".into() };
                let flat =
                    self.define(format!("tensor.collapse_shape {name} [[0, 1]] : {shape} into tensor<{count}xi32>"));
                let sizes = [0, 1].map(|at| self.mixed(turned.sizes[at], turned.is_open[at])).join(", ");
                (
                    turned,
                    format!(
                        "tensor.expand_shape {flat} [[0, 1]] output_shape [{sizes}] : tensor<{count}xi32> into {turned}"
                    ),
                )
            }
            8 if rows * columns <= most_elements => {
                let [top, right] = [(); 2].map(|()| self.random.below(2));
                let padded = Shape { sizes: [rows + top, columns + right], ..shape };
                let uniform = "{\n^bb0(%i: index, %j: index):\ntensor.yield %y : i32\n}";
                let body = if self.random.one_in(2) { self.body_of_indices() } else { uniform.into() };
                (padded, format!("tensor.pad {name} low[{top}, 0] high[0, {right}] {body} : {shape} to {padded}"))
            }
            9 if rows * columns <= most_elements => {
                let (other, both) = (self.shaped(shape).name, Shape { sizes: [rows, 2 * columns], ..shape });
                (both, format!("tensor.concat dim(1) {name}, {other} : ({shape}, {shape}) -> {both}"))
            }
            10 => {
                let (line, size) = (
                    format!("tensor<{}xi32>", shape.side(0)),
                    self.open_sizes(Shape { is_open: [shape.is_open[0], false], ..shape }),
                );
                let empty = self.define(format!("tensor.empty({size}) : {line}"));
                let start = self.define(format!("linalg.fill ins(%x : i32) outs({empty} : {line}) -> {line}"));
                let sums = self.define(format!(
                    "linalg.reduce {{ arith.addi }} ins({source}) outs({start} : {line}) dimensions = [1]"
                ));
                (shape, format!("linalg.broadcast ins({sums} : {line}) outs({}) dimensions = [1]", self.room(shape)))
            }
            11 => {
                let (tiles, tiling) =
                    (format!("tensor<{rows}x{}x2xi32>", columns.div_ceil(2)), "inner_dims_pos = [1] inner_tiles = [2]");
                let empty = self.define(format!("tensor.empty() : {tiles}"));
                let packed = self.define(format!(
                    "linalg.pack {name} padding_value(%x : i32) {tiling} into {empty} : {shape} -> {tiles}"
                ));
                let plain = Shape { sizes: [rows, columns.next_multiple_of(2)], ..shape };
                (plain, format!("linalg.unpack {packed} {tiling} into {} : {tiles} -> {plain}", self.room(plain).name))
            }
            _ => return self.update(source),
        };
        self.matrix(shape, op);
    }
}
