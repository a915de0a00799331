use super::{Bench, assert_each_fails};
use crate::feature::{Capture, CaptureSource, SceneCommand};

fn updating(update: &str) -> Bench {
    let mut bench = Bench::new();
    bench.script(update).step();
    bench
}

#[test]
fn calls_come_back_as_commands() {
    let bench = updating(
        "entity('ent_a'):setPosition(1, 2, 3) entity('ent_a'):setRotation({ 0, 90, 0 }) entity('ent_b'):setScale(vector.one)
        camera('map'):setSize(31, 7) camera(ctx.cameras[1].name):resetHistory()
        capture { name = 'hero', source = 'entity', entity = entity('ent_b'), size = { 8, 4 } }",
    );
    let source = CaptureSource::Entity("ent_b".into());
    let expected = [
        SceneCommand::SetPosition { entity: "ent_a".into(), position: [1.0, 2.0, 3.0] },
        SceneCommand::SetRotation { entity: "ent_a".into(), degrees: [0.0, 90.0, 0.0] },
        SceneCommand::SetScale { entity: "ent_b".into(), scale: [1.0; 3] },
        SceneCommand::SetCameraSize { camera: "map".into(), size: [31, 7] },
        SceneCommand::ResetHistory { camera: "main".into() },
        SceneCommand::Capture(Capture { name: "hero".into(), source, size: Some([8, 4]), fov: None, up: None }),
    ];
    assert_eq!(bench.assert_clean().commands, expected);
}

#[test]
fn arguments_are_checked_at_the_calling_line() {
    let cases = [
        ("entity('ent_c')", "drive.luau:3: the scene has no entity `ent_c`; did you mean"),
        ("entity('ent_a').setPosition(1, 2, 3)", "with `:`"),
        ("entity('ent_a'):setPosition(1, 2)", "`z` is missing"),
        ("entity('ent_a'):setScale(1 / 0, 1, 1)", "finite"),
        ("entity('ent_a'):setPosition(0,5, 1, 2)", "a number too many"),
        ("camera('mian')", "did you mean `main`?"),
        ("camera('main'):setSize(0, 1)", "1 to 16384"),
        ("capture { name = '../up', source = 'position', position = { 1, 1, 1 } }", "file name"),
        ("capture { name = 'main', source = 'position', position = { 1, 1, 1 } }", "already has"),
        ("capture { name = 'a', source = 'position', position = { 0, 0, 0 } }", "must differ"),
        ("capture { name = 'a', source = 'camera' }", "\"position\" or \"entity\""),
        ("for i = 1, 63 do capture { name = 'c' .. i, source = 'entity', entity = 'ent_a' } end", "64 cameras"),
    ];
    assert_each_fails(updating, "", &cases);
    assert_each_fails(Bench::rendering, "", &[("entity('any'):setPosition(1, 2, 3)", "read-only in features")]);
}
