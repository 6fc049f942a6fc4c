//! Statements that view a memref in another way, resize one, or change an element atomically.

use super::buffer::{Buffer, Layout, Stated, product};
use super::types::{BOOL, Ty, list};
use super::{Generator, Named};

/// A number that an op takes as an attribute or as an operand.
struct Mixed {
    text: String,
    stated: Stated,
}

impl Generator {
    /// A memref in scope, or a new one.
    pub(super) fn buffer(&mut self) -> (Named, Buffer) {
        let found = self.find(|value| matches!(value.ty, Ty::MemRef(_))).filter(|_| !self.random.one_in(4));
        let value = found.unwrap_or_else(|| {
            let sizes = self.random.pick(&[vec![4], vec![6], vec![2, 3], vec![3, 2], vec![1, 4], vec![2, 4]]);
            let element = Ty::scalar(&mut self.random);
            self.declare(&Buffer::plain(sizes, element).into(), false)
        });
        let Ty::MemRef(buffer) = value.ty.clone() else { unreachable!("a memref was asked for") };
        (value, *buffer)
    }

    pub(super) fn view_statement(&mut self) {
        match self.random.below(8) {
            0 => self.heap_buffer(),
            1 | 2 => self.atomic(),
            _ => {
                for _ in 0..1 + self.random.below(3) {
                    self.view();
                }
                let is_store = self.random.one_in(2);
                self.access(is_store);
                self.access(false);
                self.observe();
            }
        }
    }

    fn view(&mut self) {
        let (source, buffer) = self.buffer();
        let special = match self.random.below(10) {
            0 => self.expand(&source, &buffer),
            1 | 2 => collapse(&source, &buffer),
            3 => transpose(&source, &buffer),
            4 => self.reinterpret(&source, &buffer),
            5 => self.reshape(&source, &buffer),
            6 => Some(self.cast(&source, &buffer)),
            _ => self.subview(&source, &buffer),
        };
        let (op, result) =
            special.or_else(|| self.expand(&source, &buffer)).unwrap_or_else(|| self.cast(&source, &buffer));
        let rank = result.sizes.len();
        let ty = Ty::from(result);
        let view = self.define_suspect(&ty, source.is_suspect, format_args!("{op} {ty}"));
        if rank > 0 && self.random.one_in(4) {
            let dimension = self.small(&Ty::Index, rank);
            let size = self.define(&Ty::Index, format_args!("memref.dim {view}, {dimension} : {ty}"));
            self.observe_value(&size);
        }
    }

    /// An index that is sure to be `value`, though no fold may see that.
    pub(super) fn disguised(&mut self, value: usize) -> Named {
        let (at_most, exact) = (self.small(&Ty::Index, value + 1), self.number(&Ty::Index, value as i64));
        self.binary("maxui", &at_most, &exact)
    }

    fn mixed(&mut self, value: usize, is_operand: bool) -> Mixed {
        if is_operand {
            Mixed { text: self.disguised(value).to_string(), stated: None }
        } else {
            Mixed { text: value.to_string(), stated: Some(value) }
        }
    }

    /// An offset, size and stride that stay within `length` elements, and the size's value.
    fn window(&mut self, length: usize) -> ([Mixed; 3], usize) {
        let stride = self.random.pick(&[1, 1, 2]);
        let size = 1 + self.random.below(length.div_ceil(stride));
        let starts = length - (size - 1) * stride;
        let offset = match self.random.one_in(2) {
            true => Mixed { text: self.small(&Ty::Index, starts).to_string(), stated: None },
            false => {
                let start = self.random.below(starts);
                self.mixed(start, false)
            }
        };
        let [hides_size, hides_stride] = [(); 2].map(|()| self.random.one_in(4));
        ([offset, self.mixed(size, hides_size), self.mixed(stride, hides_stride)], size)
    }

    // Each of these gives an op's text up to its result's type, and that type, if the op suits the source.

