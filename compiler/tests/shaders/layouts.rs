//! Bytes written on the CPU land where the SPIR-V reads them.

use std::mem::offset_of;

use framewright_compiler::shader::{
    CameraUniform, DrawConstants, FrameUniform, Light, LightingUniform, Shadow, View, sh_basis,
};
use framewright_schema::{Keyword, PropertyType};
use glam::{Mat4, Vec2, Vec3, Vec4, camera::rh::proj::directx as projection};
use naga::TypeInner;

use crate::{post, shader};

/// naga's offsets for the members of a built-in struct, and its size.
fn offsets(module: &str, name: &str) -> (Vec<usize>, usize) {
    let text =
        std::fs::read_to_string(format!("{}/src/shader/zero/{module}.wgsl", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let declaration = text[text.find(&format!("struct {name} {{")).unwrap()..].split_inclusive('}').next().unwrap();
    let module = naga::front::wgsl::parse_str(declaration).unwrap();
    let (_, naga::Type { inner: TypeInner::Struct { members, span }, .. }) = module.types.iter().last().unwrap() else {
        panic!()
    };
    (members.iter().map(|member| member.offset as usize).collect(), *span as usize)
}

fn floats<const N: usize>(bytes: &[u8], offset: usize) -> [f32; N] {
    std::array::from_fn(|index| f32::from_bits(word(bytes, offset + 4 * index)))
}

fn word(bytes: &[u8], offset: usize) -> u32 {
    bytemuck::pod_read_unaligned(&bytes[offset..offset + 4])
}

macro_rules! layout {
    ($ty:ty: $($field:ident)+) => { (vec![$(offset_of!($ty, $field)),+], size_of::<$ty>()) };
}

#[test]
fn rust_blocks_match_their_wgsl() {
    assert_eq!(offsets("prelude", "Frame"), layout!(FrameUniform: time delta index prev_time));
    assert_eq!(
        offsets("prelude", "Camera"),
        layout!(CameraUniform: view proj view_proj inv_view_proj prev_view_proj inv_view inv_proj position near size jitter far far_depth orthographic)
    );

    let draw = DrawConstants::new(Mat4::from_translation(Vec3::X * 2.0), Mat4::from_translation(Vec3::X * 3.0), 7);
    let (bytes, (at, size)) = (draw.as_bytes(), offsets("stages", "Draw"));
    assert_eq!(
        (floats(bytes, at[0]), floats(bytes, at[1]), word(bytes, at[2])),
        ([1.0, 0.0, 0.0, 2.0], [1.0, 0.0, 0.0, 3.0], 7)
    );
    assert!(bytes.len() == size && size <= 128);

    let lights = [Light::spot(
        Vec3::splat(5.0),
        Vec3::Y * 9.0,
        Vec3::splat(0.5),
        40.0,
        Some(6.0),
        0.0,
        std::f32::consts::FRAC_PI_3,
    )];
    let (bytes, (at, size)) = (Light::bytes(&lights), offsets("lights", "Light"));
    let first = [0, 1, 4, 5, 6, 7].map(|member| (floats::<1>(bytes, at[member])[0] * 100.0).round() / 100.0);
    assert_eq!(
        (first, floats(bytes, at[2]), word(bytes, at[3])),
        ([5.0, 6.0, 0.5, 40.0, 2.0, -1.0], [0.0, 1.0, 0.0], 2)
    );
    assert_eq!((bytes.len(), Light::bytes(&[]).len()), (size, size));

    let shadow = Shadow { light: 0, view_proj: Mat4::from_rotation_x(-1.0) * 4.0 };
    let lighting = LightingUniform::new(&lights, LightingUniform::uniform_irradiance(Vec3::ONE), 6, Some(shadow));
    let (bytes, (at, size)) = (lighting.as_bytes(), offsets("lights", "Lighting"));
    assert!((floats::<1>(bytes, at[0])[0] * sh_basis(Vec3::Y)[0] - 1.0).abs() < 1e-6);
    assert_eq!((floats(bytes, at[1]), [2, 3, 4].map(|member| word(bytes, at[member]))), ([4.0], [1, 6, 0]));
    assert_eq!((floats(bytes, at[5]), bytes.len()), ([-1.0], size));
}

#[test]
fn the_camera_is_right_under_any_projection() {
    let view = Mat4::from_rotation_y(0.7) * Mat4::from_translation(Vec3::new(-1.0, -2.0, -3.0));
    for (proj, far, reversed, orthographic) in [
        (projection::perspective(1.0, 2.0, 0.5, 100.0), 100.0, false, 0),
        (projection::perspective(1.0, 2.0, 100.0, 0.5), 100.0, true, 0),
        (projection::perspective_infinite(1.0, 2.0, 0.5), f32::MAX, false, 0),
        (projection::perspective_infinite_reverse(1.0, 2.0, 0.5), f32::MAX, true, 0),
        (projection::frustum(0.1, 0.4, -0.3, 0.1, 0.5, 100.0), 100.0, false, 0),
        (projection::orthographic(-1.0, 3.0, -1.0, 1.0, 0.5, 100.0), 100.0, false, 1),
        (projection::orthographic(-1.0, 3.0, -1.0, 1.0, 100.0, 0.5), 100.0, true, 1),
    ] {
        let still = View { view, proj };
        let [plain, camera] =
            [Vec2::ZERO, Vec2::new(0.25, -0.5)].map(|jitter| CameraUniform::new(still, still, [200, 100], jitter));
        assert!((camera.near - 0.5).abs() < 1e-4 && (camera.far / far - 1.0).abs() < 1e-3, "{camera:?}");
        assert_eq!((camera.reversed_depth(), camera.orthographic), (reversed, orthographic));
        assert!(camera.position.abs_diff_eq(Vec3::new(1.0, 2.0, 3.0), 1e-5));
        assert_eq!(camera.prev_view_proj, camera.view_proj);

        let point = camera.inv_view.transform_point3(Vec3::new(0.3, 0.2, -4.0));
        let [unshifted, shifted] = [plain, camera].map(|camera| camera.view_proj.project_point3(point));
        assert!(((shifted - unshifted).truncate() * Vec2::new(100.0, -50.0)).abs_diff_eq(camera.jitter, 1e-3));
        assert!((camera.inv_view_proj * camera.view_proj * Vec4::W).abs_diff_eq(Vec4::W, 1e-3));
    }
}

/// The expected offsets come from the WGSL specification's table of sizes and alignments.
#[test]
fn random_materials_are_packed_as_wgsl_lays_them_out() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..12 {
        let fields: Vec<_> = (0..8)
            .map(|_| (*random.choice(PropertyType::ALL).unwrap(), random.bool().then(|| random.usize(1..4))))
            .collect();
        let entry = |(index, (ty, count)): (usize, &(PropertyType, Option<usize>))| {
            format!(
                "p{index}: {{ type: {ty}{} }}\n",
                count.map(|count| format!(", count: {count}")).unwrap_or_default()
            )
        };
        let layout = shader(
            &post("let whole = material; return vec4f();"),
            &fields.iter().enumerate().map(entry).collect::<String>(),
        )
        .material;
        let (mut block, mut expected, mut next) = (layout.defaults().to_vec(), Vec::<u32>::new(), 1..);
        for (index, (ty, count)) in fields.into_iter().enumerate() {
            let rows = ty.words().isqrt().max(if ty.words() <= 4 { ty.words() } else { 0 });
            let words: Vec<u32> = next.by_ref().take(ty.words() * count.unwrap_or(1)).collect();
            let pad =
                |expected: &mut Vec<u32>| expected.resize(expected.len().next_multiple_of(rows.next_power_of_two()), 0);
            for column in words.chunks(rows) {
                pad(&mut expected);
                expected.extend(column);
            }
            if count.is_some() || ty.words() > 4 {
                pad(&mut expected);
            }
            layout.write(&mut block, index, &[&words[..], &[999]].concat());
        }
        expected.resize(expected.len().next_multiple_of(4), 0);
        assert_eq!(block, bytemuck::cast_slice::<u32, u8>(&expected));
    }
}

#[test]
fn the_default_block_holds_each_default() {
    let properties =
        "a: { type: vec3 }\nb: { type: float, default: 0.5 }\nc: { type: float, count: 2, default: [2, 3] }";
    let layout = shader(&post("return vec4f();"), properties).material;
    assert_eq!((floats(layout.defaults(), 0), layout.size()), ([0.0, 0.0, 0.0, 0.5, 2.0, 3.0], 32));
}
