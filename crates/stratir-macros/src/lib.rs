//! The macros that define Stratir dialects.
