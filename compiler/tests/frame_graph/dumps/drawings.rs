//! DOT and SVG.

use framewright_compiler::{
    check::RandomFrame,
    dump::Dump,
    graph::{Options, Resource, Use},
};

use super::{deferred, dump_of, hostile, long_chain, measured};
use crate::support::{HDR, for_seeds, frame_with_output, random};

/// The numbers in the first `attribute` of an element.
fn numbers(element: &str, attribute: &str) -> Vec<i64> {
    let value = element.split(&format!(" {attribute}=\"")).nth(1).unwrap().split('"').next().unwrap();
    value.split(|each: char| !each.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// No two nodes overlap, all are on the page, and each edge leads downwards.
fn assert_laid_out(svg: &str) {
    let [width, height] = ["width", "height"].map(|side| numbers(svg, side)[0]);
    for camera in svg.split("class=\"heading\"").skip(1) {
        let nodes = camera.split("<g class=\"node").skip(1);
        let nodes: Vec<_> = nodes.map(|node| (numbers(node, "data-item")[0], numbers(node, "transform"))).collect();
        for (index, (_, a)) in nodes.iter().enumerate() {
            assert!(a[0] + 208 <= width && a[1] + 58 <= height);
            assert!(nodes[..index].iter().all(|(_, b)| (a[0] - b[0]).abs() >= 208 || (a[1] - b[1]).abs() >= 58));
        }
        for edge in camera.split("<path").skip(1) {
            let top = |end| numbers(edge, end)[0];
            let [from, to] =
                ["data-from", "data-to"].map(top).map(|id| nodes.iter().find(|node| node.0 == id).unwrap().1[1]);
            assert!(from < to);
        }
    }
}

#[test]
fn random_frames_are_laid_out_cleanly() {
    for_seeds(20, |seed| {
        let (RandomFrame { frame, memory }, compiled) = random(seed, Options::default());
        assert_laid_out(&Dump::new(&frame, &compiled, &memory, |_, _, _| {}).to_svg());
    });
}

#[test]
fn long_and_wide_frames_stay_narrow_and_grow_linearly() {
    let wide = |count: usize| {
        let (mut frame, output) = frame_with_output();
        let images: Vec<_> =
            (0..count).map(|index| frame.resource(&format!("{index}"), Resource::image(HDR))).collect();
        images.iter().for_each(|&image| _ = frame.graphics("tile").uses(Use::color(image)));
        images
            .iter()
            .fold(frame.graphics("gather"), |pass, &image| pass.uses(Use::sampled(image)))
            .uses(Use::color(output));
        frame
    };
    for (frame, widest) in [(long_chain as fn(usize) -> _, 450), (wide, 2000)] {
        let [small, large] = [200, 400].map(|count| dump_of(&frame(count)).to_svg());
        assert_laid_out(&small);
        assert!(large.len() < small.len() * 22 / 10, "{} against {}", large.len(), small.len());
        assert!(numbers(&large, "width")[0] < widest, "{:?}", numbers(&large, "width"));
    }
}

#[test]
fn dot_has_a_cluster_a_camera_and_one_node_for_a_run_of_decals() {
    let dot = measured(&deferred()).to_dot();
    assert_eq!(dot.matches("subgraph cluster_").count(), 3);
    assert!(dot.contains(r#"n4 [label="decal ×3\n1.36 ms · 2 of 3 ran · Decals\n→ shaded""#), "{dot}");
    assert!(dot.contains(r#"n1 -> n3 [label="depth\nnormal"];"#));
    assert!(dot.contains(r#"n1 -> n2 [label="normal", style=dashed];"#));
    assert_eq!(dot.matches(r#"[label="shadow"];"#).count(), 2, "each camera reads the one shadow map");
}

#[test]
fn names_stay_text() {
    let dump = hostile();
    let (dot, svg, html) = (dump.to_dot(), dump.to_svg(), dump.to_html());
    assert!(dot.contains(r#"onerror=\"window.broken=1\"><!-- &amp;amp; \\N\"]; {script} �� 日本"#));
    assert!(svg.contains("&lt;/script&gt;&lt;/title&gt;&lt;img"));
    for markup in [&svg, &html] {
        assert!(!markup.contains("<img") && !markup.contains("<!--") && !markup.contains(['\u{1b}', '\0']));
    }
    assert_eq!(html.matches("</script>").count(), 2);
}
