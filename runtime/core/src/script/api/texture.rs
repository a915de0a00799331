//! `renderer.texture`.

use framewright_schema::{Filter, Format, TextureId, Wrap};

use crate::{
    assets::{ImageKind, Sampler, TextureData, bad_declaration, require},
    pass::table::{HandleKind, fields},
    script::{
        host::{Holdings, Host, State},
        luau::{Field, Val},
        vm::{Answer, Call, Library, Reply, functions},
    },
};

pub(super) const FUNCTIONS: Library = functions![("load", load), ("create", create), ("destroy", destroy)];

fn load(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let srgb = call.field(1, "options").optional(|options| {
        fields!(let { srgb } = options);
        srgb.optional(|srgb| srgb.flag(true))
    })?;
    let State { list, held: Holdings { textures, .. }, .. } = &mut *host.state;
    textures.load(call.field(0, "path").text()?, srgb.flatten(), &mut list.resources, host.loader).map(Reply::of)
}

fn create(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    fields!(let { size, pixels, format, layers, mips, filter, wrap } = call.only("renderer.texture.create")?);
    let (State { list, held: Holdings { textures, allowance, .. }, .. }, world) = (&mut *host.state, host.loader.world);
    let mut sides = [1; 3];
    let dimensions = size.fill(&mut sides, 2..=3, "{ width, height } or { width, height, depth }", Field::count)?;
    let (device, layers) = (&world.frame.device, layers.optional(Field::count)?);
    let (kind, most) = match (dimensions, layers) {
        (3, Some(_)) => return Err(bad_declaration("a 3D texture cannot have `layers`".into())),
        (3, None) => (ImageKind::D3, device.image_side_3d),
        (_, Some(_)) => (ImageKind::Array, device.image_side),
        (_, None) => (ImageKind::D2, device.image_side),
    };
    let most = most.min(world.limits.image_side);
    require!(sides.iter().all(|side| (1..=most).contains(side)), "each side of this texture takes 1 to {most} pixels");
    require!(layers.is_none_or(|count| (1..=device.layers).contains(&count)), "`layers` takes 1 to {}", device.layers);
    sides[2] = layers.unwrap_or(sides[2]);
    let format = format.optional(Field::keyword)?.unwrap_or(Format::Rgba16Float);
    require!(device.support(format).sampled, "this device cannot read `{format}` in a shader");
    let data = match pixels.raw.read() {
        Val::Bytes(bytes) => TextureData::from_bytes(format, sides, kind, bytes.to_vec()),
        _ => {
            let numbers = pixels.items("a flat list of numbers, or a buffer")?.map(Field::number);
            TextureData::from_floats(format, sides, kind, &numbers.collect::<Result<Vec<_>, _>>()?)
        }
    };
    let mut data = data.map_err(|message| bad_declaration(format!("in `pixels`: {message}")))?;
    allowance.spend(data.pixels.len())?;
    if mips.flag(false)? {
        data = data.with_mips();
    }
    if filter.is_given() || wrap.is_given() {
        let filter: Filter = filter.optional(Field::keyword)?.unwrap_or_default();
        let wrap: Wrap = wrap.optional(Field::keyword)?.unwrap_or_default();
        data.sampler = Some(Sampler { mag: filter, min: filter, mip: Some(filter), wrap: [wrap; 2] });
    }
    textures.create(data, &mut list.resources, host.loader).map(Reply::of)
}

fn destroy(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let id = TextureId(call.field(0, "texture").handle(HandleKind::Texture, "a texture")?);
    host.state.list.revise();
    Ok(Reply::of(host.state.held.textures.destroy(id, &mut host.state.list.resources, host.loader)))
}
