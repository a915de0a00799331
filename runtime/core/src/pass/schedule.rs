//! The order in which a frame's passes take effect: by phase, `order`, feature, and when they were enqueued.
//!
//! Neighbours in a list that have one phase and `order` stay together, so only such *runs* are sorted.

use std::cmp::Ordering;

use framewright_schema::Phase;

use super::{CheckedPass, PassList};

/// Whoever holds a frame's lists.
pub(crate) trait Lists {
    fn count(&self) -> usize;
    /// `None` for a feature that is not running.
    fn list(&self, index: usize) -> Option<&PassList>;
}

/// Comparing the fields in turn gives the order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Place {
    phase: Phase,
    order: f64,
    list: usize,
    start: usize,
    end: usize,
    first_form: usize,
}

#[derive(Default)]
pub(crate) struct Schedule {
    runs: Vec<Place>,
    forms: usize,
}

impl Schedule {
    pub fn clear(&mut self) {
        self.runs.clear();
        self.forms = 0;
    }

    pub fn sort(&mut self, lists: &dyn Lists) {
        self.clear();
        for (index, list) in (0..lists.count()).filter_map(|index| Some((index, lists.list(index)?))) {
            let (mut end, first_form) = (0, self.forms);
            for run in list.passes().chunk_by(|one, next| (one.phase, one.order) == (next.phase, next.order)) {
                let (start, CheckedPass { phase, order, .. }) = (end, run[0]);
                end += run.len();
                self.runs.push(Place { phase, order, list: index, start, end, first_form });
            }
            self.forms += list.forms().len();
        }
        // The checks refuse an `order` that is NaN.
        self.runs.sort_unstable_by(|one, other| one.partial_cmp(other).unwrap_or(Ordering::Equal));
    }

    /// The passes of the lists that it was sorted for.
    pub fn of<'a>(&'a self, lists: &'a dyn Lists) -> Passes<'a> {
        Passes { schedule: self, lists }
    }
}

/// Passes of one list that take effect one after the other.
pub(crate) struct Run<'a> {
    pub list: &'a PassList,
    pub passes: &'a [CheckedPass],
    /// Adding this to the index of a form in `list` gives a number below [`Passes::forms`] that no other form has.
    pub first_form: usize,
}

/// All the checked passes and private resources of a frame.
#[derive(Clone, Copy)]
pub(crate) struct Passes<'a> {
    schedule: &'a Schedule,
    lists: &'a dyn Lists,
}

impl<'a> Passes<'a> {
    /// The host's list, then that of each feature that is running.
    pub fn lists(self) -> impl Iterator<Item = &'a PassList> + Clone {
        (0..self.lists.count()).filter_map(move |index| self.lists.list(index))
    }

    /// How many forms the lists have between them.
    pub fn forms(self) -> usize {
        self.schedule.forms
    }

    pub fn runs(self, phase: Phase) -> impl Iterator<Item = Run<'a>> {
        let runs = &self.schedule.runs;
        let rest = &runs[runs.partition_point(|run| run.phase < phase)..];
        rest.iter().take_while(move |run| run.phase == phase).filter_map(move |place| self.run(place))
    }

    /// Every pass, in order.
    pub fn iter(self) -> impl Iterator<Item = (&'a PassList, &'a CheckedPass)> {
        let runs = self.schedule.runs.iter().filter_map(move |place| self.run(place));
        runs.flat_map(|Run { list, passes, .. }| passes.iter().map(move |pass| (list, pass)))
    }

    fn run(self, &Place { list, start, end, first_form, .. }: &Place) -> Option<Run<'a>> {
        let list = self.lists.list(list)?;
        Some(Run { list, passes: list.passes().get(start..end)?, first_form })
    }
}