    fn subview(&mut self, source: &Named, buffer: &Buffer) -> Option<(String, Buffer)> {
        let windows: Vec<_> = buffer.sizes.iter().map(|&length| self.window(length)).collect();
        let Layout { mut offset, strides: outer_strides } = buffer.strided();
        let (mut result, mut strides) = (Buffer::plain(Vec::new(), buffer.element.clone()), Vec::new());
        // Where several sizes are 1, the type would not say which is dropped.
        let units = windows.iter().filter(|(window, _)| window[1].stated == Some(1)).count();
        let drops_unit = units == 1 && self.random.one_in(2);
        for (([start, length, step], size), outer) in windows.iter().zip(outer_strides) {
            offset = offset.zip(product(start.stated, outer)).map(|(sum, term)| sum + term);
            if !(drops_unit && length.stated == Some(1)) {
                result.sizes.push(*size);
                result.is_hidden.push(length.stated.is_none());
                strides.push(product(step.stated, outer));
            }
        }
        result.layout = Some(Layout { offset, strides });
        let [offsets, sizes, steps] = [0, 1, 2].map(|part| list(windows.iter().map(|(window, _)| &window[part].text)));
        (!windows.is_empty())
            .then(|| (format!("memref.subview {source}[{offsets}] [{sizes}] [{steps}] : {buffer} to"), result))
    }

    fn expand(&mut self, source: &Named, buffer: &Buffer) -> Option<(String, Buffer)> {
        let [length] = buffer.sizes[..] else { return None };
        let inner = self.random.pick(&(1..=length).filter(|inner| length % inner == 0).collect::<Vec<_>>());
        let outer = self.mixed(length / inner, buffer.is_hidden[0]);
        let is_in_order = |layout: &&Layout| layout.offset == Some(0) && layout.strides == [Some(1)];
        let layout = buffer.layout.as_ref().filter(|layout| !is_in_order(layout)).map(|Layout { offset, strides }| {
            Layout { offset: *offset, strides: vec![product(strides[0], Some(inner)), strides[0]] }
        });
        let (sizes, is_hidden) = (vec![length / inner, inner], vec![buffer.is_hidden[0], false]);
        let op =
            format!("memref.expand_shape {source} [[0, 1]] output_shape [{}, {inner}] : {buffer} into", outer.text);
        Some((op, Buffer { element: buffer.element.clone(), sizes, is_hidden, layout }))
    }

    fn reinterpret(&mut self, source: &Named, buffer: &Buffer) -> Option<(String, Buffer)> {
        let ([offset, length, stride], size) = buffer.layout.is_none().then(|| self.window(buffer.count()))?;
        let op = format!(
            "memref.reinterpret_cast {source} to offset: [{}], sizes: [{}], strides: [{}] : {buffer} to",
            offset.text, length.text, stride.text
        );
        let layout = Some(Layout { offset: offset.stated, strides: vec![stride.stated] });
        let is_hidden = vec![length.stated.is_none()];
        Some((op, Buffer { element: buffer.element.clone(), sizes: vec![size], is_hidden, layout }))
    }

    fn reshape(&mut self, source: &Named, buffer: &Buffer) -> Option<(String, Buffer)> {
        let count = buffer.layout.is_none().then(|| buffer.count())?;
        let inner = self.random.pick(&(1..=count).filter(|inner| count % inner == 0).collect::<Vec<_>>());
        let sizes = vec![count / inner, inner];
        // It stays out of scope, so that nothing else writes to it.
        let shape = self.start(&[Ty::Index], "memref.alloca() : memref<2xindex>").remove(0);
        for (dimension, &size) in sizes.iter().enumerate() {
            let (at, size) = (self.number(&Ty::Index, dimension as i64), self.disguised(size));
            self.line(format_args!("memref.store {size}, {shape}[{at}] : memref<2xindex>"));
        }
        let is_hidden = vec![self.random.one_in(2), self.random.one_in(2)];
        let result = Buffer { is_hidden, ..Buffer::plain(sizes, buffer.element.clone()) };
        Some((format!("memref.reshape {source}({shape}) : ({buffer}, memref<2xindex>) ->"), result))
    }

    /// Hides or states sizes, and may forget the layout.
    fn cast(&mut self, source: &Named, buffer: &Buffer) -> (String, Buffer) {
        let is_hidden = buffer.sizes.iter().map(|_| self.random.one_in(2)).collect();
        let layout =
            if self.random.one_in(2) { Some(Layout::unknown(buffer.sizes.len())) } else { buffer.layout.clone() };
        (format!("memref.cast {source} : {buffer} to"), Buffer { is_hidden, layout, ..buffer.clone() })
    }

