//! Batch normalisation.

use stratir_dialect_std::support::require;

use super::Parts;
use super::recipe::{Part, Recipe};
use crate::node::Node;
use crate::types::{ArrayType, other_dimensions};
use crate::verify::same_types;

const INPUT: Part = Part(0);
const SCALE: Part = Part(1);

/// Arithmetic on the input, and on vectors with an element for each of its features.
struct Features<'a> {
    recipe: &'a mut Recipe,
    node: &'a Node,
    dimension: usize,
}

impl<'a> Features<'a> {
    /// So many operands after the first must be such vectors, and any other like the first.
    fn new(recipe: &'a mut Recipe, node: &'a Node, vectors: usize) -> Result<Self, String> {
        let (input, dimension) = (&node.operands[0], node.dimension("feature_index"));
        require!(input.element.is_float() && dimension < input.rank(), "needs floats that have its feature dimension")?;
        let mut wanted = vec![input.clone(); node.operands.len()];
        wanted[1..=vectors].fill(ArrayType::new(&[input.shape[dimension]], input.element));
        same_types("its operands", &node.operands, &wanted)?;
        Ok(Self { recipe, node, dimension })
    }

    fn combine(&mut self, name: &str, whole: Part, vector: Part) -> Part {
        let spread = self.recipe.broadcast(vector, &[self.dimension], &self.node.operands[0].shape);
        self.recipe.apply(name, &[whole, spread])
    }

    fn sum(&mut self, whole: Part) -> Part {
        self.recipe.sum(whole, &other_dimensions(self.node.operands[0].rank(), &[&[self.dimension]]))
    }

    fn averaged(&mut self, sum: Part) -> Part {
        let shape = &self.node.operands[0].shape;
        let count = other_dimensions(shape.len(), &[&[self.dimension]]).iter().map(|&at| shape[at] as f64).product();
        let count = self.recipe.float(count, self.recipe.ty(sum));
        self.recipe.apply("divide", &[sum, count])
    }

    fn deviation(&mut self, variance: Part) -> Part {
        let epsilon = self.recipe.float(self.node.float, self.recipe.ty(variance));
        let padded = self.recipe.apply("add", &[variance, epsilon]);
        self.recipe.apply("sqrt", &[padded])
    }

    fn standardised(&mut self, mean: Part, deviation: Part) -> Part {
        let centred = self.combine("subtract", INPUT, mean);
        self.combine("divide", centred, deviation)
    }

    fn normalised(&mut self, [offset, mean, variance]: [Part; 3]) -> Part {
        let deviation = self.deviation(variance);
        let standard = self.standardised(mean, deviation);
        let scaled = self.combine("multiply", standard, SCALE);
        self.combine("add", scaled, offset)
    }
}

pub(super) fn inference(recipe: &mut Recipe, node: &Node) -> Parts {
    Ok(vec![Features::new(recipe, node, 4)?.normalised([2, 3, 4].map(Part))])
}

pub(super) fn training(recipe: &mut Recipe, node: &Node) -> Parts {
    let mut features = Features::new(recipe, node, 2)?;
    let total = features.sum(INPUT);
    let mean = features.averaged(total);
    let centred = features.combine("subtract", INPUT, mean);
    let squares = features.recipe.apply("multiply", &[centred, centred]);
    let total = features.sum(squares);
    let variance = features.averaged(total);
    Ok(vec![features.normalised([Part(2), mean, variance]), mean, variance])
}

pub(super) fn gradient(recipe: &mut Recipe, node: &Node) -> Parts {
    let (mut features, [mean, variance, given]) = (Features::new(recipe, node, 3)?, [2, 3, 4].map(Part));
    let deviation = features.deviation(variance);
    let standard = features.standardised(mean, deviation);
    let weighted = features.recipe.apply("multiply", &[given, standard]);
    let [of_scale, of_offset] = [weighted, given].map(|whole| features.sum(whole));
    // What would only move the mean or the variance is taken out of the given gradient.
    let [stretch, shift] = [of_scale, of_offset].map(|sum| features.averaged(sum));
    let (centred, stretching) =
        (features.combine("subtract", given, shift), features.combine("multiply", standard, stretch));
    let (rest, factor) = (
        features.recipe.apply("subtract", &[centred, stretching]),
        features.recipe.apply("divide", &[SCALE, deviation]),
    );
    Ok(vec![features.combine("multiply", rest, factor), of_scale, of_offset])
}
