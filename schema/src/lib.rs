//! Framewright's vocabulary: channels, phases, formats, asset files, key routing and diagnostics.
