//! `framewright render`.

use framewright::{dump::Dump, schema::unknown_name};
use framewright_scene::{Offscreen, Shot};

use super::dumps;
use crate::{
    arguments::{Render, extension},
    console::Console,
    failure::{Failure, Result},
    outputs::Output,
    picture::write_picture,
};

pub fn render(arguments: &Render, console: &mut Console) -> Result {
    let (source, picture, report) = (arguments.scene.source()?, picture(arguments), report(arguments));
    picture.spare(arguments.scene.inputs())?;
    if let Some(report) = &report {
        report.spare(arguments.scene.inputs()).and(report.spare_output(&picture))?;
    }
    let (run, outcome) = match Offscreen::open(&source, Some(&arguments.device.options())) {
        Ok(mut run) => {
            let outcome = draw(arguments, &mut run, console);
            console.shut_down(&mut run.renderer);
            (Some(run), outcome)
        }
        Err(error) => (None, Err(arguments.scene.failure()(error))),
    };
    let reported = report.map_or(Ok(()), |report| write_report(arguments, &report, run.as_ref(), &outcome));
    if let (Err(_), Err(Failure::Usage(message) | Failure::Other(message))) = (&outcome, &reported) {
        console.error(message);
    }
    outcome.and(reported)
}

fn picture(arguments: &Render) -> Output<'_> {
    Output { role: "-o", path: &arguments.output }
}

fn report(arguments: &Render) -> Option<Output<'_>> {
    arguments.report.as_deref().map(|path| Output { role: "--report", path })
}

fn draw(arguments: &Render, offscreen: &mut Offscreen, console: &mut Console) -> Result {
    let names = || offscreen.scene.cameras().iter().map(|camera| camera.name.as_str());
    let find = |wanted: &str| {
        names().position(|name| name == wanted).ok_or_else(|| Failure::Usage(unknown_name("camera", wanted, names())))
    };
    let camera = arguments.camera.as_deref().map_or(Ok(0), find)?;
    report(arguments).iter().chain([&picture(arguments)]).try_for_each(|output| output.spare_scene(offscreen))?;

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
        shots.iter().try_for_each(|shot| write_shot(arguments, offscreen, shot))?;
        console.frame_drawn(&offscreen.renderer);
    }
    Ok(())
}

fn write_shot(arguments: &Render, run: &Offscreen, shot: &Shot) -> Result {
    let capture;
    let mut output = picture(arguments);
    if shot.is_capture {
        let ending = output.path.extension().unwrap_or_default().display();
        capture = output.path.with_extension(format!("{}.{ending}", shot.camera));
        output = Output { role: "a capture", path: &capture };
        output.spare_output(&picture(arguments))?;
    }
    output.spare_scene(run)?;
    report(arguments).iter().try_for_each(|report| output.spare_output(report))?;
    write_picture(&output, &shot.pixels, arguments.channel.default_format())
}

fn write_report(arguments: &Render, report: &Output<'_>, run: Option<&Offscreen>, outcome: &Result) -> Result {
    // Where letter case is ignored, two names are only known to be one file once it exists.
    report.spare_output(&picture(arguments))?;
    run.map_or(Ok(()), |run| report.spare_scene(run))?;
    if outcome.is_err() || run.is_some_and(|run| run.renderer.runtime.assets.diagnostics.has_errors()) {
        let holds_data = report.path.metadata().is_ok_and(|file| file.len() > 0);
        let may_be_input = holds_data && extension(report.path) != "json" && dumps::read(report.path).is_err();
        report.refuse_if(may_be_input, "it is no dump, and the project might have read it but for its errors")?;
    }
    let mut dump = run.map_or_else(Dump::default, |run| run.renderer.dump());
    if let Err(Failure::Project(finding)) = outcome {
        dump.diagnostics.push((&finding.diagnostic).into());
    }
    report.write(dump.to_json().as_bytes())
}
