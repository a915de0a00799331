//! What every pass of a frame wrote: a small picture of each image, and where it first holds NaN.

use framewright_compiler::graph::{PassId, Scope, Status};
use framewright_schema::Format;

use super::{Frame, Pixels, Renderer};
use crate::{
    Error,
    lower::{self, LARGEST_SIDE},
};

/// What to find out about each image that a shader pass writes.
#[derive(Clone, Copy, Default)]
pub struct Survey<'a> {
    /// The longest side of each picture, up to 256, or 0 for none. Only the first 2,048 images get one.
    pub picture_side: u32,
    /// Whether to look for NaN.
    pub finds_nan: bool,
    /// A survey reads everything, so nothing in its frame is unused, fused or cropped. To leave a frame as it is, draw
    /// it first with this renderer, and survey the same frame in another. Only the passes that ran here are looked at.
    pub original: Option<&'a Renderer>,
}

/// One image, just after a pass wrote to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Glimpse {
    /// The pass, in the frame that was surveyed.
    pub pass: PassId,
    /// The same pass in [`Survey::original`], if that has it.
    pub original: Option<PassId>,
    /// Its camera, unless it runs once a frame.
    pub camera: Option<usize>,
    /// The image's name.
    pub name: String,
    /// Its format.
    pub format: Format,
    /// The mip that was written.
    pub mip: u32,
    /// The first layer that was written, which is the one in the picture.
    pub layer: u32,
    /// The x, y and layer of its first NaN.
    pub nan: Option<[u32; 3]>,
    /// A small picture of it. Components that the format lacks are 0, and alpha then 1.
    pub picture: Option<Pixels>,
}

impl Frame<'_> {
    /// Looks at what each shader pass writes, for [`Renderer::take_survey`]. Call it before any phase is declared. It
    /// replaces a survey that was never taken.
    pub fn survey(&mut self, Survey { picture_side, finds_nan, original }: Survey<'_>) -> Result<(), Error> {
        let renderer = &mut *self.renderer;
        if self.phases > 0 || picture_side > LARGEST_SIDE || renderer.device().is_none() {
            return Err(Error::invalid(format!(
                "a survey needs a device, a frame with no phase declared yet, and a side of at most {LARGEST_SIDE}"
            )));
        }
        renderer.drop_survey();
        let shaders = lower::load_survey_shaders(&mut renderer.runtime.assets);
        let lowering = &mut renderer.work.lowering;
        lowering.survey = Some(lower::Survey {
            picture_side,
            finds_nan,
            original: original.map(Renderer::shader_passes_run),
            shaders: shaders.map_err(|diagnostic| Error::invalid(diagnostic.to_string()))?,
            entries: Vec::new(),
            pages: Vec::new(),
            passes: 0,
        });
        lowering.is_surveying = true;
        Ok(())
    }
}

impl Renderer {
    /// The findings of the last [survey](Frame::survey), once, in the order that their passes take effect. `None` until
    /// its frame has finished; it never waits.
    pub fn take_survey(&mut self) -> Option<Vec<Glimpse>> {
        let (survey, resources) = (self.work.lowering.survey.as_ref()?, self.store.resources()?);
        let pages: Vec<&[u8]> =
            survey.pages.iter().map(|&(_, id)| Some(resources.read(id)?.1)).collect::<Option<_>>()?;
        let glimpse = |entry: &lower::SurveyEntry| {
            let words = &pages[entry.page].as_chunks().0[entry.words.start as usize..entry.words.end as usize];
            let (layers, texels) = words.split_at(entry.size[2] as usize);
            let (layer, width) = (u32::from(entry.range.layer), entry.size[0]);
            let marks = (layer..).zip(layers.iter().map(|&word| u32::from_le_bytes(word)));
            let nan =
                marks.filter(|&(_, mark)| mark != 0).map(|(layer, mark)| [!mark % width, !mark / width, layer]).next();
            let rgba: Vec<_> =
                texels.as_chunks().0.iter().map(|texel: &[_; 4]| texel.map(f32::from_le_bytes)).collect();
            Glimpse {
                pass: entry.pass,
                original: entry.original,
                camera: entry.camera,
                name: entry.name.clone(),
                format: entry.format,
                mip: entry.range.mip.into(),
                layer,
                nan,
                picture: (!rgba.is_empty()).then_some(Pixels { size: entry.small, rgba }),
            }
        };
        let mut glimpses: Vec<_> = survey.entries.iter().map(glimpse).collect();
        glimpses.sort_by_key(|glimpse| glimpse.camera);
        self.drop_survey();
        Some(glimpses)
    }

    fn drop_survey(&mut self) {
        if let (Some(survey), Some(resources)) = (self.work.lowering.survey.take(), self.store.resources()) {
            survey.pages.into_iter().for_each(|(_, readback)| resources.destroy_readback(readback));
        }
    }

    /// The last frame's shader passes, each with the cameras for which its result is there.
    fn shader_passes_run(&self) -> Vec<(PassId, Box<str>, u64)> {
        let Some((graph, compiled)) = self.compiled() else { return Vec::new() };
        let is_skipped = |status| {
            use Status as S;
            matches!(status, S::Filtered | S::Offscreen | S::Idle | S::Empty | S::Unused | S::Failed)
        };
        let authored = self.work.lowered.commands.iter().filter(|(_, command)| command.author.is_some());
        let described = authored.map(|(id, _)| {
            let cameras = if graph.passes()[id.index()].scope == Scope::EachCamera { graph.cameras().len() } else { 1 };
            let run = (0..cameras).filter(|&camera| !is_skipped(compiled.status(id, camera)));
            (id, graph.pass_name(id).into(), run.fold(0, |mask, camera| mask | 1 << camera))
        });
        described.collect()
    }
}
