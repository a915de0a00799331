//! Sums up which texels a fragment or compute shader touches, and whether it is light enough to fuse.

use std::collections::BTreeMap;

use rspirv::{
    dr::{Block, Instruction},
    spirv::{BuiltIn, Op, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    edit::{Editor, id},
    pin,
    places::{Access, Known, Places},
};
use crate::shader::Footprint;

/// A search for a way around a store gives up after so many blocks.
const MOST_BLOCKS: usize = 4096;

/// For a module whose loads have no clamps yet.
pub fn find(editor: &Editor) -> Footprint {
    let (places, mut footprint) = (Places::new(editor, false), Footprint::default());
    let mut stored = 0;
    for instruction in editor.module.functions.iter().flat_map(|function| function.all_inst_iter()) {
        let op = instruction.class.opname;
        let derives = op.ends_with("ImplicitLod") || op.starts_with("DPd") || op.starts_with("Fwidth");
        let accesses = places.accesses(editor, instruction);
        footprint.derives |= derives && accesses.iter().all(|&(_, access)| access != Access::AtUv);
        footprint.cooperates |= op.starts_with("Group");
        footprint.cooperates |= id(instruction, 0).is_some_and(|it| editor.is_built_in(it, BuiltIn::NumWorkgroups));
        for (binding, access) in accesses {
            // `assemble` refuses a shader with more bindings than this.
            let bit = 1_u32.unbounded_shl(binding);
            *match access {
                Access::AtPixel => &mut footprint.at_pixel,
                Access::AtUv => &mut footprint.at_uv,
                Access::Measures => &mut footprint.measured,
                Access::Elsewhere => &mut footprint.elsewhere,
            } |= bit;
            footprint.derived_at_uv |= if derives && access == Access::AtUv { bit } else { 0 };
            stored |= if instruction.class.opcode == Op::ImageWrite { bit } else { 0 };
        }
    }
    for binding in (0..u32::BITS).filter(|binding| stored >> binding & 1 != 0) {
        if let Some(guards) = always_stores(editor, &places, binding) {
            (footprint.filled, footprint.guards) = (footprint.filled | 1 << binding, footprint.guards | guards);
        }
    }
    footprint.is_light = pin::is_cheap(editor);
    footprint
}

/// Whether no path through the entry point gets round a store to its own pixel, if that pixel lies inside each image
/// that it is compared with. It gives the bindings of those images.
fn always_stores(editor: &Editor, places: &Places, binding: u32) -> Option<u32> {
    let entry = id(editor.module.entry_points.first()?, 1);
    let entry = editor.module.functions.iter().find(|function| function.def_id() == entry)?;
    let blocks: FxHashMap<Word, &Block> = entry.blocks.iter().filter_map(|it| Some((it.label_id()?, it))).collect();
    let stores = |it: &Instruction| {
        it.class.opcode == Op::ImageWrite && places.accesses(editor, it) == [(binding, Access::AtPixel)]
    };
    let (mut guards, mut seen) = (0, FxHashSet::default());
    let mut paths = vec![(entry.blocks.first()?.label_id()?, Truths::new())];
    while let Some((label, mut truths)) = paths.pop() {
        let instructions = &blocks.get(&label)?.instructions;
        if instructions.iter().any(stores) || !seen.insert((label, truths.clone())) {
            continue;
        }
        instructions.iter().for_each(|instruction| evaluate(editor, places, instruction, &mut truths, &mut guards));
        let last = instructions.last().filter(|_| seen.len() < MOST_BLOCKS)?;
        let next = match (last.class.opcode, id(last, 0).and_then(|condition| truths.get(&condition))) {
            (Op::BranchConditional, Some(&taken)) => vec![id(last, if taken { 1 } else { 2 })?],
            (Op::Branch | Op::BranchConditional | Op::Switch, _) => {
                last.operands.iter().filter_map(|it| it.id_ref_any()).filter(|it| blocks.contains_key(it)).collect()
            }
            _ => return None,
        };
        paths.extend(next.into_iter().map(|label| (label, truths.clone())));
    }
    Some(guards)
}

/// The values and variables that are known to be all true or all false on one path.
type Truths = BTreeMap<Word, bool>;

fn evaluate(editor: &Editor, places: &Places, instruction: &Instruction, truths: &mut Truths, guards: &mut u32) {
    let truth = |operand| {
        let value = id(instruction, operand)?;
        let is = |op| editor.made_by(op, value).is_some();
        truths.get(&value).copied().or((is(Op::ConstantTrue) || is(Op::ConstantFalse)).then(|| is(Op::ConstantTrue)))
    };
    let mut inside = |pixel, size| match (places.operand(instruction, pixel)?, places.operand(instruction, size)?) {
        (Known::Pixel(axes), Known::Size(binding, of)) if axes == of => {
            *guards |= 1_u32.unbounded_shl(binding);
            Some(true)
        }
        _ => None,
    };
    let either = |settles: bool| match (truth(0), truth(1)) {
        (first, second) if [first, second].contains(&Some(settles)) => Some(settles),
        (first, second) => first.and(second),
    };
    let value = match instruction.class.opcode {
        Op::ULessThan | Op::SLessThan => inside(0, 1),
        Op::UGreaterThan | Op::SGreaterThan => inside(1, 0),
        Op::UGreaterThanEqual | Op::SGreaterThanEqual => inside(0, 1).map(|_| false),
        Op::ULessThanEqual | Op::SLessThanEqual => inside(1, 0).map(|_| false),
        Op::Any | Op::All | Op::Load => truth(0),
        Op::LogicalNot => truth(0).map(|it| !it),
        Op::LogicalOr => either(true),
        Op::LogicalAnd => either(false),
        Op::Store => truth(1),
        // Whatever else is given a variable may change it.
        _ => {
            let is_lent = matches!(instruction.class.opcode, Op::FunctionCall | Op::AccessChain);
            instruction
                .operands
                .iter()
                .filter_map(|it| it.id_ref_any())
                .filter(|_| is_lent)
                .for_each(|it| _ = truths.remove(&it));
            None
        }
    };
    let name = if instruction.class.opcode == Op::Store { id(instruction, 0) } else { instruction.result_id };
    match (name, value) {
        (Some(name), Some(value)) => _ = truths.insert(name, value),
        (Some(name), None) => _ = truths.remove(&name),
        (None, _) => {}
    }
}
