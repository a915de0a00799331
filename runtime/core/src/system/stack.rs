//! Luau, the file readers and drivers' compilers all recurse, and a job system may call us on a stack of 64 KiB.

use std::cell::Cell;

use corosensei::stack::{DefaultStack, Stack};

use super::os::thread_stack;

/// What the deepest input within the limits may take. Rust's own threads have this much to spare.
const NEEDED_BYTES: usize = 3 << 19;

/// The size of our own stacks. Only the pages that are touched take memory.
pub(crate) const ROOMY_STACK_BYTES: usize = 8 << 20;

thread_local! {
    /// The lowest and highest address of the stack that this thread is known to run on.
    static BOUNDS: Cell<(usize, usize)> = Cell::new(thread_stack().unwrap_or_default());
    /// Mapping a stack costs more than a frame's hooks do, so one is kept.
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
}

/// Runs `work` on this thread, on a stack that is deep enough for anything that the library does.
///
/// It is the caller's own if that has 1.5 MiB left. A fiber's, whose size cannot be known, counts as too small.
#[inline]
pub fn with_enough_stack<T>(work: impl FnOnce() -> T) -> T {
    let (low, high) = BOUNDS.get();
    let here = (&raw const low).addr();
    if (low + NEEDED_BYTES..high).contains(&here) { apart(work) } else { on_own_stack(work) }
}

/// Inlined, `work` would take its room on the caller's stack before that is checked.
#[inline(never)]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Gives the thread its earlier bounds back, after a panic too.
struct Restore((usize, usize));

impl Drop for Restore {
    fn drop(&mut self) {
        BOUNDS.set(self.0);
    }
}

#[cold]
#[inline(never)]
fn on_own_stack<T>(work: impl FnOnce() -> T) -> T {
    // A host's destructor can call in after this thread's storage has gone.
    let spare = SPARE.try_with(Cell::take).ok().flatten();
    let Some(mut stack) = spare.or_else(|| DefaultStack::new(ROOMY_STACK_BYTES).ok()) else { return apart(work) };
    let _restore = Restore(BOUNDS.replace((stack.limit().get(), stack.base().get())));
    let result = corosensei::on_stack(&mut stack, work);
    let _ = SPARE.try_with(|spare| spare.set(Some(stack)));
    result
}
