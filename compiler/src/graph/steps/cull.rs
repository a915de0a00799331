//! Walks the frame backwards from its outputs, to find the nodes and the writes that matter.

use super::{Structure, tasks::Work};
use crate::graph::{Contents, Fate, NodeId, Plan, Usage};

pub(super) fn cull(structure: &Structure, plan: &mut Plan, work: &Work, sequence: &[NodeId], needed: &mut Vec<bool>) {
    if structure.setting.options.reference {
        sequence.iter().for_each(|node| plan.nodes[node.index()].fate = Fate::Live);
        return;
    }
    needed.clear();
    needed.resize(work.subresources, false);
    for &id in &work.imports {
        let physical = &plan.physicals[id.index()];
        let is_output = structure.is_output(physical);
        work.all_cells(id, &physical.extent).for_each(|cell| needed[cell.index] = is_output);
    }

    for node in sequence.iter().rev() {
        let node = &mut plan.nodes[node.index()];
        let bindings = &mut plan.bindings[node.bindings.range()];
        let mut live = structure.batches[node.batch as usize].keep;
        for binding in bindings.iter_mut().filter(|binding| binding.usage.writes() || binding.usage == Usage::Input) {
            binding.needed = work.cells(binding).any(|cell| needed[cell.index]);
            live |= binding.needed && binding.usage.writes();
        }
        if !live {
            node.fate = Fate::Unused;
            continue;
        }
        node.fate = Fate::Live;
        // Reads come second, since a pass can read what it overwrites.
        for reads in [false, true] {
            for binding in bindings.iter().filter(|binding| (binding.contents == Contents::Keep) == reads) {
                work.cells(binding).for_each(|cell| needed[cell.index] = reads);
            }
        }
    }
}
