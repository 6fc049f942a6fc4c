//! Statements on *tiles*: vectors of integers with several dimensions, which live within one statement.

use std::fmt::{self, Display};

use crate::generate::buffer::Buffer;
use crate::generate::types::{BOOL, Ty, list};
use crate::generate::{Generator, Named};

const KINDS: [&str; 9] = ["add", "mul", "and", "or", "xor", "minsi", "maxsi", "minui", "maxui"];

/// A tile with more elements than this is not made larger.
const MOST_ELEMENTS: usize = 48;

#[derive(Clone)]
struct TileType {
    shape: Vec<usize>,
    element: Ty,
}

impl TileType {
    fn count(&self) -> usize {
        self.shape.iter().product()
    }

    fn with_shape(&self, shape: impl IntoIterator<Item = usize>) -> Self {
        Self { shape: shape.into_iter().collect(), element: self.element.clone() }
    }
}

impl Display for TileType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: String = self.shape.iter().map(|size| format!("{size}x")).collect();
        write!(f, "vector<{sizes}{}>", self.element)
    }
}

#[derive(Clone)]
struct Tile {
    name: String,
    ty: TileType,
}

fn map(inputs: usize, results: &[Option<usize>]) -> String {
    let result = |dim: &Option<usize>| dim.map_or("0".into(), |dim| format!("d{dim}"));
    format!(
        "affine_map<({}) -> ({})>",
        list((0..inputs).map(|dim| format!("d{dim}"))),
        list(results.iter().map(result))
    )
}

impl Generator {
    pub(super) fn tile_statement(&mut self) {
        let (address, buffer) = self.buffer();
        if matches!(buffer.element, Ty::Float(_)) || buffer.sizes.is_empty() {
            return;
        }
        let mut tile = self.transfer_read(&address, &buffer);
        for _ in 0..1 + self.random.below(3) {
            tile = match self.random.below(4) {
                0 => self.contraction(&tile),
                1 => self.multi_reduction(&tile),
                _ => self.rearranged(&tile),
            };
        }
        let flat = tile.ty.with_shape([tile.ty.count()]);
        let flat = self.tile(flat.clone(), format!("vector.shape_cast {} : {} to {flat}", tile.name, tile.ty));
        for _ in 0..3 {
            let (lane, element) = (self.random.below(flat.ty.count()), &flat.ty.element);
            let op = format!("vector.extract {}[{lane}] : {element} from {}", flat.name, flat.ty);
            let value = self.define_suspect(element, true, op);
            self.observe_value(&value);
        }
        // The trips of a parallel loop must not write what they share.
        if tile.ty.shape.len() <= buffer.sizes.len() && !self.is_in_trip {
            self.transfer_write(&tile, &address, &buffer);
        }
    }

    fn tile(&mut self, ty: TileType, op: String) -> Tile {
        let name = self.start(std::slice::from_ref(&ty.element), op).remove(0).to_string();
        Tile { name, ty }
    }

    fn constant_tile(&mut self, ty: TileType) -> Tile {
        let flat = ty.with_shape([ty.count()]);
        let lanes: Vec<_> =
            (0..ty.count()).map(|_| self.random.below(if ty.element == BOOL { 2 } else { 100 })).collect();
        let row = self.tile(flat.clone(), format!("arith.constant dense<[{}]> : {flat}", list(lanes)));
        self.tile(ty.clone(), format!("vector.shape_cast {} : {flat} to {ty}", row.name))
    }

