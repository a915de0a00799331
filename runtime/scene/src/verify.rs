//! Compares the optimised frame with the reference, and finds the pass to blame.

use framewright::{GpuOptions, Options, PassReport, Pixels, graph, schema::Channel};

use crate::{Error, Offscreen, SceneSource, Shot};

/// How an optimised frame differs from its reference.
pub struct Mismatch {
    /// The first camera whose pixels differ.
    pub camera: String,
    /// How many do.
    pub pixels: usize,
    /// The absolute difference in each component.
    pub difference: Pixels,
    /// Why.
    pub cause: Cause,
}

/// What makes two frames differ.
pub enum Cause {
    /// Scissoring or skipping this pass, as it was reported in the optimised frame.
    Pass(PassReport),
    /// Two runs alike already differ, as when a script reads the clock or a shader has a race.
    NotRepeatable,
    /// No skip does, which leaves the order of passes and the sharing of memory.
    Schedule,
}

/// Runs `frames` frames with the `graph` options and again as the reference, and compares `channel` for every camera
/// of the last. Each run loads the scene afresh, and is shown to `finished` for its diagnostics.
pub fn verify(
    source: &SceneSource,
    gpu: &GpuOptions,
    graph: graph::Options,
    channel: Channel,
    frames: u64,
    mut finished: impl FnMut(&Offscreen),
) -> Result<Option<Mismatch>, Error> {
    let mut run = |graph, plain_passes: usize| {
        let mut offscreen = Offscreen::open(source, Some(gpu))?;
        offscreen.renderer.options = Options { graph, plain: 0..plain_passes, ..Options::default() };
        offscreen.renderer.runtime.set_print(|_| {});
        let cameras: Vec<usize> = (0..offscreen.scene.cameras().len()).collect();
        let mut shots = Vec::new();
        for remaining in (0..frames).rev() {
            offscreen.draw(channel, &cameras, remaining == 0)?;
            shots = offscreen.finish()?;
        }
        let passes = offscreen.renderer.passes();
        offscreen.renderer.shut_down();
        finished(&offscreen);
        Ok::<_, Error>((shots, passes))
    };

    let (optimised, passes) = run(graph, 0)?;
    let (reference, _) = run(graph::Options { reference: true, ..graph::Options::default() }, 0)?;
    let Some(camera) = optimised.iter().zip(&reference).position(|(a, b)| !same(a, b)) else { return Ok(None) };
    let shot = &optimised[camera];
    let mut unchanged_by =
        |plain_passes| Ok::<_, Error>(run(graph, plain_passes)?.0.get(camera).is_some_and(|other| same(shot, other)));

    // Running the first `low` passes plainly changes nothing, and the first `high` something.
    let (mut low, mut high) = (0, passes.iter().map(|pass| pass.id.index() + 1).max().unwrap_or(0));
    let cause = if !unchanged_by(low)? {
        Cause::NotRepeatable
    } else if unchanged_by(high)? {
        Cause::Schedule
    } else {
        while high - low > 1 {
            let middle = low.midpoint(high);
            if unchanged_by(middle)? { low = middle } else { high = middle }
        }
        let reports = passes.into_iter().filter(|pass| pass.id.index() == low);
        reports.min_by_key(|pass| pass.camera != Some(camera)).map_or(Cause::Schedule, Cause::Pass)
    };

    let pairs = shot.pixels.rgba.iter().zip(&reference[camera].pixels.rgba);
    let rgba: Vec<[f32; 4]> = pairs.map(|(a, b)| std::array::from_fn(|at| distance(a[at], b[at]))).collect();
    let pixels = rgba.iter().filter(|&&pixel| pixel != [0.0; 4]).count();
    Ok(Some(Mismatch {
        camera: shot.camera.clone(),
        pixels,
        difference: Pixels { size: shot.pixels.size, rgba },
        cause,
    }))
}

fn same(a: &Shot, b: &Shot) -> bool {
    let mut pairs = a.pixels.rgba.as_flattened().iter().zip(b.pixels.rgba.as_flattened());
    a.pixels.size == b.pixels.size && pairs.all(|(&a, &b)| distance(a, b) == 0.0)
}

/// Zero between any two NaNs, and between 0 and −0.
fn distance(a: f32, b: f32) -> f32 {
    if a == b || (a.is_nan() && b.is_nan()) { 0.0 } else { (a - b).abs().min(f32::MAX) }
}
