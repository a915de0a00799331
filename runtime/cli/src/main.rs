//! Renders, checks, profiles and draws Framewright projects from the command line.
fn main() {}
