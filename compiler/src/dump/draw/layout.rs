//! A layered layout from top to bottom, in the manner of Sugiyama, whose cost is near linear in the graph.

use std::collections::BTreeSet;

use super::dependencies::{Dependencies, Edge};

pub(super) const NODE_WIDTH: f64 = 208.0;
pub(super) const NODE_HEIGHT: f64 = 58.0;
const LAYER_PITCH: f64 = NODE_HEIGHT + 30.0;
/// The room that an edge takes on its way through a layer, and that a node keeps free on each side.
const GAP: f64 = 7.0;
/// More nodes than this spill into the next layer, so that a wide frame still reads from top to bottom.
const LAYER_ROOM: usize = 5;
/// A longer edge goes down the margin, since making room for it in each layer would cost quadratic time.
const LONGEST_WOVEN: usize = 16;
const MARGIN_LANES: usize = 6;
const SWEEPS: usize = 16;
/// How much more a pass that ran counts than an edge or a skipped pass, so that the frame's spine stays straight.
const SPINE_WEIGHT: f64 = 24.0;
/// A pull towards the middle, without which a long chain drifts sideways.
const GRAVITY: f64 = 0.12;

pub(super) struct Layout {
    /// The middle of each node's top edge.
    pub nodes: Vec<[f64; 2]>,
    /// For each edge, the x, top and bottom of each upright stretch between its ends.
    pub routes: Vec<Vec<[f64; 3]>>,
    pub size: [f64; 2],
}

/// A place in a layer: a node, or the edges of one node on their way through.
#[derive(Default)]
struct Slot {
    width: f64,
    weight: f64,
    x: f64,
    /// The slots that it joins in the layers above and below.
    links: [Vec<usize>; 2],
}

impl Layout {
    pub fn new(graph: &Dependencies) -> Self {
        let layer_of = assign_layers(graph);
        let mut layers = vec![Vec::new(); layer_of.iter().max().map_or(0, |last| last + 1)];
        let slot = |width, ran| Slot { width, weight: if ran { SPINE_WEIGHT } else { 1.0 }, ..Slot::default() };
        let mut slots: Vec<_> = graph.nodes.iter().map(|node| slot(NODE_WIDTH + 2.0 * GAP, node.ran())).collect();
        layer_of.iter().enumerate().for_each(|(node, &layer)| layers[layer].push(node));

        let crossed = |edge: &Edge| Some(layer_of[edge.to] - layer_of[edge.from] - 1).filter(|&it| it <= LONGEST_WOVEN);
        let mut trunks = vec![Vec::new(); layer_of.len()];
        for (edge, count) in graph.edges.iter().filter_map(|edge| Some((edge, crossed(edge)?))) {
            let trunk = &mut trunks[edge.from];
            while trunk.len() < count {
                layers[layer_of[edge.from] + trunk.len() + 1].push(slots.len());
                slots.push(slot(GAP, false));
                let (above, new) = (trunk.last().copied().unwrap_or(edge.from), slots.len() - 1);
                link(&mut slots, above, new);
                trunk.push(new);
            }
            link(&mut slots, trunk[..count].last().copied().unwrap_or(edge.from), edge.to);
        }

        let packed = layers.iter().map(|layer| layer.iter().map(|&slot| slots[slot].width).sum::<f64>());
        let room = packed.fold(0.0, f64::max) + NODE_WIDTH / 2.0;
        for sweep in 0..=SWEEPS {
            // The early sweeps look one way and reorder. The later ones look both ways and only straighten.
            let (upwards, reorders) = (sweep % 2 == 1, sweep <= SWEEPS / 2);
            let sides = if reorders { usize::from(upwards)..usize::from(upwards) + 1 } else { 0..2 };
            for index in 0..layers.len() {
                let index = if upwards { layers.len() - 1 - index } else { index };
                settle(&mut layers[index], &mut slots, sides.clone(), reorders, room);
            }
        }

        let left = slots.iter().map(|slot| slot.x - slot.width / 2.0).reduce(f64::min).unwrap_or(0.0);
        let right = slots.iter().map(|slot| slot.x + slot.width / 2.0 - left).fold(NODE_WIDTH, f64::max);
        let top = |layer: usize| layer as f64 * LAYER_PITCH;
        let route = |edge: &Edge| {
            let (first, last) = (layer_of[edge.from] + 1, layer_of[edge.to] - 1);
            let Some(count) = crossed(edge) else {
                let lane = right + GAP * (edge.from % MARGIN_LANES + 1) as f64;
                return vec![[lane, top(first), top(last) + NODE_HEIGHT]];
            };
            let trunk = (first..).zip(&trunks[edge.from][..count]);
            trunk.map(|(layer, &slot)| [slots[slot].x - left, top(layer), top(layer) + NODE_HEIGHT]).collect()
        };
        let routes: Vec<Vec<_>> = graph.edges.iter().map(route).collect();
        let width = routes.iter().flatten().map(|stretch| stretch[0]).fold(right, f64::max);
        Self {
            nodes: layer_of.iter().zip(&slots).map(|(&layer, slot)| [slot.x - left, top(layer)]).collect(),
            routes,
            size: [width, top(layers.len().saturating_sub(1)) + NODE_HEIGHT],
        }
    }
}

