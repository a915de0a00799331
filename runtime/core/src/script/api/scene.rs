//! `entity`, `camera` and `capture`, which turn into commands for the scene's host.

use framewright_schema::{Code, Diagnostic, nearest, unknown_name};

use crate::{
    assets::{bad_declaration, require},
    pass::{
        camera_name, entity_id,
        frame::FrameInfo,
        table::{Datum, fields},
    },
    script::{
        commands::{Capture, CaptureSource, SceneCommand},
        host::{Host, Role},
        luau::{Field, Val},
        vm::{Answer, Call, Library, Reply, functions},
    },
};

const ENTITY_METHODS: Library = functions![
    ("setPosition", |host, call| {
        move_entity(host, call, |entity, position| SceneCommand::SetPosition { entity, position })
    }),
    ("setRotation", |host, call| {
        move_entity(host, call, |entity, degrees| SceneCommand::SetRotation { entity, degrees })
    }),
    ("setScale", |host, call| move_entity(host, call, |entity, scale| SceneCommand::SetScale { entity, scale })),
];

const CAMERA_METHODS: Library = functions![
    ("setPosition", |host, call| {
        command(host, SceneCommand::SetCameraPosition { camera: own_camera(host, call)?, position: xyz(call)? })
    }),
    ("setTarget", |host, call| {
        command(host, SceneCommand::SetCameraTarget { camera: own_camera(host, call)?, target: xyz(call)? })
    }),
    ("setSize", set_size),
    ("setRenderScale", set_render_scale),
    ("resetHistory", |host, call| command(host, SceneCommand::ResetHistory { camera: own_camera(host, call)? })),
];

fn command(host: &mut Host<'_, '_>, command: SceneCommand) -> Answer {
    let most = host.loader.world.limits.vm_bytes / size_of::<SceneCommand>();
    if host.state.commands.len() >= most {
        return Err(Diagnostic::new(
            Code::ScriptLimit,
            format!("it changes the scene more than {most} times in one frame"),
        ));
    }
    host.state.commands.push(command);
    Ok(Reply::NIL)
}

fn finite(point: [f32; 3]) -> Result<[f32; 3], Diagnostic> {
    require!(point.iter().all(|number| number.is_finite()), "this takes finite numbers, but got {point:?}");
    Ok(point)
}

/// A method's arguments: three numbers, a list of three, or a vector.
fn xyz(call: &Call<'_>) -> Result<[f32; 3], Diagnostic> {
    if call.arg(1).number().is_none() {
        return finite(call.field(1, "the first argument").point()?);
    }
    call.ends_after(4)?;
    let [x, y, z] = [(1, "x"), (2, "y"), (3, "z")].map(|(index, name)| call.field(index, name).number());
    finite([x? as f32, y? as f32, z? as f32])
}

/// What a method was called on.
fn receiver<'a>(call: &Call<'a>, key: &str) -> Result<Field<'a>, Diagnostic> {
    require!(
        call.arg(0).table().is_some_and(|own| own.get(key).text().is_some()),
        "call this method with `:`, not `.`"
    );
    Ok(call.field(0, "self"))
}

fn known_entity(host: &Host<'_, '_>, entity: Field<'_>) -> Result<String, Diagnostic> {
    let (id, entities) = (entity_id(entity)?, &host.loader.world.frame.entities);
    if entities.contains_key(id) {
        return Ok(id.to_owned());
    }
    let mut ids: Vec<&str> = entities.keys().map(String::as_str).collect();
    ids.sort_unstable();
    let advice =
        nearest(id, ids).map_or("ids are the keys under `entities`".into(), |near| format!("did you mean `{near}`?"));
    Err(bad_declaration(format!("the scene has no entity `{id:.128}`; {advice}")))
}

/// A feature does not know the scene, so any id will do for it.
pub(super) fn entity(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    let id = call.field(0, "id");
    let id = if host.state.role == Role::Scene { known_entity(host, id)? } else { entity_id(id)?.to_owned() };
    Ok(Reply::table([("id", Reply::of(id))], ENTITY_METHODS).frozen())
}

fn move_entity(host: &mut Host<'_, '_>, call: &Call<'_>, change: fn(String, [f32; 3]) -> SceneCommand) -> Answer {
    require!(host.state.role == Role::Scene, "entities are read-only in features; move them from the scene's script");
    command(host, change(known_entity(host, receiver(call, "id")?)?, xyz(call)?))
}

