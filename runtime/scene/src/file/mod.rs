//! What a scene file holds. The comments on fields are also the descriptions in its JSON Schema.

mod values;

use std::collections::HashMap;

use framewright::{
    graph::MAX_CAMERAS,
    pass::BuiltinMesh,
    schema::{
        Diagnostic, Limits, Value,
        yaml::{self, Entries, Spanned},
    },
};
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use self::values::{Amount, Color, Scale, Side, Size, Triple};
use crate::{
    camera::{Lens, Viewpoint, parallel},
    lights::{Lamp, LampKind},
};

/// Each change that a script makes to a camera or an entity carries its name.
const LONGEST_NAME: usize = 256;

/// The JSON Schema of a scene file, for editors.
pub fn scene_json_schema() -> schemars::Schema {
    schemars::schema_for!(SceneFile)
}

/// A Framewright scene.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SceneFile {
    /// Width and height in pixels, for cameras with no size of their own. The default is [1280, 720].
    pub size: Option<Spanned<Size>>,
    /// The share of each side that cameras draw, above 0 and up to 1. The picture is then scaled up.
    pub render_scale: Option<Spanned<f32>>,
    /// The colour of the sky and of ambient light, unless there is an environment.
    pub background: Option<Color>,
    /// An equirectangular panorama, usually .hdr or .exr, that is the sky and lights the scene.
    pub environment: Option<Spanned<String>>,
    /// Scales the environment's brightness. The default is 1.
    pub environment_intensity: Option<Spanned<Amount>>,
    /// Turns the environment about Y, in degrees.
    pub environment_rotation: Option<Spanned<f32>>,
    /// Multiplies the intensity of every light, those of models too. The default is 1.
    pub exposure: Option<Amount>,
    /// How linear colour is brought into the display's range.
    pub tonemap: Option<Tonemap>,
    /// The side of the sun's shadow map in texels. The default is 2048.
    pub shadow_size: Option<Spanned<Side>>,
    /// Cameras by name. All are drawn, in this order.
    #[serde(default)]
    pub cameras: Entries<CameraEntry>,
    /// Punctual lights.
    pub lights: Option<Vec<Spanned<LightEntry>>>,
    /// Meshes and models by id.
    #[serde(default)]
    pub entities: Entries<EntityEntry>,
    /// The features that run, in this order.
    #[serde(rename = "RenderFeatures")]
    pub features: Option<Vec<FeatureEntry>>,
    /// A Luau file that returns `{ update = function(ctx) }`.
    pub script: Option<Spanned<String>>,
}

/// The curve from `@scene.shaded` to `@scene.display`.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Tonemap {
    /// Leaves colours as they are.
    None,
    /// Khronos PBR Neutral, which keeps base colours true.
    #[default]
    Neutral,
    /// AgX, which fades bright colours to white as film does.
    Agx,
}

/// A camera.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CameraEntry {
    /// Where it stands. The default is [0, 0, 5].
    position: Option<Triple>,
    /// What it looks at. The default is the origin.
    target: Option<Triple>,
    /// Which way is up. The default is [0, 1, 0].
    up: Option<Triple>,
    /// The vertical field of view in degrees. The default is 60.
    fov: Option<f32>,
    /// Makes it orthographic, with a view this high.
    orthographic: Option<f32>,
    /// The nearest distance drawn. The default is 0.1.
    near: Option<f32>,
    /// The farthest distance drawn, or .inf. The default is 1000.
    far: Option<f32>,
    /// Width and height in pixels. The default is the scene's.
    pub size: Option<Spanned<Size>>,
    /// The share of each side that is drawn, and then scaled up. The default is the scene's.
    #[serde(rename = "renderScale")]
    pub render_scale: Option<Spanned<f32>>,
}

