//! Framewright's built-in host: a deferred PBR renderer for scene files and glTF.
