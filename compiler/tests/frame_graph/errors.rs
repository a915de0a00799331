//! Declarations that cannot work.

use framewright_compiler::graph::{
    Access, Camera, CompileError, Compiler, Declarations, Estimates, Extent, Handover, ImageDesc, ImageKind, Layout,
    MAX_CAMERAS, Memory, PassKind, PassProblem, Queue, Requirements, Resource, ResourceId, ResourceProblem, Scope,
    Shaders, Size, Stages, State, Subresources, Usage, Usages, Use,
};
use framewright_schema::Format;

use crate::support::{DEPTH, HDR, box_at, camera, compile_on_queues, frame_with_output, order};

fn error(frame: &Declarations) -> CompileError {
    Compiler::default().compile(frame, &mut Estimates).unwrap_err()
}

#[test]
fn bad_cameras_are_refused() {
    let (mut frame, _) = frame_with_output();
    frame.camera("flat", Camera::of_size([8, 0]));
    assert_eq!(error(&frame).to_string(), "camera `flat` has a side of 0 pixels");
    (2..=MAX_CAMERAS).for_each(|_| _ = frame.camera("more", camera()));
    assert_eq!(error(&frame), CompileError::TooManyCameras(MAX_CAMERAS + 1));
}

#[test]
fn bad_resources_are_refused_by_name() {
    use ResourceProblem::{Empty, ScaledWithoutCamera, TooLarge, UnalignedBuffer, UndefinedExit, WrongShape};
    let sized = |size, kind, layers| Resource::image(ImageDesc { size, kind, layers, ..HDR });
    let flat = |size| sized(size, ImageKind::D2, 1);
    let cases = [
        (Resource::buffer(0), Empty),
        (flat(Size::Fixed([4, 0, 1])), Empty),
        (flat(Size::Scaled(0.0)), Empty),
        (flat(Size::Scaled(f32::NAN)), Empty),
        (Resource::image(ImageDesc { mips: 0, ..HDR }), Empty),
        (Resource::buffer(u64::MAX - 3), TooLarge),
        (flat(Size::Fixed([u32::MAX, 1, 1])), TooLarge),
        (flat(Size::Scaled(f32::INFINITY)), TooLarge),
        (flat(Size::Scaled(2000.0)), TooLarge),
        (sized(Size::Fixed([65_536; 3]), ImageKind::D3, 1), TooLarge),
        (sized(Size::Scaled(1.0), ImageKind::D2, 2049), TooLarge),
        (Resource::image(HDR).frame_wide(), ScaledWithoutCamera),
        (flat(Size::Fixed([4, 4, 2])), WrongShape),
        (sized(Size::Fixed([4, 4, 4]), ImageKind::D3, 2), WrongShape),
        (sized(Size::Fixed([4, 4, 1]), ImageKind::Cube, 5), WrongShape),
        (sized(Size::Fixed([4, 8, 1]), ImageKind::Cube, 6), WrongShape),
        (Resource::buffer(6), UnalignedBuffer),
        (Resource::image(HDR).imported(State::UNDEFINED, State::UNDEFINED), UndefinedExit),
    ];
    for (resource, problem) in cases {
        let (mut frame, _) = frame_with_output();
        frame.camera("map", Camera::of_size([8, 8]));
        let id = frame.resource("bad", resource);
        assert_eq!(error(&frame), CompileError::Resource { resource: id, name: "bad".into(), problem }, "{resource:?}");
    }
}

#[test]
fn a_hosts_state_needs_a_stage_for_each_access() {
    let (sound, copy_stage) = (State::resting(Layout::GENERAL), Stages::from_bits_retain(1 << 32));
    for (stages, access, possible) in [
        (Stages::DRAW_INDIRECT, Access::SHADER_READ, false),
        (Stages::FRAGMENT_SHADER, Access::SHADER_READ | Access::COLOR_ATTACHMENT_WRITE, false),
        (Stages::ALL_COMMANDS, Access::HOST_READ, false),
        (Stages::ALL_COMMANDS, Access::TRANSFER_WRITE, true),
        (Stages::DRAW_INDIRECT, Access::MEMORY_READ, true),
        (copy_stage, Access::TRANSFER_WRITE, true),
    ] {
        let state = State { stages, access, ..sound };
        for place in 0..4 {
            let [entry, exit, give, take] = std::array::from_fn(|index| if index == place { state } else { sound });
            let (mut frame, _) = frame_with_output();
            let resource = frame.resource("lent", Resource::image(HDR).imported(entry, exit));
            frame.cut("host", &[Handover { resource, give: Some(give), take }]);
            let refusal = Compiler::default().compile(&frame, &mut Estimates).err().map(|error| error.to_string());
            let expected = (!possible).then_some(true);
            assert_eq!(refusal.map(|text| text.contains("none of that state's stages")), expected, "{state:?} {place}");
        }
    }
}

