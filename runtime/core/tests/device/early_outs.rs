//! Whatever the idle proof decides about a random early-out, the device agrees.

use framewright::{
    graph::{Options, Status},
    pass::Pass,
    project::Project,
    schema::{Blend, Channel, Keyword, Phase},
};

use crate::{add_shader, bits, chaos, draw};

const PROPERTIES: &str = "a: { type: float }\nb: { type: float }\nn: { type: int }\nv: { type: vec3 }\n\
    list: { type: float, count: 4 }\nsource: { type: texture }";
/// Where CPUs and GPUs are most likely to part ways.
const NUMBERS: [f32; 14] = [0.0, 0.0, -0.0, 1.0, -1.0, 0.5, 0.1, 0.3, 0.2, 1e-40, -1e-40, 1e-30, 3e38, 0.999_999_94];
const EXITS: [&str; 11] = [
    "discard;",
    "return vec4f();",
    "return vec4f(1.0);",
    "return vec4f(0.7, 0.2, 0.9, 0.0);",
    "return vec4f(material.a);",
    "return vec4f(material.v, material.b * 0.0);",
    "return vec4f(material.a * smoothstep(0.3, 0.8, length(in.uv - material.b)));",
    "return vec4f(1.0 - material.a * sin(in.position.x * material.v.y) * pow(in.uv.y, material.b));",
    "var sum = vec4f(); for (var i = 0; i < material.n; i++) { sum += in.position; } return sum;",
    "return textureSampleLevel(source, source_sampler, in.uv, 0.0);",
    "return textureLoad(source, vec2i(in.position.xy), 0);",
];

fn number(random: &mut fastrand::Rng, depth: u32) -> String {
    const LEAVES: [&str; 10] = [
        "material.a",
        "material.a",
        "material.b",
        "material.v.y",
        "f32(material.n)",
        "material.list[material.n]",
        "length(material.v)",
        "frame.time",
        "camera.position.x",
        "in.uv.x",
    ];
    if depth == 0 || random.u32(..3) == 0 {
        return random.choice(LEAVES).unwrap().into();
    }
    let (x, y) = (number(random, depth - 1), number(random, depth - 1));
    match random.u32(..11) {
        0 => format!("({x} + {y})"),
        1 => format!("({x} - {y})"),
        2 => format!("({x} * {y})"),
        3 => format!("({x} / {y})"),
        4 => format!("max({x}, {y})"),
        5 => format!("saturate({x})"),
        6 => format!("step({x}, {y})"),
        7 => format!("mix({x}, {y}, material.b)"),
        8 => format!("floor({x} * 10.0)"),
        9 => format!("select({x}, {y}, {})", test(random, 0)),
        _ => format!("halved({x})"),
    }
}

fn test(random: &mut fastrand::Rng, depth: u32) -> String {
    match random.u32(..if depth == 0 { 1 } else { 5 }) {
        2 => format!("({} || {})", test(random, depth - 1), test(random, depth - 1)),
        3 => format!("({} && {})", test(random, depth - 1), test(random, depth - 1)),
        4 => format!("!{}", test(random, depth - 1)),
        _ => {
            let operator = random.choice(["<=", "<", "==", "!=", ">", ">="]).unwrap();
            format!("({} {operator} {})", number(random, 2), random.choice(["0.0", "0.0", "0.3", "1.0"]).unwrap())
        }
    }
}

#[test]
fn random_early_outs_equal_the_reference() {
    let mut renderer = chaos::renderer(Project::in_memory(), Options::default(), true);
    // It holds −0, a denormal and infinity.
    let ground =
        "fn fragment(in: ScreenData) -> vec4f { return vec4f(in.uv.x, -in.uv.y * 1e-20, 3e-6, in.uv.x * 1e5); }";
    let ground = add_shader(&mut renderer, "ground", ground, "");
    let ground = Pass::fragment(Phase::AfterOpaque, ground).output(Channel::Shaded, Blend::Replace);
    let (first, shaders) = (chaos::setting("FRAMEWRIGHT_SEED", 1), chaos::setting("FRAMEWRIGHT_FRAMES", 60) / 2);
    let (mut idle, mut ran) = (0, 0);
    for seed in first..first + shaders {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (condition, exit) = (test(random, 2), random.choice(EXITS).unwrap());
        let wgsl = format!(
            "fn halved(x: f32) -> f32 {{ if x < 0.0 {{ return 0.0; }} return x * 0.5; }}
            fn fragment(in: ScreenData) -> vec4f {{ if {condition} {{ {exit} }} return vec4f(0.3, 0.6, in.uv); }}"
        );
        let shader = add_shader(&mut renderer, &format!("early{seed}"), &wgsl, PROPERTIES);
        let blends = [(); 2].map(|()| *random.choice(Blend::ALL).unwrap());
        for round in 0..12 {
            let (n, blend) = (random.i32(-1..=4), blends[round % 2]);
            let mut value = || random.choice(NUMBERS).unwrap();
            let pass = Pass::fragment(Phase::AfterLighting, shader).name("tested").property("n", n);
            let pass = pass.property("a", value()).property("b", value()).property("v", [(); 3].map(|()| value()));
            let pass = pass.property("list", [(); 4].map(|()| value())).input("source", Channel::Shaded);
            let passes = [ground.clone(), pass.output(Channel::Shaded, blend)];
            let [expected, actual] = [true, false].map(|reference| {
                renderer.options.graph.reference = reference;
                draw(&mut renderer, [4, 2], round as u64 % 3, &passes)
            });
            assert_eq!(
                bits(&actual),
                bits(&expected),
                "seed {seed}: {actual:?} is not {expected:?}\n{wgsl}\n{:?}",
                passes[1]
            );
            let skipped = renderer.passes().iter().any(|pass| pass.name == "tested" && pass.status == Status::Idle);
            *if skipped { &mut idle } else { &mut ran } += 1;
        }
    }
    println!("{shaders} shaders: idle {idle} times, ran {ran} times");
    assert!(idle * 20 > ran && ran > 0, "idle {idle} times, ran {ran} times");
}
