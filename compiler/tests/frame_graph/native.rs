//! What only native passes declare: how it is planned, what is refused, and what the checker notices.

use std::time::Instant;

use framewright_compiler::{
    check::{Rule, check},
    graph::*,
};
use framewright_schema::Format;

use crate::support::{DEPTH, HDR, camera, compile, frame_with_output};

/// A G-buffer and its lighting in one multisampled render pass, which the last pass resolves to the output.
fn tiled() -> Declarations {
    let (mut frame, output) = frame_with_output();
    let [albedo, lit] = ["albedo", "lit"].map(|name| frame.resource(name, Resource::image(HDR.multisampled(4))));
    frame.graphics("g-buffer").uses(Use::color(albedo)).uses(Use::color(lit));
    frame.graphics("sun").uses(Use::input(albedo)).uses(Use::color(lit));
    frame.graphics("lamp").uses(Use::input(albedo)).uses(Use::color(lit)).uses(Use::resolve(output));
    frame
}

#[test]
fn inputs_and_resolves_share_one_render_pass_that_stores_only_the_result() {
    let plan = compile(&tiled()).plan;
    let inside = plan.steps.iter().skip_while(|step| !matches!(step, Step::BeginRendering(_)));
    let is_barrier: Vec<_> = inside
        .skip(1)
        .take_while(|&&step| step != Step::EndRendering)
        .map(|&step| step == Step::LocalBarrier)
        .collect();
    assert_eq!((plan.render_passes.len(), is_barrier), (1, vec![false, true, false, false]));
    assert_eq!(
        plan.attachments.iter().map(|it| it.store).collect::<Vec<_>>(),
        [Store::DontCare, Store::DontCare, Store::Store]
    );
    assert_eq!(plan.physicals.iter().map(|it| it.usages.is_fleeting()).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn a_pass_after_a_resolve_starts_another_render_pass_and_the_samples_are_stored() {
    let mut frame = tiled();
    frame.graphics("glass").uses(Use::input(ResourceId(1))).uses(Use::color(ResourceId(2))).keep();
    let plan = compile(&frame).plan;
    assert_eq!(plan.render_passes[1].split, Split::Resolves);
    assert!(plan.attachments[..3].iter().all(|it| it.store == Store::Store));
    assert!(plan.physicals.iter().all(|it| !it.usages.is_fleeting()));
}

#[test]
fn the_checker_notices_a_damaged_render_pass() {
    type Damage = fn(&mut Plan);
    let frame = tiled();
    let cases: [(Damage, Rule); 5] = [
        (
            |plan| *plan.steps.iter_mut().find(|step| **step == Step::LocalBarrier).unwrap() = Step::Run(NodeId(1)),
            Rule::Hazard,
        ),
        (|plan| plan.render_passes[0].attachments.len -= 1, Rule::Rendering),
        (|plan| plan.render_passes[0].multiview = true, Rule::Rendering),
        (|plan| plan.attachments[0].binding.state.layout = Layout::COLOR_ATTACHMENT, Rule::Layout),
        (|plan| plan.barriers.iter_mut().for_each(|it| it.dst.access -= Access::INPUT_ATTACHMENT_READ), Rule::Hazard),
    ];
    for (index, (damage, rule)) in cases.into_iter().enumerate() {
        let mut compiled = compile(&frame);
        damage(&mut compiled.plan);
        assert_eq!(check(&frame, &compiled).map_err(|violation| violation.rule), Err(rule), "case {index}");
    }
}

#[test]
fn a_render_size_moves_scissors_and_keeps_the_plan() {
    let (mut frame, output) = frame_with_output();
    let half = frame.resource("half", Resource::image(ImageDesc::dynamic(Format::R8Unorm, 0.5)));
    let scene = frame.graphics("scene").uses(Use::color(half)).id();
    let scale_up = frame.graphics("scale up").uses(Use::sampled(half)).uses(Use::color(output)).id();
    let mut compiler = Compiler::default();
    for (index, width) in [64, 33, 1].into_iter().enumerate() {
        frame.set_render_size(0, [width, 48]);
        let compiled = compiler.compile(&frame, &mut Estimates).unwrap();
        check(&frame, compiled).unwrap();
        let widths = [scene, scale_up].map(|pass| compiled.outcomes[pass.index()].scissor.width);
        assert_eq!((widths, compiled.cached), ([width.div_ceil(2), 64], index > 0));
    }
}

#[test]
fn reading_ten_times_the_resources_takes_about_ten_times_as_long() {
    let seconds = |count: u32| {
        let (mut frame, output) = frame_with_output();
        let rest = resting(Format::Rgba8Unorm);
        let texture = Resource::image(ImageDesc::fixed(Format::Rgba8Unorm, [4, 4])).frame_wide().imported(rest, rest);
        let textures: Vec<_> = (0..count).map(|_| frame.resource("texture", texture)).collect();
        frame.graphics("bindless").uses(Use::color(output)).uses_all(textures.into_iter().map(Use::sampled));
        let mut compiler = Compiler::new(Options { uncached: true, ..Options::default() });
        let mut once = || {
            let start = Instant::now();
            compiler.compile(&frame, &mut Estimates).unwrap();
            start.elapsed().as_secs_f64()
        };
        (0..9).map(|_| once()).fold(f64::MAX, f64::min)
    };
    assert!(seconds(10_000) < 40.0 * seconds(1000));
}

#[test]
fn bad_native_resources_are_refused_by_name() {
    use ResourceProblem::*;
    let compressed = ImageDesc::fixed(Format::from_any_vk(145).unwrap(), [4, 4]);
    let cases = [
        (Resource::image(HDR.multisampled(3)), Usage::Sampled, WrongSamples),
        (Resource::image(HDR.multisampled(0)), Usage::Sampled, WrongSamples),
        (Resource::image(ImageDesc { mips: 2, ..HDR.multisampled(4) }), Usage::Sampled, WrongSamples),
        (Resource::camera_layers(HDR, 1), Usage::Sampled, TooFewLayers),
        (Resource::structure(Level::Top, 0), Usage::Traced, Empty),
        (Resource::structure(Level::Top, 64), Usage::Traced, NeverWritten),
        (Resource::structure(Level::Top, 64), Usage::Build, NeverWritten),
        (Resource::image(compressed), Usage::Sampled, NeverWritten),
    ];
    for (resource, usage, problem) in cases {
        let (mut frame, _) = frame_with_output();
        frame.camera("other", camera());
        let id = frame.resource("bad", resource);
        frame.compute("reader").uses(Use::new(id, usage)).keep();
        let error = Compiler::default().compile(&frame, &mut Estimates).unwrap_err();
        assert_eq!(error, CompileError::Resource { resource: id, name: "bad".into(), problem });
    }
    let (mut frame, _) = frame_with_output();
    let history = frame.history("taa", Resource::image(HDR));
    frame.graphics("writer").uses(Use::color(history.previous));
    assert!(
        Compiler::default()
            .compile(&frame, &mut Estimates)
            .unwrap_err()
            .to_string()
            .starts_with("resource `taa` is a history")
    );
}

#[test]
fn bad_native_passes_are_refused_by_name() {
    use PassProblem::*;
    let (mut frame, output) = frame_with_output();
    let mut add = |resource| frame.resource("resource", resource);
    let [samples, depth, dynamic] =
        [HDR.multisampled(4), DEPTH, ImageDesc::dynamic(HDR.format, 1.0)].map(|desc| add(Resource::image(desc)));
    let volume = add(Resource::image(ImageDesc { size: Size::Fixed([4; 3]), kind: ImageKind::D3, ..HDR }));
    let (wide, structure) =
        (add(Resource::image(ImageDesc { layers: 33, ..HDR })), add(Resource::structure(Level::Top, 64)));
    let (color, drawn) = (Use::color(output), Use::color(samples));
    let refusal = |kind, declare: &dyn Fn(PassBuilder<'_>) -> PassBuilder<'_>| {
        let mut frame = frame.clone();
        declare(frame.pass("bad", kind));
        match Compiler::default().compile(&frame, &mut Estimates) {
            Err(CompileError::Pass { name, problem, .. }) if name == "bad" => problem,
            other => panic!("{:?}", other.err()),
        }
    };
    let cases: [(&[Use], PassProblem); 11] = [
        (&[Use::resolve(output)], BadResolve),
        (&[Use::color(dynamic), Use::resolve(output)], BadResolve),
        (&[drawn, Use::resolve(depth)], BadResolve),
        (&[drawn, Use::new(output, Usage::ResolveMin)], WrongResource(Usage::ResolveMin)),
        (&[drawn, Use::resolve(output).clear()], BadContents),
        (&[drawn, color], AttachmentSizes),
        (&[color, Use::color(dynamic)], AttachmentSizes),
        (&[color, Use::input(output)], WritesTwice),
        (&[Use::color(volume).layer(4)], BadRange),
        (&[color, Use::new(dynamic, Usage::ShadingRate)], WrongResource(Usage::ShadingRate)),
        (&[color, Use::new(dynamic, Usage::RawRead)], BadRaw),
    ];
    for (uses, problem) in cases {
        assert_eq!(refusal(PassKind::Graphics, &|pass| pass.uses_all(uses.iter().copied())), problem, "{uses:?}");
    }
    assert_eq!(
        refusal(PassKind::Graphics, &|pass| pass.uses(Use::color(wide).layers(0, 33)).multiview()),
        BadMultiview
    );
    assert_eq!(refusal(PassKind::Compute, &|pass| pass.multiview()), BadMultiview);
    let rebuilt = [Use::new(structure, Usage::Build), Use::new(structure, Usage::BuildInput)];
    assert_eq!(refusal(PassKind::Compute, &|pass| pass.uses_all(rebuilt)), WritesTwice);

    let good = State { stages: Stages::COMPUTE_SHADER, access: Access::SHADER_READ, layout: Layout::GENERAL };
    for state in [
        State { access: Access::SHADER_WRITE, ..good },
        State { access: Access::INDEX_READ, ..good },
        State { stages: Stages::FRAGMENT_SHADER, ..good },
        State { layout: Layout::UNDEFINED, ..good },
    ] {
        let read = Use::new(output, Usage::RawRead);
        assert_eq!(
            refusal(PassKind::Compute, &|pass| pass.uses_raw(read, Raw { state, flags: 0 }).queue(Queue::Compute)),
            BadRaw
        );
    }
}