fn link(slots: &mut [Slot], above: usize, below: usize) {
    slots[below].links[0].push(above);
    slots[above].links[1].push(below);
}

/// Puts each node as high as its inputs allow, and then lets it sink towards its first reader.
fn assign_layers(graph: &Dependencies) -> Vec<usize> {
    let count = graph.nodes.len();
    let mut readers = vec![Vec::new(); count];
    graph.edges.iter().for_each(|edge| readers[edge.from].push(edge.to));
    let (mut layer_of, mut filled) = (vec![0; count], vec![0; count]);
    let mut open: BTreeSet<usize> = (0..count).collect();
    for node in 0..count {
        let layer = open.range(layer_of[node]..).next().copied().unwrap_or(node);
        layer_of[node] = layer;
        filled[layer] += 1;
        if filled[layer] == LAYER_ROOM {
            open.remove(&layer);
        }
        readers[node].iter().for_each(|&reader| layer_of[reader] = layer_of[reader].max(layer + 1));
    }
    for node in (0..count).rev() {
        let Some(limit) = readers[node].iter().map(|&reader| layer_of[reader]).min() else { continue };
        if let Some(&lower) = open.range(layer_of[node] + 1..limit).next_back() {
            open.insert(layer_of[node]);
            filled[layer_of[node]] -= 1;
            layer_of[node] = lower;
            filled[lower] += 1;
            if filled[lower] == LAYER_ROOM {
                open.remove(&lower);
            }
        }
    }
    layer_of
}

/// Moves each slot of a layer as near to the middle of its neighbours on `sides` as the others, and the `room`
/// across the page, allow.
fn settle(layer: &mut [usize], slots: &mut [Slot], sides: std::ops::Range<usize>, reorders: bool, room: f64) {
    for &slot in &*layer {
        let neighbours = slots[slot].links[sides.clone()].iter().flatten();
        let pulls = neighbours.map(|&other| (slots[other].x * slots[other].weight, slots[other].weight));
        if let Some((sum, weight)) = pulls.reduce(|a, b| (a.0 + b.0, a.1 + b.1)) {
            slots[slot].x = sum / weight * (1.0 - GRAVITY * slots[slot].weight / SPINE_WEIGHT);
        }
    }
    if reorders {
        layer.sort_by(|&a, &b| slots[a].x.total_cmp(&slots[b].x));
    }
    // With the room that each slot takes set aside, this is isotonic regression: pool the neighbours that collide.
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    let mut taken = 0.0;
    for &slot in &*layer {
        let Slot { width, weight, x, .. } = slots[slot];
        let mut pool = ((x - taken - width / 2.0) * weight, weight, 1);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 > pool.0 / pool.1) {
            pool = (pool.0 + last.0, pool.1 + last.1, pool.2 + last.2);
        }
        pools.push(pool);
        taken += width;
    }
    let on_page = |start: f64| start.min(room / 2.0 - taken).max(-room / 2.0);
    let starts = pools.iter().flat_map(|&(sum, weight, count)| std::iter::repeat_n(on_page(sum / weight), count));
    let mut taken = 0.0;
    for (&slot, start) in layer.iter().zip(starts) {
        slots[slot].x = start + taken + slots[slot].width / 2.0;
        taken += slots[slot].width;
    }
}
