//! Objects, entities, lights and the environment.

use std::ffi::c_char;

use framewright::{
    Environment, MeshId, RenderObject,
    ash::vk::Handle,
    assets::{ImageKind, MaterialId},
    glam::{Mat4, Vec3},
    schema::TextureId,
    shader::{Light, LightingUniform},
};

use crate::{boundary::*, vulkan_names::*, *};

/// One mesh in one place.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwObject {
    /// `sizeof(FwObject)`.
    pub size: usize,
    /// Its shape.
    pub mesh: FwMesh,
    /// Object to world space.
    pub transform: [f32; 16],
    /// The same, a frame ago. All zeros stand for an object that has not moved.
    pub previous_transform: [f32; 16],
    /// Its owner, as in `fw_name_entity` and `@scene.entity`, or 0.
    pub entity: u32,
    /// Puts it in `@geometry.transparent`, as a material that blends also does.
    pub transparent: VkBool32,
    /// What the host's shader passes draw it with, or 0. So do features' that ask for `@own`.
    pub material: FwMaterial,
}

/// The shape of a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwLightKind(pub u32);

#[allow(missing_docs, reason = "they are KHR_lights_punctual's")]
impl FwLightKind {
    pub const DIRECTIONAL: Self = Self(0);
    pub const POINT: Self = Self(1);
    pub const SPOT: Self = Self(2);
}

/// One of `@frame.lights`, in the units of `KHR_lights_punctual`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwLight {
    /// `sizeof(FwLight)`.
    pub size: usize,
    /// Its shape.
    pub kind: FwLightKind,
    /// Of a point or spot light.
    pub position: [f32; 3],
    /// The way that a directional or spot light shines.
    pub direction: [f32; 3],
    /// Linear.
    pub color: [f32; 3],
    /// Lux for a directional light, else candela.
    pub intensity: f32,
    /// Where a point or spot light ends, or 0 for nowhere.
    pub range: f32,
    /// Where a spot light starts to fade, in radians from its axis.
    pub inner_angle: f32,
    /// Where it has faded.
    pub outer_angle: f32,
}

/// `@scene.environment`, a cube whose mips are blurred for rising roughness, and the diffuse ambient light.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwEnvironment {
    /// `sizeof(FwEnvironment)`.
    pub size: usize,
    /// A cube from `fw_texture_create`. With neither this nor `view` the environment is black.
    pub texture: FwTexture,
    /// A cube view of the host's own filterable float image, which rests in `SHADER_READ_ONLY_OPTIMAL`.
    pub view: VkImageView,
    /// How many mips that view has.
    pub view_mips: u32,
    /// Ambient light that is the same from every side.
    pub ambient: [f32; 3],
    /// Added to it: irradiance over pi, as the nine real spherical harmonics of bands 0 to 2, in RGB.
    pub irradiance: [[f32; 3]; 9],
}

versioned!(FwObject, FwLight, FwEnvironment);

fn object(given: FwObject) -> Outcome<RenderObject> {
    if given.mesh == 0 {
        return Err(invalid("an object has no mesh"));
    }
    Ok(RenderObject {
        mesh: MeshId(given.mesh),
        material: given.material.checked_sub(1).map(MaterialId),
        transform: Mat4::from_cols_array(&given.transform),
        previous_transform: Mat4::from_cols_array(&or_default(given.previous_transform, given.transform)),
        entity: given.entity,
        transparent: given.transparent != 0,
    })
}

fn light(given: FwLight) -> Outcome<Light> {
    let [position, direction, color] = [given.position, given.direction, given.color].map(Vec3::from);
    let (intensity, range) = (given.intensity, (given.range > 0.0).then_some(given.range));
    let kinds = [
        Light::directional(direction, color, intensity),
        Light::point(position, color, intensity, range),
        Light::spot(position, direction, color, intensity, range, given.inner_angle, given.outer_angle),
    ];
    choice::<FwLightKind, _>(given.kind.0, &kinds)
}

/// Replaces the objects that geometry passes draw.
///
/// Ownership: they are copied.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_objects(renderer: *mut FwRenderer, objects: *const FwObject, count: usize) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| read_each(objects, count, object).map(|all| host.renderer.scene.objects = all))
    }
}

/// Says whether a feature draws the object at this place in the list for a camera, in the frame that was begun last. A
/// host that draws its objects itself then leaves it out, though not from its shadows.
///
/// Ownership: nothing is kept.
/// Threading: one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_object_is_claimed(
    renderer: *mut FwRenderer,
    object: usize,
    camera: usize,
    claimed: *mut VkBool32,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with(renderer, |host| {
            output(claimed, "claimed")?.write(host.renderer.is_claimed(object, camera).into());
            Ok(())
        })
    }
}

/// Says which owner features mean by an id in `select`. With 0 it forgets the id.
///
/// Ownership: the id is copied.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_name_entity(renderer: *mut FwRenderer, id: *const c_char, entity: u32) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| {
            let (entities, id) = (&mut host.renderer.scene.entities, text(id, "id")?);
            match entity {
                0 => entities.remove(id),
                _ => entities.insert(id.into(), entity),
            };
            Ok(())
        })
    }
}

/// Replaces the lights.
///
/// Ownership: they are copied.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_lights(renderer: *mut FwRenderer, lights: *const FwLight, count: usize) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        between_frames(renderer, |host| read_each(lights, count, light).map(|all| host.renderer.scene.lights = all))
    }
}

/// Replaces the environment.
///
/// Ownership: it is copied. `view` stays the host's, and must live until every frame that was begun with it has
/// finished.
/// Threading: one thread at a time, between frames.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_set_environment(renderer: *mut FwRenderer, environment: *const FwEnvironment) -> FwResult {
    // SAFETY: the caller keeps the header's rules, which repeat those of `Environment::from_view`.
    unsafe {
        between_frames(renderer, |Host { renderer, .. }| {
            let given = read(environment)?;
            let is_cube = |id| renderer.runtime.assets.texture(id).is_some_and(|it| it.data.kind == ImageKind::Cube);
            renderer.scene.environment = match (given.texture.checked_sub(1).map(TextureId), given.view.is_null()) {
                (None, true) => None,
                (None, false) if given.view_mips > 0 => Some(Environment::from_view(given.view, given.view_mips)),
                (Some(texture), true) if is_cube(texture) => Some(texture.into()),
                _ => {
                    return Err(invalid(
                        "an environment takes a cube `texture`, or else a `view` with its `view_mips`",
                    ));
                }
            };
            let ambient = LightingUniform::uniform_irradiance(given.ambient.into());
            renderer.scene.irradiance =
                std::array::from_fn(|index| ambient[index] + Vec3::from(given.irradiance[index]));
            Ok(())
        })
    }
}
