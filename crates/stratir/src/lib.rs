//! An extensible compiler IR framework.
