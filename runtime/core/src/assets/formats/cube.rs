//! Colour tables in the `.cube` format, as Adobe and DaVinci Resolve write it: keywords, and then a row for each entry.

use framewright_schema::{Format, Limits, nearest};

use super::shape::Claim;
use crate::assets::{TextureData, pixels::Encoding};

const KEYWORDS: [&str; 7] =
    ["TITLE", "LUT_1D_SIZE", "LUT_3D_SIZE", "DOMAIN_MIN", "DOMAIN_MAX", "LUT_1D_INPUT_RANGE", "LUT_3D_INPUT_RANGE"];
/// The format's own limit.
const LONGEST_3D_SIDE: u32 = 256;
const TEXEL_BYTES: usize = Format::Rgba16Float.texel_bytes() as usize;

impl TextureData {
    /// Reads a `.cube` colour table. A 3D one has red along x, green along y and blue along z, and a 1D one is a single
    /// row. It gets no mips, which would blur the table.
    pub fn from_cube(bytes: &[u8], limits: &Limits) -> Result<Self, String> {
        // Only titles and comments hold more than ASCII, in whichever encoding, and nothing reads those.
        let text = String::from_utf8_lossy(bytes);
        if text.contains('\0') {
            return Err("this is not UTF-8 text; save it as UTF-8".into());
        }
        let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
        let mut table: Option<Self> = None;
        for (line, number) in lines.zip(1..) {
            read_line(line, &mut table, limits).map_err(|why| format!("line {number}: {why}"))?;
        }
        let table = table.ok_or("it has no `LUT_3D_SIZE` or `LUT_1D_SIZE`")?;
        match (table.pixels.len() / TEXEL_BYTES, entries(&table)) {
            (rows, needed) if rows < needed => {
                Err(format!("it is cut short: it has {rows} rows, and its size takes {needed}"))
            }
            _ => Ok(table),
        }
    }
}

fn entries(table: &TextureData) -> usize {
    table.size.iter().product::<u32>() as usize
}

fn read_line(line: &str, table: &mut Option<TextureData>, limits: &Limits) -> Result<(), String> {
    let words = line.split('#').next().unwrap_or_default().split_whitespace();
    let Some(first) = words.clone().next() else { return Ok(()) };
    let keyword = KEYWORDS.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(first));
    let is_unit_range = match keyword {
        Some("TITLE") => true,
        Some("DOMAIN_MIN") => numbers(words.skip(1))? == [0.0; 3],
        Some("DOMAIN_MAX") => numbers(words.skip(1))? == [1.0; 3],
        Some("LUT_1D_INPUT_RANGE" | "LUT_3D_INPUT_RANGE") => numbers(words.skip(1))? == [0.0, 1.0],
        Some(_) if table.is_some() => return Err("it has a second size; export one table, with no shaper".into()),
        Some(size) => {
            let [side] = numbers(words.skip(1))?;
            return blank(size == "LUT_3D_SIZE", side, limits).map(|blank| *table = Some(blank));
        }
        None if first.starts_with(char::is_alphabetic) && first.parse::<f64>().is_err() => {
            let hint = nearest(first, KEYWORDS)
                .map_or("start a comment with `#`".into(), |it| format!("did you mean `{it}`?"));
            return Err(format!("unknown keyword `{first:.40}`; {hint}"));
        }
        None => {
            let [red, green, blue] = numbers(words)?;
            let table = table.as_mut().ok_or("a row comes before `LUT_3D_SIZE` or `LUT_1D_SIZE`")?;
            if table.pixels.len() == entries(table) * TEXEL_BYTES {
                return Err(format!("its size takes only {} rows", entries(table)));
            }
            Encoding::Float16.encode([red, green, blue, 1.0].into_iter(), &mut table.pixels);
            true
        }
    };
    let other_range =
        || format!("`{first}` gives inputs beyond 0 to 1, which a texture cannot keep; export it for 0 to 1");
    is_unit_range.then_some(()).ok_or_else(other_range)
}

fn blank(is_3d: bool, side: f64, limits: &Limits) -> Result<TextureData, String> {
    let (most, width) = (if is_3d { LONGEST_3D_SIDE } else { limits.image_side }, side as u32);
    if !(2..=most).contains(&width) || f64::from(width) != side {
        return Err(format!("the size takes a whole number from 2 to {most}"));
    }
    let depth = is_3d.then_some(width);
    Claim { width, height: depth.unwrap_or(1), depth, layers: None, is_cube: false, mips: 1 }
        .blank(Format::Rgba16Float, limits)
}

fn numbers<'a, const N: usize>(mut words: impl Iterator<Item = &'a str>) -> Result<[f64; N], String> {
    let miscounted = || format!("expected {N} number{}", if N == 1 { "" } else { "s, with spaces between them" });
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        let word = words.next().ok_or_else(miscounted)?;
        let hint = if word.contains(',') { "; write decimals with `.`, and part numbers with spaces" } else { "" };
        let parsed = word.parse().ok().filter(|number: &f64| number.is_finite());
        *number = parsed.ok_or_else(|| format!("`{word:.40}` is not a finite number{hint}"))?;
    }
    words.next().map_or(Ok(numbers), |_| Err(miscounted()))
}
