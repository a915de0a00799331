//! Textures: from files, from memory, and the host's own.

use std::ffi::{c_char, c_void};

use framewright::{
    assets::{HostTexture, ImageKind, Sampler, TextureData},
    schema::{Filter, TextureId, Wrap},
};

use crate::{boundary::*, vulkan_names::*, *};

/// A texture of one renderer.
pub type FwTexture = u32;

/// A texture from texels in memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwTextureDesc {
    /// `sizeof(FwTextureDesc)`.
    pub size: usize,
    /// For messages and debuggers.
    pub name: *const c_char,
    /// One that WGSL has a name for, or a compressed one.
    pub format: VkFormat,
    /// Of mip 0.
    pub width: u32,
    /// Of mip 0.
    pub height: u32,
    /// Set for six faces, in Vulkan's order.
    pub cube: VkBool32,
    /// How many mips `texels` holds. With 0 it holds one, and the rest are made from it unless it is compressed.
    pub mips: u32,
    /// Mip after mip, each with all its faces or layers, packed tightly.
    pub texels: *const c_void,
    /// Their size.
    pub texel_bytes: usize,
    /// Above 0 for an array. One of cubes has six for each.
    pub layers: u32,
    /// Above 0 for a volume.
    pub depth: u32,
    /// In place of its slots' `filter` and `wrap`, or null. Its three filters and its U and V modes are read, and a
    /// `maxLod` of 0 keeps it to the first mip.
    pub sampler: *const VkSamplerCreateInfo<'static>,
}

versioned!(FwTextureDesc grew at layers);

/// An image of the host's, for materials and shader passes to sample. The graph does not track it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwHostTexture {
    /// `sizeof(FwHostTexture)`.
    pub size: usize,
    /// For messages.
    pub name: *const c_char,
    /// A view with one aspect and one sample. It is 2D unless `cube`, `layers` or `depth` is set.
    pub view: VkImageView,
    /// The layout that it rests in. 0 stands for `SHADER_READ_ONLY_OPTIMAL`.
    pub layout: VkImageLayout,
    /// The view's format, which can be any.
    pub format: VkFormat,
    /// Of its first mip.
    pub width: u32,
    /// Of its first mip.
    pub height: u32,
    /// Set for a cube.
    pub cube: VkBool32,
    /// Above 0 for an array. One of cubes has six for each.
    pub layers: u32,
    /// Above 0 for a volume.
    pub depth: u32,
    /// How many mips the view has. 0 stands for 1.
    pub mips: u32,
}

versioned!(FwHostTexture);

/// A texture's kind, and the third number of its size.
fn shape(cube: VkBool32, layers: u32, depth: u32) -> Outcome<(ImageKind, u32)> {
    match (cube, layers, depth) {
        (0, 0, 0) => Ok((ImageKind::D2, 1)),
        (_, 0, 0) => Ok((ImageKind::Cube, 6)),
        (0, _, 0) => Ok((ImageKind::Array, layers)),
        (_, _, 0) => Ok((ImageKind::CubeArray, layers)),
        (0, 0, _) => Ok((ImageKind::D3, depth)),
        _ => Err(invalid("a texture with `depth` has no `cube` or `layers`")),
    }
}

fn sampler(info: &VkSamplerCreateInfo<'_>) -> Outcome<Sampler> {
    let filter = |raw: i32| choice::<VkFilter, _>(raw as u32, &[Filter::Nearest, Filter::Linear]);
    let wrap = |mode: VkSamplerAddressMode| {
        choice::<VkSamplerAddressMode, _>(mode.as_raw() as u32, &[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp])
    };
    Ok(Sampler {
        mag: filter(info.mag_filter.as_raw())?,
        min: filter(info.min_filter.as_raw())?,
        mip: (info.max_lod > 0.0).then_some(filter(info.mipmap_mode.as_raw())?),
        wrap: [wrap(info.address_mode_u)?, wrap(info.address_mode_v)?],
    })
}

/// Loads a PNG, JPEG, HDR, EXR, KTX2, DDS or .cube file of the project.
///
/// Ownership: the renderer's, until `fw_texture_release`.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_texture_load(
    renderer: *mut FwRenderer,
    path: *const c_char,
    texture: *mut FwTexture,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let assets = &mut host.renderer.runtime.assets;
            output(texture, "texture")?.write(assets.load_texture(text(path, "path")?, None)?.0 + 1);
            Ok(())
        })
    }
}

/// Makes a texture from texels. They are uploaded in the first frame that uses it.
///
/// Ownership: the texels are copied. It is the renderer's, until `fw_texture_release`.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_texture_create(
    renderer: *mut FwRenderer,
    desc: *const FwTextureDesc,
    texture: *mut FwTexture,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (desc, texture) = (read(desc)?, output(texture, "texture")?);
            let (kind, layers) = shape(desc.cube, desc.layers, desc.depth)?;
            let compressed = any_format(desc.format).ok().filter(|format| format.block() != [1; 3]);
            let data = TextureData {
                format: format(desc.format).or_else(|error| compressed.ok_or(error))?,
                size: [desc.width, desc.height, layers],
                kind,
                mips: desc.mips.max(1),
                pixels: array(desc.texels.cast::<u8>(), desc.texel_bytes, "texels")?.to_vec(),
                sampler: desc.sampler.as_ref().map(sampler).transpose()?,
            };
            let data = if desc.mips == 0 { data.with_mips() } else { data };
            texture.write(host.renderer.runtime.assets.add_texture(text(desc.name, "name")?, data)?.0 + 1);
            Ok(())
        })
    }
}

/// Registers a texture that stays in the host's memory. If `*texture` is 0 it gets a new id. Otherwise this takes the
/// place of that one wherever it is bound, as when mips have streamed in.
///
/// Ownership: the view stays the host's, and must live until every frame that was begun with it has finished. The host
/// makes its writes visible to the shaders of each queue that reads it.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_texture_import(
    renderer: *mut FwRenderer,
    desc: *const FwHostTexture,
    texture: *mut FwTexture,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            let (desc, texture) = (read(desc)?, required(texture.as_mut(), "texture")?);
            let (kind, layers) = shape(desc.cube, desc.layers, desc.depth)?;
            let own = HostTexture {
                view: desc.view,
                layout: or_default(desc.layout, VkImageLayout::SHADER_READ_ONLY_OPTIMAL),
                format: any_format(desc.format)?,
                size: [desc.width, desc.height, layers],
                kind,
                mips: desc.mips.max(1),
            };
            let (assets, replacing) = (&mut host.renderer.runtime.assets, texture.checked_sub(1).map(TextureId));
            *texture = assets.import_texture(text(desc.name, "name")?, own, replacing)?.0 + 1;
            Ok(())
        })
    }
}

/// Undoes one `fw_texture_load`, `fw_texture_create` or `fw_texture_import`.
///
/// Ownership: frees it once no frame in flight uses it.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_texture_release(renderer: *mut FwRenderer, texture: FwTexture) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            host.renderer.runtime.assets.release_texture(TextureId(index(texture, "texture")?));
            Ok(())
        })
    }
}
