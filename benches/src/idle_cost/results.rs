//! What the suite has measured, as it is saved.

use framewright::dump::Statistics;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Results {
    pub device: String,
    pub rounds: u32,
    pub sizes: [&'static str; 2],
    pub cases: Vec<Measured>,
}

#[derive(Serialize)]
pub(super) struct Measured {
    pub name: String,
    /// For each size: the lower quartile, the median and the upper quartile.
    pub milliseconds: Vec<[f64; 3]>,
    /// The driver's figures for the effect's shader, if it gives any.
    pub statistics: Option<Statistics>,
    #[serde(skip)]
    pub is_sized: bool,
}

impl Measured {
    pub fn figures(&self) -> String {
        self.statistics.as_ref().map(Statistics::summary).unwrap_or_default()
    }
}
