//! What a frame costs the calling thread, beside the other ways to draw it.

use framewright::graph::Status;

use crate::{
    Bench, Result,
    peers::{ByHand, Constructor, Native, OTHERS, Peer, Scripted},
    timing::interleave,
    workload::{COUNTS, Kind, Workload},
};

/// vulkano frees its commands once in this many frames, so any fewer would leave that out of most rounds.
const FRAMES: u32 = 32;

/// For the rows that have one size.
const PASSES: usize = 1000;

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

/// Passes from `ctx.enqueue { … }`, whose values change in every frame.
pub fn luau(bench: &mut Bench) -> Result<()> {
    race_script(bench, "luau_vs_ash", Kind::Decals, Status::Ran)?;
    race_script(bench, "luau_chain_vs_ash", Kind::Chain, Status::Ran)
}

/// Passes from `ctx.pass`.
pub fn kept(bench: &mut Bench) -> Result<()> {
    race_script(bench, "kept_vs_ash", Kind::Kept, Status::Ran)?;
    race_script(bench, "kept_moving_vs_ash", Kind::KeptMoving, Status::Ran)?;
    race_script(bench, "kept_idle_vs_ash", Kind::Idle, Status::Idle)?;
    race_script(bench, "kept_idle_vs_ash", Kind::Offscreen, Status::Offscreen)
}

/// A script's whole frame beside ash's. Passes that are to be skipped, with `status`, are set beside drawn decals.
fn race_script(bench: &mut Bench, key: &str, kind: Kind, status: Status) -> Result<()> {
    let (workload, draws) = (Workload { kind, passes: PASSES }, status == Status::Ran);
    let mut script = Scripted::new(bench, workload)?;
    let mut ash = ByHand::new(bench, Workload { kind: if draws { kind } else { Kind::Decals }, ..workload })?;
    let mut peers: [&mut dyn Peer; 2] = [&mut script, &mut ash];
    let rounds = bench.options.rounds.div_ceil(if bench.draws() { 3 } else { 1 });
    let times = interleave(&mut peers, rounds, |peer, round| peer.cost(FRAMES, round))?;
    let count = script.count(status)?;
    if count < if draws { 1 } else { PASSES } {
        return Err(format!("only {count} passes of {workload} were {}", status.name()).into());
    }
    if bench.draws() {
        let ours = script.picture()?;
        if ours != if draws { ash.picture()? } else { vec![0; ours.len()] } {
            return Err(format!("the script draws {workload} wrongly").into());
        }
    }
    let name = if draws { "ash" } else { "a decal in ash" };
    bench.report.compare(key, &workload.to_string(), PASSES, &times[0], (name, &times[1]));
    Ok(())
}
