//! A driver's own figures for one shader.

use std::collections::BTreeMap;

use serde_json::Number;

/// Words by which drivers name the registers, scratch memory and occupancy of a shader.
const MAIN_WORDS: [&str; 8] = ["gpr", "register", "scratch", "local memory", "per simd", "waves", "warps", "occupancy"];
/// Words that mark a detail of those.
const DETAIL_WORDS: [&str; 3] = ["spill", "sched", "private"];

/// The driver's figures for a fragment or compute shader, by the driver's names.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Statistics(pub BTreeMap<String, Number>);

impl Statistics {
    /// Keeps whole numbers whole.
    pub fn new(figures: &[(String, f64)]) -> Self {
        let number =
            |value: f64| if value.fract() == 0.0 { Some((value as i64).into()) } else { Number::from_f64(value) };
        Self(figures.iter().filter_map(|(name, value)| Some((name.clone(), number(*value)?))).collect())
    }

    /// The figure with this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    /// Registers, scratch memory and occupancy, as in `VGPRs: 40`. With names that it does not know, it gives them all.
    pub fn summary(&self) -> String {
        let is_main = |name: &str| {
            let has = |words: &[&str]| words.iter().any(|word| name.to_lowercase().contains(word));
            has(&MAIN_WORDS) && !has(&DETAIL_WORDS)
        };
        let knows_names = self.0.keys().any(|name| is_main(name));
        let shown = self.0.iter().filter(|(name, _)| !knows_names || is_main(name));
        shown.map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join(", ")
    }
}
