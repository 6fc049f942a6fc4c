//! The definitions of the ops. Each names the function that checks it and, if it has a custom form, that form.

/// Defines ops that share their options, and a function that registers them.
macro_rules! define {
    ($register:ident $options:tt $(
        $(#[$doc:meta])* $name:ident $text:tt, $check:expr $(, $form:expr)? => $fields:tt
    )*) => {
        $(
            define!(@op $options $(#[$doc])* $name $text $fields);

            impl Verify for $name {
                fn verify_op(self, ir: &Ir) -> Result<()> {
                    $crate::verify::verify(*self, ir, $check)
                }
            }

            $(impl OpSyntax for $name {
                fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
                    $crate::syntax::Syntax::parse(&$form, parser, stratir::OpKind::of::<Self>())
                }

                fn print(self, printer: &mut OpPrinter<'_>) {
                    $crate::syntax::Syntax::print(&$form, printer, *self);
                }
            })?
        )*

        pub(crate) fn $register(registry: &mut Registry<'_>) {
            $(registry.add::<$name>();)*
        }
    };
    (@op [$($option:tt)*] $(#[$doc:meta])* $name:ident $text:tt $fields:tt) => {
        $(#[$doc])*
        #[op($text, $($option)*)]
        pub struct $name $fields
    };
}

/// Defines ops that work element by element on the same operands.
macro_rules! elementwise {
    ($register:ident $fields:tt $form:expr; $($(#[$doc:meta])* $name:ident $text:tt $check:expr;)*) => {
        define! {
            $register [traits(Pure, ContextFree), implements(Verify), format = custom]
            $($(#[$doc])* $name $text, $check, $form => $fields)*
        }
    };
}

macro_rules! unary {
    ($register:ident $($rest:tt)*) => {
        elementwise! { $register {
            /// The argument.
            input: Operand,
            /// The function of each element.
            result: OpResult,
        } $($rest)* }
    };
}

macro_rules! binary {
    ($register:ident $($rest:tt)*) => {
        elementwise! { $register {
            /// The first argument.
            lhs: Operand,
            /// The second argument.
            rhs: Operand,
            /// The function of each pair of elements.
            result: OpResult,
        } $($rest)* }
    };
}

pub(crate) mod arrays;
pub mod chlo;
pub(crate) mod dynamic;
pub(crate) mod elementwise;
pub(crate) mod rare;
pub(crate) mod regions;
pub(crate) mod tuples;
pub(crate) mod unsupported;

use stratir::Registry;

pub(crate) fn register(registry: &mut Registry<'_>) {
    let groups = [
        elementwise::register_unary,
        elementwise::register_approximated,
        elementwise::register_binary,
        elementwise::register_others,
        arrays::register_constant,
        arrays::register_folded,
        arrays::register_custom,
        arrays::register_generic,
        regions::register_return,
        regions::register_calls,
        regions::register_while,
        regions::register_reduce,
        regions::register_listed,
        regions::register_generic,
        dynamic::register,
        rare::register,
        tuples::register,
        unsupported::register,
    ];
    for register in groups {
        register(registry);
    }
}
