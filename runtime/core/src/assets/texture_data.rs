//! A texture's pixels on the CPU.

use std::io::Cursor;

use framewright_compiler::graph;
use framewright_schema::{Dimension, Filter, Format, Keyword, Limits, TextureSlot, Wrap};
use image::{ColorType, DynamicImage, ImageError, ImageFormat, ImageReader};

use super::pixels::{Encoding, srgb_to_linear};

/// Enough for the largest 8-bit image that the default limits allow.
pub(super) const MOST_DECODED_BYTES: u64 = 1 << 30;

/// How an image's texels are addressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageKind {
    /// One flat image.
    D2,
    /// Flat layers.
    Array,
    /// A volume.
    D3,
    /// Six faces.
    Cube,
    /// Six faces for each of several cubes.
    CubeArray,
}

impl From<ImageKind> for graph::ImageKind {
    fn from(kind: ImageKind) -> Self {
        match kind {
            ImageKind::D2 | ImageKind::Array => Self::D2,
            ImageKind::D3 => Self::D3,
            ImageKind::Cube | ImageKind::CubeArray => Self::Cube,
        }
    }
}

impl ImageKind {
    fn declaration(self) -> &'static str {
        match self {
            Self::D2 => "`type: texture`",
            Self::Array => "`type: texture_array`",
            Self::D3 => "`type: texture, dimension: 3d`",
            Self::Cube => "`type: texture, dimension: cube`",
            Self::CubeArray => "`type: texture_array, dimension: cube`",
        }
    }

    /// The size of a mip of an image of `size`, whose third number is depth or layers.
    pub fn mip_size(self, size: [u32; 3], level: u32) -> [u32; 3] {
        let [width, height, depth] = size.map(|side| side.checked_shr(level).unwrap_or(0).max(1));
        [width, height, if self == Self::D3 { depth } else { size[2] }]
    }

    /// How many mips lead from `size` down to one texel.
    pub fn full_mips(self, [width, height, depth]: [u32; 3]) -> u32 {
        width.max(height).max(if self == Self::D3 { depth } else { 1 }).max(1).ilog2() + 1
    }
}

/// Whether an image can be bound to `slot`. The error continues a sentence that starts with the image's name.
#[inline]
pub(crate) fn check_slot(slot: &TextureSlot, format: Format, kind: ImageKind) -> Result<(), String> {
    let (name, sample) = (&slot.name, format.sample_type());
    let wanted = match (slot.dimension, slot.array) {
        (Dimension::D2, false) => ImageKind::D2,
        (Dimension::D2, true) => ImageKind::Array,
        (Dimension::D3, _) => ImageKind::D3,
        (Dimension::Cube, true) if kind != ImageKind::Cube => ImageKind::CubeArray,
        (Dimension::Cube, _) => ImageKind::Cube,
    };
    match slot.format {
        Some(declared) if declared != format => {
            Err(format!("is `{format}`, but the slot `{name}` is declared with `format: {declared}`; make them agree"))
        }
        _ if slot.sample != sample => Err(format!(
            "is `{format}`, but the slot `{name}` samples `{}`; declare it with `sample: {sample}` in properties.yaml",
            slot.sample
        )),
        _ if kind != wanted => {
            Err(format!("needs a slot declared with {}, but `{name}` has {}", kind.declaration(), wanted.declaration()))
        }
        _ => Ok(()),
    }
}

/// How a texture is sampled, in place of its slot's `filter` and `wrap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// When a texel covers more than a pixel.
    pub mag: Filter,
    /// When it covers less.
    pub min: Filter,
    /// Between mips; `None` reads the first only.
    pub mip: Option<Filter>,
    /// Across and down. A volume's depth wraps as the second.
    pub wrap: [Wrap; 2],
}

/// Pixels ready to upload.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureData {
    /// The format of each texel.
    pub format: Format,
    /// Width, height, and depth or layers.
    pub size: [u32; 3],
    /// How it is addressed.
    pub kind: ImageKind,
    /// How many mips `pixels` holds.
    pub mips: u32,
    /// Mip after mip with no padding, each with all of its layers.
    pub pixels: Vec<u8>,
    /// Its own sampler, if it has one.
    pub sampler: Option<Sampler>,
}

/// Decodes a PNG, JPEG, HDR or EXR file.
pub fn decode_image(bytes: &[u8], limits: &Limits) -> Result<DynamicImage, String> {
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or("this is not a PNG, JPEG, HDR or EXR image")?;
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err("this JPEG image is cut short".into());
    }
    let mut allowed = image::Limits::no_limits();
    (allowed.max_image_width, allowed.max_image_height) = (Some(limits.image_side), Some(limits.image_side));
    allowed.max_alloc = Some(MOST_DECODED_BYTES);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(allowed);
    reader.decode().map_err(|error| match error {
        ImageError::Limits(_) => format!("an image may have {} pixels a side and 1 GiB of them", limits.image_side),
        error => format!("this image is damaged: {error}"),
    })
}

/// The decoder paints the missing part of a JPEG grey, so look for the end marker after the first scan's header.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length = if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).rev().any(|marker| marker == [0xff, 0xd9])
}

