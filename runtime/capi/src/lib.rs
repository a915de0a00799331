//! Framewright's C interface.
