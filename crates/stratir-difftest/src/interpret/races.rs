//! Finds the trips of a parallel loop that depend on each other.

use std::collections::HashMap;

use super::{Run, Stop};

/// A variable, and the position of an element in it.
type Place = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    Write,
}

/// The first trip that has touched a place, and whether any has written it.
struct History {
    first_trip: usize,
    is_written: bool,
}

#[derive(Default)]
struct Watch {
    trip: usize,
    places: HashMap<Place, History>,
}

#[derive(Default)]
pub(super) struct Races {
    /// One for each parallel loop that is running.
    watches: Vec<Watch>,
    /// What the running op does to elements, if it is a plain load or store.
    touch: Option<Touch>,
}

impl Races {
    pub(super) fn enter_loop(&mut self) {
        self.watches.push(Watch::default());
    }

    pub(super) fn start_trip(&mut self) {
        self.watches.last_mut().expect("a loop was entered").trip += 1;
    }

    pub(super) fn leave_loop(&mut self) {
        self.watches.pop();
    }

    pub(super) fn start_op(&mut self, name: &str) {
        self.touch = match name {
            "memref.load" | "vector.load" => Some(Touch::Read),
            "memref.store" | "vector.store" => Some(Touch::Write),
            _ => None,
        };
    }

    pub(super) fn note(&mut self, place: Place) -> Run<()> {
        let Some(touch) = self.touch else { return Ok(()) };
        for Watch { trip, places } in &mut self.watches {
            let history = places.entry(place).or_insert(History { first_trip: *trip, is_written: false });
            history.is_written |= touch == Touch::Write;
            if history.is_written && history.first_trip != *trip {
                return Err(Stop::Undefined("two trips of a parallel loop race"));
            }
        }
        Ok(())
    }
}
