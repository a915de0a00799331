//! The optimised frame equals the reference, and so does a random schedule over poisoned memory.

use std::collections::{BTreeMap, BTreeSet};

use framewright::{
    Fusion,
    check::check,
    graph::{Options, Rect, Status},
    schema::Value,
};

use crate::{
    bits,
    chaos::{Chaos, assert_no_errors, setting},
};

const REFERENCE: Options = Options { reference: true, shuffle: None, poison: false, uncached: false };

/// One host for each mode. The first is the reference.
struct Trial {
    hosts: Vec<Chaos>,
    seed: u64,
    /// How often each thing became of a feature's pass in the second host.
    fates: BTreeMap<&'static str, u32>,
    names: BTreeSet<String>,
}

impl Trial {
    fn new(seed: u64, modes: &[Options]) -> Self {
        let mut hosts: Vec<_> = modes.iter().map(|&options| Chaos::new(seed, options, true)).collect();
        hosts.iter_mut().for_each(|host| host.renderer.options.fusion = Fusion::AtOnce);
        Self { hosts, seed, fates: BTreeMap::new(), names: BTreeSet::new() }
    }

    /// Starts again without these passes, and gives the first frame that differs, with how.
    fn first_difference(&mut self, frames: u64, omitted: &[String]) -> Option<(u64, String)> {
        for host in &mut self.hosts {
            host.replay(self.seed);
            host.settings.retain(|(name, _)| *name != "omit");
            host.settings.push(("omit", Value::List(omitted.iter().map(|name| name.as_str().into()).collect())));
        }
        self.names.clear();
        (0..frames).find_map(|frame| Some((frame, self.draw(frame)?)))
    }

    fn draw(&mut self, frame: u64) -> Option<String> {
        let draw = |host: &mut Chaos| {
            let (tickets, renderer) = (host.draw(true), &mut host.renderer);
            renderer.wait().unwrap();
            assert_no_errors(renderer);
            let (declarations, compiled) = renderer.compiled().unwrap();
            check(declarations, compiled).unwrap_or_else(|violation| panic!("frame {frame}: {violation}"));
            tickets.into_iter().map(|ticket| renderer.take_pixels(ticket).unwrap()).collect::<Vec<_>>()
        };
        let pictures: Vec<_> = self.hosts.iter_mut().map(draw).collect();
        for pass in self.hosts[1].renderer.passes().into_iter().filter(|pass| pass.feature.is_some()) {
            let is_part = |Rect { x, y, .. }| x + y > 0 && pass.name.ends_with("near") && pass.status == Status::Ran;
            let fates =
                [pass.fused.map(|_| "fused"), is_part(pass.scissor).then_some("narrowed"), Some(pass.status.name())];
            fates.into_iter().flatten().for_each(|fate| *self.fates.entry(fate).or_insert(0) += 1);
            self.names.insert(pass.name);
        }
        self.hosts.iter().zip(&pictures).skip(1).find_map(|(host, picture)| {
            picture.iter().zip(&pictures[0]).enumerate().find_map(|(output, (actual, expected))| {
                let pixel = bits(&actual.rgba).into_iter().zip(bits(&expected.rgba)).position(|(a, b)| a != b)?;
                let (mode, values) = (host.renderer.options.graph, [actual, expected].map(|it| it.rgba[pixel]));
                Some(format!("pixel {pixel} of output {output} of size {:?} is {values:?}, with {mode:?}", actual.size))
            })
        })
    }

    /// Leaves out each pass that the difference in `frame` can do without. It gives those that it needs, and the
    /// difference that they make, which is then the hosts' last frame.
    fn shrink(&mut self, mut frame: u64) -> (Vec<String>, String) {
        let (mut omitted, mut groups) = (Vec::new(), vec![Vec::from_iter(self.names.clone())]);
        while let Some(mut group) = groups.pop() {
            let fewer = [&omitted[..], &group].concat();
            if let Some((earlier, _)) = self.first_difference(frame + 1, &fewer) {
                (omitted, frame) = (fewer, earlier);
            } else if group.len() > 1 {
                groups.extend([group.split_off(group.len() / 2), group]);
            }
        }
        let (frame, how) = self.first_difference(frame + 1, &omitted).expect("the difference comes and goes");
        (Vec::from_iter(self.names.clone()), format!("in frame {frame}, {how}"))
    }
}

#[test]
fn random_frames_equal_the_reference() {
    let (seed, frames) = (setting("FRAMEWRIGHT_SEED", 1), setting("FRAMEWRIGHT_FRAMES", 60));
    let shuffled = Options { shuffle: Some(seed), poison: true, ..Options::default() };
    let mut trial = Trial::new(seed, &[REFERENCE, Options::default(), shuffled]);
    if let Some((frame, _)) = trial.first_difference(frames, &[]) {
        let ((passes, how), dump) = (trial.shrink(frame), concat!(env!("CARGO_TARGET_TMPDIR"), "/shrunk-frame.json"));
        std::fs::write(dump, trial.hosts[1].renderer.dump().to_json()).unwrap();
        panic!("With only {passes:?}, {how}.\nThe frame is in {dump}");
    }
    println!("{frames} frames: {:?}", trial.fates);
    let fates = ["cached", "empty", "filtered", "fused", "idle", "narrowed", "offscreen", "ran", "unused"];
    assert_eq!(Vec::from_iter(trial.fates.into_keys()), fates);
    for mut host in trial.hosts {
        host.renderer.shut_down();
        assert_no_errors(&host.renderer);
    }
}

#[test]
fn a_frame_that_differs_is_shrunk_to_the_passes_at_fault() {
    let mut trial = Trial::new(1, &[REFERENCE, Options { poison: true, ..Options::default() }]);
    trial.hosts.iter_mut().for_each(|host| host.settings.push(("reach", 0.into())));
    let (frame, _) = trial.first_difference(20, &[]).expect("a reach of 0 is too short");
    let all = trial.names.len();
    let (passes, _) = trial.shrink(frame);
    assert!(passes.len() <= 3 && all > 10 && passes.iter().any(|name| name.ends_with("haze")), "{passes:?} of {all}");
}
