//! How an author describes a target or a buffer, in Luau, Rust or C, and the image or buffer that it comes to.

use framewright_compiler::graph::{ImageDesc, ImageKind, Size};
use framewright_schema::{Diagnostic, Dimension, Format, SampleType};

use super::{
    BufferShape, ImageShape,
    frame::FrameInfo,
    table::{Datum, Field, fields},
    view::MOST_MIPS,
};
use crate::assets::require;

/// The fields of `ctx.target`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TargetDesc {
    /// The format of each texel.
    pub format: Format,
    /// Of the camera's size; 1 if there is no `size` either.
    pub scale: Option<f64>,
    /// A fixed width and height.
    pub size: Option<[u32; 2]>,
    /// Makes a target of fixed size a volume.
    pub depth: Option<u32>,
    /// Makes it an array.
    pub layers: Option<u32>,
    /// Makes a square target of fixed size a cube, whose faces are its six layers.
    pub cube: bool,
    /// In each texel. A slot that is not `multisampled` reads them resolved.
    pub samples: u32,
    /// Makes `scale` one of the camera's whole size, whatever its render scale.
    pub full_size: bool,
    /// Clamped to what fits.
    pub mips: u32,
    /// What it holds until it is written: by default zero, or the far plane for depth.
    pub clear: Option<[f64; 4]>,
    /// Whether last frame's contents stay readable.
    pub history: bool,
    /// Makes that history `"whileUsed"`: it is written only in frames in which it is read, and is clear after a gap.
    pub while_used: bool,
    /// Whether its contents carry over from frame to frame.
    pub persistent: bool,
    /// Whether each camera has its own.
    pub per_camera: bool,
    /// Whether any feature can name it.
    pub shared: bool,
}

impl Default for TargetDesc {
    fn default() -> Self {
        Self {
            format: Format::Rgba16Float,
            scale: None,
            size: None,
            depth: None,
            layers: None,
            cube: false,
            samples: 1,
            full_size: false,
            mips: 1,
            clear: None,
            history: false,
            while_used: false,
            persistent: false,
            per_camera: true,
            shared: false,
        }
    }
}

/// The fields of `ctx.buffer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferDesc {
    /// In bytes.
    pub size: u32,
    /// Whether its contents carry over from frame to frame.
    pub persistent: bool,
    /// Whether each camera has its own.
    pub per_camera: bool,
    /// Whether any feature can name it.
    pub shared: bool,
    /// Whether its contents are copied to the CPU.
    pub readback: bool,
}

impl Default for BufferDesc {
    fn default() -> Self {
        Self { size: 4, persistent: false, per_camera: true, shared: false, readback: false }
    }
}

/// A target's or a buffer's declaration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ResourceDesc {
    /// A target.
    Target(TargetDesc),
    /// A buffer.
    Buffer(BufferDesc),
}

impl From<TargetDesc> for ResourceDesc {
    fn from(target: TargetDesc) -> Self {
        Self::Target(target)
    }
}

impl From<BufferDesc> for ResourceDesc {
    fn from(buffer: BufferDesc) -> Self {
        Self::Buffer(buffer)
    }
}

impl TargetDesc {
    /// The name and the target that a table gives.
    pub(crate) fn read<'a, D: Datum<'a>>(table: Field<'a, D>) -> Result<(&'a str, Self), Diagnostic> {
        fields!(let {
            name, format, scale, size, layers, mips, clear, history, persistent, per_camera = "perCamera", shared,
            samples, dimension, full_size = "fullSize"
        } = table);
        let (mut sides, expected) = ([0; 3], "{ width, height } or { width, height, depth }");
        let dimensions = size.optional(|size| size.fill(&mut sides, 2..=3, expected, Field::count))?;
        let dimension = dimension.optional(Field::keyword)?;
        require!(
            dimension.is_none_or(|dimension| (dimension == Dimension::D3) == (dimensions == Some(3))),
            "a target is 3d exactly if its `size` has three sides"
        );
        let while_used = history.raw.text() == Some("whileUsed");
        let desc = Self {
            format: format.optional(Field::keyword)?.unwrap_or(Self::default().format),
            scale: scale.optional(Field::number)?,
            size: dimensions.map(|_| [sides[0], sides[1]]),
            depth: (dimensions == Some(3)).then_some(sides[2]),
            layers: layers.optional(Field::count)?,
            cube: dimension == Some(Dimension::Cube),
            samples: samples.optional(Field::count)?.unwrap_or(1),
            full_size: full_size.flag(false)?,
            mips: match mips.raw.text() {
                Some("all") => u32::MAX,
                _ => mips.optional(Field::count).map_err(|_| mips.mismatch("\"all\" or a count"))?.unwrap_or(1),
            },
            clear: clear.optional(clear_value)?,
            history: while_used || history.flag(false).map_err(|_| history.mismatch("true, false or \"whileUsed\""))?,
            while_used,
            persistent: persistent.flag(false)?,
            per_camera: per_camera.flag(true)?,
            shared: shared.flag(false)?,
        };
        Ok((name.text()?, desc))
    }

