//! The optimised frame equals the reference, and so does a random schedule over poisoned memory.

use std::collections::BTreeMap;

use framewright::{check::check, graph::Options};

use crate::{
    bits,
    chaos::{Chaos, assert_no_errors, setting},
};

#[test]
fn random_frames_equal_the_reference() {
    let (seed, frames) = (setting("FRAMEWRIGHT_SEED", 1), setting("FRAMEWRIGHT_FRAMES", 60));
    let modes = [
        Options { reference: true, ..Options::default() },
        Options::default(),
        Options { shuffle: Some(seed), poison: true, ..Options::default() },
    ];
    let mut hosts = modes.map(|options| Chaos::new(seed, options, true));
    let mut statuses = BTreeMap::new();
    for frame in 0..frames {
        let pictures = hosts.each_mut().map(|host| {
            let tickets = host.draw(true);
            let renderer = &mut host.renderer;
            renderer.wait().unwrap();
            assert_no_errors(renderer);
            let (declarations, compiled) = renderer.compiled().unwrap();
            check(declarations, compiled).unwrap_or_else(|violation| panic!("frame {frame}: {violation}"));
            tickets.into_iter().map(|ticket| renderer.take_pixels(ticket).unwrap()).collect::<Vec<_>>()
        });
        for (mode, picture) in modes.iter().zip(&pictures).skip(1) {
            for (output, (actual, expected)) in picture.iter().zip(&pictures[0]).enumerate() {
                let differing =
                    bits(&actual.rgba).into_iter().zip(bits(&expected.rgba)).enumerate().find(|(_, (a, b))| a != b);
                assert_eq!(differing, None, "frame {frame}, output {output} of size {:?}, with {mode:?}", actual.size);
            }
        }
        for pass in hosts[1].renderer.passes().into_iter().filter(|pass| pass.feature.is_some()) {
            *statuses.entry(pass.status.name()).or_insert(0) += 1;
        }
    }
    println!("{frames} frames: {statuses:?}");
    assert_eq!(Vec::from_iter(statuses.into_keys()), ["empty", "filtered", "idle", "offscreen", "ran", "unused"]);
    for mut host in hosts {
        host.renderer.shut_down();
        assert_no_errors(&host.renderer);
    }
}
