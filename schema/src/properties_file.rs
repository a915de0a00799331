//! Reads `properties.yaml`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    BufferSlot, Compare, Diagnostic, Dimension, Filter, Format, Keyword, Limits, Property, PropertyType, SampleType,
    ShaderSchema, SlotAccess, TextureSlot, Value, Wrap, is_texture_slot_type,
    properties::List,
    unknown_name,
    yaml::{self, Entries, Spanned},
};

const MOST_NAMES: usize = 1024;
/// 64 KiB, the largest uniform that common GPUs bind.
const MOST_WORDS: usize = 16_384;
const MOST_ANISOTROPY: f64 = 16.0;
const ALWAYS_IN_SCOPE: [&str; 3] = ["material", "frame", "camera"];

fn type_names() -> impl Iterator<Item = &'static str> {
    PropertyType::ALL.iter().map(|ty| ty.name()).chain(["texture", "texture_array", "buffer"])
}

/// A property, a texture slot or a buffer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Declaration {
    #[serde(rename = "type")]
    #[schemars(extend("enum" = type_names().collect::<Vec<_>>()))]
    ty: Spanned<String>,
    /// A property's value until one is set. Zero if left out.
    default: Option<Spanned<Value>>,
    /// Makes a property an array of this length.
    #[schemars(with = "Option<u32>")]
    count: Option<Spanned<f64>>,
    /// What reading the texture gives.
    sample: Option<SampleType>,
    /// The texture's shape.
    dimension: Option<Dimension>,
    /// Whether the shader writes the texture or buffer.
    access: Option<SlotAccess>,
    /// The format of a texture that the shader writes.
    format: Option<Format>,
    /// The filter of the slot's sampler.
    filter: Option<Filter>,
    /// The wrap mode of the slot's sampler.
    wrap: Option<Wrap>,
    /// Makes the sampler of a depth slot a comparison sampler, for `textureSampleCompare`.
    compare: Option<Compare>,
    /// The most samples that the slot's sampler takes where the texture is seen at a slant.
    #[schemars(with = "Option<u8>", range(min = 1, max = 16))]
    anisotropy: Option<Spanned<f64>>,
    /// True to load single samples of a multisampled target, which is otherwise resolved first.
    multisampled: Option<bool>,
    /// False if the image files bound here hold data, such as normals, and not sRGB colours.
    srgb: Option<bool>,
    /// The WGSL type of a buffer's elements.
    element: Option<Spanned<String>>,
    /// A note for readers of this file.
    #[serde(rename = "description")]
    _description: Option<String>,
}

impl ShaderSchema {
    /// Reads `text`, the contents of the `properties.yaml` at `file`. Names are identifiers afterwards, and an
    /// `element` holds only what a WGSL type can. WGSL's reserved words are left to the shader compiler.
    pub fn parse(file: &str, text: &str, limits: &Limits) -> Result<Self, Diagnostic> {
        let entries = yaml::read::<Entries<Declaration>>(file, text, limits)?;
        if let Some((name, _)) = entries.get(MOST_NAMES) {
            return Err(name.error(file, format!("a shader may declare {MOST_NAMES} names")));
        }
        let (mut schema, mut words) = (Self::default(), 0);
        for (name, declaration) in entries.iter() {
            let entry = Entry { file, name, declaration };
            entry.check_name()?;
            let place = match declaration.ty.as_str() {
                "buffer" => (List::Buffers, append(&mut schema.buffers, entry.buffer()?)),
                ty if is_texture_slot_type(ty) => (List::Textures, append(&mut schema.textures, entry.texture()?)),
                ty => {
                    let unknown = || declaration.ty.error(file, unknown_name("type", ty, type_names()));
                    let property = entry.property(PropertyType::from_name(ty).ok_or_else(unknown)?, words)?;
                    words += property.default.len();
                    (List::Properties, append(&mut schema.properties, property))
                }
            };
            schema.places.insert(name.value.clone(), place);
        }
        for (name, _) in entries.iter().filter(|(name, _)| schema.property(name).is_none()) {
            if ALWAYS_IN_SCOPE.contains(&name.as_str()) {
                return Err(name.error(file, format!("every shader already has `{}`; rename this slot", name.value)));
            }
            if let Some(slot) = name.strip_suffix("_sampler").filter(|slot| schema.texture(slot).is_some()) {
                return Err(name.error(file, format!("`{}` is the sampler of `{slot}`; rename it", name.value)));
            }
        }
        Ok(schema)
    }
}

/// Adds `item`, and gives its index.
fn append<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

struct Entry<'a> {
    file: &'a str,
    name: &'a Spanned<String>,
    declaration: &'a Declaration,
}

