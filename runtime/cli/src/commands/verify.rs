//! `framewright verify`.

use framewright::{PassReport, Promise, graph::Status, schema::Format};
use framewright_scene::{Cause, Mismatch, Offscreen};

use crate::{
    arguments::Verify,
    console::{Console, print},
    failure::Result,
    outputs::Output,
    picture::write_picture,
};

pub fn verify(arguments: &Verify, console: &mut Console) -> Result {
    let Verify { scene, output, frames, channel, device, debug } = arguments;
    let (output, mut spared) = (Output { role: "-o", path: output }, Ok(()));
    output.spare(scene.inputs())?;
    let finished = |run: &Offscreen| {
        console.catch_up(&run.renderer);
        if spared.is_ok() {
            spared = output.spare_scene(run);
        }
    };
    let found = framewright_scene::verify(
        &scene.source()?,
        &device.options(),
        debug.options(),
        *channel,
        frames.count,
        finished,
    );
    let Some(Mismatch { frame, camera, pixels, difference, cause }) = found.map_err(scene.failure())? else {
        return print(format_args!("{channel} equals the reference for every camera in every frame\n"));
    };
    console.fail();
    print(format_args!(
        "In frame {frame}, {channel} of camera `{camera}` differs from the reference in {pixels} pixels.\n{}\n",
        explain(&cause)
    ))?;
    spared?;
    write_picture(&output, &difference, Format::Rgba32Float)?;
    print(format_args!("The difference is in {}.\n", output.path.display()))
}

fn explain(cause: &Cause) -> String {
    const OURS: &str = "That is a fault in Framewright, not in your project. Please report it.";
    match cause {
        Cause::Bounds(pass) => {
            format!(
                "{}\nIts shader draws outside its `bounds`. Grow them, or have it change nothing out there.",
                name(pass)
            )
        }
        Cause::Reach(pass, Promise { input, reach, .. }) => {
            format!(
                "{}\nIt reads `{input}` beyond that input's `reach` of {reach}. Raise it, or leave it out.",
                name(pass)
            )
        }
        Cause::NotRepeatable => {
            "Two reference runs differ too. Look for a script that reads the clock, or a race between invocations."
                .into()
        }
        Cause::Pass(pass) if pass.status == Status::Idle => {
            format!("{}\nIt was proved idle, yet running it changes pixels. {OURS}", name(pass))
        }
        Cause::Pass(pass) => {
            format!("{}\nOptimising it changes pixels that it has every right to draw. {OURS}", name(pass))
        }
        Cause::Schedule => format!("The order of passes or the sharing of memory causes it. {OURS}"),
    }
}

fn name(pass: &PassReport) -> String {
    let owner = pass.feature.as_ref().map_or("the host".into(), |feature| format!("`{feature}`"));
    let place = pass.location.as_ref().map(|at| format!(", enqueued at {at}")).unwrap_or_default();
    format!("The first pass that differs is `{}` of {owner}{place}.", pass.name)
}
