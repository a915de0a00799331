//! Copies and blits for transfer passes, checked before they are recorded.

use ash::vk;
use framewright_schema::Filter;

use super::PassContext;
use crate::{
    Error, Result,
    commands::packed_bytes,
    convert,
    error::ensure,
    graph::{Extent, ImageInfo, Queue, Subresources, Usage},
};

impl PassContext<'_> {
    /// Copies a [`Usage::TransferRead`] to a [`Usage::TransferWrite`].
    ///
    /// Two buffers share as many bytes as the smaller has, and two images need the same format and size. A buffer
    /// holds an image mip after mip, each with its layers, packed tightly and without any stencil, in its
    /// [stored format](crate::Device::stored_format).
    pub fn copy(&mut self, from: usize, to: usize) -> Result<()> {
        let (source, destination) = self.ends(from, to)?;
        match (self.extent(from)?, self.extent(to)?) {
            (Extent::Buffer(_), Extent::Buffer(_)) => self.commands.copy_buffer(self.buffer(from)?, self.buffer(to)?),
            (Extent::Image(info), Extent::Buffer(_)) => self.copy_texels(to, from, &info, source, false)?,
            (Extent::Buffer(_), Extent::Image(info)) => self.copy_texels(from, to, &info, destination, true)?,
            (Extent::Structure(..), _) | (_, Extent::Structure(..)) => {
                return Err(Error::Invalid("an acceleration structure is copied by a build".into()));
            }
            (Extent::Image(info), Extent::Image(other)) => {
                ensure!(!info.format.is_video(), "a video image is copied plane by plane, with commands of your own");
                let shape = |info: ImageInfo, range: Subresources| {
                    (info.format, info.mip_size(range.mip), range.mips, range.layers, info.samples)
                };
                let (ours, theirs) = (shape(info, source), shape(other, destination));
                ensure!(
                    ours == theirs,
                    "a copy needs the same format, size, mips, layers and samples, not {ours:?} and {theirs:?}"
                );
                self.commands.copy_image(&info, (self.image(from)?, source), (self.image(to)?, destination), None);
            }
        }
        Ok(())
    }

    /// Copies a rectangle between the first used mips of two images of one format, with every aspect.
    pub fn copy_region(
        &mut self,
        from: usize,
        to: usize,
        from_origin: [u32; 2],
        to_origin: [u32; 2],
        size: [u32; 2],
    ) -> Result<()> {
        let queue = self.declared_queue();
        ensure!(queue != Queue::Transfer, "the {queue} queue may be unable to copy part of an image");
        let [(info, source), (other, destination)] = self.image_ends(from, to)?;
        ensure!(info.format == other.format, "{} cannot be copied to {}", info.format, other.format);
        ensure!(
            info.format.can_be_cleared(),
            "a compressed or video image is copied whole, or with commands of your own"
        );
        ensure!(info.samples == other.samples, "both ends must have the same number of samples");
        let corner = |info: ImageInfo, range: Subresources, [x, y]: [u32; 2]| {
            let [width, height, _] = info.mip_size(range.mip);
            let inside =
                !size.contains(&0) && size[0] <= width.saturating_sub(x) && size[1] <= height.saturating_sub(y);
            ensure!(inside, "{}×{} pixels at {x}, {y} are not inside an image of {width}×{height}", size[0], size[1]);
            Ok((
                convert::layers(range, range.mip, convert::aspects(info.format)),
                vk::Offset3D { x: x as i32, y: y as i32, z: 0 },
            ))
        };
        let (src_subresource, src_offset) = corner(info, source, from_origin)?;
        let (dst_subresource, dst_offset) = corner(other, destination, to_origin)?;
        let extent = convert::extent([size[0], size[1], 1]);
        let region = vk::ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent };
        self.commands.copy_region(self.image(from)?, self.image(to)?, region);
        Ok(())
    }

    /// Scales the first used mip of one colour image over that of another, converting its format. Only the
    /// [areas](PassContext::area) of dynamic images count.
    pub fn blit(&mut self, from: usize, to: usize, filter: Filter) -> Result<()> {
        let queue = self.declared_queue();
        ensure!(queue == Queue::Graphics, "the {queue} queue cannot blit");
        let [(info, source), (other, destination)] = self.image_ends(from, to)?;
        let (ours, theirs) = (info.format, other.format);
        ensure!(!ours.is_depth() && ours.sample_type() == theirs.sample_type(), "{ours} cannot be blitted to {theirs}");
        ensure!(info.samples == 1 && other.samples == 1, "a multisampled image cannot be blitted; resolve it instead");
        let support = self.device.format(ours);
        let able =
            support.blit && self.device.format(theirs).blit && (support.linear_filter || filter == Filter::Nearest);
        ensure!(Unsupported: able, "this device cannot blit {ours} to {theirs} with a {filter} filter");

        let corners = |area: [u32; 3]| {
            let [x, y, z] = area.map(|side| side as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z }]
        };
        let region = vk::ImageBlit {
            src_subresource: convert::layers(source, source.mip, vk::ImageAspectFlags::COLOR),
            src_offsets: corners(self.area(from)?),
            dst_subresource: convert::layers(destination, destination.mip, vk::ImageAspectFlags::COLOR),
            dst_offsets: corners(self.area(to)?),
        };
        self.commands.blit(self.image(from)?, self.image(to)?, region, convert::filter(filter));
        Ok(())
    }

    /// Averages the samples of a colour image into another of the same format and size. Of integers it takes one.
    /// A [`Usage::Resolve`] in the pass that draws them is cheaper.
    pub fn resolve(&mut self, from: usize, to: usize) -> Result<()> {
        let queue = self.declared_queue();
        ensure!(queue == Queue::Graphics, "the {queue} queue cannot resolve");
        let [(info, source), (other, destination)] = self.image_ends(from, to)?;
        ensure!(
            (info.format, info.size) == (other.format, other.mip_size(destination.mip))
                && (info.samples > 1 && other.samples == 1 && !info.format.is_depth()),
            "a resolve goes from a multisampled colour image to one of the same format and size with one sample"
        );
        let region = vk::ImageResolve::default()
            .src_subresource(convert::layers(source, 0, vk::ImageAspectFlags::COLOR))
            .dst_subresource(convert::layers(destination, destination.mip, vk::ImageAspectFlags::COLOR))
            .extent(convert::extent(info.size));
        self.commands.resolve(self.image(from)?, self.image(to)?, region);
        Ok(())
    }

    /// Not the one that it runs on, so that a pass which works on one device works on all.
    fn declared_queue(&self) -> Queue {
        self.shared.frame.passes()[self.pass.index()].queue
    }

    fn ends(&self, from: usize, to: usize) -> Result<(Subresources, Subresources)> {
        let (from, to) = (self.binding(from)?, self.binding(to)?);
        ensure!(
            (from.usage, to.usage) == (Usage::TransferRead, Usage::TransferWrite),
            "a transfer goes from TransferRead to TransferWrite, not from {:?} to {:?}",
            from.usage,
            to.usage
        );
        Ok((from.range, to.range))
    }

    fn image_ends(&self, from: usize, to: usize) -> Result<[(ImageInfo, Subresources); 2]> {
        let (source, destination) = self.ends(from, to)?;
        let (Extent::Image(info), Extent::Image(other)) = (self.extent(from)?, self.extent(to)?) else {
            return Err(Error::Invalid("both ends must be images".into()));
        };
        ensure!(source.layers == destination.layers, "both ends must have the same number of layers");
        Ok([(info, source), (other, destination)])
    }

    fn copy_texels(
        &self,
        buffer: usize,
        image: usize,
        info: &ImageInfo,
        range: Subresources,
        to_image: bool,
    ) -> Result<()> {
        let (buffer, format) = (self.buffer(buffer)?, info.format);
        ensure!(
            info.samples == 1 && !format.is_video(),
            "a multisampled or video image cannot be copied to or from a buffer"
        );
        let least = if self.declared_queue() == Queue::Transfer { 4 } else { 1 };
        let texel = if format.is_depth() { 4 } else { u64::from(format.texel_bytes()) };
        let mut bytes = 0;
        for mip in range.mip..range.mip + range.mips {
            let offset = buffer.offset + bytes;
            ensure!(
                offset.is_multiple_of(texel) && offset.is_multiple_of(least),
                "mip {mip} of a {format} image cannot start at byte {offset} of a buffer"
            );
            bytes += packed_bytes(info, range, mip);
        }
        ensure!(bytes <= buffer.bytes, "the image takes {bytes} bytes, but the buffer has {}", buffer.bytes);
        self.commands.copy_texels(buffer, self.image(image)?, info, range, to_image);
        Ok(())
    }
}
