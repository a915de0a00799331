//! The dependency graph as SVG, alone or inside the viewer.

use super::{
    dependencies::{Dependencies, Edge, Node},
    layout::{Layout, NODE_HEIGHT, NODE_WIDTH},
};
use crate::dump::{Dump, Section, reasons::printable};

pub(super) const STYLE: &str = include_str!("graph.css");
const MARGIN: f64 = 24.0;
const HEADING: f64 = 32.0;

impl Dump {
    /// The dependency graphs of the cameras, side by side, each with the passes that run once a frame.
    pub fn to_svg(&self) -> String {
        let (mut body, mut width, mut height) = (String::new(), 0.0, 0.0_f64);
        for (section, drawing) in drawings(self) {
            let size = section.size.map_or_else(String::new, |[width, height]| format!(" · {width}×{height}"));
            let heading = format!("{}{size}", escaped(&shortened(&section.name, 16)));
            body += &format!(
                "<g transform=\"translate({width:.0} {HEADING})\">\n<text class=\"heading\" x=\"{MARGIN}\">{heading}</text>\n{}</g>\n",
                drawing.body
            );
            (width, height) = (width + drawing.size[0], height.max(HEADING + drawing.size[1]));
        }
        let body = format!("<style>\n{STYLE}</style>\n<rect class=\"paper\" width=\"100%\" height=\"100%\"/>\n{body}");
        Drawing { body, size: [width, height] }.element()
    }
}

pub(super) struct Drawing {
    body: String,
    size: [f64; 2],
}

/// One for each camera, or one of `once` alone if there is no camera.
pub(super) fn drawings(dump: &Dump) -> impl Iterator<Item = (&Section, Drawing)> {
    let cameras = dump.cameras.iter().map(|camera| (camera, vec![&dump.once, camera]));
    let alone = dump.cameras.is_empty().then(|| (&dump.once, vec![&dump.once]));
    cameras.chain(alone).map(|(section, shown)| (section, Drawing::new(&Dependencies::new(dump, &shown))))
}

impl Drawing {
    fn new(graph: &Dependencies) -> Self {
        let layout = Layout::new(graph);
        let mut body = format!("<g transform=\"translate({MARGIN} {MARGIN})\">\n");
        body.extend(graph.edges.iter().zip(&layout.routes).map(|(each, route)| edge(graph, &layout, each, route)));
        body.extend(graph.nodes.iter().zip(&layout.nodes).map(|(each, &top)| node(each, top)));
        Self { body: body + "</g>\n", size: layout.size.map(|side| side + 2.0 * MARGIN) }
    }

    pub fn element(&self) -> String {
        let Self { body, size: [width, height] } = self;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"graph\" width=\"{width:.0}\" height=\"{height:.0}\" \
             viewBox=\"0 0 {width:.0} {height:.0}\">\n{body}</svg>\n"
        )
    }
}

fn edge(graph: &Dependencies, layout: &Layout, edge: &Edge, route: &[[f64; 3]]) -> String {
    let ([mut x, top], [end_x, end_y]) = (layout.nodes[edge.from], layout.nodes[edge.to]);
    let mut y = top + NODE_HEIGHT;
    let mut path = format!("M{x:.0} {y:.0}");
    for &[next_x, top, bottom] in route.iter().chain([&[end_x, end_y - 6.0, end_y]]) {
        let middle = (y + top) / 2.0;
        path += &format!("C{x:.0} {middle:.0} {next_x:.0} {middle:.0} {next_x:.0} {top:.0}V{bottom:.0}");
        (x, y) = (next_x, bottom);
    }
    let [from, to] = [edge.from, edge.to].map(|node| &graph.nodes[node]);
    format!(
        "<path class=\"edge{}\" data-from=\"{}\" data-to=\"{}\" d=\"{path}m-4-6 4 5 4-5\"><title>{}</title></path>\n",
        if to.ran() { "" } else { " skipped" },
        item(from),
        item(to),
        escaped(&edge.resources.join(", ")),
    )
}

/// What a click on it selects in the viewer.
fn item(node: &Node) -> String {
    format!("{}:{}", if node.passes.len() > 1 { "run" } else { "pass" }, node.passes[0].id)
}

/// A tag on the top edge of a node.
fn copies(node: &Node) -> Option<String> {
    let text = node.copies_text()?;
    let width = 14 + 6 * text.len();
    Some(format!(
        "<g class=\"copies\" data-item=\"step:{}\" transform=\"translate({} -9)\">\
         <rect width=\"{width}\" height=\"16\" rx=\"8\"/><text x=\"{}\" y=\"12\">{text}</text></g>",
        node.copies[0],
        NODE_WIDTH as usize - 10 - width,
        width / 2,
    ))
}

fn node(node: &Node, [middle, top]: [f64; 2]) -> String {
    let (pass, lines) = (node.pass(), node.lines());
    let kind = match pass.kind.as_str() {
        kind @ ("fragment" | "geometry" | "compute") => kind,
        _ => "native",
    };
    let tip = lines.iter().chain([&pass.why]).filter(|line| !line.is_empty()).map(|line| escaped(line));
    let [name, facts, outcome] =
        [0, 1, 2].map(|line| escaped(&shortened(&lines[line], if line == 0 { 21 } else { 28 })));
    format!(
        "<g class=\"node {kind}{}\" data-item=\"{}\" transform=\"translate({:.0} {top:.0})\"><title>{}</title>\
         <rect class=\"box\" width=\"{NODE_WIDTH}\" height=\"{NODE_HEIGHT}\" rx=\"8\"/>\
         <rect class=\"mark\" x=\"7\" y=\"9\" width=\"3\" height=\"40\" rx=\"1.5\"/>\
         <text class=\"name\" x=\"17\" y=\"19\">{name}</text><text x=\"17\" y=\"34\">{facts}</text>\
         <text x=\"17\" y=\"48\">{outcome}</text>{}</g>\n",
        match (node.failed(), node.ran()) {
            (true, _) => " failed",
            (false, true) => "",
            (false, false) => " skipped",
        },
        item(node),
        middle - NODE_WIDTH / 2.0,
        tip.collect::<Vec<_>>().join("\n"),
        copies(node).unwrap_or_default(),
    )
}

/// SVG cannot cut text short by itself. East Asian scripts and emoji take two columns.
fn shortened(text: &str, columns: usize) -> String {
    let mut used = 0;
    let cut = text.char_indices().find(|&(_, each)| {
        used += if each >= '\u{2e80}' { 2 } else { 1 };
        used > columns
    });
    cut.map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// For the content of an element. No name is ever put in an attribute.
fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
