//! Geometry passes over meshes in the host's own buffers.

use bytemuck::{Pod, Zeroable, cast_slice};
use framewright::{
    ChannelSource, Channels, Clock, HostIndices, HostMesh, RenderObject, Renderer, VertexStream,
    ash::vk,
    assets::MaterialDesc,
    feature::Runtime,
    glam::{Mat4, Vec3},
    graph::Aabb,
    pass::{BuiltinMesh, GeometryGroup, Pass, SurfaceProgram},
    project::Project,
    schema::{Blend, Channel, Phase, Polygon},
    shader::GBUFFER,
    vulkan::{Features, Gpu, GpuOptions},
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [4, 4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    color: [u8; 4],
    position: [half::f16; 4],
    normal: [i16; 4],
    uv: [u16; 2],
}

/// A square from −1 to 1 that faces the camera just in front of the wall: interleaved, packed, and after some padding.
fn square(engine: &mut Engine) -> HostMesh {
    let vertices = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]: [f32; 2]| Vertex {
        color: [0, 51, 0, 255],
        position: [x, y, 1.0, 0.0].map(half::f16::from_f32),
        normal: [0, 0, i16::MAX, 0],
        uv: [if x > 0.0 { u16::MAX } else { 0 }, 0],
    });
    let (buffer, _) = engine.buffer(&[&[0xff; 8], cast_slice(&vertices), cast_slice(&[0u16, 1, 2, 0, 2, 3])].concat());
    let stream = |offset: u64, format| VertexStream { buffer, offset: 8 + offset, stride: 24, format };
    HostMesh {
        colors: Some(stream(0, vk::Format::R8G8B8A8_UNORM)),
        normals: Some(stream(12, vk::Format::R16G16B16A16_SNORM)),
        uvs: Some(stream(20, vk::Format::R16G16_UNORM)),
        indices: Some(HostIndices { buffer, offset: 8 + 4 * 24, index_type: vk::IndexType::UINT16 }),
        bounds: Some(Aabb { min: Vec3::new(-1.0, -1.0, 1.0), max: Vec3::ONE }),
        ..HostMesh::new(stream(4, vk::Format::R16G16B16A16_SFLOAT), 6)
    }
}

fn in_the_middle(x: u32, y: u32) -> bool {
    (1..3).contains(&x) && (1..3).contains(&y)
}

#[track_caller]
fn assert_near(found: &[[f32; 4]], expected: &[[f32; 4]]) {
    let near = found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(near && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}

#[test]
fn packed_and_interleaved_attributes_reach_the_shader() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "ctx.enqueue { kind = 'geometry', shader = 'attributes', phase = 'afterOpaque', geometry = '@geometry.all' }",
    );
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    let full = square(&mut engine);
    let mesh = unsafe { renderer.import_mesh(&full) }.unwrap();
    renderer.scene.objects.push(RenderObject { entity: 9, ..RenderObject::new(mesh, Mat4::IDENTITY) });
    let texel = |x, y| if in_the_middle(x, y) { [x as f32 / 2.0 - 0.25, 0.2, 1.0, 9.0] } else { [0.0; 4] };
    assert_near(&engine.frame(&mut renderer, &[&shaded, &depth]), &picture(SIZE, texel));
    assert_eq!(renderer.passes().iter().find(|pass| pass.name == "attributes").unwrap().shaded, 4);

    unsafe { renderer.reimport_mesh(mesh, &HostMesh { uvs: None, colors: None, ..full }) }.unwrap();
    let texel = |x, y| if in_the_middle(x, y) { [0.0, 1.0, 1.0, 9.0] } else { [0.0; 4] };
    assert_near(&engine.frame(&mut renderer, &[&shaded, &depth]), &picture(SIZE, texel));

    renderer.remove_mesh(mesh);
    assert_eq!(engine.frame(&mut renderer, &[&shaded, &depth]), [[0.0; 4]; 16]);
    assert_clean(&renderer);
}

#[test]
fn the_transparent_flag_and_the_owner_choose_what_a_pass_draws() {
    let mut engine = Engine::new();
    let mut renderer = renderer(
        &engine,
        "local group = ({ 'opaque', 'transparent', 'all', 'all' })[ctx.frame + 1]
        ctx.enqueue { kind = 'geometry', shader = 'attributes', phase = 'afterOpaque', geometry = '@geometry.' .. group,
            select = if ctx.frame == 3 then { 'door' } else nil,
            outputs = { { target = '@scene.shaded', blend = 'additive' } } }",
    );
    let (shaded, depth) = simple_host(&mut engine, &mut renderer, SIZE);
    let mesh = unsafe { renderer.import_mesh(&square(&mut engine)) }.unwrap();
    let object =
        |(entity, transparent)| RenderObject { entity, transparent, ..RenderObject::new(mesh, Mat4::IDENTITY) };
    renderer.scene.objects = [(1, false), (2, true), (4, false)].map(object).into();
    renderer.scene.entities.insert("door".into(), 4);
    assert_eq!([(); 4].map(|()| engine.frame(&mut renderer, &[&shaded, &depth])[5][3]), [5.0, 2.0, 7.0, 4.0]);
}

