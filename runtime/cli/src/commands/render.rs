//! `framewright render`.

use framewright::{dump::Dump, schema::unknown_name};
use framewright_scene::{Offscreen, Shot};

use crate::{
    arguments::Render,
    console::Console,
    failure::{Failure, Result},
    picture::{write_file, write_picture},
};

pub fn render(arguments: &Render, console: &mut Console) -> Result {
    let source = arguments.scene.source()?;
    let (mut dump, outcome) = match Offscreen::open(&source, Some(&arguments.device.options())) {
        Ok(mut offscreen) => {
            let outcome = draw(arguments, &mut offscreen, console);
            offscreen.renderer.shut_down();
            console.catch_up(&offscreen.renderer);
            (arguments.report.as_ref().map(|_| offscreen.renderer.dump()).unwrap_or_default(), outcome)
        }
        Err(error) => (Dump::default(), Err(arguments.scene.failure()(error))),
    };
    if let Err(Failure::Project(finding)) = &outcome {
        dump.diagnostics.push((&finding.diagnostic).into());
    }
    let reported = arguments.report.as_ref().map_or(Ok(()), |path| write_file(path, dump.to_json().as_bytes()));
    outcome.and(reported)
}

fn draw(arguments: &Render, offscreen: &mut Offscreen, console: &mut Console) -> Result {
    let names = || offscreen.scene.cameras().iter().map(|camera| camera.name.as_str());
    let find = |wanted: &str| {
        names().position(|name| name == wanted).ok_or_else(|| Failure::Usage(unknown_name("camera", wanted, names())))
    };
    let camera = arguments.camera.as_deref().map_or(Ok(0), find)?;

    let options = &mut offscreen.renderer.options;
    options.graph = arguments.debug.options();
    options.graph.reference = arguments.reference;
    options.time_passes = arguments.report.is_some();
    options.count_pixels = arguments.report.is_some();

    console.catch_up(&offscreen.renderer);
    console.expect_frames(&mut offscreen.renderer, arguments.frames.count);
    for remaining in (0..arguments.frames.count).rev() {
        offscreen.draw(arguments.channel, &[camera], remaining == 0).map_err(arguments.scene.failure())?;
        let shots =
            if remaining == 0 { offscreen.finish().map_err(arguments.scene.failure())? } else { offscreen.arrived() };
        shots.iter().try_for_each(|shot| write(arguments, shot))?;
        console.frame_drawn(&offscreen.renderer);
    }
    Ok(())
}

fn write(arguments: &Render, shot: &Shot) -> Result {
    let mut path = arguments.output.clone();
    if shot.is_capture {
        path.set_extension(format!("{}.{}", shot.camera, path.extension().unwrap_or_default().display()));
    }
    write_picture(&path, &shot.pixels, arguments.channel.default_format())
}
