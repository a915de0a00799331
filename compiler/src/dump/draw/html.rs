//! The viewer: one page that holds its own style, script and data.

use serde::Serialize;

use super::svg;
use crate::dump::{Dump, Input, diff::compare};

const STYLE: &str = concat!(
    include_str!("viewer/page.css"),
    include_str!("viewer/panels.css"),
    include_str!("viewer/charts.css"),
    include_str!("viewer/reports.css"),
);

/// Each file may use those before it as it loads, and any of them later.
const SCRIPT: &str = concat!(
    include_str!("viewer/frame.js"),
    include_str!("viewer/elements.js"),
    include_str!("viewer/items.js"),
    include_str!("viewer/lists.js"),
    include_str!("viewer/sheets.js"),
    include_str!("viewer/failures.js"),
    include_str!("viewer/pass-details.js"),
    include_str!("viewer/details.js"),
    include_str!("viewer/summary.js"),
    include_str!("viewer/graph.js"),
    include_str!("viewer/grid.js"),
    include_str!("viewer/memory.js"),
    include_str!("viewer/screens.js"),
    include_str!("viewer/cost.js"),
    include_str!("viewer/queues.js"),
    include_str!("viewer/compare.js"),
    include_str!("viewer/sidebar.js"),
    include_str!("viewer/app.js"),
    include_str!("viewer/input.js"),
);

impl Dump {
    /// An interactive page that works offline.
    pub fn to_html(&self) -> String {
        page(self.embedded("after"))
    }

    /// The same page with both dumps in it, which opens on what has changed since `before`.
    pub fn to_html_beside(&self, before: &Self) -> String {
        let rows: Vec<_> = compare(before, self).into_iter().map(|(_, row)| row).collect();
        page(before.embedded("before") + &self.embedded("after") + &json("changes", &rows))
    }

    fn embedded(&self, side: &str) -> String {
        let graphs = svg::drawings(self)
            .map(|(_, drawing)| format!("<template data-side=\"{side}\">{}</template>\n", drawing.element()));
        graphs.collect::<String>() + &json(side, &Self { declarations: Input::default(), ..self.clone() })
    }
}

fn json(id: &str, value: &impl Serialize) -> String {
    // `<` can only be inside a JSON string, where its escape means the same and cannot close the element.
    let text = serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c");
    format!("<script id=\"{id}\" type=\"application/json\">{text}</script>\n")
}

fn page(data: String) -> String {
    format!(include_str!("viewer/page.html"), graph_style = svg::STYLE, style = STYLE, data = data, script = SCRIPT)
}
