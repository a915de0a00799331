//! Keyframed changes to nodes.

use std::sync::Arc;

use glam::{Quat, Vec3};
use gltf::json::{
    self,
    animation::{Interpolation, Property},
};

use super::{
    Node, Result, Stance,
    accessor::{Accessors, unit_rotation},
    source::{each, valid},
};

pub struct Animation {
    pub name: Option<String>,
    channels: Vec<Channel>,
    duration: f32,
}

struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Arc<Vec<f32>>,
    /// `width` numbers for each key; a cubic spline has them three times: in-tangent, value and out-tangent.
    values: Arc<Vec<f32>>,
    width: usize,
}

impl Animation {
    pub fn read(accessors: &Accessors<'_>, nodes: &[Node], animation: &json::Animation) -> Result<Self> {
        let channels = each("channel", &animation.channels, |channel| {
            let sampler = animation.samplers.get(channel.sampler.value());
            let sampler = sampler.ok_or_else(|| format!("sampler {} does not exist", channel.sampler))?;
            Channel::read(accessors, nodes, &channel.target, sampler)
        })?;
        let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        Ok(Self { name: animation.name.clone(), channels, duration })
    }

    /// Moves `stances` to where they are `time` seconds in, looping at the end.
    pub fn apply(&self, time: f64, stances: &mut [Stance]) {
        let time = if self.duration > 0.0 { time.rem_euclid(self.duration.into()) as f32 } else { 0.0 };
        let mut value = Vec::new();
        for channel in &self.channels {
            channel.sample(time, &mut value);
            let stance = &mut stances[channel.node];
            match channel.property {
                Property::Translation => stance.translation = Vec3::from_slice(&value),
                Property::Rotation => stance.rotation = unit_rotation(&value),
                Property::Scale => stance.scale = Vec3::from_slice(&value),
                Property::MorphTargetWeights => stance.weights.copy_from_slice(&value),
            }
        }
    }
}

impl Channel {
    fn read(
        accessors: &Accessors<'_>,
        nodes: &[Node],
        target: &json::animation::Target,
        sampler: &json::animation::Sampler,
    ) -> Result<Self> {
        let node = accessors.source.index("node", target.node)?;
        let property = valid("path", target.path)?;
        let interpolation = valid("interpolation", sampler.interpolation)?;
        let (width, components) = match property {
            Property::Translation | Property::Scale => (3, 3),
            Property::Rotation => (4, 4),
            Property::MorphTargetWeights => (nodes[node].rest.weights.len(), 1),
        };
        let (times, values) = (accessors.shared(sampler.input, 1)?, accessors.shared(sampler.output, components)?);
        // They are shared, but each channel reads through its times.
        accessors.source.budget.reserve::<f32>(times.len() as u64)?;
        if times.is_empty() || !times.is_sorted() {
            return Err("it needs at least one key, and times that do not go back".into());
        }
        let needed = times.len() * width * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if values.len() != needed {
            return Err(format!("its {} keys need {needed} numbers, but it has {}", times.len(), values.len()).into());
        }
        Ok(Self { node, property, interpolation, times: times.clone(), values: values.clone(), width })
    }

    fn sample(&self, time: f32, result: &mut Vec<f32>) {
        let passed = self.times.partition_point(|&key| key <= time);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        let row = |index: usize| &self.values[index * self.width..][..self.width];
        result.clear();
        match self.interpolation {
            Interpolation::Step => result.extend(row(from)),
            Interpolation::Linear if self.property == Property::Rotation => {
                let [from, to]: [Quat; 2] = [from, to].map(|key| unit_rotation(row(key)));
                result.extend(from.slerp(to, t).to_array());
            }
            Interpolation::Linear => result.extend(row(from).iter().zip(row(to)).map(|(a, b)| a + (b - a) * t)),
            Interpolation::CubicSpline => {
                let (start, leaving, arriving, end) =
                    (row(3 * from + 1), row(3 * from + 2), row(3 * to), row(3 * to + 1));
                let eased = t * t * (3.0 - 2.0 * t);
                let bend = span * t * (1.0 - t);
                result.extend((0..self.width).map(|i| {
                    start[i] + (end[i] - start[i]) * eased + bend * (leaving[i] * (1.0 - t) - arriving[i] * t)
                }));
            }
        }
    }
}
