//! One effect, written and declared in every way that changes what it costs.

use framewright::{
    Renderer,
    assets::ShaderId,
    graph::Status,
    pass::Pass,
    schema::{Blend, Channel, Phase},
};

use crate::Result;

const PROPERTIES: &str = "strength: { type: float }
side: { type: float }
used: { type: int, default: 8 }
slots: { type: vec4, count: 8 }";

/// Where the loop finds its slots: a statement ahead of it, and the array that it indexes.
type Slots = (&'static str, &'static str);

const UNIFORM: Slots = ("", "material.slots");
/// The compiler reads the uniform in its place.
const COPY: Slots = ("var slots = material.slots;", "slots");
/// The write changes no value, but the compiler has to keep the array.
const ARRAY: Slots = ("var slots = material.slots; slots[0] = material.slots[0];", "slots");

/// The count is a uniform, since a driver would unroll a constant one and never index the array at run time.
const COUNTED: &str = "i < material.used";
/// The compiler cannot prove that this loop ends, so naga bounds it.
const UNCOUNTED: &str = "i != material.used";

/// Drivers delete this loop, but the idle proof stops at it, so the pass runs even when it is turned off.
const UNPROVABLE: &str = "for (var n = 0; n < 0; n++) {}";

pub struct Case {
    pub name: String,
    /// The effect if there is one, between two dots. The first dot takes the target's clear and is not charged. The
    /// second is, so that a frame with no effect has something to measure.
    pub passes: Vec<Pass>,
    /// What must become of the effect.
    pub status: Option<Status>,
    /// The share of the screen that it changes. Cases with the same share must draw the same picture.
    pub share: f32,
}

fn shader(
    renderer: &mut Renderer,
    name: &str,
    opening: &str,
    (prepare, slots): Slots,
    condition: &str,
) -> Result<ShaderId> {
    let wgsl = include_str!("effect.wgsl")
        .replace("OPENING", opening)
        .replace("PREPARE", prepare)
        .replace("SLOTS", slots)
        .replace("CONDITION", condition);
    let (assets, name) = (&mut renderer.runtime.assets, name.replace([' ', ','], "_"));
    assets.project.insert(&format!("{name}.shader/shader.wgsl"), wgsl);
    assets.project.insert(&format!("{name}.shader/properties.yaml"), PROPERTIES);
    Ok(assets.load_shader(&name)?)
}

/// The effect on a share of the screen, around its middle. A share of 0 turns it off.
fn effect(shader: ShaderId, share: f32) -> Pass {
    let slots: Vec<_> = (0..8u8).map(|slot| [0.15 + 0.1 * f32::from(slot), 0.5, 0.7, 0.1]).collect();
    let pass = Pass::fragment(Phase::AfterOpaque, shader).output(Channel::Shaded, Blend::Premultiplied);
    pass.property("strength", share.ceil()).property("side", share.sqrt()).property("slots", slots)
}

/// The camera sees from −1 to 1 on each axis.
fn bounded(shader: ShaderId, share: f32, x: f32) -> Pass {
    let reach = share.sqrt();
    effect(shader, share).bounds([x - reach, -reach, -2.0], [x + reach, reach, -1.0])
}

pub fn all(renderer: &mut Renderer) -> Result<Vec<Case>> {
    let plain = shader(renderer, "plain", "", UNIFORM, COUNTED)?;
    let forced = shader(renderer, "forced", UNPROVABLE, UNIFORM, COUNTED)?;
    let dot = || bounded(plain, 1e-4, 0.0);
    let case = |name: &str, effect: Option<(Pass, Status)>, share| {
        let (effect, status) = effect.unzip();
        Case { name: name.into(), passes: [dot()].into_iter().chain(effect).chain([dot()]).collect(), status, share }
    };
    let mut cases = vec![
        case("no pass", None, 0.0),
        case("idle, skipped by the proof", Some((effect(plain, 0.0), Status::Idle)), 0.0),
        case("offscreen", Some((bounded(plain, 0.01, 5.0), Status::Offscreen)), 0.0),
        case("uniform early-out that still runs", Some((effect(forced, 0.0), Status::Ran)), 0.0),
        case("per-pixel early-out, 1% active", Some((effect(plain, 0.01), Status::Ran)), 0.01),
    ];
    for percent in [1u8, 10, 100] {
        let share = f32::from(percent) / 100.0;
        cases.push(case(&format!("bounds on {percent}%"), Some((bounded(plain, share, 0.0), Status::Ran)), share));
    }
    for (name, slots, condition) in [
        ("local array, uncounted loop", ARRAY, UNCOUNTED),
        ("local array", ARRAY, COUNTED),
        ("local copy, uncounted loop", COPY, UNCOUNTED),
        ("local copy", COPY, COUNTED),
        ("uniform, uncounted loop", UNIFORM, UNCOUNTED),
        ("uniform", UNIFORM, COUNTED),
    ] {
        let shader = shader(renderer, name, UNPROVABLE, slots, condition)?;
        for (state, share) in [("idle", 0.0), ("active", 1.0)] {
            cases.push(case(&format!("{name}: {state}"), Some((effect(shader, share), Status::Ran)), share));
        }
    }
    Ok(cases)
}
