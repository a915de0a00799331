//! Reads a uniform itself wherever a shader reads a local copy of it that never changes.
//!
//! Such a copy comes from `var a = material.slots;`, or from naga spilling `let a = material.slots;` to index it.

use rspirv::{
    dr::{Function, Instruction, Module, Operand},
    spirv::{Op, StorageClass, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::id;

/// Each candidate costs a walk over its function.
const MAX_CANDIDATES: usize = 32;

pub fn read_uniforms_in_place(module: &mut Module) {
    let uniform = Operand::StorageClass(StorageClass::Uniform);
    let mut pointees = FxHashMap::default();
    let mut uniform_pointers = FxHashMap::default();
    let mut aggregates = FxHashSet::default();
    for instruction in &module.types_global_values {
        match (instruction.class.opcode, instruction.result_id, id(instruction, 1)) {
            (Op::TypeArray | Op::TypeStruct, Some(ty), _) => _ = aggregates.insert(ty),
            (Op::TypePointer, Some(ty), Some(pointee)) => {
                pointees.insert(ty, pointee);
                if instruction.operands[0] == uniform {
                    uniform_pointers.insert(pointee, ty);
                }
            }
            _ => {}
        }
    }
    let uniform_types: FxHashSet<Word> = uniform_pointers.values().copied().collect();
    let into_uniforms =
        module.all_inst_iter().filter(|it| it.result_type.is_some_and(|ty| uniform_types.contains(&ty)));
    let into_uniforms: FxHashSet<Word> = into_uniforms.filter_map(|instruction| instruction.result_id).collect();
    let Some(header) = &mut module.header else { return };

    for function in &mut module.functions {
        for (variable, source) in copies(function, &into_uniforms, &aggregates) {
            for block in &mut function.blocks {
                block.instructions.retain(|it| it.result_id != Some(variable) && !is(it, Op::Store, variable));
                for reader in block.instructions.iter_mut().filter(|it| id(it, 0) == Some(variable)) {
                    reader.operands[0] = Operand::IdRef(source);
                    let pointee = reader.result_type.and_then(|ty| pointees.get(&ty));
                    let Some(&pointee) = pointee else { continue };
                    reader.result_type = Some(*uniform_pointers.entry(pointee).or_insert_with(|| {
                        let (ty, operands) = (header.bound, vec![uniform.clone(), Operand::IdRef(pointee)]);
                        module.types_global_values.push(Instruction::new(Op::TypePointer, None, Some(ty), operands));
                        header.bound += 1;
                        ty
                    }));
                }
            }
        }
    }
}

/// Each local that only ever holds one uniform array or struct, with the pointer to that uniform.
fn copies(function: &Function, into_uniforms: &FxHashSet<Word>, aggregates: &FxHashSet<Word>) -> Vec<(Word, Word)> {
    let with = |op| function.all_inst_iter().filter(move |instruction| instruction.class.opcode == op);
    let locals: FxHashSet<Word> = with(Op::Variable).filter_map(|variable| variable.result_id).collect();
    let loads = with(Op::Load).filter(|load| load.result_type.is_some_and(|ty| aggregates.contains(&ty)));
    let loads: FxHashMap<Word, Word> = loads.filter_map(|load| load.result_id.zip(id(load, 0))).collect();
    with(Op::Store)
        .filter_map(|store| Some((id(store, 0)?, *loads.get(&id(store, 1)?)?)))
        .filter(|(variable, source)| locals.contains(variable) && into_uniforms.contains(source))
        .take(MAX_CANDIDATES)
        .filter(|&(variable, _)| is_written_once(function, variable) && !is_read_early(function, variable))
        .collect()
}

/// Whether one store sets the whole variable, and all else that touches it is a load.
fn is_written_once(function: &Function, variable: Word) -> bool {
    let chains = function.all_inst_iter().filter(|instruction| is(instruction, Op::AccessChain, variable));
    let pointers: FxHashSet<Word> = chains.filter_map(|chain| chain.result_id).chain([variable]).collect();
    let touches =
        |it: &&Instruction| it.operands.iter().filter_map(Operand::id_ref_any).any(|id| pointers.contains(&id));
    let others = function.all_inst_iter().filter(touches);
    others.filter(|it| it.class.opcode != Op::Load && !is(it, Op::AccessChain, variable)).count() == 1
}

/// Whether some path from the function's start uses the variable before it passes the store.
fn is_read_early(function: &Function, variable: Word) -> bool {
    let mut unvisited: FxHashMap<_, _> =
        function.blocks.iter().skip(1).map(|block| (block.label_id(), block)).collect();
    let mut pending: Vec<_> = function.blocks.first().into_iter().collect();
    while let Some(block) = pending.pop() {
        match block.instructions.iter().find(|instruction| id(instruction, 0) == Some(variable)) {
            Some(first) if first.class.opcode == Op::Store => {}
            Some(_) => return true,
            None => {
                let targets = block.instructions.last().into_iter().flat_map(|branch| &branch.operands);
                pending.extend(targets.filter_map(|target| unvisited.remove(&Some(target.id_ref_any()?))));
            }
        }
    }
    false
}

fn is(instruction: &Instruction, op: Op, on: Word) -> bool {
    instruction.class.opcode == op && id(instruction, 0) == Some(on)
}
