//! Passes that are like the one before them are compiled by a shorter way, which must never show.

use framewright_compiler::graph::{
    Camera, ClearValue, CompileError, Compiler, Declarations, Estimates, ImageDesc, Options, PassId, PassProblem,
    Resource, ResourceId, Usage, Use,
};

use crate::support::{HDR, REFERENCE, assert_same, compile_with, frame_with_output};

/// Twelve steps of a blur, for two cameras. `unlike` gives each image a clear value of its own, which no pass uses.
fn blur(unlike: bool, change: impl Fn(usize, Resource) -> Resource) -> Declarations {
    let (mut frame, output) = frame_with_output();
    frame.camera("small", Camera::of_size([5, 3]));
    let image = |frame: &mut Declarations, step: usize| {
        let clear = ClearValue::color([if unlike { step as f32 } else { 0.0 }; 4]);
        frame.resource("step", change(step, Resource::image(ImageDesc { mips: 4, ..HDR }).cleared_to(clear)))
    };
    let images: Vec<_> = (0..13).map(|step| image(&mut frame, step)).collect();
    frame.graphics("start").uses(Use::color(images[0]).overwrite());
    for (step, pair) in images.windows(2).enumerate() {
        let uses = [Use::color(pair[1]).mip(3).overwrite(), Use::sampled(pair[0]).mip(if step == 0 { 0 } else { 3 })];
        frame.graphics("blur").keep().uses_all(uses);
        if step == 8 {
            frame.graphics("local").keep().uses(Use::input(pair[1]).mip(3));
        }
    }
    frame.graphics("end").uses(Use::color(output).overwrite()).uses(Use::sampled(images[12]).mip(3));
    frame
}

#[test]
fn alike_passes_get_the_plan_that_unlike_ones_do() {
    let changes: [fn(usize, Resource) -> Resource; 3] = [
        |_, image| image,
        |step, image| if step % 5 == 4 { Resource { shape: Resource::image(HDR).shape, ..image } } else { image },
        |_, image| {
            Resource { shape: Resource::image(ImageDesc::fixed(HDR.format, [9, 9])).shape, ..image }.frame_wide()
        },
    ];
    for change in changes {
        for has_input in [false, true] {
            let [alike, unlike] = [false, true].map(|unlike| {
                let mut frame = blur(unlike, change);
                if !has_input {
                    frame.fail(PassId(10));
                }
                compile_with(&frame, Options::default())
            });
            assert_same(&alike, &unlike);
        }
    }
    let [alike, unlike] = [false, true].map(|unlike| compile_with(&blur(unlike, changes[0]), REFERENCE).plan);
    assert_eq!((alike.bindings, alike.barriers), (unlike.bindings, unlike.barriers));
}

#[test]
fn a_mistake_in_a_pass_that_is_like_the_last_is_refused() {
    let (mut frame, _) = frame_with_output();
    let [a, b] = ["a", "b"].map(|name| frame.resource(name, Resource::image(HDR)));
    let [half, buffer] = [Resource::image(ImageDesc::scaled(HDR.format, 0.5)), Resource::buffer(16)];
    let [half, buffer] = [half, buffer].map(|resource| frame.resource("other", resource));
    for (second, expected) in [
        (a, PassProblem::WritesTwice),
        (half, PassProblem::AttachmentSizes),
        (buffer, PassProblem::WrongResource(Usage::Color)),
        (ResourceId(99), PassProblem::UnknownResource),
    ] {
        let mut frame = frame.clone();
        for second in [b, b, second] {
            frame.graphics("pair").keep().uses(Use::color(a).overwrite()).uses(Use::color(second).overwrite());
        }
        let error = Compiler::default().compile(&frame, &mut Estimates).unwrap_err();
        assert_eq!(error, CompileError::Pass { pass: PassId(2), name: "pair".into(), problem: expected });
    }
}
