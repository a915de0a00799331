#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use framewright_schema::Channel;
use glam::Mat4;

use super::{Bench, png};
use crate::{Camera, Clock, Renderer};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_steady_frame_allocates_nothing_in_rust() {
    let mut bench = Bench::new();
    let render = "local t, bins = ctx.target { name = 't', shared = true }, ctx.buffer { name = 'bins', size = 16 }
        ctx.jitter(0.5, 0.5)
        kept = kept or ctx.pass { kind = 'fragment', shader = 'fill', phase = 'afterOpaque', name = 'kept',
            outputs = { { target = '@scene.shaded', blend = 'alpha' } } }
        for i = 1, 20 do
            fill { name = 'decal', order = -i, properties = { value = { i, ctx.frame, 0, 1 }, unread = 1 }, cameras = { 'main' },
                outputs = { { target = '@scene.shaded', blend = 'alpha' } }, stencil = { compare = 'equal' },
                bounds = { min = { 0, 0, 0 }, max = { i, 1, 1 } } }
            kept:setProperty('value', i, ctx.frame, 0, 1) kept:setBounds(vector.zero, vector.one * i) ctx.enqueue(kept)
            copy { inputs = { source = 'noise.png' }, outputs = { t } }
            copy { inputs = { source = '@shared.t' } }
            count { outputs = { tally = bins } }
            draw { material = 'm', properties = { a = i }, select = { 'ent_a' } }
        end";
    bench.file("noise.png", png(1, 1, |_, _| [0; 4]));
    bench
        .feature("F", render, "setup = function() renderer.material.create({ shader = 'flat' }, 'm') end")
        .step()
        .step()
        .step();
    let before = ALLOCATIONS.get();
    bench.step();
    assert_eq!((ALLOCATIONS.get() - before, bench.names().len()), (0, 120));

    let mut renderer = Renderer::new(bench.runtime);
    renderer.scene.cameras.push(Camera::new("main", [64, 48], Mat4::IDENTITY, Mat4::IDENTITY));
    let allocations = [0, 1, 2, 3].map(|index| {
        let before = ALLOCATIONS.get();
        let mut frame = renderer.begin_frame(Clock::at_60_hz(index), &[]).unwrap();
        frame.output(0, Channel::Shaded).unwrap();
        frame.compile().and_then(|()| renderer.submit()).unwrap();
        ALLOCATIONS.get() - before
    });
    assert_eq!((allocations[3], renderer.passes().len()), (0, 121));
}
