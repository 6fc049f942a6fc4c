//! Running kernels through wgpu.

mod argument;
mod device;
mod extent;
mod host;
mod host_index;
mod kernel;
mod ledger;
mod sentinel;

use std::fmt;

pub use self::argument::Argument;
pub use self::device::{Buffer, Device};
pub use self::host::HostLaunches;
pub use self::kernel::Kernel;

/// Why a device cannot do what it is asked.
#[derive(Clone, Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

fn fail<T>(message: impl fmt::Display) -> Result<T, Error> {
    Err(Error(message.to_string()))
}
