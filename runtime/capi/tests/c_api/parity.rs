//! C can do all that Rust can. `counterparts.txt` says where C has each public member of the Rust types.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
}

/// So that `DepthRead` meets `DEPTH_READ`.
fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

/// Functions, constants, structs and each `Struct.field`.
fn names_in_c() -> BTreeSet<String> {
    let (header, mut names, mut inside) = (crate::header::both(), BTreeSet::new(), "");
    for line in header.lines().filter(|line| !line.trim_start().starts_with("//")) {
        let words: Vec<_> = line.split([' ', '*']).map(first_word).collect();
        inside = line.strip_prefix("typedef struct ").map_or(inside, first_word);
        let field = format!("{inside}.{}", words.last().unwrap());
        names.extend(words.into_iter().chain(line.starts_with("  ").then_some(&*field)).map(plain));
    }
    names
}

fn sources(path: PathBuf) -> String {
    match fs::read_dir(&path) {
        Ok(entries) => entries.map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(&path).unwrap(),
    }
}

/// The public fields or the variants of a type, and those of its public functions whose first line holds `wanted`.
fn members(source: &str, name: &str, wanted: Option<&str>) -> BTreeSet<String> {
    let (mut found, mut inside) = (BTreeSet::new(), "");
    for line in source.lines() {
        if !line.starts_with(' ') && !line.is_empty() {
            let kinds = ["pub struct ", "pub enum ", "impl ", "impl<'a> "];
            let is_its = |kind: &&str| line.strip_prefix(kind).map(first_word) == Some(name) && !line.contains(" for ");
            inside = kinds.into_iter().find(is_its).unwrap_or_default();
        }
        let member = match inside {
            "" => None,
            "pub struct " => line.strip_prefix("    pub "),
            "pub enum " => line.strip_prefix("    ").filter(|rest| rest.starts_with(char::is_uppercase)),
            _ => {
                let is_wanted = wanted.is_some_and(|wanted| line.contains(wanted) || line.ends_with('('));
                line.split_once("fn ").filter(|_| is_wanted && line.starts_with("    pub ")).map(|(_, rest)| rest)
            }
        };
        found.extend(member.map(|member| first_word(member).to_owned()));
    }
    found
}

#[test]
fn each_public_member_has_a_counterpart_in_c_or_a_reason_to_have_none() {
    let (in_c, root) = (names_in_c(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    let mut faults = Vec::new();
    for section in include_str!("counterparts.txt").split("\n\n").skip(1) {
        let mut lines = section.lines();
        let head: Vec<_> = lines.next().unwrap().split(' ').collect();
        let [path, name, which, prefixes @ ..] = head.as_slice() else { panic!("bad heading: {head:?}") };
        let wanted = [("all", "fn"), ("changes", "&mut self")].into_iter().find(|(word, _)| word == which);
        let mut left = members(&sources(root.join(path)), name, wanted.map(|(_, text)| text));
        assert!(!left.is_empty(), "{path} has no `{name}`");
        for line in lines {
            let (listed, counterparts) = line.split_once(" = ").or(line.split_once(": ").map(|it| (it.0, ""))).unwrap();
            let gone = listed.split_whitespace().filter(|member| !left.remove(*member));
            faults.extend(gone.map(|member| format!("Rust has no `{name}::{member}`")));
            let missing = counterparts.split_whitespace().filter(|name| !in_c.contains(&plain(name)));
            faults.extend(missing.map(|name| format!("C has no `{name}`")));
        }
        left.retain(|member| !prefixes.iter().any(|prefix| in_c.contains(&plain(&format!("{prefix}{member}")))));
        faults.extend(left.iter().map(|member| format!("`{name}::{member}` has no counterpart in C")));
    }
    assert!(faults.is_empty(), "bind these, or mend counterparts.txt:\n{}", faults.join("\n"));
}