fn known_camera(host: &Host<'_, '_>, camera: Field<'_>) -> Result<String, Diagnostic> {
    let (name, cameras) = (camera_name(camera)?, &host.loader.world.frame.cameras);
    let names = cameras.iter().map(|camera| camera.name.as_str());
    require!(names.clone().any(|known| known == name), "{}", unknown_name("camera", &format!("{name:.128}"), names));
    Ok(name.to_owned())
}

fn own_camera(host: &Host<'_, '_>, call: &Call<'_>) -> Result<String, Diagnostic> {
    known_camera(host, receiver(call, "name")?)
}

pub(super) fn camera(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    Ok(Reply::table([("name", Reply::of(known_camera(host, call.field(0, "name"))?))], CAMERA_METHODS).frozen())
}

fn within_limits(host: &Host<'_, '_>, size: [u32; 2]) -> Result<[u32; 2], Diagnostic> {
    let most = host.loader.world.limits.image_side.min(host.loader.world.frame.device.image_side);
    require!(size.iter().all(|side| (1..=most).contains(side)), "each side of a camera takes 1 to {most} pixels");
    Ok(size)
}

fn set_size(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    call.ends_after(3)?;
    let camera = own_camera(host, call)?;
    let size = within_limits(host, [call.field(1, "width").count()?, call.field(2, "height").count()?])?;
    command(host, SceneCommand::SetCameraSize { camera, size })
}

fn set_render_scale(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    call.ends_after(2)?;
    let (camera, scale) = (own_camera(host, call)?, call.field(1, "scale").number()? as f32);
    require!(scale > 0.0 && scale <= 1.0, "a render scale is above 0 and at most 1, but got {scale}");
    command(host, SceneCommand::SetRenderScale { camera, scale })
}

pub(super) fn capture(host: &mut Host<'_, '_>, call: &Call<'_>) -> Answer {
    fields!(let { name, source, position, target, entity, size, fov, up } = call.only("capture")?);
    let name = name.text()?;
    let fits_a_file_name = |letter: char| letter.is_alphanumeric() || "_- ".contains(letter);
    require!(
        (1..=64).contains(&name.len()) && name.chars().all(fits_a_file_name),
        "a capture's `name` goes into a file name, so it takes up to 64 letters, digits, spaces, `_` and `-`"
    );
    let captures = host.state.commands.iter().filter_map(|command| match command {
        SceneCommand::Capture(capture) => Some(&capture.name),
        _ => None,
    });
    let mut cameras = host.loader.world.frame.cameras.iter().map(|camera| &camera.name).chain(captures);
    require!(
        cameras.clone().count() < FrameInfo::MOST_CAMERAS,
        "a frame may have {} cameras and captures",
        FrameInfo::MOST_CAMERAS
    );
    require!(cameras.all(|taken| taken != name), "this frame already has a camera or capture called `{name}`");
    let source = match source.raw.read() {
        Val::Text("position") => {
            require!(!entity.is_given(), "`entity` goes with `source = \"entity\"`");
            let (position, target) =
                (finite(position.point()?)?, finite(target.optional(Field::point)?.unwrap_or_default())?);
            require!(position != target, "a capture's `position` and `target` must differ");
            CaptureSource::Position { position, target }
        }
        Val::Text("entity") => {
            require!(
                !position.is_given() && !target.is_given(),
                "`position` and `target` go with `source = \"position\"`"
            );
            CaptureSource::Entity(known_entity(host, entity)?)
        }
        _ => return Err(source.mismatch("\"position\" or \"entity\"")),
    };
    let size = size.optional(|size| {
        let mut sides = [0; 2];
        size.fill(&mut sides, 2..=2, "{ width, height }", Field::count)?;
        within_limits(host, sides)
    })?;
    let (fov, up) = (fov.optional(Field::number)?.map(|fov| fov as f32), up.optional(|up| finite(up.point()?))?);
    require!(fov.is_none_or(|fov| fov > 0.0 && fov < 180.0), "`fov` takes degrees above 0 and below 180");
    require!(up != Some([0.0; 3]), "`up` takes a direction, so it cannot be zero");
    command(host, SceneCommand::Capture(Capture { name: name.to_owned(), source, size, fov, up }))
}
