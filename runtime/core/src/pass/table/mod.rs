//! Tables: the one way in which passes and targets are written down.
//!
//! A script gives a Luau table, a C host a YAML map, and a Rust host calls a builder that fills in a [`Tree`]. Each of
//! them is a [`Datum`], so one reader takes them all, with the same keys, defaults and errors.

mod copy;
mod datum;
mod field;
mod tree;

pub(crate) use copy::Allowance;
pub(crate) use datum::{Datum, Handle, HandleKind, Object};
pub(crate) use field::{Field, fields, unknown_key};
pub(crate) use tree::Tree;
