//! Images and buffers on their way to the CPU.

use framewright_schema::Format;
use framewright_vulkan::{ReadbackId, Resources};

use super::texels::{Decode, copied_texel_bytes, decoder};
use crate::Error;

/// A request that is still open when this many newer ones exist is dropped, so forgotten ones cannot pile up.
const MOST_OPEN: usize = 256;

/// A ticket from [`Frame::read_back`](super::Frame::read_back), for [`take`](super::Renderer::take).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Readback(pub u64);

/// One image on the CPU.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pixels {
    /// Its width and height.
    pub size: [u32; 2],
    /// Row after row from the top. Integers are their values, and missing components are 0.
    pub rgba: Vec<[f32; 4]>,
}

/// What was read back.
#[derive(Clone, Debug, PartialEq)]
pub enum Contents {
    /// An image, with the format that it has on the device.
    Image(Pixels, Format),
    /// A buffer's bytes.
    Buffer(Vec<u8>),
}

/// Which of an image's copied texels are wanted.
#[derive(Clone)]
pub(super) struct Crop {
    format: Format,
    decode: Decode,
    /// The width and height of each copied layer.
    copied: [u32; 2],
    /// Those of the part that holds the picture.
    size: [u32; 2],
    layers: std::ops::Range<u32>,
}

impl Crop {
    /// `stored` is the format that the device keeps `format` in.
    pub fn new(
        [format, stored]: [Format; 2],
        copied: [u32; 2],
        size: [u32; 2],
        layers: std::ops::Range<u32>,
    ) -> Result<Self, Error> {
        Ok(Self { format, decode: decoder(stored)?, copied, size, layers })
    }

    pub fn apply(&self, texels: &[u8]) -> Contents {
        let (bytes, [width, height]) = (copied_texel_bytes(self.format), self.size.map(|side| side as usize));
        let pitch = self.copied[0] as usize * bytes;
        let layers = texels.chunks_exact(pitch * self.copied[1] as usize).skip(self.layers.start as usize);
        let mut rgba = Vec::with_capacity(width * height * self.layers.len());
        for row in layers.take(self.layers.len()).flat_map(|layer| layer.chunks_exact(pitch).take(height)) {
            rgba.extend(row.chunks_exact(bytes).take(width).map(self.decode));
        }
        Contents::Image(Pixels { size: [self.size[0], self.size[1] * self.layers.len() as u32], rgba }, self.format)
    }
}

pub(super) enum Request {
    /// A buffer has no crop.
    Copying(ReadbackId, Option<Crop>),
    Ready(Contents),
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

    pub fn add(&mut self, resources: Option<&mut Resources>, request: Request) -> Readback {
        if self.open.len() == MOST_OPEN
            && let ((_, Request::Copying(readback, _)), Some(resources)) = (self.open.remove(0), resources)
        {
            resources.destroy_readback(readback);
        }
        let ticket = self.ticket();
        self.open.push((ticket, request));
        ticket
    }

    /// What is behind a ticket, once, if its frame has finished.
    pub fn take(&mut self, ticket: Readback, resources: Option<&mut Resources>) -> Option<Contents> {
        let index = self.open.iter().position(|(open, _)| *open == ticket)?;
        if let Request::Copying(readback, crop) = &self.open[index].1 {
            let resources = resources?;
            let (_, bytes) = resources.read(*readback)?;
            let contents = crop.as_ref().map_or_else(|| Contents::Buffer(bytes.to_vec()), |crop| crop.apply(bytes));
            resources.destroy_readback(*readback);
            self.open[index].1 = Request::Ready(contents);
        }
        match self.open.remove(index).1 {
            Request::Ready(contents) => Some(contents),
            Request::Copying(..) => None,
        }
    }
}