/// A light, as in KHR_lights_punctual but with angles in degrees.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LightEntry {
    #[serde(rename = "type")]
    kind: LampKind,
    /// Point and spot: where it is. The default is the origin.
    position: Option<Triple>,
    /// Directional and spot: the way its light travels. The default is straight down.
    direction: Option<Triple>,
    /// The default is white.
    color: Option<Color>,
    /// In lux for a directional light and candela for the others. The default is 1.
    intensity: Option<Amount>,
    /// Point and spot: the distance at which it has faded out. The default is no limit.
    range: Option<Amount>,
    /// Spot: the angle from its axis at which it starts to fade. The default is 0.
    inner_cone_angle: Option<Amount>,
    /// Spot: the angle from its axis at which it has faded out. The default is 45.
    outer_cone_angle: Option<Amount>,
    /// Directional: whether it may cast the scene's one shadow, which the first such light does. The default is true.
    shadow: Option<bool>,
}

/// A built-in mesh or a glTF model.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EntityEntry {
    /// A built-in mesh, one unit across.
    pub mesh: Option<BuiltinMesh>,
    /// A .gltf or .glb file.
    pub gltf: Option<Spanned<String>>,
    /// A material's identity. On a model it replaces the model's own.
    pub material: Option<Spanned<String>>,
    /// The name or number of one of the model's animations, to play in a loop.
    pub animation: Option<Spanned<String>>,
    /// Where it is.
    pub position: Option<Triple>,
    /// Degrees about X, Y and Z. It rolls about Z, then pitches about X, then turns about Y.
    pub rotation: Option<Triple>,
    /// One factor, or one for each axis.
    pub scale: Option<Scale>,
}

/// A feature and the settings that it runs with.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FeatureEntry {
    /// The path of its folder, without `.renderFeature`.
    pub feature: Spanned<String>,
    /// Values for the settings that it declares.
    #[serde(default)]
    pub settings: Entries<Value>,
}

impl SceneFile {
    /// Reads `text` and checks all that needs no other file.
    pub fn parse(file: &str, text: &str, limits: &Limits) -> Result<Self, Diagnostic> {
        let scene: Self = yaml::read(file, text, limits)?;
        let camera_sizes = scene.cameras.iter().filter_map(|(_, camera)| camera.size);
        let shadow = scene.shadow_size.map(|Spanned { value, line, column }| Spanned {
            value: Size([value.0; 2]),
            line,
            column,
        });
        for size in scene.size.into_iter().chain(camera_sizes).chain(shadow) {
            check_size(size.0, limits).map_err(|fault| size.error(file, fault))?;
        }
        let mut scales = scene.cameras.iter().filter_map(|(_, camera)| camera.render_scale).chain(scene.render_scale);
        if let Some(scale) = scales.find(|scale| !(scale.value > 0.0 && scale.value <= 1.0)) {
            return Err(scale.error(file, "`renderScale` takes a number above 0 and up to 1"));
        }
        if let Some((name, _)) = scene.cameras.get(MAX_CAMERAS) {
            return Err(name.error(file, format!("a scene may have {MAX_CAMERAS} cameras")));
        }
        let mut names = scene.cameras.iter().map(|(name, _)| name).chain(scene.entities.iter().map(|(id, _)| id));
        if let Some(name) = names.find(|name| !(1..=LONGEST_NAME).contains(&name.len())) {
            return Err(name.error(file, format!("a camera's or entity's name takes 1 to {LONGEST_NAME} bytes")));
        }
        let mut lines = HashMap::new();
        for FeatureEntry { feature, .. } in scene.features.iter().flatten() {
            if let Some(line) = lines.insert(feature.as_str(), feature.line) {
                let message = format!("`{}` is also listed on line {line}, and a feature runs once", feature.value);
                return Err(feature.error(file, format!("{message}; keep one, or copy its folder")));
            }
        }
        for (name, camera) in scene.cameras.iter() {
            camera.check().map_err(|fault| name.error(file, format!("camera `{}`: {fault}", name.value)))?;
        }
        for light in scene.lights.iter().flatten() {
            light.check().map_err(|fault| light.error(file, fault))?;
        }
        for (id, entity) in scene.entities.iter() {
            entity.check().map_err(|fault| id.error(file, format!("entity `{}`: {fault}", id.value)))?;
        }
        if let Some(rotation) = scene.environment_rotation.filter(|degrees| !degrees.is_finite()) {
            return Err(rotation.error(file, "expected a finite number of degrees"));
        }
        let intensity = scene.environment_intensity.map(|intensity| intensity.location(file));
        match intensity.or(scene.environment_rotation.map(|rotation| rotation.location(file))) {
            Some(location) if scene.environment.is_none() => {
                Err(crate::bad_file("this adjusts an `environment`, and the scene has none", location))
            }
            _ => Ok(scene),
        }
    }
}

