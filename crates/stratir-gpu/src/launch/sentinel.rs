//! llvmpipe leaves a thread's loops once they have made 65535 trips in all, and says nothing. From then on each loop
//! makes one trip, so a last loop that should make two shows whether the results are sound.

use naga::{Expression, Scalar};

use crate::code::Code;
use crate::translate::Interface;
use crate::translate::status::{self, Fault};

/// Ends the only entry point with the check.
pub(super) fn append(mut module: naga::Module, interface: &Interface) -> naga::Module {
    let function = std::mem::take(&mut module.entry_points[0].function);
    let code = Code::new(module.into());
    code.function.replace(function);
    let status = interface.status.unwrap_or_else(|| status::declare(&code));
    let zero = code.load(Scalar::U32, code.member(code.append(Expression::GlobalVariable(status)), 0));
    let (wanted, trips) = (zero + 2, code.variable_with(code.word(0)));
    code.count_to(wanted, |trip| trips.set(trip + 1));
    Fault::LoopsCutShort.report_if(trips.get().ne(wanted), status);
    let mut module = code.program.take().module;
    module.entry_points[0].function = code.function.take();
    module
}
