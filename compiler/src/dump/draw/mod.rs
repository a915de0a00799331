//! A dump as a picture: DOT, SVG, and the HTML viewer.

mod dependencies;
mod dot;
mod html;
mod layout;
mod svg;
