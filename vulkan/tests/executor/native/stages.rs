//! The stages between vertices and pixels, addresses, counts and raw uses.

use super::*;
use crate::workloads::STORAGE;

/// A compute pass writes 3, and these shaders draw the screen as often as they make of that.
fn times_drawn(rig: &mut Rig, shaders: Shaders, desc: GraphicsDesc) -> Result<Vec<u8>> {
    let (pipeline, count) =
        (drawing(rig, &spirv("fill"), STORAGE, GraphicsDesc { colors: ADDED, ..desc })?, rig.compute("count", STORAGE));
    let mut frame = Frame::new(2);
    let (image, words) = (frame.image(RGBA), frame.graph.resource("words", Resource::buffer(4)));
    frame.graph.compute("count").uses(Use::new(words, Usage::StorageWrite));
    frame.graph.graphics("draw").uses(Use::color(image)).uses(Use::new(words, Usage::StorageRead).by(shaders)).tag(1);
    rig.read(&mut frame, image, 16);
    let results = in_every_mode(rig, &frame, |pass| match (pass.tag, desc.mesh) {
        (0, _) => {
            pass.bind(&count);
            Paint { rounds: 3, ..Paint::default() }.push(pass, &[0]).and(pass.dispatch([1; 3]))
        }
        (_, None) => Paint::grey(1).draw(pass, &pipeline, &[1]),
        (_, Some(_)) => {
            pass.bind(&pipeline);
            Paint::grey(1).push(pass, &[1]).and(pass.draw_mesh_tasks([1; 3]))
        }
    })?;
    Ok(reds(&results[0]))
}

#[test]
fn task_and_mesh_shaders_see_what_compute_wrote() {
    let (task, mesh) = (glsl("TASK", "task"), glsl("MESH", "mesh"));
    let desc = GraphicsDesc { task: Some(&task), mesh: Some(&mesh), ..Default::default() };
    needing(Features::MESH_SHADER, |rig| times_drawn(rig, Shaders::TASK, desc).map(|reds| assert_drawn(reds, &[3; 4])));
}

#[test]
fn tessellation_shaders_see_what_compute_wrote() {
    let (control, evaluation) = (glsl("CONTROL", "tesc"), glsl("EVALUATION", "tese"));
    let tessellation = Some(Tessellation { control: &control, evaluation: &evaluation, patch_vertices: 3 });
    let desc = GraphicsDesc { tessellation, ..Default::default() };
    // A level of 0 would drop the patch.
    let draw = |rig: &mut Rig| times_drawn(rig, Shaders::TESSELLATION_CONTROL, desc);
    needing(Features::TESSELLATION_SHADER, |rig| draw(rig).map(|reds| assert_drawn(reds, &[1; 4])));
}

#[test]
fn a_geometry_shader_sees_what_compute_wrote() {
    let geometry = glsl("GEOMETRY", "geom");
    let desc = GraphicsDesc { geometry: Some(&geometry), ..Default::default() };
    needing(Features::GEOMETRY_SHADER, |rig| {
        times_drawn(rig, Shaders::GEOMETRY, desc).map(|reds| assert_drawn(reds, &[3; 4]))
    });
}

#[test]
fn draws_that_are_listed_through_an_address_are_counted_on_the_device() {
    let list_and_draw = |rig: &mut Rig| {
        rig.device.features().require(Features::BUFFER_DEVICE_ADDRESS)?;
        let layout = PipelineLayout { bindings: &bindings(&[]), push_constants: None };
        let list = unsafe { rig.device.compute_pipeline("list", &glsl("LIST_DRAWS", "comp"), layout) }?;
        let fill = rig.pipeline("fill", &[], Blend::Additive, None);
        let mut frame = Frame::new(1);
        let (image, draws) = (frame.image(RGBA), frame.graph.resource("draws", Resource::buffer(4 + 4 * 16)));
        frame.graph.compute("list").uses(Use::new(draws, Usage::StorageWrite));
        frame.graph.graphics("draw").uses(Use::color(image)).uses(Use::new(draws, Usage::Indirect)).tag(1);
        rig.read(&mut frame, image, 4);
        let results = in_every_mode(rig, &frame, |pass| {
            if pass.tag == 0 {
                pass.bind(&list);
                let padding = bytemuck::cast(pass.address(0)?);
                return Paint { rounds: 3, padding, ..Paint::default() }.push(pass, &[]).and(pass.dispatch([1; 3]));
            }
            pass.bind(&fill);
            let draws = pass.buffer(1)?;
            Paint::grey(7).push(pass, &[]).and(pass.draw_indirect_count(draws.skip(4), draws))
        })?;
        assert_drawn(reds(&results[0]), &[21]);
        Ok(())
    };
    needing(Features::DRAW_INDIRECT_COUNT, list_and_draw);
}

#[test]
fn a_raw_use_has_its_own_stages_layout_and_flags() {
    let mut rig = Rig::new();
    let add = rig.pipeline("add", crate::workloads::SAMPLED, Blend::Replace, None);
    let mut frame = Frame::new(1);
    let (cleared, sum) = (frame.image(RGBA), frame.image(RGBA));
    let state =
        convert::state(vk::PipelineStageFlags2::CLEAR, vk::AccessFlags2::TRANSFER_WRITE, vk::ImageLayout::GENERAL);
    let raw = Raw { state, flags: vk::ImageUsageFlags::TRANSFER_DST.as_raw() };
    frame.graph.transfer("clear").uses_raw(Use::new(cleared, Usage::RawWrite).overwrite(), raw);
    frame.graph.graphics("add").uses(Use::color(sum).overwrite()).uses(Use::sampled(cleared)).tag(1);
    rig.read(&mut frame, sum, 4);
    let results = in_every_mode(&mut rig, &frame, |pass| {
        if pass.tag == 1 {
            return Paint::grey(2).draw(pass, &add, &[1]);
        }
        let (image, layout, (device, commands)) = (pass.image(0)?, pass.layout(0)?, pass.raw());
        let range = convert::subresources(Subresources::FIRST, vk::ImageAspectFlags::COLOR);
        let color = vk::ClearColorValue { float32: Paint::grey(40).color };
        assert_eq!(layout, vk::ImageLayout::GENERAL);
        unsafe { device.cmd_clear_color_image(commands, image, layout, &color, &[range]) };
        Ok(())
    });
    assert_drawn(reds(&results.unwrap()[0]), &[42]);
}
