//! `framewright graph` and `framewright diff`.

use std::{fs::File, io::Read, path::Path};

use framewright::{
    dump::{self, Dump, DumpError},
    schema::Channel,
};
use framewright_scene::{Finding, Offscreen};

use crate::{
    arguments::{Diff, Graph, SceneArguments, extension},
    console::{Console, print},
    failure::{Failure, Result},
    outputs::Output,
};

pub fn graph(arguments: &Graph, console: &mut Console) -> Result {
    let (output, format) = (Output { role: "-o", path: &arguments.output }, extension(&arguments.output));
    output.spare(arguments.scene.inputs())?;
    let dump = if extension(&arguments.scene.path) == "json" {
        stored(arguments, &format)?
    } else {
        compile(arguments, &output, console)?
    };
    let text = match format.as_str() {
        "dot" => dump.to_dot(),
        "svg" => dump.to_svg(),
        "html" => dump.to_html(),
        _ => dump.to_json(),
    };
    output.write(text.as_bytes())
}

pub fn diff(arguments: &Diff, console: &mut Console) -> Result {
    let (before, after) = (read(&arguments.before)?, read(&arguments.after)?);
    if let Some(path) = &arguments.output {
        let output = Output { role: "-o", path };
        output.spare([&arguments.before, &arguments.after])?;
        output.write(after.to_html_beside(&before).as_bytes())?;
    }
    let changes = dump::diff(&before, &after);
    if !changes.is_empty() {
        console.fail();
    }
    print(changes)
}

fn compile(arguments: &Graph, output: &Output<'_>, console: &mut Console) -> Result<Dump> {
    let mut offscreen = Offscreen::open(&arguments.scene.source()?, None).map_err(arguments.scene.failure())?;
    offscreen.renderer.options.graph.reference = arguments.reference;
    console.expect_frames(&mut offscreen.renderer, arguments.frames.count);
    let drawn = (0..arguments.frames.count).try_for_each(|_| {
        offscreen.draw(Channel::Display, &[], false).inspect(|()| console.frame_drawn(&offscreen.renderer))
    });
    console.shut_down(&mut offscreen.renderer);
    drawn.map_err(arguments.scene.failure())?;
    output.spare_scene(&offscreen)?;
    Ok(offscreen.renderer.dump())
}

/// A dump is drawn as it is, and compiled again when it goes back to JSON.
fn stored(Graph { scene, frames, reference, .. }: &Graph, format: &str) -> Result<Dump> {
    let SceneArguments { path: _, size, features, environment, exposure, animation } = scene;
    let changed = size.is_some() || environment.is_some() || exposure.is_some() || animation.is_some();
    if changed || !features.is_empty() || *reference || frames.count > 1 {
        return Err(Failure::Usage("a dump holds one finished frame; options other than -o need a scene".into()));
    }
    let dump = read(&scene.path)?;
    if format == "json" { dump.recompile().map_err(|error| refused(&scene.path, &error)) } else { Ok(dump) }
}

pub(super) fn read(path: &Path) -> Result<Dump> {
    if path.metadata().is_ok_and(|file| file.len() > dump::MAX_BYTES as u64) {
        return Err(refused(path, &DumpError::TooLarge));
    }
    let mut bytes = Vec::new();
    // A pipe has no size. One byte past the limit is enough for the reader to refuse it.
    let read = File::open(path).and_then(|file| file.take(dump::MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| Failure::Other(format!("cannot read `{}`: {error}", path.display())))?;
    Dump::from_json(&bytes).map_err(|error| refused(path, &error))
}

fn refused(path: &Path, error: &DumpError) -> Failure {
    Failure::Project(Box::new(Finding::in_folder(error.diagnostic(&path.to_string_lossy()), Path::new("."))))
}