#[test]
fn previous_positions_and_the_previous_transform_both_give_motion() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "");
    renderer.scene.cameras.push(front_camera("main", SIZE));
    renderer.channels = Channels::default();
    renderer.channels[Channel::Display] = ChannelSource::Absent;
    let before = [[-2.0f32, -1.0, 1.0], [0.0, -1.0, 1.0], [0.0, 1.0, 1.0], [-2.0, 1.0, 1.0]];
    let (buffer, _) = engine.buffer(cast_slice(&before));
    let previous_positions = Some(VertexStream { buffer, offset: 0, stride: 12, format: vk::Format::R32G32B32_SFLOAT });
    let mesh = unsafe { renderer.import_mesh(&HostMesh { previous_positions, ..square(&mut engine) }) }.unwrap();
    renderer.scene.objects.push(RenderObject {
        material: renderer.runtime.assets.create_material("plain", MaterialDesc::new("unlit")).ok(),
        previous_transform: Mat4::from_translation(Vec3::Y * 2.0),
        ..RenderObject::new(mesh, Mat4::IDENTITY)
    });
    let pass = Pass::geometry(Phase::AfterGBuffer, GeometryGroup::Opaque).program(SurfaceProgram::GBuffer);
    let pass = GBUFFER.into_iter().fold(pass, |pass, channel| pass.output(channel, Blend::Replace));

    let mut frame = renderer.begin_frame(engine.open(), &[pass]).unwrap();
    let motion = frame.read_back(0, Channel::Motion).unwrap();
    frame.compile().unwrap();
    unsafe { renderer.record(engine.commands, |_| Ok(())) }.unwrap();
    assert_eq!(renderer.take_pixels(motion), None);
    engine.end(&mut renderer);
    assert_clean(&renderer);
    let texel = |x, y| if in_the_middle(x, y) { [0.25, 0.5, 0.0, 0.0] } else { [0.0; 4] };
    assert_near(&renderer.take_pixels(motion).unwrap().rgba, &picture(SIZE, texel));
}

#[test]
fn a_layout_that_vulkan_forbids_is_refused() {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, "");
    let good = square(&mut engine);
    let mut import = |mesh| unsafe { renderer.import_mesh(&mesh) };
    let positions = |positions| HostMesh { positions, ..good };
    let format = |format| positions(VertexStream { format, ..good.positions });

    for raw in 0..=184 {
        let name = format!("{:?}", vk::Format::from_raw(raw));
        let refused = import(format(vk::Format::from_raw(raw))).is_err();
        assert!(refused || !["INT", "64", "BLOCK", "UNDEFINED"].iter().any(|part| name.contains(part)), "{name}");
    }
    for packed in [vk::Format::A2B10G10R10_UNORM_PACK32, vk::Format::R8G8_SNORM, vk::Format::R32G32_SFLOAT] {
        import(format(packed)).unwrap();
    }
    assert_fails(import(format(vk::Format::R16G16_UINT)), "is R16G16_UINT; use a float, normalised or scaled format");
    assert_fails(import(positions(VertexStream { offset: 3, ..good.positions })), "both must be multiples of 2");
    assert_fails(import(positions(VertexStream { stride: 1 << 30, ..good.positions })), "the device's most is");
    assert_fails(import(positions(VertexStream { buffer: vk::Buffer::null(), ..good.positions })), "has no buffer");
    let indices = good.indices.map(|indices| HostIndices { offset: 1, ..indices });
    assert_fails(import(HostMesh { indices, ..good }), "an offset of whole indices");
    assert_fails(import(HostMesh { bounds: Some(Aabb { min: Vec3::ONE, max: Vec3::ZERO }), ..good }), "bounds must be");
}

#[test]
fn a_material_that_the_device_cannot_draw_is_magenta_and_costs_the_g_buffer_no_other() {
    crate::turn::wait_for_the_layer();
    let gpu = Gpu::new(&GpuOptions { validate: true, without: Features::FILL_MODE_NON_SOLID, ..Default::default() });
    let runtime = Runtime::new(Project::in_memory(), Default::default());
    let mut renderer = Renderer::owning(runtime, gpu.unwrap(), &Default::default()).unwrap();
    renderer.scene.cameras.push(front_camera("main", [2, 1]));
    let quad = renderer.builtin_mesh(BuiltinMesh::Quad).unwrap();
    for (name, polygon, x) in [("wires", Polygon::Line, -1.0), ("plain", Polygon::Fill, 1.0)] {
        let mut desc = MaterialDesc::new("unlit");
        desc.render.polygon = polygon;
        let material = renderer.runtime.assets.create_material(name, desc).ok();
        renderer
            .scene
            .objects
            .push(RenderObject { material, ..RenderObject::new(quad, Mat4::from_translation(Vec3::X * x)) });
    }
    let pass = Pass::geometry(Phase::AfterGBuffer, GeometryGroup::Opaque).program(SurfaceProgram::GBuffer);
    let pass = [GBUFFER.into_iter().fold(pass, |pass, channel| pass.output(channel, Blend::Replace))];
    for index in 0..2 {
        let mut frame = renderer.begin_frame(Clock::at_60_hz(index), &pass).unwrap();
        let emissive = frame.read_back(0, Channel::Emissive).unwrap();
        frame.compile().and_then(|()| renderer.submit()).and_then(|()| renderer.wait()).unwrap();
        let colors = renderer.take_pixels(emissive).unwrap().rgba.into_iter().map(|[r, g, b, _]| [r, g, b]);
        assert_eq!(Vec::from_iter(colors), [[1.0, 0.0, 1.0], [1.0; 3]]);
    }
    let [error] = &diagnostics(&renderer)[..] else { panic!("{:?}", diagnostics(&renderer)) };
    assert!(error.contains("`wires` is drawn magenta") && error.contains("fillModeNonSolid"), "{error}");
}
