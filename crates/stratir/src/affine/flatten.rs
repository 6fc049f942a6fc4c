//! Simplifying a whole expression, by writing it as a sum of multiples of things that are no sums.

use hashbrown::HashMap;

use super::AffineBinaryOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::bounds::Interval;
use super::expr::gcd;
use super::{AffineBounds, AffineExpr, AffineExprKind, AffineMap, with_stack};

/// How many coefficients of a dividend are tried as its common factor.
const MOST_FACTORS: usize = 8;

impl AffineExpr {
    /// An expression that has the same value within `bounds`, wherever neither overflows. Like terms are gathered,
    /// and the divisions and remainders that the bounds decide are gone.
    ///
    /// ```
    /// use stratir::affine::{AffineBounds, AffineExpr};
    ///
    /// let flat = AffineExpr::dim(0) * 8 + AffineExpr::dim(1);
    /// let bounds = AffineBounds::new([0..=99, 0..=7], []);
    /// assert_eq!(flat.floor_div(16).simplified(&bounds).to_string(), "d0 floordiv 2");
    /// assert_eq!(flat.modulo(8).simplified(&bounds).to_string(), "d1");
    /// ```
    #[doc(alias = "simplifyAffineExpr")]
    pub fn simplified(&self, bounds: &AffineBounds) -> AffineExpr {
        Sum::of(self, bounds).map_or_else(|| self.clone(), |sum| sum.expr())
    }
}

impl AffineMap {
    /// The map with each result [simplified](AffineExpr::simplified).
    #[doc(alias = "simplifyAffineMap")]
    pub fn simplified(&self, bounds: &AffineBounds) -> AffineMap {
        let results = self.results().iter().map(|result| result.simplified(bounds));
        AffineMap::new(self.dim_count(), self.symbol_count(), results)
    }
}

#[derive(Clone)]
struct Term {
    /// A dimension, a symbol, a quotient, a remainder, or a product of two that are not constant.
    atom: AffineExpr,
    /// That of the atom. Keeping it spares a search of each level of a nest of divisions.
    interval: Interval,
    coefficient: i64,
}

/// Its methods give `None` if a coefficient overflows.
#[derive(Clone, Default)]
struct Sum {
    terms: Vec<Term>,
    constant: i64,
}

impl Sum {
    fn of(expr: &AffineExpr, bounds: &AffineBounds) -> Option<Self> {
        let mut sum = Self::default();
        sum.add_expr(expr, 1, bounds)?;
        sum.gather()?;
        sum.rejoin_divisions(bounds)?;
        Some(sum)
    }

    fn constant(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }

    fn add_expr(&mut self, expr: &AffineExpr, scale: i64, bounds: &AffineBounds) -> Option<()> {
        let AffineExprKind::Binary(op, lhs, rhs) = expr.kind() else {
            return self.add(Self::atom(expr.clone(), bounds.interval_of(expr)), scale);
        };
        with_stack(|| match (op, rhs.as_constant()) {
            (Add, _) => self.add_expr(lhs, scale, bounds).and_then(|()| self.add_expr(rhs, scale, bounds)),
            (Mul, Some(factor)) => self.add_expr(lhs, scale.checked_mul(factor)?, bounds),
            _ => self.add(Self::of(lhs, bounds)?.apply(op, Self::of(rhs, bounds)?)?, scale),
        })
    }

    fn atom(atom: AffineExpr, interval: Interval) -> Self {
        let interval = interval.clamped();
        match atom.as_constant() {
            Some(value) => Self::constant(value),
            None if interval.min == interval.max => Self::constant(interval.min as i64),
            None => Self { terms: vec![Term { atom, interval, coefficient: 1 }], constant: 0 },
        }
    }