impl TextureData {
    /// The image as the graph and the device take it.
    pub fn desc(&self) -> graph::ImageDesc {
        let [width, height, third] = self.size;
        let (depth, layers) = if self.kind == ImageKind::D3 { (third, 1) } else { (1, third) };
        graph::ImageDesc {
            format: self.format,
            size: graph::Size::Fixed([width, height, depth]),
            mips: self.mips.try_into().unwrap_or(u8::MAX),
            layers: layers.try_into().unwrap_or(u16::MAX),
            kind: self.kind.into(),
            samples: 1,
        }
    }

    /// Decodes a picture and makes its mips. HDR and EXR files are linear, whatever `srgb` says.
    pub(super) fn from_image(bytes: &[u8], srgb: bool, limits: &Limits) -> Result<Self, String> {
        let image = decode_image(bytes, limits)?;
        let (size, color) = ([image.width(), image.height(), 1], image.color());
        let data = if color.bytes_per_pixel() == color.channel_count() {
            let format = if srgb { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm };
            Self::from_bytes(format, size, ImageKind::D2, image.into_rgba8().into_raw())
        } else {
            let float = matches!(color, ColorType::Rgb32F | ColorType::Rgba32F);
            let mut values = image.into_rgba32f().into_raw();
            if srgb && !float {
                let colours = values.chunks_exact_mut(4).flat_map(|texel| &mut texel[..3]);
                colours.for_each(|value| *value = srgb_to_linear(*value));
            }
            let format = if srgb || float { Format::Rgba16Float } else { Format::Rgba16Unorm };
            Self::from_floats(format, size, ImageKind::D2, &values)
        };
        data.map(Self::with_mips)
    }

    /// One mip, from texels that are already in `format`.
    pub fn from_bytes(format: Format, size: [u32; 3], kind: ImageKind, pixels: Vec<u8>) -> Result<Self, String> {
        let data = Self { format, size, kind, mips: 1, pixels, sampler: None };
        data.check().map(|()| data)
    }

    /// One mip, from the linear components of each texel in turn.
    pub fn from_floats<T: Copy + Into<f64>>(
        format: Format,
        size: [u32; 3],
        kind: ImageKind,
        values: &[T],
    ) -> Result<Self, String> {
        let encoding = Encoding::of(format).ok_or_else(|| {
            let names =
                Format::ALL.iter().filter(|format| Encoding::of(**format).is_some()).map(|format| format.name());
            format!("numbers cannot fill a `{format}` texture; use one of: {}", names.collect::<Vec<_>>().join(", "))
        })?;
        let needed = texels(size) * u128::from(format.components());
        if values.len() as u128 != needed {
            let ([width, height, depth], each, given) = (size, format.components(), values.len());
            return Err(format!(
                "{width}×{height}×{depth} texels of `{format}` take {needed} numbers, {each} each, but got {given}"
            ));
        }
        let mut pixels = Vec::new();
        encoding.encode(values.iter().map(|&value| value.into()), &mut pixels);
        Self::from_bytes(format, size, kind, pixels)
    }

    /// Adds every missing mip, averaged in linear light. Integer and packed formats keep the mips that they have.
    #[must_use]
    pub fn with_mips(mut self) -> Self {
        let Some(encoding) = Encoding::of(self.format).filter(|_| !self.format.is_integer() && self.check().is_ok())
        else {
            return self;
        };
        while self.mips < self.kind.full_mips(self.size) {
            let last = self.mips - 1;
            let next = encoding.downsample(self.format, self.mip(last), self.mip_size(last), self.mip_size(self.mips));
            self.pixels.extend(next);
            self.mips += 1;
        }
        self.pixels.shrink_to_fit();
        self
    }

    /// The size of one mip.
    pub fn mip_size(&self, level: u32) -> [u32; 3] {
        self.kind.mip_size(self.size, level)
    }

    /// The texels of one mip; none if there is no such mip.
    pub fn mip(&self, level: u32) -> &[u8] {
        self.pixels.get(self.bytes_before(level) as usize..self.bytes_before(level + 1) as usize).unwrap_or_default()
    }

    pub(super) fn bytes_before(&self, level: u32) -> u128 {
        let [across, down, _] = self.format.block();
        let blocks = |[width, height, depth]: [u32; 3]| texels([width.div_ceil(across), height.div_ceil(down), depth]);
        (0..level).map(|level| blocks(self.mip_size(level)) * u128::from(self.format.texel_bytes())).sum()
    }

    pub(super) fn check_shape(&self) -> Result<(), String> {
        let [width, height, depth] = self.size;
        let shape_fits = match self.kind {
            ImageKind::D2 => depth == 1,
            ImageKind::Cube => depth == 6 && width == height,
            ImageKind::CubeArray => depth % 6 == 0 && width == height,
            ImageKind::Array | ImageKind::D3 => true,
        };
        if !shape_fits || self.size.contains(&0) || !(1..=self.kind.full_mips(self.size)).contains(&self.mips) {
            let (kind, mips) = (self.kind, self.mips);
            return Err(format!("a {kind:?} texture cannot be {width}×{height}×{depth} with {mips} mips"));
        }
        Ok(())
    }

    pub(super) fn check(&self) -> Result<(), String> {
        self.check_shape()?;
        if self.format.is_depth() {
            return Err("a texture cannot have a depth format; use `r32float`".into());
        }
        match (self.bytes_before(self.mips), self.pixels.len() as u128) {
            (needed, given) if needed != given => Err(format!("this texture takes {needed} bytes, but got {given}")),
            _ => Ok(()),
        }
    }
}

fn texels(size: [u32; 3]) -> u128 {
    size.into_iter().map(u128::from).product()
}
