//! glTF materials as values for the built-in `pbr` and `unlit` shaders.

use framewright::{
    assets::{MaterialDesc, Sampler},
    schema::{Blend, Cull, Filter, RenderState, Wrap},
};
use glam::Mat3;
use gltf::json::{
    self, Index,
    extensions::texture::TextureTransform,
    material::AlphaMode,
    mesh::{Mode, Semantic},
    texture::{Info, MagFilter, MinFilter, WrappingMode},
    validation::Checked,
};
use serde::Deserialize;

use super::{
    Result,
    extensions::{BASIS, WEBP, extension},
    source::{Source, valid},
};
use crate::shaders::GLOWING;

/// How much of a material a primitive can show. Points and lines have no faces to take normals or tangents from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shading {
    Full,
    /// Lit, with no normal map.
    Smooth,
    /// The sum of the base colour and the emission.
    Unlit,
}

impl Shading {
    pub(super) fn of(primitive: &json::mesh::Primitive) -> Self {
        let has = |semantic| primitive.attributes.contains_key(&Checked::Valid(semantic));
        match primitive.mode {
            Checked::Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) => Self::Full,
            _ if !has(Semantic::Normals) => Self::Unlit,
            _ if !has(Semantic::Tangents) => Self::Smooth,
            _ => Self::Full,
        }
    }
}

pub struct Material {
    /// Unique in its model: its number in the file, where glTF's default material comes last, and its shading.
    pub label: String,
    /// All but the textures.
    pub description: MaterialDesc,
    pub textures: Vec<TextureUse>,
    /// The UV set that tangents must follow, if anything reads them.
    pub(super) tangent_uv: Option<u32>,
}

/// An image in one of a material's slots.
pub struct TextureUse {
    pub slot: String,
    pub reading: ImageReading,
}

/// An image and how it is sampled.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageReading {
    pub image: usize,
    /// Whether it holds colour, as opposed to data.
    pub srgb: bool,
    pub sampler: Sampler,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Anisotropy {
    #[serde(rename = "anisotropyStrength")]
    strength: f32,
    #[serde(rename = "anisotropyRotation")]
    rotation: f32,
    #[serde(rename = "anisotropyTexture")]
    texture: Option<Info>,
}

#[derive(Deserialize)]
struct OtherImage {
    source: Index<json::Image>,
}

/// What glTF's three kinds of texture reference have in common.
struct Reference {
    texture: Index<json::Texture>,
    uv: u32,
    transform: Option<TextureTransform>,
}

impl From<&Info> for Reference {
    fn from(info: &Info) -> Self {
        let transform = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.clone());
        Self { texture: info.index, uv: info.tex_coord, transform }
    }
}

impl Material {
    /// Reads the material at `index`, or glTF's default one.
    pub(super) fn read(source: &Source, index: Option<usize>, shading: Shading) -> Result<Self> {
        let (index, default) = (index.unwrap_or(source.materials.len()), json::Material::default());
        let label = format!("{index}{}", ["", "-smooth", "-unlit"][shading as usize]);
        let converted = Self::convert(source, source.materials.get(index).unwrap_or(&default), label, shading);
        converted.map_err(|error| error.within("material", index))
    }

