//! Data that is part of the program, or was made while it runs.

use std::ops::Deref;

/// Both cases are a pointer at the same offset, so reading one takes no branch.
pub enum Held<T: ?Sized + 'static> {
    Static(&'static T),
    Owned(Box<T>),
}

impl<T: ?Sized> Deref for Held<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Self::Static(value) => value,
            Self::Owned(value) => value,
        }
    }
}

impl From<&str> for Held<str> {
    fn from(text: &str) -> Self {
        Self::Owned(text.into())
    }
}

impl<T> From<Vec<T>> for Held<[T]> {
    fn from(items: Vec<T>) -> Self {
        Self::Owned(items.into())
    }
}

impl<T> FromIterator<T> for Held<[T]> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Owned(items.into_iter().collect())
    }
}

impl std::fmt::Display for Held<str> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self)
    }
}
