//! Every kind of projection that a host draws with, against ray casting.

use framewright::{
    Camera, RenderObject,
    glam::{
        DVec2, DVec3, Mat4, Vec2, Vec3,
        camera::rh::{proj::vulkan, view::look_at_mat4},
    },
    pass::BuiltinMesh,
};

use crate::{engine::*, project::*};

const SIZE: [u32; 2] = [32, 24];

/// As a host has them: with Y down, and the depth that it clears to.
fn projections() -> [(&'static str, Mat4, f32); 8] {
    let reverse = Mat4::from_translation(Vec3::Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0));
    let plain = vulkan::perspective(1.0, 4.0 / 3.0, 0.5, 12.0);
    [
        ("plain", plain, 1.0),
        ("reversed", reverse * plain, 0.0),
        ("infinite", vulkan::perspective_infinite(1.0, 4.0 / 3.0, 0.5), 1.0),
        ("infinite and reversed", vulkan::perspective_infinite_reverse(1.0, 4.0 / 3.0, 0.5), 0.0),
        ("off-centre", Mat4::from_translation(Vec3::new(0.4, -0.3, 0.0)) * plain, 1.0),
        ("orthographic", vulkan::orthographic(-3.0, 5.0, -3.0, 3.0, 0.5, 9.0), 1.0),
        ("upside down", Camera::flip_y(plain), 1.0),
        ("mirrored", Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)) * plain, 1.0),
    ]
}

/// Where a pixel sees the plane y = `height`, and at what depth.
fn cast(view_proj: Mat4, x: u32, y: u32, height: f64) -> Option<(DVec3, f32)> {
    let (matrix, size) = (view_proj.as_dmat4(), DVec2::from(SIZE.map(f64::from)));
    let clip = (DVec2::new(x.into(), y.into()) + 0.5) / size * 2.0 - 1.0;
    let [a, b] = [0.25, 0.75].map(|depth| matrix.inverse().project_point3(clip.extend(depth)));
    let point = a + (b - a) * (height - a.y) / (b.y - a.y);
    let seen = matrix * point.extend(1.0);
    (seen.z > 0.0 && seen.z < seen.w && point.length() < 20.0).then_some((point, (seen.z / seen.w) as f32))
}

/// Calls `check` with each pixel of a floor that the host drew, under each projection with and without jitter.
fn each_pixel(body: &str, check: impl Fn([f32; 4], &dyn Fn(f64) -> Option<DVec3>) -> bool) {
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, body);
    let (shaded, mut depth) = simple_host(&mut engine, &mut renderer, SIZE);
    let plane = renderer.builtin_mesh(BuiltinMesh::Plane).unwrap();
    let at = |height| {
        RenderObject::new(plane, Mat4::from_translation(Vec3::Y * height) * Mat4::from_scale(Vec3::splat(3.0)))
    };
    renderer.scene.objects = vec![RenderObject { entity: 1, ..at(0.5) }, RenderObject { entity: 2, ..at(-0.5) }];
    let view = look_at_mat4(Vec3::new(1.0, 2.5, 5.0), Vec3::new(0.5, 0.0, 0.0), Vec3::Y);
    for ((name, proj, far), jitter) in
        projections().into_iter().flat_map(|one| [(one, Vec2::ZERO), (one, Vec2::new(0.4, -0.3))])
    {
        let camera = &mut renderer.scene.cameras[0];
        (camera.view, camera.proj, camera.jitter) = (view, Camera::flip_y(proj), Some(jitter));
        let shift = jitter * 2.0 / Vec2::from(SIZE.map(|side| side as f32));
        let drawn_with = Mat4::from_translation(shift.extend(0.0)) * proj * view;
        depth.drawn = picture(SIZE, |x, y| cast(drawn_with, x, y, 0.0).map_or(far, |(_, depth)| depth));

        let pixels = engine.frame(&mut renderer, &[&shaded, &depth]);
        assert_clean(&renderer);
        assert!(Camera::flip_y(renderer.camera_uniform(0).unwrap().view_proj).abs_diff_eq(drawn_with, 1e-5), "{name}");
        assert!(pixels.iter().filter(|&&pixel| pixel != [0.0; 4]).count() > 10, "{name}");
        for ((x, y), pixel) in picture(SIZE, |x, y| (x, y)).into_iter().zip(pixels) {
            let sees = |height| cast(drawn_with, x, y, height).map(|(point, _)| point);
            assert!(check(pixel, &sees), "{name} with jitter {jitter}: {pixel:?} at {x}, {y} sees {:?}", sees(0.0));
        }
    }
}

/// Whether a point is within `reach` of the Y axis, unless it is too near the edge to say.
fn within(point: Option<DVec3>, reach: f64) -> Option<bool> {
    let distance = point.map_or(f64::MAX, |point| point.x.abs().max(point.z.abs()));
    ((distance - reach).abs() > 5e-3).then_some(distance < reach)
}

#[test]
fn shaders_find_the_world_position_of_the_hosts_depth() {
    let body = "draw('where', 'afterOpaque', '@scene.shaded', 'replace', { depth = '@scene.depth' })";
    each_pixel(body, |[x, y, z, hit], sees| match sees(0.0) {
        Some(point) => hit == 1.0 && point.as_vec3().abs_diff_eq(Vec3::new(x, y, z), 2e-3),
        None => hit == 0.0,
    });
}

#[test]
fn bounds_cut_off_no_pixel_of_their_box() {
    each_pixel("mark(1)", |pixel, sees| within(sees(0.0), 1.0).is_none_or(|inside| pixel[0] == f32::from(inside)));
}

#[test]
fn front_faces_are_drawn_where_they_are_nearer_than_the_hosts_depth() {
    let body =
        "ctx.enqueue { kind = 'geometry', shader = 'attributes', phase = 'afterOpaque', geometry = '@geometry.all' }";
    each_pixel(body, |pixel, sees| within(sees(0.5), 1.5).is_none_or(|inside| pixel[3] == f32::from(inside)));
}

#[test]
fn a_mip_that_a_small_camera_lacks_is_not_written_and_reads_as_the_last() {
    let body = "local t = ctx.target { name = 't', mips = 4 }
        for mip = 2, 3 do
            ctx.enqueue { kind = 'fragment', shader = 'fill', phase = 'afterOpaque',
                properties = { color = { mip, 0, 0 } }, outputs = { { target = t, mip = mip } } }
        end
        show('afterOpaque', { target = t, mip = 3 }, '@scene.shaded')";
    let mut engine = Engine::new();
    let mut renderer = renderer(&engine, body);
    for (side, last) in [(4, 2.0), (8, 3.0)] {
        let (shaded, depth) = simple_host(&mut engine, &mut renderer, [side; 2]);
        assert_eq!(engine.frame(&mut renderer, &[&shaded, &depth])[0][0], last);
    }
}
