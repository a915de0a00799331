//! Heap allocations in a steady frame. The driver's and Luau's own do not pass through Rust, and are not counted.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use framewright::graph::Status;

use crate::{
    Bench, Result,
    peers::{Native, Peer, Scripted},
    workload::{Kind, Workload},
};

thread_local!(static ALLOCATIONS: Cell<u32> = const { Cell::new(0) });

/// The system's allocator, counting each thread's calls.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get().wrapping_add(1));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, address: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get().wrapping_add(1));
        // SAFETY: the caller's promise.
        unsafe { System.realloc(address, layout, size) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(address, layout) }
    }
}

pub fn run(bench: &mut Bench) -> Result<()> {
    for kind in [Kind::Chain, Kind::Decals] {
        let workload = Workload { kind, passes: 100 };
        let mut native = Native::new(bench, workload)?;
        count(bench, &workload.to_string(), &mut native)?;
    }
    for kind in [Kind::Chain, Kind::Decals, Kind::Kept] {
        let workload = Workload { kind, passes: 100 };
        let mut script = Scripted::new(bench, workload)?;
        count(bench, &format!("{workload} in Luau"), &mut script)?;
        script.count(Status::Ran)?;
    }
    Ok(())
}

fn count(bench: &mut Bench, case: &str, peer: &mut impl Peer) -> Result<()> {
    // Long enough for the memory that staged the textures to be freed.
    const WARM_UP: u32 = 16;
    (0..WARM_UP).try_for_each(|frame| peer.submit(frame))?;
    let (before, frames) = (ALLOCATIONS.get(), bench.options.rounds);
    (0..frames).try_for_each(|frame| peer.submit(WARM_UP + frame))?;
    let count = ALLOCATIONS.get().wrapping_sub(before);
    bench.report.add("allocations", case, f64::from(count) / f64::from(frames), &format!("{count} in {frames} frames"));
    Ok(())
}
