//! What a second thread gains in recording a large frame.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::{
    Bench, Result,
    peers::{Native, Peer},
    timing::interleave,
    workload::{Kind, Workload},
};

const WORKLOAD: Workload = Workload { kind: Kind::Chain, passes: 2000 };
/// For each pass. Each has uniforms of its own.
const DRAWS: usize = 20;

struct Contender {
    native: Native,
    pool: rayon::ThreadPool,
}

impl Contender {
    fn new(bench: &mut Bench, threads: usize) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        // A software driver has to draw all of it, and the size makes no difference to recording.
        Ok(Self { native: Native::sized(bench, WORKLOAD, [8, 8])?, pool })
    }

    /// Wall time from beginning the frame to ending it, with its command buffers opened on the way.
    fn frame(&mut self, round: u32) -> Result<Duration> {
        let Self { native, pool } = self;
        native.declare(round);
        native.frame.set_threads(pool.current_num_threads());
        let Native { gpu, executor, compiler, frame, binds, painter, .. } = native;
        let compiled = compiler.compile(frame, executor)?;
        gpu.begin()?;
        let time = pool.install(|| -> Result<Duration> {
            let started = Instant::now();
            // SAFETY: nothing of a host's own is bound.
            unsafe { executor.begin(frame, compiled, binds) }?;
            gpu.begin_segments(executor.segments())?.par_iter().enumerate().try_for_each(|(index, &commands)| {
                // SAFETY: the command buffer is new and this segment's alone, and each pass uses what it declared.
                unsafe {
                    executor.record_segment(index, commands, frame, compiled, |pass| {
                        let first = pass.pass.index() * DRAWS;
                        (first..first + DRAWS).try_for_each(|draw| painter.draw(pass, WORKLOAD.values(round, draw)))
                    })
                }
            })?;
            executor.end()?;
            Ok(started.elapsed())
        })?;
        gpu.submit()?;
        gpu.wait()?;
        Ok(time)
    }
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut contenders = [Contender::new(bench, 2)?, Contender::new(bench, 1)?];
    let times = interleave(&mut contenders, bench.options.rounds, Contender::frame)?;
    let [two, one] = &mut contenders;
    if bench.draws() && two.native.picture()? != one.native.picture()? {
        return Err("a second recording thread changed the picture".into());
    }
    let case = format!("{WORKLOAD} of {DRAWS} draws");
    bench.report.compare("record_two_threads", &case, WORKLOAD.passes, &times[0], ("one thread", &times[1]));
    Ok(())
}