impl Entry<'_> {
    fn error(&self, message: &str) -> Diagnostic {
        self.name.error(self.file, format!("`{}` {message}", self.name.value))
    }

    fn check_name(&self) -> Result<(), Diagnostic> {
        let name = self.name.as_str();
        let valid = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && name != "_"
            && !name.starts_with("__");
        valid.then_some(()).ok_or_else(|| {
            self.error("is not a WGSL name: use letters, digits and `_`, and start with a letter, as in `base_color`")
        })
    }

    fn allow_only(&self, allowed: &[&str]) -> Result<(), Diagnostic> {
        let Declaration { ty, default, count, sample, dimension, access, format, filter, wrap, srgb, element, .. } =
            self.declaration;
        let Declaration { compare, anisotropy, multisampled, .. } = self.declaration;
        let given = [
            ("default", default.is_some()),
            ("count", count.is_some()),
            ("sample", sample.is_some()),
            ("dimension", dimension.is_some()),
            ("access", access.is_some()),
            ("format", format.is_some()),
            ("filter", filter.is_some()),
            ("wrap", wrap.is_some()),
            ("compare", compare.is_some()),
            ("anisotropy", anisotropy.is_some()),
            ("multisampled", multisampled.is_some()),
            ("srgb", srgb.is_some()),
            ("element", element.is_some()),
        ];
        match given.iter().find(|(option, given)| *given && !allowed.contains(option)) {
            None => Ok(()),
            Some((option, _)) => Err(self.error(&format!(
                "has no use for `{option}`; the options of this `{}` are: {}",
                ty.value,
                allowed.join(", ")
            ))),
        }
    }

    fn property(&self, ty: PropertyType, words_used: usize) -> Result<Property, Diagnostic> {
        self.allow_only(&["default", "count"])?;
        let count = match self.declaration.count {
            Some(count) if count.value < 1.0 || count.fract() != 0.0 => {
                return Err(count.error(self.file, "`count` takes a whole number, 1 or more"));
            }
            count => count.map(|count| count.value as u32),
        };
        let words = ty.words().saturating_mul(count.unwrap_or(1) as usize);
        if words > MOST_WORDS - words_used {
            return Err(self.error("takes the properties past 64 KiB; put large data in a `buffer`"));
        }
        let (name, location) = (self.name.value.clone(), self.name.location(self.file));
        let property = Property { name, ty, count, default: Vec::new(), location };
        let mut default = vec![0; words];
        if let Some(value) = &self.declaration.default {
            property.encode(&value.value, &mut default).map_err(|message| value.error(self.file, message))?;
        }
        Ok(Property { default, ..property })
    }

    fn texture(&self) -> Result<TextureSlot, Diagnostic> {
        let Declaration { ty, sample, dimension, access, format, filter, wrap, srgb, .. } = self.declaration;
        let (compare, multisampled) = (self.declaration.compare, self.declaration.multisampled == Some(true));
        let (access, dimension) = (access.unwrap_or_default(), dimension.unwrap_or_default());
        let array = ty.as_str() == "texture_array";
        if array && dimension == Dimension::D3 {
            return Err(self.error("cannot be an array of `3d` textures; use `type: texture`"));
        }
        let sample = if access == SlotAccess::Read {
            if format.is_some() {
                return Err(self.error("has a `format`, which goes with `access: write` or `access: read_write`"));
            }
            self.allow_only(match multisampled {
                true => &["sample", "dimension", "access", "multisampled"],
                false => &[
                    "sample",
                    "dimension",
                    "access",
                    "filter",
                    "wrap",
                    "compare",
                    "anisotropy",
                    "multisampled",
                    "srgb",
                ],
            })?;
            if multisampled && (array || dimension != Dimension::D2) {
                return Err(self.error("is multisampled, so it takes `type: texture` and `dimension: 2d`"));
            }
            if compare.is_some() && *sample != Some(SampleType::Depth) {
                return Err(self.error("has `compare`, which goes with `sample: depth`"));
            }
            if *sample == Some(SampleType::Depth) && dimension == Dimension::D3 {
                return Err(self.error("cannot hold depth in `3d`; use `2d` or `cube`"));
            }
            sample.unwrap_or_default()
        } else {
            self.allow_only(&["sample", "dimension", "access", "format"])?;
            let format =
                format.ok_or_else(|| self.error("is written, so it needs a `format`, such as `rgba16float`"))?;
            if format.is_depth() || format.name().ends_with("-srgb") || dimension == Dimension::Cube {
                return Err(self.error("is written, so it cannot be a cube or have a depth or sRGB format"));
            }
            if sample.is_some_and(|sample| sample != format.sample_type()) {
                return Err(self.error(&format!("has format `{format}`, whose `sample` is `{}`", format.sample_type())));
            }
            format.sample_type()
        };
        Ok(TextureSlot {
            name: self.name.value.clone(),
            array,
            sample,
            dimension,
            access,
            format: *format,
            filter: filter.unwrap_or_default(),
            wrap: wrap.unwrap_or_default(),
            compare,
            anisotropy: self.anisotropy()?,
            multisampled,
            srgb: srgb.unwrap_or(true),
            location: self.name.location(self.file),
        })
    }

    fn anisotropy(&self) -> Result<u8, Diagnostic> {
        let Some(most) = &self.declaration.anisotropy else { return Ok(1) };
        if !(1.0..=MOST_ANISOTROPY).contains(&most.value) || most.fract() != 0.0 {
            return Err(most.error(self.file, "`anisotropy` takes a whole number from 1 to 16"));
        }
        if most.value > 1.0 && self.declaration.filter == Some(Filter::Nearest) {
            return Err(most.error(self.file, "`anisotropy` goes with `filter: linear`"));
        }
        Ok(most.value as u8)
    }

    fn buffer(&self) -> Result<BufferSlot, Diagnostic> {
        self.allow_only(&["element", "access"])?;
        let element = self.declaration.element.as_ref();
        let element = element.ok_or_else(|| self.error("needs an `element`, such as `u32` or `vec4<f32>`"))?;
        let in_a_type = |letter: char| letter.is_alphanumeric() || "_<>,: ".contains(letter);
        let depth = element.chars().try_fold(0_usize, |depth, letter| match letter {
            '<' => Some(depth + 1),
            '>' => depth.checked_sub(1),
            ',' if depth == 0 => None,
            _ => in_a_type(letter).then_some(depth),
        });
        if depth != Some(0) || element.trim().is_empty() {
            return Err(element.error(self.file, "`element` takes one WGSL type, such as `u32` or `\"array<f32, 4>\"`"));
        }
        Ok(BufferSlot {
            name: self.name.value.clone(),
            element: element.value.clone(),
            access: self.declaration.access.unwrap_or_default(),
            location: self.name.location(self.file),
        })
    }
}
