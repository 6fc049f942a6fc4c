//! An op's types and properties as plain data. The verifiers and the lowering read an op through this alone, so that
//! they cannot disagree on what it says.

use stratir::builtin::{DenseArrayAttr, DenseElementsAttr, FloatAttr, IntegerAttr, StringAttr};
use stratir::prelude::*;

use crate::attributes::{dimension_lists, keyword_of};
use crate::types::{ArrayType, other_dimensions};

/// The types that a region takes and returns.
pub(crate) struct Body {
    pub(crate) arguments: Vec<ArrayType>,
    pub(crate) results: Vec<ArrayType>,
}

pub(crate) struct Node {
    pub(crate) op: Op,
    name: String,
    pub(crate) operands: Vec<ArrayType>,
    pub(crate) results: Vec<ArrayType>,
    pub(crate) bodies: Vec<Body>,
    /// Each property that holds numbers, and each field of one that holds dimension numbers.
    numbers: Vec<(String, Vec<i64>)>,
    keywords: Vec<(String, &'static str)>,
    /// The one property that is a float, as `epsilon` is, and the one that is an `einsum_config`.
    pub(crate) float: f64,
    pub(crate) letters: String,
}

impl Node {
    /// Fails with the reason if the op has a type that is not lowered.
    pub(crate) fn of(op: Op, ir: &Ir) -> Result<Self, String> {
        let types = |values: Values<'_>| -> Result<Vec<_>, String> {
            let read = |ty| ArrayType::of(ty, ir).map_err(|why| format!("has the type {}: {why}", ty.display(ir)));
            values.types().map(read).collect()
        };
        let (operands, results) = (types(op.operands(ir))?, types(op.results(ir))?);
        let mut bodies = Vec::new();
        for block in op.regions(ir).filter_map(|region| region.entry(ir)) {
            let results = block.last_op(ir).map_or(Ok(Vec::new()), |end| types(end.operands(ir)))?;
            bodies.push(Body { arguments: types(block.arguments(ir))?, results });
        }
        let (mut numbers, mut keywords) = (Vec::new(), Vec::new());
        for property in op.properties(ir) {
            let (name, value) = (property.name().as_str(ir), property.value());
            if let Some(list) = numbers_in(value, ir) {
                numbers.push((name.to_owned(), list));
            } else if name == "padding" {
                numbers.extend(padding_in(value, ir).map(|list| (name.to_owned(), list)));
            } else if let Some(keyword) = keyword_of(value, ir) {
                keywords.push((name.to_owned(), keyword));
            } else {
                numbers.extend(dimension_lists(value, ir).into_iter().map(|(key, list)| (key.to_owned(), list)));
            }
        }
        let float = op.properties(ir).find_map(|property| property.value().cast::<FloatAttr>(ir));
        let float = float.map_or(0.0, |float| float.value(ir).to_f64());
        let config = op.properties(ir).find(|property| property.name().as_str(ir) == "einsum_config");
        let letters = config.and_then(|config| config.value().cast::<StringAttr>(ir));
        let letters = letters.map_or(String::new(), |letters| letters.as_str(ir).into());
        Ok(Self { op, float, letters, name: op.name(ir).to_owned(), operands, results, bodies, numbers, keywords })
    }

    /// Its name without the dialect. An op of both dialects means the same in each.
    pub(crate) fn name(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |parts| parts.1)
    }

    pub(crate) fn full_name(&self) -> &str {
        &self.name
    }

    /// How many steps a `chlo.scan` takes, and how many values it carries. An input has one more dimension than its slices.
    pub(crate) fn scan_sizes(&self) -> (i64, usize) {
        let carries =
            self.operands.iter().zip(&self.bodies[0].arguments).filter(|(given, taken)| given == taken).count();
        let first = self.operands.first().filter(|_| carries < self.operands.len());
        let length = first.and_then(|input| input.shape.get(self.dimension("dimension")).copied());
        (length.unwrap_or(self.number("scan_dim_size")), carries)
    }

    /// It is empty if the property is absent.
    pub(crate) fn list(&self, name: &str) -> &[i64] {
        self.numbers.iter().find(|entry| entry.0 == name).map_or(&[], |entry| &entry.1)
    }

    pub(crate) fn list_or(&self, name: &str, length: usize, default: i64) -> Vec<i64> {
        let list = self.list(name);
        if list.is_empty() { vec![default; length] } else { list.to_vec() }
    }

    /// A negative number becomes one that is past any rank.
    pub(crate) fn dimensions(&self, name: &str) -> Vec<usize> {
        self.list(name).iter().map(|&dimension| usize::try_from(dimension).unwrap_or(usize::MAX)).collect()
    }

    pub(crate) fn dimension(&self, name: &str) -> usize {
        self.dimensions(name).first().copied().unwrap_or(0)
    }

    pub(crate) fn number(&self, name: &str) -> i64 {
        self.list(name).first().copied().unwrap_or(0)
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.number(name) != 0
    }

    pub(crate) fn keyword(&self, name: &str) -> &'static str {
        self.keywords.iter().find(|entry| entry.0 == name).map_or("", |entry| entry.1)
    }

    /// The dimension that a sort goes along, which may be given from the end.
    pub(crate) fn sorted_dimension(&self) -> Option<usize> {
        let (given, rank) = (self.list_or("dimension", 1, -1)[0], self.operands.first()?.rank());
        let dimension = if given < 0 { given + rank as i64 } else { given };
        usize::try_from(dimension).ok().filter(|&dimension| dimension < rank)
    }

    /// The windows of a convolution, a `reduce_window` or a `select_and_scatter`, if each list has the right length.
    pub(crate) fn windows(&self, sizes: &[i64]) -> Option<Vec<Window>> {
        let (rank, is_convolution) = (sizes.len(), self.name() == "convolution");
        let [base, own] =
            if is_convolution { ["lhs_dilation", "rhs_dilation"] } else { ["base_dilations", "window_dilations"] };
        let [strides, bases, dilations] = ["window_strides", base, own].map(|name| self.list_or(name, rank, 1));
        let padding = self.list_or("padding", 2 * rank, 0);
        let window = |at: usize| Window {
            size: sizes[at],
            stride: strides[at],
            dilation: dilations[at],
            padding: Padding { low: padding[2 * at], high: padding[2 * at + 1], interior: bases[at].saturating_sub(1) },
        };
        let lengths = [strides.len(), bases.len(), dilations.len(), padding.len() / 2];
        (lengths == [rank; 4]).then(|| (0..rank).map(window).collect())
    }

    /// The dimension numbers of a gather or a scatter.
    pub(crate) fn indexing(&self) -> Indexing {
        let names = match self.name() {
            "gather" | "dynamic_gather" => [
                "offset_dims",
                "collapsed_slice_dims",
                "operand_batching_dims",
                "start_indices_batching_dims",
                "start_index_map",
            ],
            _ => [
                "update_window_dims",
                "inserted_window_dims",
                "input_batching_dims",
                "scatter_indices_batching_dims",
                "scatter_dims_to_operand_dims",
            ],
        };
        let [window, dropped, operand_batch, indices_batch, starts] = names.map(|name| self.dimensions(name));
        let kept = other_dimensions(self.operands[0].rank(), &[&dropped, &operand_batch]);
        Indexing {
            window,
            dropped,
            kept,
            operand_batch,
            indices_batch,
            starts,
            vector: self.dimension("index_vector_dim"),
        }
    }

    /// The batch, contracted and free dimensions of each factor of a `dot_general`.
    pub(crate) fn product_dimensions(&self) -> [[Vec<usize>; 3]; 2] {
        [(0, "lhs"), (1, "rhs")].map(|(at, side)| {
            let [batch, contracted] =
                ["batching", "contracting"].map(|role| self.dimensions(&format!("{side}_{role}_dimensions")));
            let free = other_dimensions(self.operands[at].rank(), &[&batch, &contracted]);
            [batch, contracted, free]
        })
    }
}

