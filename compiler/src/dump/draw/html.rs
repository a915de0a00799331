//! The viewer: one page that holds its own style, script and data.

use super::svg;
use crate::dump::{Dump, Input};

const SCRIPT: &str = concat!(
    include_str!("viewer/frame.js"),
    include_str!("viewer/elements.js"),
    include_str!("viewer/details.js"),
    include_str!("viewer/grid.js"),
    include_str!("viewer/queues.js"),
    include_str!("viewer/views.js"),
    include_str!("viewer/app.js"),
);

impl Dump {
    /// An interactive page that works offline.
    pub fn to_html(&self) -> String {
        let shown = Self { declarations: Input::default(), ..self.clone() };
        // `<` can only be inside a JSON string, where its escape means the same and cannot close the element.
        let data = serde_json::to_string(&shown).unwrap_or_default().replace('<', "\\u003c");
        let graphs = svg::drawings(self).map(|(_, drawing)| format!("<template>{}</template>\n", drawing.element()));
        format!(
            include_str!("viewer/page.html"),
            graph_style = svg::STYLE,
            style = concat!(include_str!("viewer/page.css"), include_str!("viewer/views.css")),
            graphs = graphs.collect::<String>(),
            data = data,
            script = SCRIPT,
        )
    }
}