    fn shuffled(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..count).collect();
        (1..count).for_each(|last| order.swap(last, self.random.below(last + 1)));
        order
    }

    fn mask(&mut self, shape: &[usize]) -> Tile {
        let ty = TileType { shape: shape.to_vec(), element: BOOL };
        let op = match self.random.below(3) {
            0 => return self.constant_tile(ty),
            1 => format!("vector.constant_mask [{}]", list(shape.iter().map(|&size| 1 + self.random.below(size)))),
            _ => format!("vector.create_mask {}", list(shape.iter().map(|&size| self.small(&Ty::Index, size + 2)))),
        };
        self.tile(ty.clone(), format!("{op} : {ty}"))
    }

    /// The op as it is, or in a `vector.mask`. `arrow` is what ends that.
    fn perhaps_masked(&mut self, shape: &[usize], op: String, arrow: String) -> String {
        if self.random.one_in(2) {
            return op;
        }
        let mask = self.mask(shape);
        format!("vector.mask {} {{ {op} }} : {}{arrow}", mask.name, mask.ty)
    }

    /// The text of a transfer from its indices to its attributes, and the shape of its mask.
    fn transfer_text(
        &mut self,
        buffer: &Buffer,
        dims: &[Option<usize>],
        shape: &[usize],
        padding: &str,
    ) -> (String, Vec<usize>) {
        let mut moving: Vec<_> = dims.iter().zip(shape).filter_map(|(dim, &size)| Some(((*dim)?, size))).collect();
        moving.sort_unstable();
        let mask_shape: Vec<_> = moving.into_iter().map(|(_, size)| size).collect();
        let indices = self.indices(&buffer.sizes);
        let mask = if self.random.one_in(3) { format!(", {}", self.mask(&mask_shape).name) } else { String::new() };
        (format!("[{indices}]{padding}{mask} {{permutation_map = {}}}", map(buffer.sizes.len(), dims)), mask_shape)
    }

    fn transfer_read(&mut self, address: &Named, buffer: &Buffer) -> Tile {
        let rank = buffer.sizes.len();
        let mut dims: Vec<_> = self.shuffled(rank).into_iter().take(1 + self.random.below(rank)).map(Some).collect();
        if self.random.one_in(3) {
            dims.insert(self.random.below(dims.len() + 1), None);
        }
        let shape = dims.iter().map(|_| 1 + self.random.below(4)).collect();
        let ty = TileType { shape, element: buffer.element.clone() };
        let padding = format!(", {}", self.operand(&ty.element));
        let (text, mask_shape) = self.transfer_text(buffer, &dims, &ty.shape, &padding);
        let op = format!("vector.transfer_read {address}{text} : {buffer}, {ty}");
        let op = self.perhaps_masked(&mask_shape, op, format!(" -> {ty}"));
        self.tile(ty, op)
    }

    fn transfer_write(&mut self, tile: &Tile, address: &Named, buffer: &Buffer) {
        let dims: Vec<_> = self.shuffled(buffer.sizes.len()).into_iter().take(tile.ty.shape.len()).map(Some).collect();
        let (text, mask_shape) = self.transfer_text(buffer, &dims, &tile.ty.shape, "");
        let op = format!("vector.transfer_write {}, {address}{text} : {}, {buffer}", tile.name, tile.ty);
        let op = self.perhaps_masked(&mask_shape, op, String::new());
        self.line(op);
        self.observe_elements(address, buffer);
    }

    /// Contracts one dimension of the tile with a matrix.
    fn contraction(&mut self, lhs: &Tile) -> Tile {
        let (rank, kind) = (lhs.ty.shape.len(), self.random.pick(&KINDS));
        let (reduced, mut space) = (self.random.below(rank), lhs.ty.shape.clone());
        space.push(1 + self.random.below(3));
        let kept = self.shuffled(rank + 1).into_iter().filter(|&dim| dim != reduced).collect();
        let dims: [Vec<_>; 3] =
            [(0..rank).collect(), self.random.pick(&[vec![reduced, rank], vec![rank, reduced]]), kept];
        let [rhs, acc] =
            [1, 2].map(|operand| self.constant_tile(lhs.ty.with_shape(dims[operand].iter().map(|&dim| space[dim]))));
        let maps = list(dims.iter().map(|dims| map(rank + 1, &dims.iter().copied().map(Some).collect::<Vec<_>>())));
        let iterators = list((0..=rank).map(|dim| if dim == reduced { "\"reduction\"" } else { "\"parallel\"" }));
        let traits = format!("indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{kind}>");
        let operands = list([&lhs.name, &rhs.name, &acc.name]);
        let op = format!("vector.contract {{{traits}}} {operands} : {}, {} into {}", lhs.ty, rhs.ty, acc.ty);
        let op = self.perhaps_masked(&space, op, format!(" -> {}", acc.ty));
        self.tile(acc.ty, op)
    }

    /// Reduces some dimensions, but not all.
    fn multi_reduction(&mut self, source: &Tile) -> Tile {
        let (Tile { name, ty }, kind) = (source, self.random.pick(&KINDS));
        let rank = ty.shape.len();
        let reduced: Vec<_> = self.shuffled(rank).into_iter().skip(1 + self.random.below(rank) / 2).collect();
        let acc =
            self.constant_tile(ty.with_shape((0..rank).filter(|dim| !reduced.contains(dim)).map(|dim| ty.shape[dim])));
        let op =
            format!("vector.multi_reduction <{kind}>, {name}, {} [{}] : {ty} to {}", acc.name, list(reduced), acc.ty);
        let op = self.perhaps_masked(&ty.shape, op, format!(" -> {}", acc.ty));
        self.tile(acc.ty, op)
    }

    fn rearranged(&mut self, source: &Tile) -> Tile {
        let Tile { name, ty } = source;
        let (rank, ones) = (ty.shape.len(), list(ty.shape.iter().map(|_| 1)));
        let offsets: Vec<_> = ty.shape.iter().map(|&size| self.random.below(size)).collect();
        let part =
            ty.with_shape(ty.shape.iter().zip(&offsets).map(|(size, offset)| 1 + self.random.below(size - offset)));
        let offsets = list(offsets);
        let (result, op) = match self.random.below(5) {
            0 if ty.count() <= MOST_ELEMENTS => {
                let result = ty.with_shape([2].into_iter().chain(ty.shape.iter().map(|&size| size.max(2))));
                (result.clone(), format!("vector.broadcast {name} : {ty} to {result}"))
            }
            1 => {
                let lists = format!("offsets = [{offsets}], sizes = [{}], strides = [{ones}]", list(&part.shape));
                (part.clone(), format!("vector.extract_strided_slice {name} {{{lists}}} : {ty} to {part}"))
            }
            2 => {
                let (new, lists) = (self.constant_tile(part), format!("offsets = [{offsets}], strides = [{ones}]"));
                (
                    ty.clone(),
                    format!("vector.insert_strided_slice {}, {name} {{{lists}}} : {} into {ty}", new.name, new.ty),
                )
            }
            3 => {
                let (mask, other) = (self.mask(&ty.shape), self.constant_tile(ty.clone()));
                (ty.clone(), format!("arith.select {}, {name}, {} : {}, {ty}", mask.name, other.name, mask.ty))
            }
            _ => {
                let order = self.shuffled(rank);
                let result = ty.with_shape(order.iter().map(|&dim| ty.shape[dim]));
                (result.clone(), format!("vector.transpose {name}, [{}] : {ty} to {result}", list(order)))
            }
        };
        self.tile(result, op)
    }
}
