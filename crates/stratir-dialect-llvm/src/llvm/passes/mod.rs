//! The passes that prepare a module for LLVM's tools.

mod c_wrappers;
mod debug_scopes;

pub use self::c_wrappers::RequestCWrappers;
pub use self::debug_scopes::EnsureDebugScopes;
