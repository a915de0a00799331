//! One libFuzzer binary for every target, so that it links once. `./x fuzz` runs it.
//!
//! `FRAMEWRIGHT_FUZZ` names the target, and `FRAMEWRIGHT_CORPUS` the folder that its seeds are written to.
#![no_main]

mod enqueue;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../runtime/cli/tests/end_to_end/gltf_file.rs"]
mod gltf_file;
mod graph;
mod idle;
mod input;
mod scenes;
mod shaders;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../runtime/cli/tests/end_to_end/texture_file.rs"]
mod texture_file;
mod textures;

use std::{env, fs, path::PathBuf, sync::LazyLock};

use libfuzzer_sys::fuzz_target;

struct Target {
    seeds: fn() -> Vec<Vec<u8>>,
    run: fn(&[u8]),
}

const TARGETS: [(&str, Target); 10] = [
    ("graph", Target { seeds: noise, run: graph::declarations }),
    ("dump", Target { seeds: graph::dump_seeds, run: graph::dump }),
    ("assets", Target { seeds: scenes::asset_seeds, run: scenes::assets }),
    ("scene", Target { seeds: scenes::scene_seeds, run: scenes::scene }),
    ("gltf", Target { seeds: scenes::model_seeds, run: scenes::model }),
    ("texture", Target { seeds: textures::seeds, run: textures::run }),
    ("enqueue", Target { seeds: noise, run: enqueue::run }),
    ("imports", Target { seeds: shaders::source_seeds, run: shaders::imports }),
    ("idle", Target { seeds: noise, run: idle::run }),
    ("spirv", Target { seeds: shaders::spirv_seeds, run: shaders::spirv }),
];

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let wanted = env::var("FRAMEWRIGHT_FUZZ").unwrap_or_default();
    let found = TARGETS.into_iter().find(|(name, _)| *name == wanted);
    found.unwrap_or_else(|| panic!("set FRAMEWRIGHT_FUZZ to one of {:?}", TARGETS.map(|(name, _)| name))).1
});

fuzz_target!(init: write_seeds(), |bytes: &[u8]| (CHOSEN.run)(bytes));

fn write_seeds() {
    let Some(corpus) = env::var_os("FRAMEWRIGHT_CORPUS").map(PathBuf::from) else { return };
    for (index, seed) in (CHOSEN.seeds)().into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// Seeds for a target that reads its input as a series of choices, for which any bytes will do.
fn noise() -> Vec<Vec<u8>> {
    let scramble = |n: u32| (n.wrapping_mul(n).wrapping_mul(0x9e37_79b9) >> 24) as u8;
    (0..32).map(|seed| (0..256).map(|at| scramble(seed * 256 + at)).collect()).collect()
}
