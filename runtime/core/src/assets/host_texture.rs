//! Textures that stay in the host's own memory.

use ash::vk;
use framewright_schema::{Diagnostic, Format, TextureId};

use super::{Assets, ImageKind, TextureData, bad_declaration, require};

/// An image of the host's, for materials and passes to sample. The graph does not track it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostTexture {
    /// A view of the type that `kind` says, with one aspect and one sample.
    pub view: vk::ImageView,
    /// The layout that it rests in.
    pub layout: vk::ImageLayout,
    /// The view's format, which can be any.
    pub format: Format,
    /// Width, height, and depth or layers.
    pub size: [u32; 3],
    /// How it is addressed.
    pub kind: ImageKind,
    /// How many mips the view has.
    pub mips: u32,
}

impl Assets {
    /// Adds a texture of the host's, which lives until [`Assets::release_texture`]. With `replacing`, it takes the place
    /// of an earlier one wherever that is bound, as when mips have streamed in.
    ///
    /// # Safety
    ///
    /// The view is as described and on the renderer's device, and stays alive until every frame that was begun with it
    /// has finished. Whenever such a frame runs, its writes are visible to the shaders of any queue that reads it.
    #[allow(unsafe_code, reason = "takes a raw Vulkan handle")]
    pub unsafe fn import_texture(
        &mut self,
        name: &str,
        HostTexture { view, layout, format, size, kind, mips }: HostTexture,
        replacing: Option<TextureId>,
    ) -> Result<TextureId, Diagnostic> {
        require!(view != vk::ImageView::null(), "the texture `{name}` has no view");
        require!(!size.contains(&0) && mips > 0, "the texture `{name}` needs a size and at least one mip");
        let data = TextureData { format, size, kind, mips, pixels: Vec::new(), sampler: None };
        let id = replacing.unwrap_or_else(|| self.textures.insert(name.to_owned(), data.clone(), None));
        let texture = self.textures.all.get_mut(&id).filter(|old| replacing.is_none() || old.host.is_some());
        let texture = texture.ok_or_else(|| bad_declaration(format!("`{name}` replaces no imported texture")))?;
        require!(
            (texture.data.kind, texture.data.format.sample_type()) == (kind, format.sample_type()),
            "`{name}` does not fit the slots of the texture that it replaces"
        );
        (texture.data, texture.host) = (data, Some((view, layout)));
        texture.generation += u32::from(replacing.is_some());
        texture.holders += u32::from(replacing.is_none());
        Ok(id)
    }
}
