//! `framewright verify`.

use framewright::{PassReport, graph::Status, schema::Format};
use framewright_scene::{Cause, Mismatch};

use crate::{
    arguments::Verify,
    console::{Console, print},
    failure::Result,
    picture::write_picture,
};

pub fn verify(arguments: &Verify, console: &mut Console) -> Result {
    let Verify { scene, output, frames, channel, device, debug } = arguments;
    let finished = |run: &framewright_scene::Offscreen| console.catch_up(&run.renderer);
    let found = framewright_scene::verify(
        &scene.source()?,
        &device.options(),
        debug.options(),
        *channel,
        frames.count,
        finished,
    );
    let Some(Mismatch { camera, pixels, difference, cause }) = found.map_err(scene.failure())? else {
        return print(format_args!("{channel} equals the reference for every camera\n"));
    };
    console.fail();
    let explanation = match cause {
        Cause::Pass(pass) => blame(&pass),
        Cause::NotRepeatable => {
            "Two optimised runs differ too. Look for a script that reads the clock, or a race between invocations."
                .into()
        }
        Cause::Schedule => {
            "No scissor or skip causes it. Look for a race between invocations, or else report a bug.".into()
        }
    };
    print(format_args!(
        "{channel} of camera `{camera}` differs from the reference in {pixels} pixels.\n{explanation}\n"
    ))?;
    write_picture(output, &difference, Format::Rgba32Float)?;
    print(format_args!("The difference is in {}.\n", output.display()))
}

fn blame(pass: &PassReport) -> String {
    let owner = pass.feature.as_ref().map_or("the host".into(), |feature| format!("`{feature}`"));
    let place = pass.location.as_ref().map(|at| format!(", enqueued at {at}")).unwrap_or_default();
    let reason = match pass.status {
        Status::Idle => "It was proved idle, yet running it changes pixels. Please report that as a bug.",
        _ if pass.bounded => "Its shader draws outside its `bounds`. Grow them, or have it change nothing out there.",
        _ => "Skipping part of its work changes pixels.",
    };
    format!("The first pass that differs is `{}` of {owner}{place}.\n{reason}", pass.name)
}
