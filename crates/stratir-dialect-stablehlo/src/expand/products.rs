//! The products other than `dot_general`.

use stratir_dialect_std::support::require;

use super::Parts;
use super::recipe::{Part, Recipe};
use crate::node::Node;
use crate::types::{ArrayType, Element, other_dimensions, pick};
use crate::verify::algebra::paired_sizes;

const FACTORS: [Part; 2] = [Part(0), Part(1)];

pub(super) fn dot(recipe: &mut Recipe, node: &Node) -> Parts {
    let (lhs, rhs) = (&node.operands[0], &node.operands[1]);
    require!([lhs, rhs].iter().all(|ty| (1..=2).contains(&ty.rank())), "needs vectors or matrices")?;
    require!(lhs.shape.last() == rhs.shape.first(), "cannot multiply {lhs} by {rhs}")?;
    Ok(vec![recipe.product(FACTORS, [&[], &[]], [&[lhs.rank() - 1], &[0]], node.results[0].element)])
}

fn positions(labels: &[char], wanted: &[char]) -> Vec<usize> {
    wanted.iter().filter_map(|label| labels.iter().position(|own| own == label)).collect()
}

pub(super) fn einsum(recipe: &mut Recipe, node: &Node) -> Parts {
    let config: String = node.letters.split_whitespace().collect();
    let (inputs, output) = config.split_once("->").ok_or("needs a `config` with `->`")?;
    let mut labels: Vec<Vec<char>> = inputs.split(',').map(|own| own.chars().collect()).collect();
    let (output, element): (Vec<_>, _) = (output.chars().collect(), node.results[0].element);
    let is_plain =
        |own: &Vec<char>| own.iter().all(char::is_ascii_alphabetic) && positions(own, own).into_iter().eq(0..own.len());
    let fits = labels.iter().map(Vec::len).eq(node.operands.iter().map(ArrayType::rank));
    require!(fits && labels.iter().chain([&output]).all(is_plain), "needs a distinct letter for each dimension")?;

    // What only one operand has, and the result has not, is summed over first.
    let (all, mut factors) = ([labels.concat(), output.clone()].concat(), Vec::new());
    for (at, own) in labels.iter_mut().enumerate() {
        let (lone, kept): (Vec<_>, _) =
            own.iter().partition(|&label| all.iter().filter(|&other| other == label).count() == 1);
        let converted = recipe.convert(Part(at), element);
        factors.push(recipe.sum(converted, &positions(own, &lone)));
        *own = kept;
    }
    let (result, order) = match &labels[..] {
        [lhs, rhs] => {
            let (shared, rows): (Vec<char>, Vec<_>) = lhs.iter().partition(|label| rhs.contains(label));
            let (batch, contracted): (Vec<_>, Vec<_>) = shared.iter().partition(|label| output.contains(label));
            let [lhs_sizes, rhs_sizes] =
                [0, 1].map(|at| pick(&recipe.shape(factors[at]), &positions(&labels[at], &shared)));
            require!(lhs_sizes == rhs_sizes, "needs one size for each letter")?;
            let [[a, b], [c, d]] = [&batch, &contracted].map(|wanted| [lhs, rhs].map(|own| positions(own, wanted)));
            let columns = rhs.iter().copied().filter(|label| !lhs.contains(label)).collect();
            (recipe.product([factors[0], factors[1]], [&a, &b], [&c, &d], element), [batch, rows, columns].concat())
        }
        _ => (factors[0], labels[0].clone()),
    };
    require!(order.len() == output.len(), "has a letter in its result that no operand has")?;
    Ok(vec![recipe.transpose(result, &positions(&order, &output))])
}

/// The first factor is repeated for each group, with zeros outside that group.
pub(super) fn ragged_dot(recipe: &mut Recipe, node: &Node) -> Parts {
    let [[batch, contracted, free], [rhs_batch, rhs_contracted, rhs_free]] = node.product_dimensions();
    let (element, grouped) = (node.results[0].element, node.dimensions("rhs_group_dimensions"));
    paired_sizes(node)?;
    let [ragged] = node.dimensions("lhs_ragged_dimensions")[..] else {
        return Err("needs one ragged dimension".into());
    };
    let is_free = free.contains(&ragged);
    let has_groups = grouped.len() == usize::from(is_free) && grouped.iter().all(|at| rhs_free.contains(at));
    require!(has_groups, "needs a group dimension if the ragged one is free, and only then")?;
    if batch.contains(&ragged) {
        return Ok(vec![recipe.product(FACTORS, [&batch, &rhs_batch], [&contracted, &rhs_contracted], element)]);
    }
    let alike = if is_free { &free } else { &contracted };
    let place =
        alike.iter().position(|&at| at == ragged).ok_or("needs a ragged dimension that its first operand has")?;
    let outer = if node.operands[2].rank() > 1 { [&batch, &alike[..place]].concat() } else { Vec::new() };
    let masked = in_groups(recipe, node, ragged, &outer)?;

    let (group, count) = (node.operands[0].rank(), recipe.shape(masked).pop());
    if is_free {
        require!(count == Some(node.operands[1].shape[grouped[0]]), "needs a size for each group")?;
        let contracted = [[contracted, vec![group]].concat(), [rhs_contracted, grouped].concat()];
        return Ok(vec![recipe.product(
            [masked, Part(1)],
            [&batch, &rhs_batch],
            [&contracted[0], &contracted[1]],
            element,
        )]);
    }
    let product = recipe.product([masked, Part(1)], [&batch, &rhs_batch], [&contracted, &rhs_contracted], element);
    let group = batch.len() + free.len();
    let order = [vec![group], other_dimensions(recipe.ty(product).rank(), &[&[group]])].concat();
    Ok(vec![recipe.transpose(product, &order)])
}

/// The first operand with a last dimension for the groups. Its dimensions `outer` each have their own sizes of groups.
fn in_groups(recipe: &mut Recipe, node: &Node, ragged: usize, outer: &[usize]) -> Result<Part, String> {
    const COUNT: Element = Element::Signed(64);
    let (lhs, sizes) = (&node.operands[0], &node.operands[2]);
    let split =
        sizes.shape.split_last().filter(|(_, rest)| sizes.element.is_integer() && *rest == pick(&lhs.shape, outer));
    let (&groups, _) = split.ok_or("has sizes of groups that do not fit its first operand")?;
    let [earlier, later] = [0, 1].map(|at| recipe.iota(at, ArrayType::new(&[groups; 2], COUNT)));
    let (sizes, shape) = (recipe.convert(Part(2), COUNT), [&lhs.shape[..], &[groups]].concat());
    let position = recipe.iota(ragged, ArrayType::new(&shape, COUNT));
    // A group starts at the sum of the sizes before it, and ends at the sum with its own.
    let is_inside = [("LT", "GE"), ("LE", "LT")].map(|(summed, relation)| {
        let is_summed = recipe.compare(summed, [earlier, later]);
        let weights = recipe.convert(is_summed, COUNT);
        let bounds = recipe.product([sizes, weights], [&[], &[]], [&[outer.len()], &[0]], COUNT);
        let bounds = recipe.broadcast(bounds, &[outer, &[lhs.rank()]].concat(), &shape);
        recipe.compare(relation, [position, bounds])
    });
    let (is_inside, ty) = (recipe.apply("and", &is_inside), ArrayType::new(&shape, lhs.element));
    let repeated = recipe.broadcast(Part(0), &other_dimensions(lhs.rank(), &[]), &shape);
    let zeros = recipe.integer(0, ty.clone());
    Ok(recipe.op("select", &[is_inside, repeated, zeros], [], ty))
}
