//! The table of worst cases, and its JSON.

use std::path::Path;

use framewright_vulkan::graph::Plan;

use crate::{Result, timing::Times};

/// The most that each figure should be. Figures that are not here are only reported.
const TARGETS: &[(&str, f64)] = &[
    ("vs_ash", 1.1),
    ("vs_vulkano", 0.8),
    ("vs_wgpu", 0.3),
    ("recompile_vs_vulkano", 0.2),
    ("enqueue_vs_table", 2.0),
    ("luau_vs_ash", 4.0),
    ("luau_chain_vs_ash", 1.8),
    ("kept_vs_ash", 1.5),
    ("kept_idle_vs_ash", 0.5),
    ("idle_vs_ash", 0.3),
    ("bounded_vs_fullscreen", 0.03),
    ("fused_vs_one_shader", 1.15),
    ("region_vs_fullscreen", 0.15),
    ("growth", 12.0),
    ("memory_vs_peak_live", 1.05),
    ("two_threads", 0.65),
    ("record_two_threads", 0.6),
    ("allocations", 0.0),
];

struct Figure {
    key: String,
    value: f64,
    case: String,
}

#[derive(Default)]
pub struct Report {
    worst: Vec<Figure>,
    silent: bool,
}

impl Report {
    /// For a run whose times mean nothing.
    pub fn silent() -> Self {
        Self { silent: true, ..Self::default() }
    }

    /// Prints one case of a figure with how it came about, and keeps the highest.
    pub fn add(&mut self, key: &str, case: &str, value: f64, detail: &str) {
        if !self.silent {
            println!("{key:<22} {case:<24} {value:>8.3}   {detail}");
        }
        let figure = Figure { key: key.into(), value, case: case.into() };
        match self.worst.iter_mut().find(|known| known.key == key) {
            Some(known) if known.value < value => *known = figure,
            Some(_) => {}
            None => self.worst.push(figure),
        }
    }

    /// Adds the median of a ratio, and shows its middle half.
    pub fn add_ratio(&mut self, key: &str, case: &str, [low, median, high]: [f64; 3], detail: &str) {
        self.add(key, case, median, &format!("({low:.3}–{high:.3})   {detail}"));
    }

    /// Adds the ratio of two times, each of which is for this many passes.
    pub fn compare(&mut self, key: &str, case: &str, passes: usize, ours: &Times, (name, theirs): (&str, &Times)) {
        let detail = format!("{} a pass; {name} {}", ours.each(passes), theirs.each(passes));
        self.add_ratio(key, case, ours.over(theirs), &detail);
    }

    pub fn add_memory(&mut self, case: &str, plan: &Plan) {
        let (heaps, peak, unaliased) = (plan.heap_bytes(), plan.peak_live_bytes(), plan.unaliased_bytes());
        let detail = format!("{heaps} bytes of heaps; {peak} live at once; {unaliased} unaliased");
        self.add("memory_vs_peak_live", case, heaps.max(1) as f64 / peak.max(1) as f64, &detail);
    }

    pub fn finish(&self, output: &Path) -> Result<()> {
        if self.worst.is_empty() {
            return Ok(());
        }
        println!("\n{:<22} {:<24} {:>8} {:>8}", "Figure", "Worst case", "Value", "At most");
        for Figure { key, value, case } in &self.worst {
            let target = TARGETS.iter().find(|(name, _)| name == key);
            let verdict =
                target.map(|(_, most)| format!("{most:>8}   {}", if value <= most { "met" } else { "MISSED" }));
            println!("{key:<22} {case:<24} {value:>8.3} {}", verdict.unwrap_or_default());
        }
        let json: serde_json::Map<_, _> = self.worst.iter().map(|it| (it.key.clone(), it.value.into())).collect();
        save(output, &serde_json::to_string_pretty(&json)?)
    }
}

/// Writes a file, making its folder if need be.
pub fn save(path: &Path, text: &str) -> Result<()> {
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    written.and(std::fs::write(path, format!("{text}\n"))).map_err(|error| format!("{}: {error}", path.display()))?;
    println!("Wrote {}", path.display());
    Ok(())
}
