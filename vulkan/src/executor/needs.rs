//! Refuses a plan that asks for more than the device has, and names the pass and what is missing.

use crate::{
    Device, Error, Features, Result, convert,
    device::quirks::{is_lavapipe, is_old_lavapipe},
    error::ensure,
    graph::{
        Binding, Compiled, Declarations, Fate, Layout, Node, PassId, Plan, RenderPass, Stages, Subresources, Usage,
    },
};

const STAGES: [(Stages, Features); 8] = [
    (Stages::TESSELLATION_CONTROL_SHADER, Features::TESSELLATION_SHADER),
    (Stages::TESSELLATION_EVALUATION_SHADER, Features::TESSELLATION_SHADER),
    (Stages::GEOMETRY_SHADER, Features::GEOMETRY_SHADER),
    (Stages::TASK_SHADER, Features::TASK_SHADER),
    (Stages::MESH_SHADER, Features::MESH_SHADER),
    (Stages::RAY_TRACING_SHADER, Features::RAY_TRACING_PIPELINE),
    (Stages::ACCELERATION_STRUCTURE_BUILD, Features::ACCELERATION_STRUCTURE),
    (Stages::FRAGMENT_SHADING_RATE_ATTACHMENT, Features::SHADING_RATE_ATTACHMENT),
];

pub(super) fn check(device: &Device, frame: &Declarations, compiled: &Compiled) -> Result<()> {
    let plan = &compiled.plan;
    let optional: Stages = STAGES.iter().map(|row| row.0).collect();
    let is_plain = |it: &Binding| {
        !(it.state.stages.intersects(optional) || it.usage.resolves() || it.usage == Usage::Traced)
            && it.state.layout != Layout::RENDERING_LOCAL_READ
    };
    let is_small = |pass: &RenderPass| !pass.multiview && (1..=4).contains(&pass.attachments.len);
    // Every device can do that much, and most plans ask for no more.
    if plan.bindings.iter().all(is_plain) && plan.render_passes.iter().all(is_small) {
        return Ok(());
    }
    plan.nodes.iter().filter(|node| node.fate == Fate::Live).try_for_each(|node| {
        check_node(device, plan, node).map_err(|error| {
            let name = frame.pass_name(PassId(compiled.batches[node.batch as usize].start));
            match error {
                Error::MissingFeatures(missing) => Error::MissingFeatures(format!("{missing} (for pass `{name}`)")),
                other => Error::Unsupported(format!("pass `{name}` {other}")),
            }
        })
    })
}

fn check_node(device: &Device, plan: &Plan, node: &Node) -> Result<()> {
    let (bindings, native, limits) = (node.bindings.of(&plan.bindings), device.native(), device.limits());
    let format = |binding: &Binding| plan.physicals[binding.physical.index()].extent.image().map(|info| info.format);
    for binding in bindings {
        let mut needed: Features =
            STAGES.iter().filter(|row| binding.state.stages.intersects(row.0)).map(|row| row.1).collect();
        if binding.state.layout == Layout::RENDERING_LOCAL_READ {
            needed |= Features::LOCAL_READ;
        }
        if binding.usage == Usage::Traced && binding.state.stages != Stages::RAY_TRACING_SHADER {
            needed |= Features::RAY_QUERY;
        }
        device.features().require(needed)?;
        if let (Usage::ResolveMin | Usage::ResolveMax, Some(format)) = (binding.usage, format(binding)) {
            let mode = convert::resolve_mode(binding.usage, format);
            let has_mode = native.depth_resolves.contains(mode);
            ensure!(Unsupported: has_mode, "resolves depth by {mode:?}, which is not in this device's supportedDepthResolveModes");
            let apart = native.resolves_independently || !format.has_stencil();
            ensure!(Unsupported: apart, "resolves depth by {mode:?} beside a stencil, which needs independentResolve");
        }
    }

    let Some(pass) = node.render_pass.map(|index| &plan.render_passes[index as usize]) else { return Ok(()) };
    let is_color = |it: &&Binding| it.usage.is_target() && format(it).is_some_and(|format| !format.is_depth());
    let is_depth = |it: &Binding| format(it).is_some_and(|format| format.is_depth());
    let (colors, most) = (bindings.iter().filter(is_color).count(), limits.max_color_attachments);
    ensure!(Unsupported: colors <= most as usize, "has {colors} colour attachments; this device allows {most}");
    let (size, most) = (pass.size, [limits.max_framebuffer_width, limits.max_framebuffer_height]);
    ensure!(Unsupported: size[0] <= most[0] && size[1] <= most[1], "draws at {size:?}; this device allows {most:?}");
    let attachments = pass.attachments.of(&plan.attachments);
    if is_lavapipe(device.properties()) && bindings.iter().any(|it| it.usage.resolves() && is_depth(it)) {
        let works = attachments.iter().all(|it| !is_depth(&it.binding) || (it.view.mip, it.view.layer) == (0, 0));
        ensure!(Unsupported: works, "resolves depth in a later mip or layer, which lavapipe gets wrong");
    }
    if is_old_lavapipe(device.properties()) {
        let works = attachments.iter().all(|it| !it.binding.usage.resolves() || it.view == Subresources::FIRST);
        ensure!(Unsupported: works, "resolves into a later mip or layer, which needs a newer lavapipe");
        let works = !(pass.multiview && device.features().contains(Features::MULTIVIEW));
        ensure!(Unsupported: works, "is multiview, which needs a newer lavapipe");
    }
    if pass.multiview {
        device.features().require(Features::MULTIVIEW)?;
        let views = attachments.iter().map(|it| u32::from(it.view.layers)).max().unwrap_or(1);
        ensure!(Unsupported: views <= native.max_views, "has {views} views; this device allows {}", native.max_views);
    }
    if let Some(rate) = attachments.iter().find(|it| it.binding.usage == Usage::ShadingRate) {
        let (side, most) = (rate_side(device, plan, pass, &rate.binding), native.rate_sides[1]);
        ensure!(Unsupported: side <= most, "has a shading rate for each {side}×{side} pixels; this device allows {most}×{most}");
    }
    Ok(())
}

/// The side of the square that each texel of a shading-rate attachment rules.
pub(super) fn rate_side(device: &Device, plan: &Plan, pass: &RenderPass, rate: &Binding) -> u32 {
    let texels =
        plan.physicals[rate.physical.index()].extent.image().map_or([1; 3], |info| info.mip_size(rate.range.mip));
    let covering = pass.size[0].div_ceil(texels[0]).max(pass.size[1].div_ceil(texels[1]));
    covering.next_power_of_two().max(device.native().rate_sides[0])
}
