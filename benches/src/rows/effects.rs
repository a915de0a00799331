//! Device time of scripted effects at 1080p: six of them fused, and one that is narrowed to a small object.

use std::{path::Path, sync::Mutex, time::Duration};

use framewright::{
    Camera, Clock, Fusion, RenderObject, Renderer,
    feature::{FeatureRef, Runtime},
    pass::{BuiltinMesh, Pass},
    project::Project,
    schema::{Blend, Channel, Limits, Phase, Value},
};
use glam::{Mat4, Vec3, camera::rh::proj::directx};

use crate::{
    Bench, Result,
    frames::{faultless, picture},
    timing::interleave,
};

const SIZE: [u32; 2] = [1920, 1080];

/// Each turns `color` into another, by the amount `k`.
const EFFECTS: [(&str, &str); 6] = [
    ("Exposure", "color * exp2(k)"),
    ("Balance", "color * mix(vec3f(1.0), vec3f(1.1, 1.0, 0.8), k)"),
    ("Contrast", "mix(color, color * color * (3.0 - 2.0 * color), k)"),
    ("Saturation", "mix(color, vec3f(dot(color, vec3f(0.2126, 0.7152, 0.0722))), k)"),
    ("Vignette", "color * (1.0 - k * smoothstep(0.2, 0.8, length(in.uv - 0.5)))"),
    ("Gamma", "pow(max(color, vec3f(1e-4)), vec3f(1.0 - 0.2 * k))"),
];

/// A renderer with one camera, and the host's pass that gives it a picture.
fn host(bench: &Bench, mut project: Project) -> Result<(Renderer, Vec<Pass>)> {
    // The loop keeps it from being fused, so that every effect reads a real image.
    let paint = "fn fragment(in: ScreenData) -> vec4f {
        var color = vec4f(in.uv, 0.5, 1.0);
        for (var step = 0u; step < frame.index; step++) { color = color.yzxw; }
        return color;
    }";
    project.insert("paint.shader/shader.wgsl", paint);
    let mut renderer = bench.renderer(Runtime::new(project, Limits::default()))?;
    (renderer.options.time_passes, renderer.options.fusion) = (true, Fusion::AtOnce);
    let proj = directx::orthographic(-960.0, 960.0, -540.0, 540.0, 1.0, 1000.0);
    renderer.scene.cameras = vec![Camera::new("main", SIZE, Mat4::IDENTITY, proj)];
    let paint = Pass::fragment(Phase::AfterOpaque, renderer.runtime.assets.load_shader("paint")?);
    Ok((renderer, vec![paint.output(Channel::Shaded, Blend::Replace)]))
}

/// Draws a frame, and gives the time of its features' passes and how many draws they made.
fn draw(renderer: &mut Renderer, passes: &[Pass]) -> Result<(Duration, usize)> {
    let mut frame = renderer.begin_frame(Clock::at_60_hz(0), passes)?;
    frame.output(0, Channel::Shaded)?;
    frame.compile()?;
    renderer.submit()?;
    renderer.wait()?;
    faultless(&renderer.runtime)?;
    let times: Vec<_> =
        renderer.passes().iter().filter(|pass| pass.feature.is_some()).filter_map(|it| it.gpu_time).collect();
    let time = times.iter().copied().reduce(|sum, time| sum + time).ok_or("this device's queue has no timestamps")?;
    Ok((time, times.len()))
}

/// Adds a feature that applies these effects in one shader, with the early-out that the manual shows.
fn add_feature(project: &mut Project, name: &str, effects: &[(&str, &str)]) {
    let steps: String =
        effects.iter().map(|(name, code)| format!("{{ let k = material.{name}; color = {code}; }}\n")).collect();
    let shader = format!(
        "fn fragment(in: ScreenData) -> vec4f {{
            if material.strength <= 0.0 {{ discard; }}
            var color = textureLoad(source, vec2i(in.position.xy), 0).rgb;
            {steps}
            return vec4f(color, 1.0);
        }}"
    );
    let amounts: String =
        effects.iter().map(|(name, _)| format!("{name}: {{ type: float, default: 0.3 }}\n")).collect();
    let hook = format!(
        "return {{ settings = {{ on = {{ type = 'bool' }} }}, render = function(ctx)
            if not ctx.settings.on then return end
            ctx.enqueue {{ kind = 'fragment', shader = '{name}', phase = 'afterTransparent',
                inputs = {{ source = '@scene.shaded' }}, outputs = {{ '@scene.shaded' }} }}
        end }}"
    );
    project.insert(&format!("{name}.shader/shader.wgsl"), shader);
    let properties = format!("source: {{ type: texture }}\nstrength: {{ type: float, default: 1 }}\n{amounts}");
    project.insert(&format!("{name}.shader/properties.yaml"), properties);
    project.insert(&format!("{name}.renderFeature/init.luau"), hook);
}

