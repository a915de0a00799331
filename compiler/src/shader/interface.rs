//! Turns `properties.yaml` into WGSL declarations, and names back into what they are bound to.

use framewright_schema::{
    BufferSlot, Diagnostic, Dimension, Location, PropertyType, SampleType, ShaderSchema, SlotAccess, TextureSlot,
};
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::{
    Resource, error,
    link::{Generated, Linked, Linker, Origin, PRELUDE, ROOT, is_word, reserved, tokenize},
};

pub fn generate(schema: &ShaderSchema, linker: &Linker) -> Result<Generated, Diagnostic> {
    let mut code = Generated::default();
    let shader = Location::file(linker.units[ROOT].file.name.clone());
    code.add(&shader, "var<uniform> material: Material·;\nstruct Material· {");
    for property in &schema.properties {
        check_identifier(&property.name, &property.location)?;
        let element = property_type(property.ty);
        let ty = property.count.map_or(element.into(), |count| format!("array<{element}, {count}>"));
        code.add(&property.location, &format!("{}: {ty},", property.name));
    }
    code.add(&shader, if schema.properties.is_empty() { "nothing·: u32 }" } else { "}" });

    for slot in &schema.textures {
        check_slot_name(&slot.name, &slot.location, linker)?;
        let ty = texture_type(slot).map_err(|why| error(slot.location.clone(), format!("`{}`: {why}", slot.name)))?;
        code.add(&slot.location, &format!("var {}: {ty};", slot.name));
        if slot.access == SlotAccess::Read && !slot.multisampled {
            let sampler = format!("{}_sampler", slot.name);
            check_slot_name(&sampler, &slot.location, linker)?;
            let ty = if slot.compare.is_some() { "sampler_comparison" } else { "sampler" };
            code.add(&slot.location, &format!("var {sampler}: {ty};"));
        }
    }
    for slot in &schema.buffers {
        check_slot_name(&slot.name, &slot.location, linker)?;
        // WGSL has no read-only atomics, so every buffer is writable here and its access is checked afterwards.
        let element = element_type(slot, linker)?;
        code.add(&slot.location, &format!("var<storage, read_write> {}: array<{element}>;", slot.name));
    }
    Ok(code)
}

/// What the global variable with this linked name is bound to.
pub fn resource(linked_name: &str, linked: &Linked, schema: &ShaderSchema) -> Option<Resource> {
    let (name, file, previous) = linked.split_name(linked_name)?;
    let texture = |name: &str| schema.texture(name).map(|index| index as u32);
    let buffer = || schema.buffer(name).map(|index| index as u32);
    Some(match (&file.origin, name) {
        (Origin::Author, _) => return None,
        (Origin::Generated(_), "material") if previous => Resource::PreviousMaterial,
        (Origin::Generated(_), "material") => Resource::Material,
        (Origin::Generated(_), _) => (texture(name).map(Resource::Texture))
            .or_else(|| buffer().map(Resource::Buffer))
            .or_else(|| texture(name.strip_suffix("_sampler")?).map(Resource::Sampler))?,
        (_, "camera") if previous => Resource::PreviousCamera,
        (_, "camera") => Resource::Camera,
        (_, "frame") if previous => Resource::PreviousFrame,
        (_, "frame") => Resource::Frame,
        (_, "lighting") => Resource::Lighting,
        (_, "lights") => Resource::Lights,
        (_, "environment") => Resource::Environment,
        (_, "environment_sampler") => Resource::EnvironmentSampler,
        (_, "shadow_map") => Resource::ShadowMap,
        _ => return None,
    })
}

fn check_identifier(name: &str, location: &Location) -> Result<(), Diagnostic> {
    let is_one_word = is_word(name) && tokenize(name).next() == Some(Ok(0..name.len()));
    let malformed = || format!("`{name}` cannot be a name in WGSL; use letters, digits and `_`");
    reserved(name).or((!is_one_word).then(malformed)).map_or(Ok(()), |why| Err(error(location.clone(), why)))
}

fn check_slot_name(name: &str, location: &Location, linker: &Linker) -> Result<(), Diagnostic> {
    check_identifier(name, location)?;
    // naga lists types and enumerants before functions, which a slot does not hide.
    let mut types = BUILTIN_IDENTIFIERS.iter().take_while(|word| **word != "bitcast");
    let owner = if name == "material" || PRELUDE.contains(&name) || types.any(|word| *word == name) {
        "is built in".into()
    } else if linker.root_names(name) {
        format!("is also declared or imported in {}", linker.units[ROOT].file.name)
    } else {
        return Ok(());
    };
    Err(error(location.clone(), format!("`{name}` {owner}; give the slot another name")))
}

fn property_type(ty: PropertyType) -> &'static str {
    match ty {
        PropertyType::Float => "f32",
        PropertyType::Int => "i32",
        PropertyType::Uint | PropertyType::Bool => "u32",
        PropertyType::Vec2 => "vec2f",
        PropertyType::Vec3 => "vec3f",
        PropertyType::Vec4 | PropertyType::Color => "vec4f",
        PropertyType::Mat3 => "mat3x3f",
        PropertyType::Mat4 => "mat4x4f",
    }
}

fn texture_type(slot: &TextureSlot) -> Result<String, String> {
    let samples = if slot.multisampled { "multisampled_" } else { "" };
    let shape = format!("{samples}{}{}", slot.dimension, if slot.array { "_array" } else { "" });
    Ok(match (slot.access, slot.format, slot.sample) {
        _ if slot.dimension == Dimension::D3 && slot.array => return Err("there are no arrays of 3d textures".into()),
        (SlotAccess::Read, _, SampleType::Depth) if slot.dimension == Dimension::D3 => {
            return Err("there are no 3d depth textures".into());
        }
        (SlotAccess::Read, _, SampleType::Depth) => format!("texture_depth_{shape}"),
        (SlotAccess::Read, _, SampleType::Float) => format!("texture_{shape}<f32>"),
        (SlotAccess::Read, _, SampleType::Uint) => format!("texture_{shape}<u32>"),
        (SlotAccess::Read, _, SampleType::Sint) => format!("texture_{shape}<i32>"),
        _ if slot.dimension == Dimension::Cube => return Err("a cube cannot be written; use a `texture_array`".into()),
        (access, Some(format), _) if BUILTIN_IDENTIFIERS.contains(&format.to_string().as_str()) => {
            format!("texture_storage_{shape}<{format}, {access}>")
        }
        _ => return Err("a texture that is written needs a storage `format`, such as rgba16float".into()),
    })
}

fn element_type(slot: &BufferSlot, linker: &Linker) -> Result<String, Diagnostic> {
    let is_part = |token: &&str| {
        matches!(*token, "<" | ">" | "," | "::") || is_word(token) || token.starts_with(|c: char| c.is_ascii_digit())
    };
    let tokens = tokenize(&slot.element).map(|range| Some(&slot.element[range.ok()?]).filter(is_part));
    match tokens.collect::<Option<Vec<_>>>() {
        Some(tokens) if !tokens.is_empty() => Ok(linker.qualify(tokens)),
        _ => Err(error(slot.location.clone(), "`element` must be a WGSL type, such as vec4<f32> or a struct's name")),
    }
}