    fn add(&mut self, other: Self, scale: i64) -> Option<()> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(scale)?)?;
        for term in other.terms {
            self.terms.push(Term { coefficient: term.coefficient.checked_mul(scale)?, ..term });
        }
        Some(())
    }

    /// Merges like terms, and orders them: dimensions, then symbols, then the others as they came.
    fn gather(&mut self) -> Option<()> {
        if self.terms.len() > 1 {
            let mut places = HashMap::new();
            for term in std::mem::take(&mut self.terms) {
                let place = *places.entry(term.atom.clone()).or_insert(self.terms.len());
                match self.terms.get_mut(place) {
                    Some(like) => like.coefficient = like.coefficient.checked_add(term.coefficient)?,
                    None => self.terms.push(term),
                }
            }
        }
        self.terms.retain(|term| term.coefficient != 0);
        self.terms.sort_by_key(|term| match term.atom.kind() {
            AffineExprKind::Dim(position) => (0, position),
            AffineExprKind::Symbol(position) => (1, position),
            _ => (2, 0),
        });
        Some(())
    }

    /// Turns `(x floordiv c) * c + x mod c` into `x`.
    fn rejoin_divisions(&mut self, bounds: &AffineBounds) -> Option<()> {
        if self.terms.len() < 2 || self.terms.iter().all(|term| term.atom.split_constant(Mod).is_none()) {
            return Some(());
        }
        let places: HashMap<_, _> = self.terms.iter().map(|term| term.atom.clone()).zip(0..).collect();
        for place in 0..self.terms.len() {
            let Term { atom, coefficient, .. } = self.terms[place].clone();
            let Some((dividend, divisor @ 1..)) = atom.split_constant(Mod) else { continue };
            let Some(&quotient) = places.get(&dividend.floor_div(divisor)) else { continue };
            if coefficient.checked_mul(divisor) == Some(self.terms[quotient].coefficient) {
                self.terms[place].coefficient = 0;
                self.terms[quotient].coefficient = 0;
                self.add_expr(dividend, coefficient, bounds)?;
            }
        }
        self.gather()
    }

    fn interval(&self) -> Interval {
        let scaled = self.terms.iter().map(|term| term.interval.apply(Mul, Interval::point(term.coefficient)));
        scaled.fold(Interval::point(self.constant), |sum, term| sum.apply(Add, term))
    }

    fn expr(&self) -> AffineExpr {
        let terms = self.terms.iter().map(|term| &term.atom * term.coefficient);
        match terms.reduce(|sum, term| sum + term) {
            Some(sum) => sum + self.constant,
            None => AffineExpr::constant(self.constant),
        }
    }

    fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn scaled(self, scale: i64) -> Option<Self> {
        let mut sum = Self::default();
        sum.add(self, scale).map(|()| sum)
    }

    fn apply(self, op: AffineBinaryOp, other: Self) -> Option<Self> {
        match (op, self.as_constant(), other.as_constant()) {
            (Mul, _, Some(factor)) => self.scaled(factor),
            (Mul, Some(factor), _) => other.scaled(factor),
            (FloorDiv | CeilDiv | Mod, _, Some(divisor @ 1..)) => self.divide(op, divisor),
            _ => Some(self.opaque(op, &other)),
        }
    }

    fn opaque(&self, op: AffineBinaryOp, other: &Self) -> Self {
        let interval = self.interval().clamped().apply(op, other.interval().clamped());
        Self::atom(AffineExpr::binary(op, self.expr(), other.expr()), interval)
    }

    /// Writes it as `multiples * factor + rest`.
    fn split(self, factor: i64) -> (Self, Self) {
        let (mut terms, rest): (Vec<_>, _) = self.terms.into_iter().partition(|term| term.coefficient % factor == 0);
        terms.iter_mut().for_each(|term| term.coefficient /= factor);
        if self.constant % factor == 0 {
            (Self { terms, constant: self.constant / factor }, Self { terms: rest, constant: 0 })
        } else {
            (Self { terms, constant: 0 }, Self { terms: rest, constant: self.constant })
        }
    }

    /// Its quotient by `divisor`, if that is the same for all its values.
    fn fixed_quotient(&self, rounding: AffineBinaryOp, divisor: i64) -> Option<i64> {
        let quotient = self.interval().apply(rounding, Interval::point(divisor));
        i64::try_from(quotient.min).ok().filter(|_| quotient.min == quotient.max)
    }

    /// A quotient or a remainder, by a positive number.
    fn divide(self, op: AffineBinaryOp, divisor: i64) -> Option<Self> {
        let (multiples, rest) = self.split(divisor);
        let mut result = rest.divide_rest(op, divisor)?;
        if op != Mod {
            result.add(multiples, 1)?;
        }
        Some(result)
    }

    /// As [`Self::divide`], where the divisor divides no coefficient.
    fn divide_rest(mut self, op: AffineBinaryOp, divisor: i64) -> Option<Self> {
        let rounding = if op == CeilDiv { CeilDiv } else { FloorDiv };
        if let Some(quotient) = self.fixed_quotient(rounding, divisor) {
            if op != Mod {
                return Some(Self::constant(quotient));
            }
            self.add(Self::constant(quotient), -divisor)?;
            return Some(self);
        }
        // In `(a * f + b) floordiv (c * f)`, a `b` that never reaches the next multiple of `f` does not count.
        let common = |term: &Term| gcd(term.coefficient.unsigned_abs(), divisor.unsigned_abs()) as i64;
        let mut factors: Vec<_> = self.terms.iter().map(common).filter(|&f| f > 1).take(MOST_FACTORS).collect();
        factors.sort_unstable();
        for factor in factors.into_iter().rev() {
            let (mut multiples, mut rest) = self.clone().split(factor);
            let Some(carry) = rest.fixed_quotient(rounding, factor) else { continue };
            multiples.add(Self::constant(carry), 1)?;
            let reduced = multiples.divide(op, divisor / factor)?;
            if op != Mod {
                return Some(reduced);
            }
            rest.add(Self::constant(carry), -factor)?;
            rest.add(reduced, factor)?;
            return Some(rest);
        }
        // Two divisions that round in the same way are one.
        if let [Term { atom, interval, coefficient: 1 }] = &self.terms[..]
            && self.constant == 0
            && op != Mod
            && let Some((dividend, first @ 1..)) = atom.split_constant(op)
            && let Some(product) = first.checked_mul(divisor)
        {
            let quotient = AffineExpr::binary(op, dividend.clone(), product.into());
            return Some(Self::atom(quotient, interval.apply(op, Interval::point(divisor))));
        }
        Some(self.opaque(op, &Self::constant(divisor)))
    }
}