pub fn fused(bench: &mut Bench) -> Result<()> {
    const WHOLE: &str = "Whole";
    let mut project = Project::in_memory();
    EFFECTS.iter().for_each(|effect| add_feature(&mut project, effect.0, &[*effect]));
    add_feature(&mut project, WHOLE, &EFFECTS);
    let (mut renderer, passes) = host(bench, project)?;
    let choose = |renderer: &mut Renderer, (is_whole, fusion): (bool, Fusion)| -> Result<()> {
        renderer.options.fusion = fusion;
        for name in EFFECTS.iter().map(|effect| effect.0).chain([WHOLE]) {
            renderer
                .runtime
                .create_feature(&FeatureRef::Name(name.into()), &[("on", ((name == WHOLE) == is_whole).into())])?;
        }
        Ok(())
    };
    let mut cases = [(false, Fusion::AtOnce), (true, Fusion::AtOnce), (false, Fusion::Never)];
    let [fused, whole, apart] =
        cases.map(|case| choose(&mut renderer, case).and_then(|()| picture(&mut renderer, &passes)));
    let fused = fused?;
    // One shader does not round between its effects.
    let is_near = fused.as_flattened().iter().zip(whole?.as_flattened()).all(|(a, b)| (a - b).abs() < 0.02);
    if fused != apart? || !is_near {
        return Err("the three ways of drawing the effects give different pictures".into());
    }
    let renderer = Mutex::new(renderer);
    let times = interleave(&mut cases, bench.options.rounds, |&mut case, _| {
        let renderer = &mut *renderer.lock().map_err(|_| "an earlier round panicked")?;
        choose(renderer, case)?;
        match (draw(renderer, &passes)?, case.1) {
            ((_, 2..), Fusion::AtOnce) => Err("the effects were not fused".into()),
            ((time, _), _) => Ok(time),
        }
    })?;
    let detail = format!("{}; one shader {}; apart {}", times[0].each(1), times[1].each(1), times[2].each(1));
    bench.report.add_ratio("fused_vs_one_shader", "six effects, 1080p", times[0].over(&times[1]), &detail);
    Ok(())
}

pub fn region(bench: &mut Bench) -> Result<()> {
    let project = Project::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/jump-flood"))?;
    let (mut renderer, passes) = host(bench, project)?;
    // 144 × 144 pixels are 1% of the screen.
    let transform = Mat4::from_translation(Vec3::new(100.0, 50.0, -500.0)) * Mat4::from_scale(Vec3::splat(144.0));
    let object = RenderObject::new(renderer.builtin_mesh(BuiltinMesh::Cube)?, transform);
    renderer.scene.objects.push(RenderObject { entity: 1, ..object });
    renderer.scene.entities.insert("crate".into(), 1);
    renderer
        .runtime
        .create_feature(&FeatureRef::Name("JumpFlood".into()), &[("select", Value::List(vec!["crate".into()]))])?;

    let mut cases = [false, true];
    let [narrowed, whole] = cases.map(|no_regions| {
        renderer.options.no_regions = no_regions;
        picture(&mut renderer, &passes)
    });
    if narrowed? != whole? {
        return Err("regions changed the picture".into());
    }
    let renderer = Mutex::new(renderer);
    let times = interleave(&mut cases, bench.options.rounds, |&mut no_regions, _| {
        let renderer = &mut *renderer.lock().map_err(|_| "an earlier round panicked")?;
        renderer.options.no_regions = no_regions;
        Ok(draw(renderer, &passes)?.0)
    })?;
    let detail = format!("{}; regions off {}", times[0].each(1), times[1].each(1));
    bench.report.add_ratio("region_vs_fullscreen", "JumpFlood, 1% of 1080p", times[0].over(&times[1]), &detail);
    Ok(())
}
