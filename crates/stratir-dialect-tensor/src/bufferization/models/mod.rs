//! How the ops of other dialects bufferize.

mod filling;
mod others;
mod vectors;
mod views;

use stratir::prelude::*;

/// Makes an op of another dialect `Bufferize`, through a model of the given name.
macro_rules! bufferizes {
    ($model:ident($op:ty) { $($method:item)* }) => {
        #[stratir::model(op, implements(Bufferize))]
        pub(super) struct $model($op);

        impl Bufferize for $model {
            $($method)*
        }
    };
}

use bufferizes;

pub(super) fn attach(context: &mut Context) {
    filling::attach(context);
    others::attach(context);
    vectors::attach(context);
    views::attach(context);
}
