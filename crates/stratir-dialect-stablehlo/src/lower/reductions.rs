//! Reductions over dimensions and over windows.

use stratir::affine::AffineExpr;
use stratir::builtin::DenseElementsAttr;
use stratir::prelude::*;

use super::arrays::{counter, counters};
use super::code::{Term, Terms};
use super::movement::padded;
use super::{Lowering, body_of};
use crate::node::{Node, Padding, Window};
use crate::types::{ArrayType, Element, other_dimensions, pick};

/// A step that is never taken could still overflow an address.
fn steps(window: Window, places: i64) -> [i64; 2] {
    [if places > 1 { window.stride } else { 1 }, if window.size > 1 { window.dilation } else { 1 }]
}

/// The index in a padded input, from the loops over a window's places and over its elements.
pub(super) fn window_index(window: Window, places: i64, [place, element]: [usize; 2]) -> AffineExpr {
    let [stride, dilation] = steps(window, places);
    counter(place) * stride + counter(element) * dilation
}

/// The dimension along which windows take each prefix, or each suffix if the flag is set, as for a cumulative sum.
fn scanned_dimension(windows: &[Window], shape: &[i64]) -> Option<(usize, bool)> {
    let axis = windows.iter().position(|window| window.size > 1)?;
    let is_suffix = windows[axis].padding.low == 0;
    let fits = |(at, window): (usize, &Window)| {
        let size = if at == axis { shape[at] } else { 1 };
        let (low, high) = if is_suffix { (0, size - 1) } else { (size - 1, 0) };
        (window.size, window.stride, window.dilation) == (size, 1, 1)
            && window.padding == Padding { low, high, interior: 0 }
    };
    windows.iter().enumerate().all(fits).then_some((axis, is_suffix))
}

/// A shape with the same elements, whose first dimension cuts a large reduction into parts for threads and lanes.
fn in_rows(shape: &[i64]) -> Option<Vec<i64>> {
    const LEAST_ELEMENTS: i64 = 1 << 16;
    const SHORTEST_ROW: i64 = 256;
    /// The first that divides the length is taken.
    const PARTS: [i64; 10] = [64, 32, 40, 16, 24, 8, 20, 10, 4, 2];
    let count: i64 = shape.iter().product();
    match *shape {
        _ if count < LEAST_ELEMENTS => None,
        [length] => PARTS.into_iter().find(|parts| length % parts == 0).map(|parts| vec![parts, length / parts]),
        _ => (shape[0] > 1 && count / shape[0] >= SHORTEST_ROW).then(|| shape.to_vec()),
    }
}

/// Whether a reduction gives the same if each part of it starts from the initial values: it is a sum from zero, or only
/// chooses among its elements.
fn may_repeat_inits(op: Op, ir: &Ir) -> bool {
    let mut body = body_of(op, ir, 0).ops(ir).rev().skip(1).peekable();
    let name = |op: Op| op.name(ir).strip_prefix("stablehlo.");
    if let Some(sum) = body.next_if(|&last| name(last) == Some("add")) {
        let init = op.operands(ir).next_back().and_then(|init| init.constant(ir)?.cast::<DenseElementsAttr>(ir));
        let is_zero = init.is_some_and(|init| init.bytes(ir).iter().all(|&byte| byte == 0));
        let (block, end) = (body_of(op, ir, 0), sum.next(ir).expect("a terminator follows"));
        let adds_both =
            block.arguments(ir).all(|argument| argument.has_one_use(ir)) && end.operands(ir).eq(sum.results(ir));
        return is_zero && adds_both && body.next().is_none();
    }
    let chooses = |op: Op| match name(op) {
        Some("and" | "or") => op.result_at(ir, 0).ty(ir).element_or_self(ir).int_width(ir) == Some(1),
        // Of two booleans, a comparison may be their exclusive or.
        Some("compare") => op.operand(ir, 0).ty(ir).element_or_self(ir).int_width(ir) != Some(1),
        name => matches!(name, Some("select" | "maximum" | "minimum")),
    };
    body.all(chooses)
}

/// The inputs and the initial values, with the elements that the body takes.
fn promoted<'e>(node: &Node, operands: &[Term<'e>]) -> (Terms<'e>, Terms<'e>) {
    let types = node.results.iter().cycle();
    let mut inputs: Vec<_> = operands.iter().zip(types).map(|(operand, ty)| operand.converted(ty.element)).collect();
    let inits = inputs.split_off(node.results.len());
    (inputs, inits)
}

fn windows_of(node: &Node) -> Vec<Window> {
    node.windows(node.list("window_dimensions")).expect("the windows are verified")
}

