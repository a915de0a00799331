//! An image and the views that have been asked of it.

use std::sync::{Mutex, OnceLock};

use ash::vk;

use super::backing::Home;
use crate::{
    Device, Features, Result, convert,
    device::{Allocation, Owned, lock},
    error::ensure,
    graph::{ImageInfo, ImageKind, Subresources},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ViewKey {
    pub range: Subresources,
    pub view_type: vk::ImageViewType,
    pub aspects: vk::ImageAspectFlags,
    /// Whether the layers are a volume's slices, as they are in an attachment.
    pub slices: bool,
}

type View = (ViewKey, Owned<vk::ImageView>);

pub(crate) struct Image {
    pub raw: vk::Image,
    pub info: ImageInfo,
    pub usage: vk::ImageUsageFlags,
    /// A host's own 2D view of every aspect of the first mip and layer, or null.
    pub given_view: vk::ImageView,
    /// Whether it was made with [`Home::Concurrent`].
    pub concurrent: bool,
    /// Most images only ever have one view, which threads then find with no lock.
    first_view: OnceLock<View>,
    other_views: Mutex<Vec<View>>,
    _owned: Option<(Owned<vk::Image>, Option<Allocation>)>,
}

impl Image {
    pub fn new(
        device: &Device,
        name: &str,
        info: ImageInfo,
        usage: vk::ImageUsageFlags,
        home: Home<'_>,
    ) -> Result<Self> {
        let owned = device.image(name, &info, usage, home)?;
        let raw = owned.0.raw;
        Ok(Self {
            _owned: Some(owned),
            concurrent: matches!(home, Home::Concurrent(_)),
            ..Self::borrowed(raw, info, usage)
        })
    }

    pub fn borrowed(raw: vk::Image, info: ImageInfo, usage: vk::ImageUsageFlags) -> Self {
        let (given_view, first_view, other_views) = Default::default();
        Self { raw, info, usage, given_view, concurrent: false, first_view, other_views, _owned: None }
    }

    /// The view that serves every use of a flat image with one mip, layer and aspect. It is null for any other image.
    pub fn only_view(&self, device: &Device) -> Result<vk::ImageView> {
        let ImageInfo { format, mips, layers, kind, .. } = self.info;
        let simple = (mips, layers, kind) == (1, 1, ImageKind::D2) && !format.has_stencil() && self.has_views();
        if simple { self.view(device, self.first_key()) } else { Ok(vk::ImageView::null()) }
    }

    fn has_views(&self) -> bool {
        !(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST).contains(self.usage)
            && !self.info.format.is_video()
    }

    fn first_key(&self) -> ViewKey {
        let aspects = convert::aspects(self.info.format);
        ViewKey { range: Subresources::FIRST, view_type: vk::ImageViewType::TYPE_2D, aspects, slices: false }
    }

    #[inline]
    pub fn view(&self, device: &Device, key: ViewKey) -> Result<vk::ImageView> {
        match self.first_view.get().filter(|(known, _)| *known == key) {
            Some((_, view)) => Ok(view.raw),
            None => self.other_view(device, key),
        }
    }

    #[inline(never)]
    fn other_view(&self, device: &Device, key: ViewKey) -> Result<vk::ImageView> {
        use vk::ImageViewType as Type;
        let (ImageInfo { format, kind, .. }, view_type, layers) = (self.info, key.view_type, key.range.layers);
        if key == self.first_key() && self.given_view != vk::ImageView::null() {
            return Ok(self.given_view);
        }
        let mut others = lock(&self.other_views);
        if let Some((_, view)) = self.first_view.get().into_iter().chain(&*others).find(|(known, _)| *known == key) {
            return Ok(view.raw);
        }
        let fits = match view_type {
            Type::TYPE_2D => (kind != ImageKind::D3 || key.slices) && layers == 1,
            Type::TYPE_2D_ARRAY => kind != ImageKind::D3 || key.slices,
            Type::TYPE_3D => kind == ImageKind::D3,
            Type::CUBE => kind == ImageKind::Cube && layers == 6,
            Type::CUBE_ARRAY => kind == ImageKind::Cube && layers.is_multiple_of(6),
            _ => false,
        };
        ensure!(fits, "{layers} layers of a {kind:?} image cannot be viewed as {view_type:?}");
        ensure!(self.has_views(), "an image that is only copied has no views, and a video image needs one of your own");
        if view_type == Type::CUBE_ARRAY {
            device.features().require(Features::IMAGE_CUBE_ARRAY)?;
        }
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(view_type)
            .format(convert::format(device.stored_format(format)))
            .subresource_range(convert::subresources(key.range, key.aspects));
        // SAFETY: the image is live, and has this range and type of view.
        let view = device.own("view", unsafe { device.raw().create_image_view(&info, None) })?;
        let raw = view.raw;
        others.extend(self.first_view.set((key, view)).err());
        Ok(raw)
    }
}
