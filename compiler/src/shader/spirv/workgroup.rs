//! Gives workgroup memory types with no layout.
//!
//! naga puts strides and offsets on every array and struct, and Vulkan forbids them in workgroup memory
//! (VUID-StandaloneSpirv-None-10684). A buffer may use the same type and need them, so each type gets a bare twin.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::{Op, StorageClass, Word},
};

/// The module must be SPIR-V 1.4, which has `OpCopyLogical` and still allows a layout on local variables.
pub fn remove_layouts(module: &mut Module) {
    let Some(header) = &mut module.header else { return };
    let mut new_id = || {
        header.bound += 1;
        header.bound - 1
    };
    let is_shared = |it: &Instruction| it.operands.first() == Some(&Operand::StorageClass(StorageClass::Workgroup));
    let ids = |it: &Instruction| it.operands.iter().filter_map(Operand::id_ref_any).collect::<Vec<_>>();

    // A type is declared after its parts, so one walk backwards finds all that workgroup pointers lead to.
    let (mut reached, mut twins) = (BTreeSet::new(), BTreeMap::new());
    for global in module.types_global_values.iter().rev() {
        match (global.class.opcode, global.result_id) {
            (Op::TypePointer, _) if is_shared(global) => reached.extend(ids(global)),
            (Op::TypeArray | Op::TypeStruct, Some(id)) if reached.contains(&id) => {
                reached.extend(ids(global));
                twins.insert(id, new_id());
            }
            _ => {}
        }
    }
    let bare = |mut it: Instruction| {
        it.operands.iter_mut().filter_map(Operand::id_ref_any_mut).for_each(|id| *id = *twins.get(id).unwrap_or(id));
        it
    };

    // The twin that each changed pointer type points to.
    let mut pointees: BTreeMap<Word, Word> = BTreeMap::new();
    for mut global in std::mem::take(&mut module.types_global_values) {
        let twin = |id: Option<Word>| twins.get(&id?).copied();
        if let Some(twin) = twin(global.result_id) {
            module.types_global_values.push(bare(Instruction { result_id: Some(twin), ..global.clone() }));
        } else if global.class.opcode == Op::TypePointer && is_shared(&global) {
            pointees.extend(global.result_id.zip(twin(ids(&global).pop())));
            global = bare(global);
        } else if let (Some(&twin), [_, zero]) =
            (global.result_type.and_then(|pointer| pointees.get(&pointer)), &mut global.operands[..])
        {
            let id = new_id();
            module.types_global_values.push(Instruction::new(Op::ConstantNull, Some(twin), Some(id), Vec::new()));
            *zero = Operand::IdRef(id);
        }
        module.types_global_values.push(global);
    }

    // Whole arrays and structs are converted as they are loaded and stored.
    let typed = module.types_global_values.iter().chain(module.functions.iter().flat_map(|it| it.all_inst_iter()));
    let pointers: BTreeMap<Word, Word> =
        typed.filter_map(|it| Some((it.result_id?, *pointees.get(&it.result_type?)?))).collect();
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut it in std::mem::take(&mut block.instructions) {
            let twin = it.operands.first().and_then(|pointer| pointers.get(&pointer.id_ref_any()?)).copied();
            match (it.class.opcode, twin) {
                (Op::Load, Some(_)) => {
                    let id = new_id();
                    let copy =
                        Instruction::new(Op::CopyLogical, it.result_type, it.result_id, vec![Operand::IdRef(id)]);
                    block.instructions.extend([Instruction { result_type: twin, result_id: Some(id), ..it }, copy]);
                }
                (Op::Store, Some(_)) => {
                    let id = new_id();
                    let value = std::mem::replace(&mut it.operands[1], Operand::IdRef(id));
                    block.instructions.extend([Instruction::new(Op::CopyLogical, twin, Some(id), vec![value]), it]);
                }
                _ => block.instructions.push(it),
            }
        }
    }
}
