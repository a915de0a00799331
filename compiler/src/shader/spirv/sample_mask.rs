//! Makes `@builtin(sample_mask)` the array of words that Vulkan wants. naga writes it as one word.

use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, Op, StorageClass},
};

use super::edit::{Editor, id, refs};

pub fn make_array(editor: &mut Editor) -> Option<()> {
    let mut globals = editor.module.types_global_values.iter().filter_map(|global| global.result_id);
    let scalar = globals.find(|&global| editor.is_built_in(global, BuiltIn::SampleMask))?;
    let word = editor.unsigned();
    editor.pointee(scalar).filter(|&pointee| pointee == (StorageClass::Output, word))?;
    let one = editor.constant(word, 1);
    let (list, instruction) = editor.define(Op::TypeArray, None, refs(&[word, one]));
    editor.module.types_global_values.push(instruction);
    let array = editor.variable(StorageClass::Output, list, None);
    editor.rewrite(|editor, store| {
        id(store, 0).filter(|&to| store.class.opcode == Op::Store && to == scalar)?;
        store.operands = refs(&[array, editor.emit(Op::CompositeConstruct, list, &[id(store, 1)?])]);
        Some(())
    });
    let module = &mut *editor.module;
    module.types_global_values.retain(|global| global.result_id != Some(scalar));
    module.entry_points.iter_mut().for_each(|entry| entry.operands.retain(|it| *it != Operand::IdRef(scalar)));
    let decorations = module.annotations.iter_mut().filter(|annotation| id(annotation, 0) == Some(scalar));
    decorations.for_each(|annotation| annotation.operands[0] = Operand::IdRef(array));
    Some(())
}