#[test]
fn a_resource_that_the_driver_refuses_is_named() {
    struct Refusing;
    impl Memory for Refusing {
        fn identity(&self) -> u64 {
            1
        }

        fn requirements(&mut self, _: &Extent, _: Usages) -> Result<Requirements, String> {
            Err("the format cannot be drawn to".into())
        }
    }
    let (mut frame, _) = frame_with_output();
    let image = frame.resource("odd", Resource::image(HDR));
    frame.graphics("draw").uses(Use::color(image)).keep();
    let error = Compiler::default().compile(&frame, &mut Refusing).unwrap_err();
    assert_eq!(error.to_string(), "resource `odd` cannot be made: the format cannot be drawn to");
}

/// The problem of the one pass that `declare` adds.
fn problem(frame: &Declarations, declare: impl FnOnce(&mut Declarations)) -> PassProblem {
    let mut frame = frame.clone();
    declare(&mut frame);
    match error(&frame) {
        CompileError::Pass { pass, name, problem } if name == "bad" && pass.index() + 1 == frame.passes().len() => {
            problem
        }
        other => panic!("{other}"),
    }
}

#[test]
fn bad_uses_are_refused_by_name() {
    use PassKind::{Compute, Graphics, Transfer};
    use PassProblem::*;
    let (mut frame, output) = frame_with_output();
    let depth = frame.resource("depth", Resource::image(DEPTH));
    let other_depth = frame.resource("other depth", Resource::image(DEPTH));
    let half =
        frame.resource("half", Resource::image(ImageDesc { mips: 2, ..ImageDesc::scaled(Format::R8Unorm, 0.5) }));
    let layered = frame.resource("layered", Resource::image(ImageDesc { layers: 9, ..HDR }));
    let buffer = frame.resource("buffer", Resource::buffer(64));
    frame.graphics("good").uses(Use::color(output));

    let color = Use::color(output);
    let ranged = |used: Use, mips, layers| Use { range: Subresources { mips, layers, ..used.range }, ..used };
    let nine: Vec<_> = (0..9).map(|layer| Use::color(layered).layer(layer)).collect();
    let cases: &[(PassKind, &[Use], PassProblem)] = &[
        (Graphics, &[Use::color(ResourceId(99))], UnknownResource),
        (Compute, &[color], WrongKind(Usage::Color)),
        (Compute, &[Use::new(buffer, Usage::Vertex)], WrongKind(Usage::Vertex)),
        (Compute, &[Use::sampled(half).by(Shaders::VERTEX)], WrongKind(Usage::Sampled)),
        (Transfer, &[Use::sampled(half)], WrongKind(Usage::Sampled)),
        (Graphics, &[color, Use::new(buffer, Usage::TransferWrite)], WrongKind(Usage::TransferWrite)),
        (Compute, &[Use::new(output, Usage::Host)], WrongKind(Usage::Host)),
        (Graphics, &[Use::color(depth)], WrongResource(Usage::Color)),
        (Graphics, &[Use::new(output, Usage::DepthWrite)], WrongResource(Usage::DepthWrite)),
        (Compute, &[Use::sampled(buffer)], WrongResource(Usage::Sampled)),
        (Compute, &[Use::new(half, Usage::Uniform)], WrongResource(Usage::Uniform)),
        (Graphics, &[color.layer(1)], BadRange),
        (Compute, &[ranged(Use::sampled(half), 0, 1)], BadRange),
        (Compute, &[ranged(Use::sampled(half), 1, 0)], BadRange),
        (Graphics, &[ranged(Use::color(half), 2, 1)], BadRange),
        (Compute, &[Use::sampled(half).overwrite()], BadContents),
        (Compute, &[Use::new(half, Usage::StorageWrite).clear()], BadContents),
        (Graphics, &nine, AttachmentCount),
        (Graphics, &[Use::new(depth, Usage::DepthRead), Use::new(other_depth, Usage::DepthWrite)], AttachmentCount),
        (Graphics, &[color, Use::color(half)], AttachmentSizes),
        (Graphics, &[color, color], WritesTwice),
        (Graphics, &[color, Use::new(output, Usage::StorageWrite)], WritesTwice),
    ];
    for &(kind, uses, expected) in cases {
        let found =
            problem(&frame, |frame| _ = uses.iter().fold(frame.pass("bad", kind), |pass, &used| pass.uses(used)));
        assert_eq!(found, expected, "{uses:?}");
    }
}

