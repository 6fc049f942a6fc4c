//! LLVM 22 text to and from the `llvm` dialect, without LLVM.

mod intrinsics;
