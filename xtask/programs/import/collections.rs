//! Collections, trait objects, formatting and wide integers.

use std::cell::RefCell;
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::fmt::{self, Debug, Display};
use std::rc::Rc;

#[derive(Debug, Clone, PartialEq)]
enum Expression {
    Number(i128),
    Sum(Vec<Expression>),
    Scaled { factor: f32, inner: Box<Expression> },
}

trait Evaluate: Debug {
    fn evaluate(&self) -> Option<i128>;
}

impl Evaluate for Expression {
    fn evaluate(&self) -> Option<i128> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Sum(terms) => terms.iter().try_fold(0_i128, |sum, term| sum.checked_add(term.evaluate()?)),
            Self::Scaled { factor, inner } => inner.evaluate()?.checked_mul(*factor as i128),
        }
    }
}

impl Evaluate for &str {
    fn evaluate(&self) -> Option<i128> {
        self.parse().ok()
    }
}

struct Padded(u128);

impl Display for Padded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{:>#36x}|{:+e}]", self.0, self.0 as f64)
    }
}

fn main() {
    let sum = Expression::Sum((1..5).map(|number| Expression::Number(number << 100)).collect());
    let scaled = |factor| Expression::Scaled { factor, inner: Box::new(sum.clone()) };
    let items: [Box<dyn Evaluate>; 4] = [Box::new(scaled(3.5)), Box::new(scaled(1e9)), Box::new("-42"), Box::new("ñ")];
    items.iter().for_each(|item| println!("{item:?} = {:?}", item.evaluate()));

    let mut counts = HashMap::<String, usize>::new();
    "a rose is a rose is a Rose".split(' ').for_each(|word| *counts.entry(word.to_uppercase()).or_default() += 1);
    println!("{:#?}", counts.into_iter().collect::<BTreeMap<_, _>>());

    let states = std::iter::successors(Some(1_u128), |state| Some(state.wrapping_mul(0xda94_2042_e4dd_58b5) ^ 7));
    let mut heap: BinaryHeap<_> = states.take(200).collect();
    let queue = Rc::new(RefCell::new(VecDeque::new()));
    while let Some(top) = heap.pop().filter(|_| queue.borrow().len() < 3) {
        Rc::clone(&queue).borrow_mut().push_front(top / 1_000_003);
    }
    queue.borrow().iter().for_each(|&number| println!("{} {}", Padded(number), number.rotate_left(9).count_ones()));
}
