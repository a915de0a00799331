//! "Did you mean" for misspelt names.

/// Edit distance is quadratic, and nobody mistypes a name this long.
const LONGEST_COMPARED: usize = 128;

/// The candidate that `word` most plausibly misspells, ignoring letter case and underscores.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if word.len() > LONGEST_COMPARED {
        return None;
    }
    let fold = |name: &str| name.replace('_', "").to_lowercase();
    let word = fold(word);
    let allowed = word.chars().count().div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_COMPARED)
        .map(|candidate| (strsim::osa_distance(&word, &fold(candidate)), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// A message for a `word` that is none of `candidates`, with the nearest one and the whole list.
pub fn unknown_name<'a>(noun: &str, word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    if candidates.is_empty() {
        return format!("unknown {noun} `{word}`; there are none");
    }
    let choices = candidates.join(", ");
    match nearest(word, candidates) {
        Some(name) => format!("unknown {noun} `{word}`; did you mean `{name}`? The choices are: {choices}"),
        None => format!("unknown {noun} `{word}`; the choices are: {choices}"),
    }
}

pub(crate) const DECIMAL_COMMA: &str = "A decimal number takes a point, not a comma: write `0.5` for `0,5`";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_plausible_names() {
        let names = ["base_color", "roughness", "bounds"];
        assert_eq!(nearest("baseColor", names), Some("base_color"));
        assert_eq!(nearest("ruoghness", names), Some("roughness"));
        assert_eq!(nearest("bound", names), Some("bounds"));
        assert_eq!(nearest("tint", names), None);
    }
}
