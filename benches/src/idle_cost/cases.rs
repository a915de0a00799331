//! One effect, written and declared in every way that changes what it costs.

use framewright::{
    Renderer,
    graph::Status,
    pass::Pass,
    schema::{Blend, Channel, Phase},
};

use crate::Result;

const PROPERTIES: &str = "strength: { type: float }
side: { type: float }
used: { type: int }";

/// The slots of the arrays that show where occupancy falls and scratch memory begins.
const ARRAY_SIZES: [u8; 9] = [4, 8, 12, 16, 20, 24, 32, 48, 64];

/// Where the loop finds its slots: a statement ahead of it, and the array that it indexes.
type Slots = (&'static str, &'static str);

const UNIFORM: Slots = ("", "material.slots");
/// The compiler reads the uniform in its place.
const COPY: Slots = ("var slots = material.slots;", "slots");
/// The write changes no value, but the compiler has to keep the array.
const ARRAY: Slots = ("var slots = material.slots; slots[0] = material.slots[0];", "slots");
/// This write adds zero, but gives each pixel an array of its own, where a GPU can share the one above across a wave.
const OWN_ARRAY: Slots = ("var slots = material.slots; slots[u32(in.position.x)] += in.position.z;", "slots");

/// The count is a uniform, since a driver would unroll a constant one and never index the array at run time.
const COUNTED: &str = "i < material.used";
/// The compiler cannot prove that this loop ends, so naga bounds it.
const UNCOUNTED: &str = "i != material.used";

const PROVABLE: &str = "let strength = material.strength;";
/// Drivers unroll this loop, but the idle proof does not know its result, so the pass runs even when it is turned off.
const UNPROVABLE: &str = "var strength = 1.0; for (var n = 0; n < 1; n++) { strength = material.strength; }";

pub struct Case {
    pub name: String,
    /// The effect if there is one, between two dots. The first dot takes the target's clear and is not charged. The
    /// second is, so that a frame with no effect has something to measure.
    pub passes: Vec<Pass>,
    /// What must become of the effect.
    pub status: Option<Status>,
    /// The share of the screen that it changes, and how many slots it reads. Cases alike in these must draw one picture.
    pub picture: (f32, u8),
    /// Whether it is one of the [`ARRAY_SIZES`], which the chart leaves out.
    pub is_sized: bool,
}

/// One way to write the effect.
#[derive(Clone, Copy)]
struct Style {
    opening: &'static str,
    slots: Slots,
    condition: &'static str,
    /// How many slots there are, and how many of them it reads.
    count: u8,
    used: u8,
}

const PLAIN: Style = Style { opening: PROVABLE, slots: UNIFORM, condition: COUNTED, count: 8, used: 8 };
const FORCED: Style = Style { opening: UNPROVABLE, ..PLAIN };

/// The effect, still to be given its share of the screen.
fn effect(renderer: &mut Renderer, name: &str, style: Style) -> Result<Pass> {
    let Style { opening, slots: (prepare, slots), condition, count, used } = style;
    let holes = [("OPENING", opening), ("PREPARE", prepare), ("SLOTS", slots), ("CONDITION", condition)];
    let wgsl = holes.iter().fold(include_str!("effect.wgsl").to_owned(), |wgsl, (hole, code)| wgsl.replace(hole, code));
    let (assets, name) = (&mut renderer.runtime.assets, name.replace([' ', ','], "_"));
    assets.project.insert(&format!("{name}.shader/shader.wgsl"), wgsl);
    let properties = format!("{PROPERTIES}\nslots: {{ type: vec4, count: {count} }}");
    assets.project.insert(&format!("{name}.shader/properties.yaml"), properties);
    let slots: Vec<_> = (0..count).map(|slot| [0.15 + 0.1 * f32::from(slot), 0.5, 0.7, 0.1]).collect();
    let pass = Pass::fragment(Phase::AfterOpaque, assets.load_shader(&name)?);
    Ok(pass.output(Channel::Shaded, Blend::Premultiplied).property("slots", slots).property("used", i32::from(used)))
}

/// The effect on a share of the screen, around its middle. A share of 0 turns it off.
fn on(effect: &Pass, share: f32) -> Pass {
    effect.clone().property("strength", share.ceil()).property("side", share.sqrt())
}

/// The camera sees from −1 to 1 on each axis.
fn bounded(effect: &Pass, share: f32, x: f32) -> Pass {
    let reach = share.sqrt();
    on(effect, share).bounds([x - reach, -reach, -2.0], [x + reach, reach, -1.0])
}

pub fn all(renderer: &mut Renderer) -> Result<Vec<Case>> {
    let (plain, forced) = (&effect(renderer, "plain", PLAIN)?, &effect(renderer, "forced", FORCED)?);
    let dot = || bounded(plain, 1e-4, 0.0);
    let case = |name: &str, effect: Option<(Pass, Status)>, share| {
        let (effect, status) = effect.unzip();
        let passes = [dot()].into_iter().chain(effect).chain([dot()]).collect();
        Case { name: name.into(), passes, status, picture: (share, PLAIN.used), is_sized: false }
    };
    let mut cases = vec![
        case("no pass", None, 0.0),
        case("idle, skipped by the proof", Some((on(plain, 0.0), Status::Idle)), 0.0),
        case("offscreen", Some((bounded(plain, 0.01, 5.0), Status::Offscreen)), 0.0),
        case("uniform early-out that still runs", Some((on(forced, 0.0), Status::Ran)), 0.0),
        case("per-pixel early-out, 1% active", Some((on(plain, 0.01), Status::Ran)), 0.01),
    ];
    for percent in [1u8, 10, 100] {
        let share = f32::from(percent) / 100.0;
        cases.push(case(&format!("bounds on {percent}%"), Some((bounded(plain, share, 0.0), Status::Ran)), share));
    }
    let ways =
        [("local array", ARRAY), ("local copy", COPY), ("uniform", UNIFORM)].into_iter().flat_map(|(name, slots)| {
            [
                (format!("{name}, uncounted loop"), Style { slots, condition: UNCOUNTED, ..FORCED }),
                (name.into(), Style { slots, ..FORCED }),
            ]
        });
    // Each reads four slots, so only the size of its array differs.
    let sized = |name: &str, slots, count| (format!("{name} of {count}"), Style { slots, count, used: 4, ..FORCED });
    let sizes = [sized("uniform", UNIFORM, 64)]
        .into_iter()
        .chain(ARRAY_SIZES.map(|count| sized("local array", OWN_ARRAY, count)));
    for (name, style) in ways.chain(sizes) {
        let effect = effect(renderer, &name, style)?;
        for (state, share) in [("idle", 0.0), ("active", 1.0)] {
            let case = case(&format!("{name}: {state}"), Some((on(&effect, share), Status::Ran)), share);
            cases.push(Case { picture: (share, style.used), is_sized: style.used != PLAIN.used, ..case });
        }
    }
    Ok(cases)
}