    fn convert(source: &Source, material: &json::Material, label: String, shading: Shading) -> Result<Self> {
        let extensions = material.extensions.clone().unwrap_or_default();
        let shader = match shading {
            _ if extensions.unlit.is_some() => "unlit",
            Shading::Full | Shading::Smooth => "pbr",
            Shading::Unlit if material.emissive_factor.0 == [0.0; 3] => "unlit",
            Shading::Unlit => GLOWING,
        };
        let mode = valid("alphaMode", material.alpha_mode)?;
        let blends = mode == AlphaMode::Blend;
        let render = RenderState {
            cull: if material.double_sided { Cull::None } else { Cull::Back },
            blend: if blends { Blend::Alpha } else { Blend::Replace },
            depth_write: !blends,
            ..RenderState::default()
        };
        let cutoff = if mode == AlphaMode::Mask { material.alpha_cutoff.unwrap_or_default().0 } else { 0.0 };
        let pbr = &material.pbr_metallic_roughness;
        let description = MaterialDesc::new(shader)
            .render(render)
            .property("base_color", pbr.base_color_factor.0)
            .property("alpha_cutoff", cutoff)
            .property("opaque", !blends);
        let mut result = Self { label, description, textures: Vec::new(), tangent_uv: None };
        result.bind(source, "base_color", true, pbr.base_color_texture.as_ref().map(Into::into))?;
        if shader == "unlit" {
            return Ok(result);
        }
        result.set("emissive", material.emissive_factor.0);
        result.set("emissive_strength", extensions.emissive_strength.map_or(1.0, |boost| boost.emissive_strength.0));
        result.bind(source, "emissive", true, material.emissive_texture.as_ref().map(Into::into))?;
        if shader == GLOWING {
            return Ok(result);
        }

        result.set("metallic", pbr.metallic_factor.0);
        result.set("roughness", pbr.roughness_factor.0);
        result.bind(source, "metallic_roughness", false, pbr.metallic_roughness_texture.as_ref().map(Into::into))?;
        if let Some(anisotropy) = extension::<Anisotropy>(Some(&extensions.others), "KHR_materials_anisotropy")? {
            result.set("anisotropy", anisotropy.strength);
            result.set("anisotropy_rotation", anisotropy.rotation);
            let uv = result.bind(source, "stretch", false, anisotropy.texture.as_ref().map(Into::into))?;
            result.tangent_uv = uv.or(Some(0));
        }
        if let Some(map) = material.normal_texture.as_ref().filter(|_| shading == Shading::Full) {
            let transform = extension(map.extensions.as_ref().map(|all| &all.others), "KHR_texture_transform")?;
            let reference = Reference { texture: map.index, uv: map.tex_coord, transform };
            result.set("normal_scale", map.scale);
            result.tangent_uv = result.bind(source, "normal", false, Some(reference))?;
        }
        if let Some(map) = &material.occlusion_texture {
            let transform = extension(map.extensions.as_ref().map(|all| &all.others), "KHR_texture_transform")?;
            result.set("occlusion_strength", map.strength.0);
            result.bind(
                source,
                "occlusion",
                false,
                Some(Reference { texture: map.index, uv: map.tex_coord, transform }),
            )?;
        }
        Ok(result)
    }

    fn set(&mut self, property: impl Into<String>, value: impl Into<framewright::schema::Value>) {
        self.description.properties.push((property.into(), value.into()));
    }

    /// Fills the slot `<name>_texture`, and returns the UV set that it reads.
    fn bind(&mut self, source: &Source, name: &str, srgb: bool, reference: Option<Reference>) -> Result<Option<u32>> {
        let Some(Reference { texture, mut uv, transform }) = reference else { return Ok(None) };
        if let Some(TextureTransform { offset, rotation, scale, tex_coord, .. }) = transform {
            // The angle is counter-clockwise as the image is seen, and v runs down it.
            let matrix = Mat3::from_scale_angle_translation(scale.0.into(), -rotation.0, offset.0.into());
            self.set(format!("{name}_transform"), matrix.to_cols_array());
            uv = tex_coord.unwrap_or(uv);
        }
        if uv > 1 {
            return Err(format!("its {name} texture reads TEXCOORD_{uv}; only sets 0 and 1 are supported").into());
        }
        self.set(format!("{name}_uv"), uv);
        let texture = source.get("texture", texture)?;
        let other = |name| extension::<OtherImage>(texture.extensions.as_ref().map(|all| &all.others), name);
        let plain = Some(texture.source).filter(|image| image.value() != u32::MAX as usize);
        // Only Basis stays compressed on the device.
        let image = other(BASIS)?.map(|it| it.source).or(plain).or(other(WEBP)?.map(|it| it.source));
        let image = image.ok_or_else(|| format!("its {name} texture has no PNG, JPEG, WebP or KTX2 `source`"))?;
        let own = texture.sampler.map(|sampler| source.get("sampler", sampler)).transpose()?;
        let sampler = sampler(own.unwrap_or(&json::texture::Sampler::default()))?;
        let image = source.original_image(image)?;
        self.textures
            .push(TextureUse { slot: format!("{name}_texture"), reading: ImageReading { image, srgb, sampler } });
        Ok(Some(uv))
    }
}

fn sampler(sampler: &json::texture::Sampler) -> Result<Sampler> {
    use Filter::{Linear, Nearest};
    let mag = match sampler.mag_filter.map(|filter| valid("magFilter", filter)).transpose()? {
        Some(MagFilter::Nearest) => Nearest,
        Some(MagFilter::Linear) | None => Linear,
    };
    let (min, mip) = match sampler.min_filter.map(|filter| valid("minFilter", filter)).transpose()? {
        Some(MinFilter::Nearest) => (Nearest, None),
        Some(MinFilter::Linear) => (Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
    };
    let wrap = [valid("wrapS", sampler.wrap_s)?, valid("wrapT", sampler.wrap_t)?].map(|mode| match mode {
        WrappingMode::ClampToEdge => Wrap::Clamp,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::Repeat => Wrap::Repeat,
    });
    Ok(Sampler { mag, min, mip, wrap })
}