    pub(super) fn shape(&self, frame: &FrameInfo) -> Result<ImageShape, Diagnostic> {
        let Self { format, scale, size, depth, layers, mips, clear, history, persistent, per_camera, .. } = *self;
        require!(scale.is_none() || size.is_none(), "give a target a `scale` or a `size`, not both");
        require!(scale.is_none_or(|scale| scale > 0.0 && scale.is_finite()), "`scale` takes a number above 0");
        require!(size.is_some() || per_camera, "a target with `perCamera = false` needs a `size`");
        require!(depth.is_none() || size.is_some(), "a 3D target needs a fixed `size`");
        require!(depth.is_none() || layers.is_none(), "a 3D target cannot have `layers`");
        require!(depth.is_none() || !format.is_depth(), "a 3D target cannot have a depth format");
        require!(!(history && persistent), "a target is either `history` or `persistent`; pick one");
        require!(history || !self.while_used, "`while_used` needs `history`");
        require!(mips > 0, "`mips` takes \"all\" or a count of 1 or more");
        let Self { cube, samples, full_size, while_used, .. } = *self;
        require!(!full_size || size.is_none(), "`fullSize` goes with a `scale`, not with a fixed `size`");
        require!(
            !cube || (size.is_some_and(|[width, height]| width == height) && depth.is_none() && layers.is_none()),
            "a cube takes a square `size` and no `layers`: its layers are its six faces"
        );
        require!(samples.is_power_of_two() && samples <= 16, "`samples` takes 1, 2, 4, 8 or 16, but got {samples}");
        require!(
            samples == 1 || (mips == 1 && depth.is_none() && layers.is_none() && !cube && !history && !persistent),
            "a target with `samples` is flat, has one mip and one layer, and lasts one frame; draw it into another"
        );
        let layers = layers.or(cube.then_some(6));
        let most = frame.device.layers;
        require!(layers.is_none_or(|layers| (1..=most).contains(&layers)), "`layers` takes a count from 1 to {most}");
        let values = clear.unwrap_or_default();
        require!(values.iter().all(|value| value.is_finite()), "`clear` takes finite numbers");
        require!(!format.is_depth() || (0.0..=1.0).contains(&values[0]), "a depth target's `clear` is from 0 to 1");
        if format.is_integer() {
            let bits = if format == Format::Rgb10a2Uint { 10 } else { format.texel_bytes() * 8 / format.components() };
            let count = f64::from(bits).exp2();
            let least = if format.sample_type() == SampleType::Sint { -count / 2.0 } else { 0.0 };
            let most = least + count - 1.0;
            require!(
                values.iter().all(|value| value.fract() == 0.0 && (least..=most).contains(value)),
                "a `{format}` target's `clear` takes whole numbers from {least} to {most}"
            );
        }
        let support = frame.device.support(format);
        require!(
            support.sampled && (support.attachment || support.storage),
            "this device cannot write `{format}`; `rgba8unorm`, `rgba16float`, `r32uint` and `depth16unorm` always work"
        );
        let fixed = size.map(|[width, height]| Size::Fixed([width, height, depth.unwrap_or(1)]));
        let desc = ImageDesc {
            format,
            size: fixed.unwrap_or(Size::Scaled(scale.unwrap_or(1.0) as f32)),
            mips: mips.min(MOST_MIPS.into()) as u8,
            layers: layers.unwrap_or(1).min(u16::MAX.into()) as u16,
            kind: match depth {
                Some(_) => ImageKind::D3,
                None if cube => ImageKind::Cube,
                None => ImageKind::D2,
            },
            samples: samples as u8,
        };
        Ok(ImageShape { desc, is_array: layers.is_some(), per_camera, history, while_used, full_size })
    }
}

impl BufferDesc {
    /// The name and the buffer that a table gives.
    pub(crate) fn read<'a, D: Datum<'a>>(table: Field<'a, D>) -> Result<(&'a str, Self), Diagnostic> {
        fields!(let { name, size, persistent, per_camera = "perCamera", shared, readback } = table);
        let desc = Self {
            size: size.count()?,
            persistent: persistent.flag(false)?,
            per_camera: per_camera.flag(true)?,
            shared: shared.flag(false)?,
            readback: readback.flag(false)?,
        };
        Ok((name.text()?, desc))
    }

    pub(super) fn shape(&self, frame: &FrameInfo) -> Result<BufferShape, Diagnostic> {
        let (Self { size, per_camera, readback, .. }, most) = (*self, frame.device.buffer_bytes);
        require!(
            (4..=most).contains(&size) && size.is_multiple_of(4),
            "a buffer's `size` takes a multiple of 4 bytes from 4 to {most}, but got {size}"
        );
        require!(!(readback && per_camera), "a `readback` buffer needs `perCamera = false`");
        Ok(BufferShape { size, per_camera })
    }
}

/// One number fills every component, and a colour of three has alpha 1.
fn clear_value<'a, D: Datum<'a>>(clear: Field<'a, D>) -> Result<[f64; 4], Diagnostic> {
    if let Some(number) = clear.raw.number() {
        return Ok([number; 4]);
    }
    let mut values = [0.0; 4];
    if clear.fill(&mut values, 1..=4, "a number or a list of up to 4", Field::number)? == 3 {
        values[3] = 1.0;
    }
    Ok(values)
}
