//! Looks at what every pass of a run writes, without touching that run.
//!
//! Reading every image would change the frame that is being reported on: nothing in it would be fused or cropped, and
//! its times would be wrong. So the scene runs a second time, frame for frame, and that run is the one surveyed.

use std::{collections::HashMap, io::Cursor};

use base64::{Engine, engine::general_purpose::STANDARD};
use framewright::{
    Fusion, Glimpse, GpuOptions, Survey,
    dump::{Dump, Picture},
    schema::{Code, Diagnostic},
};
use image::{ImageFormat, RgbImage};

use crate::{Error, Look, Offscreen};

/// The longest side of a picture in a dump.
const PICTURE_SIDE: u32 = 96;

/// The second run.
pub struct Surveyor {
    run: Offscreen,
    glimpses: Vec<Glimpse>,
    frames: u64,
}

impl Surveyor {
    /// Loads the scene of `original` again, which must not have drawn yet.
    pub fn open(original: &Offscreen, gpu: &GpuOptions) -> Result<Self, Error> {
        let mut run = Offscreen::open(original.scene.source(), Some(gpu))?;
        run.renderer.options.graph.reference = original.renderer.options.graph.reference;
        run.renderer.options.fusion = Fusion::Never;
        run.renderer.runtime.set_print(|_| {});
        Ok(Self { run, glimpses: Vec::new(), frames: 0 })
    }

    /// Draws the frame that `original` has just drawn. Call it after each one.
    pub fn follow(&mut self, original: &Offscreen, finds_nan: bool, pictures: bool) -> Result<(), Error> {
        let picture_side = if pictures { PICTURE_SIDE } else { 0 };
        let survey = Survey { picture_side, finds_nan, original: Some(&original.renderer) };
        self.run.draw_with(|frame| if finds_nan || pictures { frame.survey(survey) } else { Ok(()) })?;
        self.run.finish()?;
        self.glimpses = self.run.renderer.take_survey().unwrap_or_default();
        self.frames += 1;
        Ok(())
    }

    /// An error that names the last frame's first pass to write NaN, at the line that enqueued it.
    pub fn first_nan(&self) -> Option<Diagnostic> {
        let (glimpse, [x, y, layer]) = self.glimpses.iter().find_map(|glimpse| Some((glimpse, glimpse.nan?)))?;
        let mut namesakes = self.run.renderer.passes();
        namesakes.retain(|pass| pass.camera == glimpse.camera);
        let pass = namesakes.iter().find(|pass| pass.id == glimpse.pass)?.clone();
        namesakes.retain(|other| (&other.name, &other.feature) == (&pass.name, &pass.feature));
        let place = namesakes.iter().position(|other| other.id == pass.id).filter(|_| namesakes.len() > 1);
        let camera = glimpse.camera.and_then(|index| self.run.scene.drawn_cameras().nth(index));
        let message = format!(
            "pass `{}{}` of {} is the first to write NaN: pixel ({x}, {y}) of `{}`{}{}, in frame {}",
            pass.name,
            place.map(|place| format!(" #{}", place + 1)).unwrap_or_default(),
            pass.feature.as_deref().unwrap_or("the host"),
            glimpse.name,
            part(glimpse.mip, layer),
            camera.map(|name| format!(" for camera `{name}`")).unwrap_or_default(),
            self.frames - 1,
        );
        Some(Diagnostic::new(Code::NotANumber, message).at(pass.location))
    }

    /// Adds the last frame's pictures to the original's dump of it.
    pub fn illustrate(&self, dump: &mut Dump) {
        let sections = [None].into_iter().chain((0..).map(Some)).zip(dump.sections());
        let ids: HashMap<_, _> = sections
            .flat_map(|(camera, section)| section.passes.iter().map(move |pass| ((pass.declared, camera), pass.id)))
            .collect();
        let picture = |glimpse: &Glimpse| {
            let pass = *ids.get(&(glimpse.original?.0, glimpse.camera))?;
            let name = glimpse.name.clone() + &part(glimpse.mip, glimpse.layer);
            Some(Picture { pass, name, png: STANDARD.encode(png(glimpse)?) })
        };
        dump.pictures = self.glimpses.iter().filter_map(picture).collect();
    }

    /// Ends the second run, and gives what validation said of it. Its other diagnostics are the original's too.
    pub fn close(&mut self) -> Vec<Diagnostic> {
        self.run.renderer.shut_down();
        let all = self.run.renderer.runtime.assets.diagnostics.all();
        all.iter().filter(|diagnostic| diagnostic.code == Code::VulkanValidation).cloned().collect()
    }
}

fn part(mip: u32, layer: u32) -> String {
    let named = [("mip", mip), ("layer", layer)].into_iter().filter(|&(_, index)| index > 0);
    named.map(|(noun, index)| format!(", {noun} {index}")).collect()
}

/// Colours are shown as they are. Depths, ids, vectors and other data are scaled to fit.
fn png(Glimpse { picture, format, .. }: &Glimpse) -> Option<Vec<u8>> {
    let pixels = picture.as_ref()?;
    let is_color = format.components() >= 3 && !format.is_integer();
    let look = if is_color { Look::default() } else { Look::default().fitted(pixels, *format) };
    let image = RgbImage::from_raw(pixels.size[0], pixels.size[1], look.colors(pixels, *format).flatten().collect())?;
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).ok().map(|()| bytes.into_inner())
}
