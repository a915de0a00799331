//! Every number of a random `material` reaches the shader in its place.

use std::fmt::Write;

use framewright::{
    ChannelSource,
    pass::Pass,
    project::Project,
    schema::{Blend, Channel, Format, Keyword, Phase, PropertyType, Value},
};

use crate::{add_shader, chaos, draw};

/// A random value, with the WGSL suffix that reads each of its numbers.
fn element(ty: PropertyType, random: &mut fastrand::Rng) -> (Value, Vec<(String, f32)>) {
    let suffixes: Vec<String> = match ty.words() {
        1 => vec![String::new()],
        words @ (9 | 16) => {
            (0..words).map(|word| format!("[{}][{}]", word / words.isqrt(), word % words.isqrt())).collect()
        }
        words => (0..words).map(|word| format!("[{word}]")).collect(),
    };
    let mut number = || match ty {
        PropertyType::Bool => f32::from(random.bool()),
        PropertyType::Uint => random.u32(..1 << 24) as f32,
        PropertyType::Int => random.i32(-1 << 23..1 << 23) as f32,
        _ => random.f32() * 200.0 - 100.0,
    };
    let numbers: Vec<_> = suffixes.into_iter().map(|suffix| (suffix, number())).collect();
    let value = match (ty, numbers.as_slice()) {
        (PropertyType::Bool, [(_, only)]) => (*only != 0.0).into(),
        (_, [(_, only)]) => (*only).into(),
        _ => numbers.iter().map(|&(_, number)| number).collect::<Vec<f32>>().into(),
    };
    (value, numbers)
}

#[test]
fn random_layouts_round_trip_through_the_device() {
    let mut renderer = chaos::renderer(Project::in_memory(), Default::default(), true);
    renderer.channels[Channel::Shaded] = ChannelSource::Transient(Format::Rgba32Float);
    let first = chaos::setting("FRAMEWRIGHT_SEED", 1);
    for seed in first..first + chaos::setting("FRAMEWRIGHT_FRAMES", 60) / 4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut yaml, mut cases, mut values, mut expected) = (String::new(), String::new(), Vec::new(), Vec::new());
        for index in 0..random.usize(1..=8) {
            let ty = *random.choice(PropertyType::ALL).unwrap();
            let count = random.bool().then(|| random.usize(1..=4));
            let count_field = count.map_or(String::new(), |count| format!(", count: {count}"));
            writeln!(yaml, "p{index}: {{ type: {ty}{count_field} }}").unwrap();
            let mut elements = Vec::new();
            for position in 0..count.unwrap_or(1) {
                let (value, numbers) = element(ty, &mut random);
                elements.push(value);
                // `zero` keeps the index from being a constant.
                let subscript = count.map_or(String::new(), |_| format!("[{position}u + zero]"));
                for (suffix, number) in numbers {
                    let read = format!("f32(material.p{index}{subscript}{suffix})");
                    writeln!(cases, "out = select(out, {read}, u32(in.position.x) == {}u);", expected.len()).unwrap();
                    expected.push([number; 4]);
                }
            }
            values.push((format!("p{index}"), if count.is_some() { elements.into() } else { elements.remove(0) }));
        }
        let wgsl = format!(
            "fn fragment(in: ScreenData) -> vec4f {{ let zero = u32(in.position.y);
                var out = 0.0; {cases} return vec4f(out); }}"
        );
        let shader = add_shader(&mut renderer, &format!("layout{seed}"), &wgsl, &yaml);
        let pass = Pass::fragment(Phase::AfterOpaque, shader).output(Channel::Shaded, Blend::Replace);
        let pass = values.into_iter().fold(pass, |pass, (name, value)| pass.property(name, value));
        assert_eq!(draw(&mut renderer, [expected.len() as u32, 1], 0, &[pass]), expected, "seed {seed}:\n{yaml}");
    }
}
