//! Any image's values as colours for a screen.

use std::sync::LazyLock;

use framewright::{Pixels, schema::Format};

/// What NaN is drawn as.
const MAGENTA: [u8; 3] = [255, 0, 255];
/// Enough that no two neighbours are more than one sRGB level apart.
const STEPS: usize = 4096;

/// A linear value from 0 to 1 as an sRGB byte.
pub fn to_srgb(linear: f32) -> u8 {
    let encoded = if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}

/// A way to show values that need not be colours.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Look {
    /// The exposure: each stop doubles the values.
    pub stops: f32,
    /// The one component to show, in grey. An image with only one is always grey.
    pub component: Option<usize>,
}

impl Look {
    /// The same, at the exposure that makes the largest finite value white.
    pub fn fitted(self, pixels: &Pixels, format: Format) -> Self {
        let values = pixels.rgba.iter().flat_map(|&texel| self.shown(texel, format));
        let largest = values.filter(|value| value.is_finite()).fold(0.0, |most, value| value.abs().max(most));
        Self { stops: if largest.is_normal() { -largest.log2() } else { 0.0 }, ..self }
    }

    /// Row after row in sRGB. A negative value shows as its size, and NaN as magenta.
    pub fn colors(self, pixels: &Pixels, format: Format) -> impl Iterator<Item = [u8; 3]> {
        static LEVELS: LazyLock<[u8; STEPS + 1]> =
            LazyLock::new(|| std::array::from_fn(|step| to_srgb(step as f32 / STEPS as f32)));
        let (levels, gain) = (&*LEVELS, self.stops.exp2() * STEPS as f32);
        pixels.rgba.iter().map(move |&texel| {
            let rgb = self.shown(texel, format);
            let level = |value: f32| levels[((value.abs() * gain + 0.5) as usize).min(STEPS)];
            if rgb.iter().any(|value| value.is_nan()) { MAGENTA } else { rgb.map(level) }
        })
    }

    fn shown(self, texel: [f32; 4], format: Format) -> [f32; 3] {
        match self.component.or((format.components() == 1).then_some(0)) {
            Some(component) => [texel.get(component).copied().unwrap_or(0.0); 3],
            None => [texel[0], texel[1], texel[2]],
        }
    }
}
