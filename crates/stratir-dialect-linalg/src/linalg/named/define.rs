//! How a row of the table becomes an op. Each op's code only passes its row on, which keeps the build short.

/// Defines the ops of the table, in groups that have the same properties, and `register`.
macro_rules! named_ops {
    ($($properties:tt { $($(#[$doc:meta])* $op:ident $name:tt $loops:tt $indices:tt $body:expr;)* })*) => {
        $($(named_op! { $properties $(#[$doc])* $op $name $loops $indices $body })*)*

        pub(in crate::linalg) fn register(registry: &mut Registry<'_>) {
            register!(registry, [$($($op,)*)*]);
        }
    };
}

macro_rules! named_op {
    ([] $($row:tt)*) => {
        named_op! { @define false, |_, _| Ok(()), {} $($row)* }
    };
    ([cast] $($row:tt)*) => {
        named_op! {
            @define false, |_, _| Ok(()),
            {
                /// How the input's elements are converted to the type of the destination's.
                #[name = "cast"]
                #[default(TypeFn::CastSigned)]
                conversion: Option<Property<TypeFn>>,
            }
            $($row)*
        }
    };
    ([window $rank:tt] $($row:tt)*) => {
        named_op! {
            @define true, |op, ir| check_steps(&op.strides(ir), &op.dilations(ir)),
            {
                /// How far the window moves in each of its dimensions.
                #[default([1; $rank])]
                strides: Option<Property<Steps<$rank>>>,
                /// How far apart the window's elements are in each of its dimensions.
                #[default([1; $rank])]
                dilations: Option<Property<Steps<$rank>>>,
            }
            $($row)*
        }
    };
    (
        @define $has_steps:literal, $check:expr, { $($properties:tt)* }
        $(#[$doc:meta])* $op:ident $name:tt $loops:tt $indices:tt $body:expr
    ) => {
        structured_op! {
            $(#[$doc])*
            $op $name, implements(Named), patterns(), options(), destinations = Self::outputs_range, {
                /// What it only reads.
                inputs: Vec<Operand>,
                /// The one destination.
                outputs: Vec<Operand<TensorOrMemRef>>,
                $($properties)*
                /// The destination as updated, if it is a tensor.
                result_tensors: Vec<OpResult<RankedTensorType>>,
                /// One iteration, as the op's name implies it.
                body: Region,
            }
        }

        impl $op {
            const ROW: Row = Row { loops: $loops, indices: $indices, has_steps: $has_steps, body: $body };
        }

        impl Named for $op {
            fn implied_body(self, ir: &Ir) -> Body {
                Self::ROW.implied_body(*self, ir)
            }
        }

        impl Structured for $op {
            fn iterations(self, ir: &Ir) -> Vec<Iteration> {
                Self::ROW.iterations(*self, ir)
            }

            fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr> {
                Self::ROW.operand_maps(*self, ir)
            }
        }

        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                let check_properties: fn(Self, &Ir) -> Checked = $check;
                Self::ROW.verify(*self, ir, check_properties(self, ir))
            }
        }

        impl OpSyntax for $op {
            fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
                Self::ROW.parse(parser, OpKind::of::<Self>())
            }

            fn print(self, printer: &mut OpPrinter<'_>) {
                print_named(printer, *self, &[]);
            }
        }
    };
}

pub(super) use {named_op, named_ops};
