//! Channels that the host asked to read back.

use framewright_compiler::graph::ImageInfo;
use framewright_schema::Format;
use framewright_vulkan::{ReadbackId, Resources};
use half::f16;

use crate::Error;

/// A request that is still open when this many newer ones exist is dropped, so forgotten ones cannot pile up.
const MOST_OPEN: usize = 256;

/// A ticket from [`Frame::read_back`](super::Frame::read_back), for [`take_pixels`](super::Renderer::take_pixels).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Readback(pub u64);

/// One image on the CPU.
#[derive(Clone, Debug, PartialEq)]
pub struct Pixels {
    /// Its width and height.
    pub size: [u32; 2],
    /// Row after row from the top. Integers are their values, and missing components are 0.
    pub rgba: Vec<[f32; 4]>,
}

type Decode = fn(&[u8]) -> [f32; 4];

enum Request {
    Copying { readback: ReadbackId, info: ImageInfo, decode: Decode },
    Ready(Pixels),
}

#[derive(Default)]
pub(super) struct Requests {
    open: Vec<(Readback, Request)>,
    issued: u64,
}

impl Requests {
    /// A ticket that gives nothing, as there is no GPU.
    pub fn ticket(&mut self) -> Readback {
        self.issued += 1;
        Readback(self.issued)
    }

    /// Makes room for a copy of an image.
    pub fn copy(&mut self, resources: &mut Resources, info: ImageInfo) -> Result<(Readback, ReadbackId), Error> {
        let decode = decoder(resources.device().stored_format(info.format))?;
        let readback = resources.create_readback("pixels", copied_bytes(&info))?;
        Ok((self.add(Some(resources), Request::Copying { readback, info, decode }), readback))
    }

    /// A ticket for texels that are on the CPU already.
    pub fn ready(
        &mut self,
        resources: Option<&mut Resources>,
        format: Format,
        size: [u32; 2],
        texels: &[u8],
    ) -> Result<Readback, Error> {
        let rgba = texels.chunks_exact(copied_texel_bytes(format)).map(decoder(format)?).collect();
        Ok(self.add(resources, Request::Ready(Pixels { size, rgba })))
    }

    /// The pixels behind a ticket, once, if its frame has finished.
    pub fn take(&mut self, ticket: Readback, resources: Option<&mut Resources>) -> Option<Pixels> {
        let index = self.open.iter().position(|(open, _)| *open == ticket)?;
        if let Request::Copying { readback, info, decode } = self.open[index].1 {
            let resources = resources?;
            let rgba = resources.read(readback)?.1.chunks_exact(copied_texel_bytes(info.format)).map(decode).collect();
            resources.destroy_readback(readback);
            self.open[index].1 = Request::Ready(Pixels { size: [info.size[0], info.size[1]], rgba });
        }
        match self.open.remove(index).1 {
            Request::Ready(pixels) => Some(pixels),
            Request::Copying { .. } => None,
        }
    }

    fn add(&mut self, resources: Option<&mut Resources>, request: Request) -> Readback {
        if self.open.len() == MOST_OPEN
            && let ((_, Request::Copying { readback, .. }), Some(resources)) = (self.open.remove(0), resources)
        {
            resources.destroy_readback(readback);
        }
        let ticket = self.ticket();
        self.open.push((ticket, request));
        ticket
    }
}

/// The size of a tight copy of mip 0.
pub(super) fn copied_bytes(info: &ImageInfo) -> u64 {
    u64::from(info.size[0]) * u64::from(info.size[1]) * copied_texel_bytes(info.format) as u64
}

/// A copy leaves the stencil behind.
fn copied_texel_bytes(format: Format) -> usize {
    if format == Format::Depth32FloatStencil8 { 4 } else { format.texel_bytes() as usize }
}

fn components<const BYTES: usize>(texel: &[u8], decode: impl Fn([u8; BYTES]) -> f32) -> [f32; 4] {
    let mut rgba = [0.0; 4];
    rgba.iter_mut().zip(texel.as_chunks().0).for_each(|(component, &bytes)| *component = decode(bytes));
    rgba
}

fn decoder(format: Format) -> Result<Decode, Error> {
    use Format as F;
    Ok(match format {
        F::R8Unorm | F::Rg8Unorm | F::Rgba8Unorm => |texel| components(texel, |[byte]| f32::from(byte) / 255.0),
        F::R8Uint | F::Rg8Uint | F::Rgba8Uint => |texel| components(texel, |[byte]| f32::from(byte)),
        F::R16Uint | F::Rg16Uint | F::Rgba16Uint => |texel| components(texel, |bytes| u16::from_le_bytes(bytes).into()),
        F::R16Unorm | F::Rg16Unorm | F::Rgba16Unorm | F::Depth16Unorm => {
            |texel| components(texel, |bytes| f32::from(u16::from_le_bytes(bytes)) / 65535.0)
        }
        F::R16Float | F::Rg16Float | F::Rgba16Float => {
            |texel| components(texel, |bytes| f16::from_le_bytes(bytes).into())
        }
        F::R32Uint | F::Rg32Uint | F::Rgba32Uint => |texel| components(texel, |bytes| u32::from_le_bytes(bytes) as f32),
        F::R32Float | F::Rg32Float | F::Rgba32Float | F::Depth32Float | F::Depth32FloatStencil8 => {
            |texel| components(texel, f32::from_le_bytes)
        }
        F::Depth24Plus | F::Depth24PlusStencil8 => {
            |texel| components(texel, |[a, b, c, _]| u32::from_le_bytes([a, b, c, 0]) as f32 / 16_777_215.0)
        }
        _ => {
            return Err(Error::invalid(format!(
                "a {format} channel cannot be read back as floats; copy it in a native transfer pass instead"
            )));
        }
    })
}
