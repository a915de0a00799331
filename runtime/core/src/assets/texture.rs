//! One texture, with where it came from.

use ash::vk;
use framewright_schema::TextureId;

use super::TextureData;
use crate::project::Place;

/// A file, and whether its author said that it holds sRGB colours. If not, the slot that reads it decides.
pub(crate) type TextureFile = (Place, Option<bool>);

/// A loaded or created texture.
#[derive(Debug)]
pub struct Texture {
    /// Stays the same across reloads.
    pub id: TextureId,
    /// Changes with each reload.
    pub generation: u32,
    /// Its file, or the name that it was added under.
    pub name: String,
    /// Its pixels, which an imported one lacks.
    pub data: TextureData,
    /// An imported one's view. The host can change its texels at any time.
    pub(crate) host: Option<(vk::ImageView, vk::ImageLayout)>,
    pub(crate) file: Option<TextureFile>,
    /// The host and the features that asked for it. Materials are not counted.
    pub(super) holders: u32,
}