/// Says why an image cannot have this width and height.
fn check_size(size: [u32; 2], limits: &Limits) -> Result<(), String> {
    match size.into_iter().find(|side| !(1..=limits.image_side).contains(side)) {
        Some(side) => Err(format!("a side of {side} pixels is out of range; use 1 to {}", limits.image_side)),
        None => Ok(()),
    }
}

impl CameraEntry {
    pub fn viewpoint(&self) -> Viewpoint {
        let (near, far) = (self.near.unwrap_or(0.1), self.far.unwrap_or(1000.0));
        Viewpoint {
            position: self.position.map_or(Vec3::Z * 5.0, |position| position.0),
            target: self.target.unwrap_or_default().0,
            up: self.up.map_or(Vec3::Y, |up| up.0),
            lens: match self.orthographic {
                Some(height) => Lens::Orthographic { height, near, far },
                None => Lens::Perspective { fov: self.fov.unwrap_or(60.0), near, far },
            },
        }
    }

    fn check(&self) -> Result<(), String> {
        let viewpoint = self.viewpoint();
        viewpoint.check()?;
        if self.fov.is_some() && self.orthographic.is_some() {
            return Err("it has both `fov` and `orthographic`; keep one".into());
        }
        if self.up.is_some() && parallel(viewpoint.up, viewpoint.target - viewpoint.position) {
            return Err("its `up` must point across the way it looks, not along it".into());
        }
        Ok(())
    }
}

impl LightEntry {
    pub fn lamp(&self) -> Lamp {
        let angle = |angle: Option<Amount>, default: f32| angle.map_or(default, |angle| angle.0).to_radians();
        Lamp {
            kind: self.kind,
            position: self.position.unwrap_or_default().0,
            direction: self.direction.map_or(Vec3::NEG_Y, |direction| direction.0),
            color: self.color.map_or(Vec3::ONE, |color| color.0),
            intensity: self.intensity.map_or(1.0, |intensity| intensity.0),
            range: self.range.map(|range| range.0),
            cone: [angle(self.inner_cone_angle, 0.0), angle(self.outer_cone_angle, 45.0)],
            shadow: self.shadow.unwrap_or(true),
        }
    }

    fn check(&self) -> Result<(), String> {
        let (sun, spot) = (self.kind == LampKind::Directional, self.kind == LampKind::Spot);
        let unread = [
            ("position", self.position.is_some() && sun, "point and spot"),
            ("range", self.range.is_some() && sun, "point and spot"),
            ("direction", self.direction.is_some() && !sun && !spot, "directional and spot"),
            ("innerConeAngle", self.inner_cone_angle.is_some() && !spot, "spot"),
            ("outerConeAngle", self.outer_cone_angle.is_some() && !spot, "spot"),
            ("shadow", self.shadow == Some(true) && !sun, "directional"),
        ];
        match unread.into_iter().find(|&(_, unread, _)| unread) {
            Some((key, _, kinds)) => Err(format!("`{key}` is only for {kinds} lights")),
            None => self.lamp().check(),
        }
    }
}

impl EntityEntry {
    fn check(&self) -> Result<(), &'static str> {
        match (&self.mesh, &self.gltf, &self.animation) {
            (Some(_), Some(_), _) => Err("it has both `mesh` and `gltf`; keep one"),
            (None, None, _) => Err("it needs a `mesh` (cube, sphere, plane or quad) or a `gltf` file"),
            (Some(_), None, Some(_)) => Err("only a `gltf` entity can have an `animation`"),
            _ => Ok(()),
        }
    }
}
