//! `framewright render`.

use framewright::{
    dump::Dump,
    schema::{Channel, unknown_name},
};
use framewright_scene::{Offscreen, Shot, Surveyor};

use super::dumps;
use crate::{
    arguments::{Render, extension},
    console::Console,
    failure::{Failure, Result},
    outputs::Output,
    picture::{write_buffer, write_picture},
};

pub fn render(arguments: &Render, console: &mut Console) -> Result {
    let (source, picture, report) = (arguments.scene.source()?, picture(arguments), report(arguments));
    picture.spare(arguments.scene.inputs())?;
    if let Some(report) = &report {
        report.spare(arguments.scene.inputs()).and(report.spare_output(&picture))?;
    }
    let is_for_buffer = matches!(extension(picture.path).as_str(), "bin" | "txt");
    if is_for_buffer && arguments.probe.target.is_none() {
        return Err(wrong_kind(false));
    }
    let mut surveyor = None;
    let (run, outcome) = match Offscreen::open(&source, Some(&arguments.device.options())) {
        Ok(mut run) => {
            let outcome = draw(arguments, &mut run, &mut surveyor, console);
            let messages = surveyor.iter_mut().flat_map(Surveyor::close);
            messages.for_each(|message| run.renderer.runtime.assets.diagnostics.report(message));
            console.shut_down(&mut run.renderer);
            (Some(run), outcome)
        }
        Err(error) => (None, Err(arguments.scene.failure()(error))),
    };
    let reported =
        report.map_or(Ok(()), |report| write_report(arguments, &report, run.as_ref(), surveyor.as_ref(), &outcome));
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

fn draw(
    arguments: &Render,
    offscreen: &mut Offscreen,
    surveyor: &mut Option<Surveyor>,
    console: &mut Console,
) -> Result {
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

    let failure = arguments.scene.failure();
    if arguments.check_nan || arguments.pictures {
        *surveyor = Some(Surveyor::open(offscreen, &arguments.device.options()).map_err(&failure)?);
    }
    let (probe, mut seeks_nan) = (arguments.probe.asked().unwrap_or(Channel::Display.into()), arguments.check_nan);

    console.catch_up(&offscreen.renderer);
    console.expect_frames(&mut offscreen.renderer, arguments.frames.count);
    for remaining in (0..arguments.frames.count).rev() {
        offscreen.draw(probe.clone(), &[camera], remaining == 0).map_err(&failure)?;
        let shots = if remaining == 0 { offscreen.finish().map_err(&failure)? } else { offscreen.arrived() };
        shots.iter().try_for_each(|shot| write_shot(arguments, offscreen, shot))?;
        if let Some(surveyor) = surveyor.as_mut().filter(|_| seeks_nan || arguments.pictures) {
            surveyor.follow(offscreen, seeks_nan, arguments.pictures && remaining == 0).map_err(&failure)?;
            if let Some(error) = surveyor.first_nan() {
                offscreen.renderer.runtime.assets.diagnostics.report(error);
                seeks_nan = false;
            }
        }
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
    match (shot.format, matches!(extension(output.path).as_str(), "png" | "exr")) {
        (Some(format), true) => write_picture(&output, &shot.pixels, format),
        (None, false) => write_buffer(&output, &shot.bytes),
        (format, _) => Err(wrong_kind(format.is_none())),
    }
}

fn wrong_kind(is_buffer: bool) -> Failure {
    let (kind, endings) = if is_buffer { ("a buffer", ".bin or .txt") } else { ("an image", ".png or .exr") };
    Failure::Usage(format!("{kind} is asked for, so the name after -o must end in {endings}"))
}

fn write_report(
    arguments: &Render,
    report: &Output<'_>,
    run: Option<&Offscreen>,
    surveyor: Option<&Surveyor>,
    outcome: &Result,
) -> Result {
    // Where letter case is ignored, two names are only known to be one file once it exists.
    report.spare_output(&picture(arguments))?;
    run.map_or(Ok(()), |run| report.spare_scene(run))?;
    if outcome.is_err() || run.is_some_and(|run| run.renderer.runtime.assets.diagnostics.has_errors()) {
        let holds_data = report.path.metadata().is_ok_and(|file| file.len() > 0);
        let may_be_input = holds_data && extension(report.path) != "json" && dumps::read(report.path).is_err();
        report.refuse_if(may_be_input, "it is no dump, and the project might have read it but for its errors")?;
    }
    let mut dump = run.map_or_else(Dump::default, |run| run.renderer.dump());
    surveyor.into_iter().for_each(|surveyor| surveyor.illustrate(&mut dump));
    if let Err(Failure::Project(finding)) = outcome {
        dump.diagnostics.push((&finding.diagnostic).into());
    }
    report.write(dump.to_json().as_bytes())
}
