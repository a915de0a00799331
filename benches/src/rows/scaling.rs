//! How time and memory grow with the number of passes.

use crate::{
    Bench, Result,
    peers::{ByHand, Native, Peer},
    timing::interleave,
    workload::{Kind, Workload},
};

/// With the plan cache off, so that every step of the compiler is in it.
pub fn growth(bench: &mut Bench) -> Result<()> {
    const COUNTS: [usize; 2] = [1000, 10_000];
    for kind in [Kind::Chain, Kind::Decals, Kind::Wide] {
        let mut make = |passes| Native::new(bench, Workload { kind, passes });
        let mut peers = [make(COUNTS[0])?, make(COUNTS[1])?];
        peers.iter_mut().for_each(|peer| peer.compiler.options.uncached = true);
        // A software driver takes a second or so to draw the larger frame.
        let frames = interleave(&mut peers, bench.options.rounds.div_ceil(3), |peer, round| peer.cost(1, round))?;
        let compiles = interleave(&mut peers, bench.options.rounds, Native::recompile)?;
        // The floor shows how much of the growth is the driver's.
        let mut figures = vec![("growth", frames), ("compile_growth", compiles)];
        if kind != Kind::Wide {
            let mut make = |passes| ByHand::new(bench, Workload { kind, passes });
            let mut floors = [make(COUNTS[0])?, make(COUNTS[1])?];
            figures.push((
                "ash_growth",
                interleave(&mut floors, bench.options.rounds.div_ceil(3), |peer, round| peer.cost(1, round))?,
            ));
        }
        for (key, times) in figures {
            let detail = format!("{} a pass; at 1,000 {}", times[1].each(COUNTS[1]), times[0].each(COUNTS[0]));
            let case = Workload { kind, passes: COUNTS[1] }.to_string();
            bench.report.add_ratio(key, &case, times[1].over(&times[0]), &detail);
        }
    }
    Ok(())
}

pub fn memory(bench: &mut Bench) -> Result<()> {
    for (kind, passes) in [(Kind::Chain, 1000), (Kind::Wide, 100), (Kind::Wide, 1000), (Kind::Wide, 10_000)] {
        let workload = Workload { kind, passes };
        let mut native = Native::new(bench, workload)?;
        native.declare(0);
        bench
            .report
            .add_memory(&workload.to_string(), &native.compiler.compile(&native.frame, &mut native.executor)?.plan);
    }
    Ok(())
}