/// The integers in an attribute that is one, or an array of them.
pub(crate) fn numbers_in(value: Attribute, context: &Context) -> Option<Vec<i64>> {
    match value.cast::<DenseArrayAttr>(context) {
        Some(array) => Some(array.integers(context).collect()),
        None => Some(vec![value.cast::<IntegerAttr>(context)?.value(context).to_i64()?]),
    }
}

/// The low and high padding of each dimension in turn, if the attribute is a table of those.
pub(crate) fn padding_in(value: Attribute, context: &Context) -> Option<Vec<i64>> {
    /// A splat could stand for any number of rows.
    const MOST_ROWS: i64 = 1 << 16;
    let table = value.cast::<DenseElementsAttr>(context)?;
    let is_table = matches!(table.ty(context).ranked_shape(context)?, [0..=MOST_ROWS, 2]);
    let numbers = table.ints(context).filter(|_| is_table && table.element_type(context).is_signless(context, 64))?;
    // A splat holds its one number once.
    numbers.cycle().take(table.count(context) as usize).map(|number| number.to_i64()).collect()
}

/// How many elements go before, after and between those of one dimension. The first two may be negative.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Padding {
    pub(crate) low: i64,
    pub(crate) high: i64,
    pub(crate) interior: i64,
}

impl Padding {
    pub(crate) fn padded(self, size: i64) -> i128 {
        let between = i128::from((size - 1).max(0)) * i128::from(self.interior);
        i128::from(self.low) + i128::from(size) + between + i128::from(self.high)
    }

    pub(crate) fn of_pad(node: &Node) -> Option<Vec<Self>> {
        let [low, high, interior] =
            ["edge_padding_low", "edge_padding_high", "interior_padding"].map(|name| node.list(name));
        let rank = node.operands[0].rank();
        let padding = |at: usize| Self { low: low[at], high: high[at], interior: interior[at] };
        ([low.len(), high.len(), interior.len()] == [rank; 3]).then(|| (0..rank).map(padding).collect())
    }
}

/// How a window moves along one dimension.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub(crate) size: i64,
    pub(crate) stride: i64,
    pub(crate) dilation: i64,
    pub(crate) padding: Padding,
}

impl Window {
    /// How many places it takes in a dimension of this size.
    pub(crate) fn places(self, size: i64) -> i64 {
        let extent = Padding { interior: self.dilation - 1, ..Padding::default() }.padded(self.size);
        let padded = self.padding.padded(size);
        if padded <= 0 || extent > padded { 0 } else { ((padded - extent) / i128::from(self.stride) + 1) as i64 }
    }
}

/// How a gather or a scatter relates its operand, its indices, and the windows that it reads or writes.
pub(crate) struct Indexing {
    /// The dimensions of the result or the updates that go through a window.
    pub(crate) window: Vec<usize>,
    /// The operand's dimensions that those go along.
    pub(crate) kept: Vec<usize>,
    /// The operand's dimensions in which a window has one element, and which it leaves out.
    pub(crate) dropped: Vec<usize>,
    pub(crate) operand_batch: Vec<usize>,
    pub(crate) indices_batch: Vec<usize>,
    /// The operand's dimension for each number of an index.
    pub(crate) starts: Vec<usize>,
    /// The dimension of the indices along which the numbers of one index lie. It may be their rank.
    pub(crate) vector: usize,
}
