//! Which routine of LAPACK a custom call names, and whether its types are that routine's.

use stratir::builtin::DictionaryAttr;
use stratir::num::FloatFormat::{F32, F64};
use stratir::prelude::*;

use super::elimination::System;
use crate::node::{Node, numbers_in};
use crate::types::{ArrayType, Element};

pub(super) const INTEGER: Element = Element::Signed(32);

#[derive(Clone, Copy)]
pub(in crate::lower) enum Routine {
    Lu,
    Cholesky { is_lower: bool },
    Substitution(System),
    TridiagonalSystem,
    Qr,
    PivotedQr,
    ExpandReflections,
    ApplyReflections { is_left: bool, is_adjoint: bool },
    Hessenberg,
    Tridiagonalise { is_lower: bool },
    SymmetricEigen { is_lower: bool, has_vectors: bool },
    Singular { has_vectors: bool },
    Eigen { has_vectors: [bool; 2] },
    ComplexSchur { has_vectors: bool },
}

/// The settings of a call.
struct Config<'a>(Option<DictionaryAttr>, &'a Ir);

impl Config<'_> {
    fn number(&self, name: &str) -> Option<i64> {
        numbers_in(self.0?.get(self.1, name)?, self.1)?.first().copied()
    }

    /// A setting that must be one of these letters.
    fn letter(&self, name: &str, letters: &str) -> Option<char> {
        letters.chars().find(|&letter| self.number(name) == Some(letter as i64))
    }

    /// Whether a setting is the first of two letters.
    fn flag(&self, name: &str, letters: &str) -> Option<bool> {
        self.letter(name, letters).map(|letter| letters.starts_with(letter))
    }
}

impl Routine {
    /// It is `None` unless the target is `lapack_*_ffi`, with a routine, settings and types that are supported.
    pub(in crate::lower) fn of(target: &str, node: &Node, ir: &Ir) -> Option<Self> {
        let (letter, name) = target.strip_prefix("lapack_")?.strip_suffix("_ffi")?.split_at_checked(1)?;
        let elements = [Element::F32, Element::F64, Element::Complex(F32), Element::Complex(F64)];
        let element = elements["sdcz".find(letter)?];
        let dictionary =
            ["mhlo.backend_config", "backend_config"].iter().find_map(|name| node.op.attribute_as(ir, name));
        let (config, own) = (Config(dictionary, ir), if name == "gtsv" { 3 } else { 0 });
        let [batch @ .., m, n] = &node.operands.get(own)?.shape[..] else { return None };
        let (m, n, k) = (*m, *n, *m.min(n));

        let of = |element, sizes: &[i64]| ArrayType::new(&[batch, sizes].concat(), element);
        let (array, reals) = (|sizes: &[i64]| of(element, sizes), |size| of(element.part(), &[size]));
        let (matrix, square, info) = (|| array(&[m, n]), || array(&[n, n]), || of(INTEGER, &[]));
        // A size that only another operand says.
        let size = |operand: usize, at: usize| node.operands.get(operand)?.shape.get(batch.len() + at).copied();
        let sides =
            |operand, is_left| Some(array(&if is_left { [m, size(operand, 1)?] } else { [size(operand, 0)?, m] }));
        let (is_lower, fewer) = (config.flag("uplo", "LU"), (n - 1).max(0));
        let (routine, operands, results) = match name {
            "getrf" => (Self::Lu, vec![matrix()], vec![matrix(), of(INTEGER, &[k]), info()]),
            "potrf" => (Self::Cholesky { is_lower: is_lower? }, vec![square()], vec![square(), info()]),
            "trsm" => {
                let (is_left, operation) = (config.flag("side", "LR")?, config.letter("trans_x", "NTC")?);
                let system = System {
                    is_left,
                    is_lower: is_lower?,
                    has_unit_diagonal: config.flag("diag", "UN")?,
                    is_transposed: operation != 'N',
                    is_conjugated: operation == 'C',
                };
                (Self::Substitution(system), vec![square(), sides(1, is_left)?], vec![sides(1, is_left)?])
            }
            "gtsv" => {
                let system = vec![array(&[m]), array(&[m]), array(&[m]), matrix()];
                (Self::TridiagonalSystem, system.clone(), [system, vec![info()]].concat())
            }
            "geqrf" => (Self::Qr, vec![matrix()], vec![matrix(), array(&[k])]),
            "geqp3" => {
                (Self::PivotedQr, vec![matrix(), of(INTEGER, &[n])], vec![matrix(), of(INTEGER, &[n]), array(&[k])])
            }
            "orgqr" | "ungqr" if n <= m => {
                (Self::ExpandReflections, vec![matrix(), array(&[size(1, 0)?.min(k)])], vec![matrix()])
            }
            "ormqr" | "unmqr" => {
                let (is_left, is_adjoint) = (config.number("left")? != 0, config.number("transpose")? != 0);
                let operands = vec![matrix(), array(&[size(1, 0)?.min(k)]), sides(2, is_left)?];
                (Self::ApplyReflections { is_left, is_adjoint }, operands, vec![sides(2, is_left)?])
            }
            "gehrd" if (config.number("low")?, config.number("high")?) == (1, n) => {
                (Self::Hessenberg, vec![square()], vec![square(), array(&[fewer]), info()])
            }
            "sytrd" | "hetrd" => {
                let results = vec![square(), reals(n), reals(fewer), array(&[fewer]), info()];
                (Self::Tridiagonalise { is_lower: is_lower? }, vec![square()], results)
            }
            "syevd" | "heevd" => {
                let routine = Self::SymmetricEigen { is_lower: is_lower?, has_vectors: config.flag("mode", "VN")? };
                (routine, vec![square()], vec![square(), reals(n), info()])
            }
            "gesdd" | "gesvd" => {
                let mode = config.letter("mode", "ASN")?;
                let is_full =
                    if mode == 'N' { node.results.get(2..4)? == [array(&[m, m]), square()] } else { mode == 'A' };
                let [left, right] = if is_full { [m, n] } else { [k, k] };
                let results = vec![matrix(), reals(k), array(&[m, left]), array(&[right, n]), info()];
                (Self::Singular { has_vectors: mode != 'N' }, vec![matrix()], results)
            }
            "geev" => {
                let has_vectors = [config.flag("compute_left", "VN")?, config.flag("compute_right", "VN")?];
                let values = vec![array(&[n]); if element.is_complex() { 1 } else { 2 }];
                let vectors = of(elements[if element.part() == Element::F32 { 2 } else { 3 }], &[n, n]);
                (Self::Eigen { has_vectors }, vec![square()], [values, vec![vectors.clone(), vectors, info()]].concat())
            }
            "gees" if element.is_complex() && config.letter("sort", "N").is_some() => {
                let results = vec![square(), square(), array(&[n]), info(), info()];
                (Self::ComplexSchur { has_vectors: config.flag("mode", "VN")? }, vec![square()], results)
            }
            _ => return None,
        };
        (node.operands == operands && node.results == results).then_some(routine)
    }
}
