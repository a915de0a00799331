//! Takes the early-outs from a shader whose uniforms are known to lead past them.

use rspirv::{
    dr::{Function, Operand},
    spirv::{Op, Word},
};

use super::edit::{Editor, id};

/// Gives each branch that leads straight to a discard a constant condition. The driver then drops both.
pub fn settle_branches(editor: &mut Editor) {
    let boolean = editor.boolean();
    let [no, yes] = [Op::ConstantFalse, Op::ConstantTrue].map(|op| editor.declare(op, Some(boolean), Vec::new()));
    for function in &mut editor.module.functions {
        let discarding = discarding_blocks(function);
        let endings = function.blocks.iter_mut().filter_map(|block| block.instructions.last_mut());
        for branch in endings.filter(|ending| ending.class.opcode == Op::BranchConditional) {
            let discards = |target| id(branch, target).is_some_and(|label| discarding.contains(&label));
            if let Some((_, condition)) = [(1, no), (2, yes)].into_iter().find(|&(target, _)| discards(target)) {
                branch.operands[0] = Operand::IdRef(condition);
            }
        }
    }
}

fn discarding_blocks(function: &Function) -> Vec<Word> {
    let blocks =
        function.blocks.iter().filter(|block| block.instructions.last().is_some_and(|it| it.class.opcode == Op::Kill));
    blocks.filter_map(|block| block.label_id()).collect()
}
