//! `framewright verify`: what it finds, and whom it blames.

use crate::harness::{Picture, Project};

const SMALL: &str = "bounds = { min = { 0, 0, 0 }, max = { 1, 1, 1 } }";

#[test]
fn verify_names_the_first_pass_that_draws_outside_its_bounds() {
    let mut project = Project::new();
    project.feature("Honest", "fx.grade(ctx, 2, 0, { name = 'honest' })").run("verify scene.yaml --frames 2", 0);
    project.feature(
        "Spill",
        "local bounds = { min = { 0, 0, 0 }, max = { 1, 1, 1 } }
        fx.paint(ctx, { 0, 0, 0, 0 }, 'additive', { name = 'harmless', bounds = bounds })
        fx.paint(ctx, { 1, 0, 0, 0 }, 'additive', { name = 'culprit', bounds = bounds })
        fx.paint(ctx, { 0, 1, 0, 0 }, 'additive', { name = 'accomplice', bounds = bounds })",
    );
    let said = project.run("verify scene.yaml -o difference.exr", 1).out;
    assert!(said.contains("culprit") && said.contains("bounds"), "{said}");
    assert!(["honest", "harmless", "accomplice"].iter().all(|name| !said.contains(name)), "{said}");
    let difference = Picture::open(&project.path("difference.exr"));
    assert_eq!([difference.at(0.5, 0.5), difference.at(-3.0, -2.0)], [[0.0; 3], [1.0, 1.0, 0.0]]);
}

#[test]
fn a_difference_in_an_early_frame_is_found() {
    let mut project = Project::new();
    let far_off = "bounds = { min = { 50, 0, 0 }, max = { 51, 1, 1 } }";
    let paint = format!("fx.paint(ctx, {{ 1, 0, 0, 0 }}, 'additive', {{ name = 'flash', {far_off} }})");
    let said =
        project.feature("F", &format!("if ctx.frame == 1 then {paint} end")).run("verify scene.yaml --frames 4", 1).out;
    assert!(said.contains("frame 1") && said.contains("`flash`") && said.contains("`bounds`"), "{said}");
}

#[test]
fn a_pass_that_spoils_a_history_is_named_though_it_shows_a_frame_later() {
    let mut project = Project::new();
    let render = format!(
        "local trail = ctx.target {{ name = 'trail', history = true }}
        if ctx.frame == 0 then fx.paint(ctx, {{ 1, 0, 0, 0 }}, 'additive', {{ name = 'stain', {SMALL} }}) end
        fx.affine(ctx, '@scene.shaded', trail, 1, 0)
        fx.affine(ctx, {{ target = trail, previous = true }}, '@scene.shaded', 1, 0, {{ name = 'bystander' }})"
    );
    let said = project.feature("F", &render).run("verify scene.yaml --frames 3", 1).out;
    assert!(said.contains("frame 1") && said.contains("`stain`") && said.contains("`bounds`"), "{said}");
}

#[test]
fn a_reach_that_is_too_short_is_named_with_its_input() {
    let mut project = Project::new();
    let body = "if any(abs(in.position.xy - vec2(22.5, 12.5)) > vec2(2.0)) { discard; }
        let pixel = vec2i(in.position.xy);
        return textureLoad(near, pixel + 1, 0) + textureLoad(far, pixel + 9, 0);";
    project.post("gather", "near: { type: texture }\nfar: { type: texture }", body);
    let render = |reach| {
        format!(
            "local near, far = ctx.target {{ name = 'near' }}, ctx.target {{ name = 'far' }}
            fx.affine(ctx, '@scene.shaded', near, 1, 1)
            -- Fresh memory holds the same zeros, so only poison shows what was left out.
            fx.enqueue(ctx, {{ shader = 'paint', outputs = {{ far }} }})
            fx.enqueue(ctx, {{ shader = 'gather', outputs = {{ '@scene.shaded' }}, {SMALL},
                inputs = {{ near = {{ target = near, reach = 1 }}, far = {{ target = far, reach = {reach} }} }} }})"
        )
    };
    let said = project.feature("F", &render(2)).run("verify scene.yaml", 1).out;
    assert!(said.contains("`gather`") && said.contains("`far` beyond") && said.contains("`reach` of 2"), "{said}");
    project.write(
        "F.renderFeature/init.luau",
        project.read("F.renderFeature/init.luau").replace("reach = 2", "reach = 9"),
    );
    project.run("verify scene.yaml", 0);
}
