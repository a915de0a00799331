//! What a frame costs the calling thread, beside the other ways to draw it.

use crate::{
    Bench, Result,
    peers::{ByHand, Constructor, Native, OTHERS, Peer},
    timing::interleave,
    workload::{COUNTS, Kind, Workload},
};

/// vulkano frees its commands once in this many frames, so any fewer would leave that out of most rounds.
const FRAMES: u32 = 32;

pub fn steady(bench: &mut Bench) -> Result<()> {
    for kind in [Kind::Chain, Kind::Decals] {
        // A chain has no render passes to merge.
        let others: Vec<_> =
            OTHERS.iter().copied().filter(|(name, _)| kind == Kind::Decals || *name != "wgpu_merged").collect();
        COUNTS.into_iter().try_for_each(|passes| race(bench, Workload { kind, passes }, "vs", &others))?;
    }
    Ok(())
}

pub fn moving(bench: &mut Bench) -> Result<()> {
    COUNTS
        .into_iter()
        .try_for_each(|passes| race(bench, Workload { kind: Kind::Moving, passes }, "moving_vs", &OTHERS[..1]))
}

fn race(bench: &mut Bench, workload: Workload, prefix: &str, others: &[(&str, Constructor)]) -> Result<()> {
    let mut peers: Vec<Box<dyn Peer>> = vec![Box::new(Native::new(bench, workload)?)];
    for (_, make) in others {
        peers.push(make(bench, workload)?);
    }
    let rounds = bench.options.rounds.div_ceil(if workload.passes < 1000 { 1 } else { 3 });
    let times = interleave(&mut peers, rounds, |peer, round| peer.cost(FRAMES, round))?;
    let ours = peers[0].picture()?;
    if bench.draws() && ours.chunks(4).all(|texel| *texel == ours[..4]) {
        return Err(format!("the picture of {workload} is blank").into());
    }
    for (index, (name, _)) in (1..).zip(others) {
        if bench.draws() && peers[index].picture()? != ours {
            return Err(format!("{name} and Framewright draw {workload} differently").into());
        }
        bench.report.compare(
            &format!("{prefix}_{name}"),
            &workload.to_string(),
            workload.passes,
            &times[0],
            (name, &times[index]),
        );
    }
    Ok(())
}

/// The whole of a frame of skipped passes is charged to them, its clear and submission included.
pub fn idle(bench: &mut Bench) -> Result<()> {
    const PASSES: usize = 1000;
    for kind in [Kind::Idle, Kind::Offscreen] {
        let workload = Workload { kind, passes: PASSES };
        let decals = Workload { kind: Kind::Decals, ..workload };
        let mut peers: [&mut dyn Peer; 2] = [&mut Native::new(bench, workload)?, &mut ByHand::new(bench, decals)?];
        let times = interleave(&mut peers, bench.options.rounds, |peer, round| peer.cost(FRAMES, round))?;
        if bench.draws() && peers[0].picture()?.iter().any(|&byte| byte != 0) {
            return Err(format!("{workload} drew something").into());
        }
        bench.report.compare("idle_vs_ash", &workload.to_string(), PASSES, &times[0], ("a decal in ash", &times[1]));
    }
    Ok(())
}
