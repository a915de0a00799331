//! Memory and Vulkan objects level off under resizes, reloads and features coming and going.
//!
//! It is a binary of its own, since it counts the whole process's heap. `FRAMEWRIGHT_FRAMES` sets its length.
#![allow(unsafe_code, reason = "a counting allocator")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "helpers fail as the tests do")]

#[path = "../chaos/mod.rs"]
mod chaos;
#[path = "../../../../vulkan/tests/executor/turn.rs"]
mod turn;

use std::{
    alloc::{GlobalAlloc, Layout, System},
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use chaos::{Chaos, assert_no_errors, setting};
use framewright::{
    pass::Pass,
    schema::{Blend, Channel, Phase},
};

static HEAP_BYTES: AtomicU64 = AtomicU64::new(0);

struct Counting;

// SAFETY: it only counts what the system's allocator does.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.fetch_add(layout.size() as u64, Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size() as u64, Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The whole process's memory, which takes in the driver's.
fn resident_bytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    1024 * line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
}

/// The built-in host's tone mapping is among the shaders that Debian 12's lavapipe would leak a copy of in each frame.
fn add_tone_mapping(host: &mut Chaos) {
    let assets = &mut host.renderer.runtime.assets;
    for file in ["tonemap.shader/shader.wgsl", "tonemap.shader/properties.yaml"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scene/assets").join(file);
        assets.project.insert(file, std::fs::read(path).unwrap());
    }
    let pass = Pass::fragment(Phase::AfterTransparent, assets.load_shader("tonemap").unwrap());
    host.passes.push(pass.output(Channel::Shaded, Blend::Additive));
}

/// Each part of the run replays the same changes, so anything that a later one holds beyond an earlier one has leaked.
#[test]
fn memory_and_objects_level_off() {
    const PART_FRAMES: u64 = 250;
    let parts = (setting("FRAMEWRIGHT_FRAMES", 0) / PART_FRAMES).max(4);
    let seed = setting("FRAMEWRIGHT_SEED", 1);
    let mut host = Chaos::new(seed, Default::default(), false);
    add_tone_mapping(&mut host);
    let mut levels = Vec::new();
    for _ in 0..parts {
        host.replay(seed);
        let mut peak = [0; 4];
        for frame in 0..PART_FRAMES {
            match frame {
                50 => assert!(host.renderer.runtime.reload(&[Path::new(chaos::FOLDER).join("chaos.luau")])),
                150 => {
                    assert!(host.renderer.runtime.reload(&[Path::new(chaos::FOLDER).join("show.shader/shader.wgsl")]))
                }
                _ => {}
            }
            host.draw(false);
            let footprint = host.renderer.device().unwrap().footprint();
            let now = [HEAP_BYTES.load(Relaxed), resident_bytes(), footprint.bytes, footprint.objects];
            peak = std::array::from_fn(|index| peak[index].max(now[index]));
        }
        assert_no_errors(&host.renderer);
        levels.push(peak);
    }
    // The first part fills the caches.
    let (settled, last) = (levels[1], levels[levels.len() - 1]);
    for (index, what) in ["host heap bytes", "resident bytes", "device bytes", "Vulkan objects"].into_iter().enumerate()
    {
        println!(
            "{what}: {} by frame {}, {} by frame {}",
            settled[index],
            2 * PART_FRAMES,
            last[index],
            parts * PART_FRAMES
        );
        assert!(last[index] <= settled[index] + settled[index] / 10, "{what} grew: {levels:?}");
    }
}
