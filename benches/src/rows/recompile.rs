//! Declaring and compiling a chain that has not been seen before.

use std::time::Duration;

use crate::{
    Bench, Result,
    peers::{Native, Vulkano},
    timing::interleave,
    workload::{COUNTS, Kind, Workload},
};

type Contender<'a> = &'a mut (dyn FnMut(u32) -> Result<Duration> + Send);

pub fn run(bench: &mut Bench) -> Result<()> {
    for passes in COUNTS {
        let workload = Workload { kind: Kind::Chain, passes };
        let (mut native, vulkano) = (Native::new(bench, workload)?, Vulkano::new(bench, workload)?);
        let mut contenders: [Contender; 2] = [&mut |round| native.recompile(round), &mut move |_| vulkano.recompile()];
        let times = interleave(&mut contenders, bench.short_rounds(), |recompile, round| recompile(round))?;
        bench.report.compare("recompile_vs_vulkano", &workload.to_string(), passes, &times[0], ("vulkano", &times[1]));
    }
    Ok(())
}