/// These are refused on a device with one queue too, so that a frame which works there works anywhere.
#[test]
fn a_queue_that_cannot_run_a_pass_is_refused_by_name() {
    use PassKind::{Compute, Cut, Graphics, Transfer};
    let (mut frame, output) = frame_with_output();
    let depth = frame.resource("depth", Resource::image(DEPTH));
    let cases: [(PassKind, &[Use], &[Queue]); 4] = [
        (Graphics, &[Use::color(output)], &[Queue::Compute, Queue::Transfer]),
        (Cut, &[], &[Queue::Compute, Queue::Transfer]),
        (Compute, &[Use::sampled(output)], &[Queue::Transfer]),
        (Transfer, &[Use::new(depth, Usage::TransferRead)], &[Queue::Compute, Queue::Transfer]),
    ];
    for (kind, uses, queues) in cases {
        for &queue in queues {
            let declare = |frame: &mut Declarations| {
                uses.iter().fold(frame.pass("bad", kind), |pass, &used| pass.uses(used)).queue(queue);
            };
            assert_eq!(problem(&frame, declare), PassProblem::WrongQueue(queue), "{kind:?}");
        }
    }
    for kind in [Compute, Transfer, Cut] {
        assert_eq!(problem(&frame, |frame| _ = frame.pass("bad", kind).secondary()), PassProblem::BadSecondary);
    }
    frame.compute("blur").queue(Queue::Transfer);
    assert!(error(&frame).to_string().starts_with("pass `blur` cannot run on the transfer queue, which takes only"));
}

#[test]
fn a_withdrawn_pass_is_not_refused_for_how_it_would_have_run() {
    let (mut frame, output) = frame_with_output();
    let forest = frame.graphics("forest").uses(Use::color(output)).secondary().id();
    let upload = frame.transfer("upload").queue(Queue::Transfer).id();
    [forest, upload].into_iter().for_each(|pass| frame.fail(pass));
    assert!(order(&frame, &compile_on_queues(&frame)).is_empty());
}

#[test]
fn bad_scopes_bounds_and_handovers_are_refused() {
    let (mut frame, output) = frame_with_output();
    let transient = frame.resource("transient", Resource::image(HDR));
    let (color, bounds) = (Use::color(output), box_at(0.0, -5.0));
    let once = problem(&frame, |frame| _ = frame.graphics("bad").uses(color).scope(Scope::Before));
    assert_eq!(once, PassProblem::PerCameraResource);

    let storage = Use::new(transient, Usage::StorageWrite);
    let bounded = [
        problem(&frame, |frame| _ = frame.graphics("bad").uses(color.overwrite()).bounds(bounds)),
        problem(&frame, |frame| _ = frame.graphics("bad").uses(color).uses(storage).bounds(bounds)),
        problem(&frame, |frame| _ = frame.compute("bad").bounds(bounds)),
    ];
    assert_eq!(bounded, [PassProblem::BadBounds; 3]);

    let (general, undefined) = (State::resting(Layout::GENERAL), State::UNDEFINED);
    for (resource, give, take) in
        [(transient, general, general), (output, undefined, general), (output, general, undefined)]
    {
        let handover = Handover { resource, give: Some(give), take };
        assert_eq!(problem(&frame, |frame| _ = frame.cut("bad", &[handover])), PassProblem::BadHandover);
    }
}
