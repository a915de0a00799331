//! The suite's results as an SVG dot plot. They span orders of magnitude, so its axis is logarithmic.

use super::Results;

const COLORS: [&str; 2] = ["#1f6fb2", "#c8570c"];
const LEFT: f64 = 250.0;
const PLOT: f64 = 460.0;
const COLUMN: f64 = 70.0;
const TOP: f64 = 84.0;
const ROW: f64 = 22.0;
/// In milliseconds. A coarse clock can read zero, which has no logarithm.
const LEAST: f64 = 1e-4;

fn text(x: f64, y: f64, anchor: &str, color: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{color}">{words}</text>"#)
}

pub fn draw(results: &Results) -> String {
    let power = |time: f64| time.max(LEAST).log10();
    let powers = || results.cases.iter().flat_map(|case| case.milliseconds.as_flattened()).map(|&time| power(time));
    let lowest = powers().fold(f64::INFINITY, f64::min).floor();
    let highest = powers().fold(lowest + 1.0, f64::max).ceil();
    let x = |power: f64| LEFT + PLOT * (power - lowest) / (highest - lowest);
    let column = |size: usize| LEFT + PLOT + COLUMN * (size + 1) as f64;
    let (width, bottom) = (column(1) + 16.0, TOP + ROW * results.cases.len() as f64);
    let height = bottom + 32.0;

    let title =
        format!("Device time of one pass in milliseconds: the median and middle half of {} rounds", results.rounds);
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">"#
        ),
        format!(r#"<rect width="{width}" height="{height}" fill="white"/>"#),
        text(16.0, 26.0, "start", "black", &title),
        text(16.0, 46.0, "start", "dimgray", &results.device),
    ];
    for row in (0..results.cases.len()).step_by(2) {
        let y = TOP + ROW * row as f64;
        parts.push(format!(r#"<rect y="{y}" width="{width}" height="{ROW}" fill="whitesmoke"/>"#));
    }
    for power in lowest as i32..=highest as i32 {
        let (x, decimals) = (x(power.into()), (-power).max(0) as usize);
        parts.push(format!(r#"<path d="M{x:.1} {TOP}V{bottom}" stroke="lightgray"/>"#));
        parts.push(text(x, bottom + 18.0, "middle", "dimgray", &format!("{:.decimals$}", 10f64.powi(power))));
    }
    parts.extend((0..).zip(results.sizes).map(|(size, name)| text(column(size), TOP - 8.0, "end", COLORS[size], name)));
    for (row, case) in results.cases.iter().enumerate() {
        let middle = TOP + ROW * (row as f64 + 0.5);
        parts.push(text(LEFT - 12.0, middle + 4.5, "end", "black", &case.name));
        for (size, quartiles) in case.milliseconds.iter().enumerate() {
            let ([low, median, high], color) = (quartiles.map(|time| x(power(time))), COLORS[size]);
            let y = middle + 6.0 * size as f64 - 3.0;
            parts.push(format!(r#"<path d="M{low:.1} {y}H{high:.1}" stroke="{color}" stroke-width="2"/>"#));
            parts.push(format!(r#"<circle cx="{median:.1}" cy="{y}" r="4" fill="{color}"/>"#));
            let decimals = (2.0 - power(quartiles[1]).floor()).clamp(0.0, 4.0) as usize;
            parts.push(text(column(size), middle + 4.5, "end", color, &format!("{:.decimals$}", quartiles[1])));
        }
    }
    parts.join("\n") + "\n</svg>"
}
