//! The dependency graph in Graphviz's language.

use super::dependencies::Dependencies;
use crate::dump::{Dump, reasons::printable};

impl Dump {
    /// The whole frame's dependency graph as DOT, with a cluster for each camera.
    pub fn to_dot(&self) -> String {
        let sections: Vec<_> = self.sections().collect();
        let graph = Dependencies::new(self, &sections);
        let mut clusters = vec![String::new(); sections.len()];
        for (index, node) in graph.nodes.iter().enumerate() {
            let lines = node.lines().into_iter().chain(node.copies_text().map(|copies| format!("+ {copies}")));
            let label = lines.map(|line| quoted(&line)).collect::<Vec<_>>().join("\\n");
            let style = match (node.failed(), node.ran()) {
                (true, _) => ", color=red3, fontcolor=red3",
                (false, true) => "",
                (false, false) => ", style=\"rounded,dashed\", fontcolor=gray45",
            };
            let why = quoted(&node.pass().why);
            clusters[node.section] += &format!("    n{index} [label=\"{label}\", tooltip=\"{why}\"{style}];\n");
        }

        let mut dot = String::from("digraph frame {\n");
        dot += "  graph [fontname=Helvetica, color=gray70];\n";
        dot += "  node [fontname=Helvetica, fontsize=11, shape=box, style=rounded];\n";
        dot += "  edge [fontname=Helvetica, fontsize=9, color=gray45];\n";
        for (index, (section, nodes)) in sections.iter().zip(clusters).enumerate().filter(|(_, (_, it))| !it.is_empty())
        {
            dot += &format!("  subgraph cluster_{index} {{\n    label=\"{}\";\n{nodes}  }}\n", quoted(&section.name));
        }
        for edge in &graph.edges {
            let label = edge.resources.iter().map(|name| quoted(name)).collect::<Vec<_>>().join("\\n");
            let style = if graph.nodes[edge.to].ran() { "" } else { ", style=dashed" };
            dot += &format!("  n{} -> n{} [label=\"{label}\"{style}];\n", edge.from, edge.to);
        }
        dot + "}\n"
    }
}

/// Graphviz expands both backslash escapes and HTML entities in a quoted string.
fn quoted(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
