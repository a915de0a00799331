//! The idle-cost suite: the device time of a pass that changes few pixels or none.

mod cases;
mod chart;
mod results;

use std::{sync::Mutex, time::Duration};

use framewright::{
    Camera, Clock, GpuOptions, PassReport, Renderer, dump::Statistics, feature::Runtime, project::Project,
    schema::Channel,
};
use glam::{Mat4, camera::rh::proj::directx};

use crate::{
    Bench, Result,
    frames::{faultless, picture},
    report::save,
    timing::interleave,
};
use cases::Case;
use results::{Measured, Results};

const SIZES: [(&str, [u32; 2]); 2] = [("1080p", [1920, 1080]), ("4K", [3840, 2160])];

fn prepare(renderer: &mut Renderer, size: [u32; 2]) {
    let proj = directx::orthographic(-1.0, 1.0, -1.0, 1.0, 0.1, 10.0);
    renderer.scene.cameras = vec![Camera::new("main", size, Mat4::IDENTITY, proj)];
}

/// No way of writing or declaring the effect may change its picture. This also runs each shader in both its states,
/// after which some drivers change speed.
fn compare_pictures(renderer: &mut Renderer, cases: &[Case]) -> Result<()> {
    let mut pictures: Vec<(&Case, Vec<[f32; 4]>)> = Vec::new();
    for case in cases {
        prepare(renderer, [320, 180]);
        let drawn = picture(renderer, &case.passes)?;
        match pictures.iter().find(|(earlier, _)| earlier.picture == case.picture) {
            Some((earlier, picture)) if *picture != drawn => {
                return Err(format!("`{}` and `{}` draw different pictures", earlier.name, case.name).into());
            }
            Some(_) => {}
            None => pictures.push((case, drawn)),
        }
    }
    Ok(())
}

/// Draws a case, and gives the passes that it is charged for.
fn draw(renderer: &mut Renderer, case: &Case, size: [u32; 2]) -> Result<Vec<PassReport>> {
    prepare(renderer, size);
    let mut frame = renderer.begin_frame(Clock::at_60_hz(0), &case.passes)?;
    frame.output(0, Channel::Shaded)?;
    frame.compile()?;
    renderer.submit()?;
    renderer.wait()?;
    faultless(&renderer.runtime)?;
    let passes = renderer.passes();
    let charged = passes.get(1..case.passes.len()).ok_or("the frame lost a pass")?;
    if case.status.is_some_and(|status| status != charged[0].status) {
        return Err(format!("the pass of `{}` was {}", case.name, charged[0].status.name()).into());
    }
    Ok(charged.to_vec())
}

fn device_time(renderer: &mut Renderer, case: &Case, size: [u32; 2]) -> Result<Duration> {
    let time = draw(renderer, case, size)?.iter().filter_map(|pass| pass.gpu_time).reduce(|sum, time| sum + time);
    Ok(time.ok_or("this device's queue has no timestamps")?)
}

pub fn run(bench: &Bench) -> Result<()> {
    let runtime = || Runtime::new(Project::in_memory(), Default::default());
    let mut renderer = bench.renderer(runtime())?;
    renderer.options.time_passes = true;
    let mut cases = cases::all(&mut renderer)?;
    match bench.options.pictures_on.clone() {
        None => compare_pictures(&mut renderer, &cases)?,
        device => {
            let mut other = Renderer::with_gpu(runtime(), &GpuOptions { device, ..GpuOptions::default() })?;
            let cases = cases::all(&mut other)?;
            compare_pictures(&mut other, &cases)?;
        }
    }
    let unmeasured = |case: &Case| {
        let effect = draw(&mut renderer, case, [16, 16])?.swap_remove(0);
        let statistics = effect.statistics.filter(|_| case.status.is_some()).as_deref().map(Statistics::new);
        Ok(Measured { name: case.name.clone(), milliseconds: Vec::new(), statistics, is_sized: case.is_sized })
    };
    let unmeasured = cases.iter().map(unmeasured).collect::<Result<_>>()?;
    let mut results = Results {
        device: renderer.device_name().unwrap_or_default().into(),
        rounds: bench.options.rounds,
        sizes: SIZES.map(|(name, _)| name),
        cases: unmeasured,
    };
    let json = bench.options.output.with_file_name("idle-cost.json");
    if !bench.draws() {
        println!("\nThe driver's figures. It runs nothing, so there are no times");
        for case in results.cases.iter().filter(|case| case.statistics.is_some()) {
            println!("{:<40} {}", case.name, case.figures());
        }
        return save(&json, &serde_json::to_string_pretty(&results)?);
    }
    // One renderer, so that all cases share one target's memory and each shader has one pipeline.
    let renderer = Mutex::new(renderer);
    for (name, size) in SIZES {
        println!(
            "\nMilliseconds on the device at {name}: the median, and the middle half of {} rounds",
            results.rounds
        );
        let times = interleave(&mut cases, results.rounds, |case, _| {
            device_time(&mut *renderer.lock().map_err(|error| error.to_string())?, case, size)
        })?;
        for (case, times) in results.cases.iter_mut().zip(times) {
            let quartiles @ [low, median, high] = times.quartiles(1e3);
            println!("{:<40} {median:>10.3}   ({low:.3}–{high:.3})   {}", case.name, case.figures());
            case.milliseconds.push(quartiles);
        }
    }
    save(&json, &serde_json::to_string_pretty(&results)?)?;
    results.cases.retain(|case| !case.is_sized);
    save(&bench.options.output.with_file_name("idle-cost.svg"), &chart::draw(&results))
}
