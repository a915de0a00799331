//! The one place where errors and warnings are collected.

use framewright_schema::{Code, Diagnostic, Location};
use rustc_hash::FxHashMap;

const MOST: usize = 1000;
/// A message that changes every frame must not crowd out the others.
const MOST_AT_ONE_PLACE: usize = 32;
const LONGEST_MESSAGE: usize = 4096;

type Callback = Box<dyn FnMut(&Diagnostic) + Send>;

/// Every diagnostic of a run, each once. It keeps 1,000 errors and as many warnings, and 32 for one place and code.
#[derive(Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    messages: FxHashMap<(Code, Option<Location>), Vec<String>>,
    errors: usize,
    /// While hooks run in parallel, where their part of `list` starts.
    held_from: Option<usize>,
    callback: Option<Callback>,
}

impl Diagnostics {
    /// Adds a diagnostic unless it is already there.
    pub fn report(&mut self, mut diagnostic: Diagnostic) {
        let alike = if diagnostic.is_error() { self.errors } else { self.list.len() - self.errors };
        if alike >= MOST {
            return;
        }
        diagnostic.message.truncate(diagnostic.message.floor_char_boundary(LONGEST_MESSAGE));
        diagnostic.message.shrink_to_fit();
        let messages = self.messages.entry((diagnostic.code, diagnostic.location.clone())).or_default();
        if messages.len() >= MOST_AT_ONE_PLACE || messages.contains(&diagnostic.message) {
            return;
        }
        messages.push(diagnostic.message.clone());
        self.errors += usize::from(diagnostic.is_error());
        if let (Some(callback), None) = (&mut self.callback, self.held_from) {
            callback(&diagnostic);
        }
        self.list.push(diagnostic);
    }

    /// Everything reported so far.
    pub fn all(&self) -> &[Diagnostic] {
        &self.list
    }

    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Passes each new diagnostic to `callback`, on the thread that calls the runtime.
    pub fn set_callback(&mut self, callback: impl FnMut(&Diagnostic) + Send + 'static) {
        self.callback = Some(Box::new(callback));
    }

    /// Removes those that `stale` picks, so that they count as new if they come back.
    pub fn forget(&mut self, mut stale: impl FnMut(&Diagnostic) -> bool) {
        let Self { list, callback, .. } = std::mem::take(self);
        list.into_iter().filter(|diagnostic| !stale(diagnostic)).for_each(|diagnostic| self.report(diagnostic));
        self.callback = callback;
    }

    pub(crate) fn forget_files(&mut self, stale: impl Fn(&str) -> bool) {
        self.forget(|diagnostic| diagnostic.location.as_ref().is_some_and(|at| stale(&at.file)));
    }

    /// Keeps new diagnostics from the callback until [`Diagnostics::release`].
    pub(crate) fn hold(&mut self) {
        self.held_from = Some(self.list.len());
    }

    /// Puts what was held in an order that does not depend on which thread came first.
    pub(crate) fn release(&mut self) {
        let Some(held) = self.held_from.take().and_then(|start| self.list.get_mut(start..)) else { return };
        held.sort_by_cached_key(|diagnostic| {
            (diagnostic.location.clone().map(|at| (at.file, at.line, at.column)), diagnostic.message.clone())
        });
        if let Some(callback) = &mut self.callback {
            held.iter().for_each(callback);
        }
    }
}
