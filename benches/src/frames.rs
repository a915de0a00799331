//! What the measurements of the upper level share.

use framewright::{Clock, Renderer, feature::Runtime, pass::Pass, schema::Channel};

use crate::Result;

/// A frame with an error in it has not done the work that is being measured.
pub fn faultless(runtime: &Runtime) -> Result<()> {
    let error = runtime.assets.diagnostics.all().iter().find(|diagnostic| diagnostic.is_error());
    error.map_or(Ok(()), |error| Err(error.clone().into()))
}

/// Draws a frame, and gives the first camera's `@scene.shaded`.
pub fn picture(renderer: &mut Renderer, passes: &[Pass]) -> Result<Vec<[f32; 4]>> {
    let mut frame = renderer.begin_frame(Clock::at_60_hz(0), passes)?;
    let ticket = frame.read_back(0, Channel::Shaded)?;
    frame.compile()?;
    renderer.submit()?;
    renderer.wait()?;
    faultless(&renderer.runtime)?;
    let pixels = renderer.take_pixels(ticket).ok_or("the picture was not read back")?.rgba;
    if pixels.iter().all(|pixel| *pixel == pixels[0]) {
        return Err("the picture is blank".into());
    }
    Ok(pixels)
}