    /// Allocates, resizes and frees a buffer, with other statements while it has each size.
    fn heap_buffer(&mut self) {
        let element = Ty::scalar(&mut self.random);
        let [old, new] = [(); 2].map(|()| {
            let (size, is_hidden) = (1 + self.random.below(4), self.random.one_in(2));
            Buffer { is_hidden: vec![is_hidden], ..Buffer::plain(vec![size], element.clone()) }
        });
        let [old_size, new_size] =
            [&old, &new].map(|buffer| buffer.is_hidden[0].then(|| self.disguised(buffer.sizes[0])));
        let first =
            self.start(&[old.clone().into()], format_args!("memref.alloc({}) : {old}", list(old_size))).remove(0);
        self.nested(std::slice::from_ref(&first), |this| {
            this.fill_from(&first, &old, 0);
            this.statements();
        });
        let new_size = new_size.map_or(String::new(), |size| format!("({size})"));
        let second =
            self.start(&[new.clone().into()], format_args!("memref.realloc {first}{new_size} : {old} to {new}"));
        self.nested(&second, |this| {
            this.fill_from(&second[0], &new, old.sizes[0]);
            this.statements();
            this.observe_elements(&second[0], &new);
        });
        self.line(format_args!("memref.dealloc {} : {new}", second[0]));
    }

    fn atomic(&mut self) {
        let (address, buffer) = self.buffer();
        let ty = &buffer.element;
        if [BOOL, Ty::Index].contains(ty) {
            return;
        }
        let (indices, value) = (self.indices(&buffer.sizes), self.operand(ty));
        let is_float = matches!(ty, Ty::Float(_));
        let mut old = if !is_float && self.random.one_in(3) {
            let header = format!("memref.generic_atomic_rmw {address}[{indices}] : {buffer} {{");
            let (result, current) =
                (self.start(std::slice::from_ref(ty), header), self.fresh(std::slice::from_ref(ty)));
            self.line(format_args!("^body({}: {ty}):", current[0]));
            self.nested(&[], |this| {
                let new = this.binary("subi", &value, &current[0]);
                this.line(format_args!("memref.atomic_yield {new} : {ty}"));
            });
            self.line("}");
            result
        } else {
            let kind = self.random.pick(match is_float {
                true => &["addf", "mulf", "maximumf", "minimumf", "assign"][..],
                false => &["addi", "muli", "andi", "ori", "xori", "maxs", "maxu", "mins", "minu", "assign"],
            });
            // MLIR does not lower products.
            let kind = if self.is_portable && kind.starts_with("mul") { "assign" } else { kind };
            let op = format!("memref.atomic_rmw {kind} {value}, {address}[{indices}] : ({ty}, {buffer}) -> {ty}");
            self.start(std::slice::from_ref(ty), op)
        };
        self.observe_value(&old[0]);
        self.scope.push(Named { is_suspect: address.is_suspect, ..old.remove(0) });
    }
}

fn collapse(source: &Named, buffer: &Buffer) -> Option<(String, Buffer)> {
    let [outer, inner] = buffer.sizes[..] else { return None };
    let layout = match &buffer.layout {
        None => None,
        Some(Layout { offset, strides }) => {
            let are_rows_adjacent = strides[0].is_some() && strides[0] == product(strides[1], buffer.stated_size(1));
            (are_rows_adjacent && outer > 1 && inner > 1).then_some(())?;
            Some(Layout { offset: *offset, strides: vec![strides[1]] })
        }
    };
    let (sizes, is_hidden) = (vec![outer * inner], vec![buffer.is_hidden.contains(&true)]);
    let result = Buffer { element: buffer.element.clone(), sizes, is_hidden, layout };
    Some((format!("memref.collapse_shape {source} [[0, 1]] : {buffer} into"), result))
}

fn transpose(source: &Named, buffer: &Buffer) -> Option<(String, Buffer)> {
    let (mut result, mut layout) = ((buffer.sizes.len() == 2).then(|| buffer.clone())?, buffer.strided());
    result.sizes.reverse();
    result.is_hidden.reverse();
    layout.strides.reverse();
    result.layout = Some(layout);
    Some((format!("memref.transpose {source} (i, j) -> (j, i) : {buffer} to"), result))
}