impl<'e> Lowering<'e> {
    pub(super) fn reduce(&self, node: &Node, operands: &[Term<'e>]) -> Terms<'e> {
        let ((mut inputs, inits), shape) = (promoted(node, operands), &node.operands[0].shape);
        if node.operands[0].is_empty() {
            return inits.iter().map(|init| init.repeated(&node.results[0].shape)).collect();
        }
        let kept = other_dimensions(shape.len(), &[&node.dimensions("dimensions")]);
        if let Some(rows) =
            in_rows(shape).filter(|_| kept.is_empty() && self.code.edit(|ir| may_repeat_inits(node.op, ir)))
        {
            let parts: Vec<_> = inputs.iter().map(|input| input.reshaped(&rows)).collect();
            inputs = self.reduce_to(node, &parts, &inits, &[0]);
        }
        self.reduce_to(node, &inputs, &inits, &kept)
    }

    /// Reduces all dimensions but these.
    fn reduce_to(&self, node: &Node, inputs: &[Term<'e>], inits: &[Term<'e>], kept: &[usize]) -> Terms<'e> {
        let (shape, indices) = (inputs[0].shape(), counters(kept.iter().copied()));
        let destinations: Vec<_> =
            inits.iter().map(|init| (init.repeated(&pick(&shape, kept)), indices.clone())).collect();
        let inputs: Vec<_> = inputs.iter().copied().map(Term::each).collect();
        self.code.nest(shape.len(), &inputs, &destinations, |elements| {
            let (new, old) = elements.split_at(inits.len());
            self.apply(node, 0, &[old, new].concat())
        })
    }

    pub(super) fn reduce_window(&self, node: &Node, operands: &[Term<'e>]) -> Terms<'e> {
        let ((inputs, inits), windows, shape) = (promoted(node, operands), windows_of(node), &node.results[0].shape);
        if let Some((axis, is_suffix)) = scanned_dimension(&windows, &node.operands[0].shape) {
            return self.scan(node, [&inputs, &inits], axis, is_suffix);
        }
        let (mut indices, mut sizes) = (Vec::new(), Vec::new());
        for (at, &window) in windows.iter().enumerate() {
            if window.size == 1 {
                // A bare counter would have to go over the whole dimension, which one place need not cover.
                indices.push(if shape[at] == 1 { AffineExpr::constant(0) } else { counter(at) * window.stride });
            } else {
                indices.push(window_index(window, shape[at], [at, shape.len() + sizes.len()]));
                sizes.push(window.size);
            }
        }
        let (paddings, loops): (Vec<_>, _) =
            (windows.iter().map(|window| window.padding).collect(), shape.len() + sizes.len());
        let mut read: Vec<_> = inputs
            .iter()
            .zip(&inits)
            .map(|(&input, &init)| (padded(input, init, &paddings), indices.clone()))
            .collect();
        // This operand only gives the loops over a window their sizes.
        read.push((self.code.empty(&inputs[0].shaped(&sizes)), counters(shape.len()..loops)));
        let destinations: Vec<_> = inits.iter().map(|init| init.repeated(shape).each()).collect();
        self.code.nest(loops, &read, &destinations, |elements| {
            self.apply(node, 0, &[&elements[read.len()..], &elements[..inputs.len()]].concat())
        })
    }

    /// Takes each prefix from the one before, in linear time.
    fn scan(&self, node: &Node, [inputs, inits]: [&[Term<'e>]; 2], axis: usize, is_suffix: bool) -> Terms<'e> {
        let (code, shape, count) = (self.code, &node.results[0].shape, inputs.len());
        let mut lines = shape.clone();
        let length = std::mem::replace(&mut lines[axis], 1);
        let empties: Vec<_> = node.results.iter().map(|ty| code.empty(ty)).collect();
        code.sweep(&lines, &empties, &|line, results| {
            let carried = code.sweep(&[length], &[results, inits].concat(), &|step, carried| {
                let ((results, totals), mut place) = (carried.split_at(count), line.to_vec());
                place[axis] = if is_suffix { code.index(length - 1) - step[0] } else { step[0] };
                let new: Vec<_> = inputs.iter().map(|input| input.at(&place)).collect();
                let totals = self.apply(node, 0, &if is_suffix { [&new, totals] } else { [totals, &new] }.concat());
                let results = results.iter().zip(&totals).map(|(result, &total)| result.with(&place, total));
                results.chain(totals.iter().copied()).collect()
            });
            carried[..count].to_vec()
        })
    }

    pub(super) fn select_and_scatter(&self, node: &Node, operands: &[Term<'e>]) -> Term<'e> {
        let (code, ty, input, source) = (self.code, &node.results[0], operands[0], operands[1]);
        let filled = operands[2].converted(ty.element).repeated(&ty.shape);
        code.sweep(&source.shape(), &[filled], &|which, result| {
            let choice = self.select_in_window(node, input, which);
            let (is_found, place) = (choice[0], &choice[2..]);
            code.update_if(is_found, result, || {
                let combined = self.apply(node, 1, &[result[0].at(place), source.at(which).converted(ty.element)]);
                vec![result[0].with(place, combined[0])]
            })
        })[0]
    }

    /// Gives whether a window has any element that is not padding, the one that is chosen, and then its indices.
    fn select_in_window(&self, node: &Node, input: Term<'e>, which: &[Term<'e>]) -> Terms<'e> {
        let (code, windows, ArrayType { shape, element }) = (self.code, windows_of(node), &node.operands[0]);
        let (no, yes) = (code.number(Element::Bool, 0), code.number(Element::Bool, 1));
        let nothing = [vec![no, code.number(*element, 0)], vec![code.index(0); shape.len()]].concat();
        code.sweep(node.list("window_dimensions"), &nothing, &|offsets, best| {
            let index = |at: usize| which[at] * windows[at].stride + offsets[at] - windows[at].padding.low;
            let place: Vec<_> = (0..shape.len()).map(index).collect();
            let is_inside =
                place.iter().zip(shape).fold(yes, |all, (index, &size)| all & index.at_least(0) & index.below(size));
            code.update_if(is_inside, best, || {
                let candidate = [&[yes, input.at(&place)], &place[..]].concat();
                let stays = best[0] & self.apply(node, 0, &[best[1], candidate[1]])[0];
                best.iter().zip(candidate).map(|(&old, new)| stays.select(old, new)).collect()
            })
        })
    }
}
