//! Fits a module to a device that lacks a feature, or whose driver has a fault.

use rspirv::{
    dr::{Instruction, Module, Operand},
    spirv::{BuiltIn, Capability, ExecutionModel, MemorySemantics, Op, Scope, StorageClass},
};

use super::{
    edit::{Editor, id, refs, statement},
    patch::DEMOTE_EXTENSION,
};

/// Undoes [`demote`](super::patch::demote).
pub fn kill_discarded_pixels(module: &mut Module) {
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        if let Some(at) = block.instructions.iter().position(|it| it.class.opcode == Op::DemoteToHelperInvocation) {
            block.instructions.splice(at.., [statement(Op::Kill, Vec::new())]);
        }
    }
    module.capabilities.retain(|it| it.operands != [Operand::Capability(Capability::DemoteToHelperInvocation)]);
    module.extensions.retain(|it| it.operands != [DEMOTE_EXTENSION.into()]);
}

/// Has a workgroup's first invocation store the zeros that its variables were declared with.
pub fn store_workgroup_zeros(editor: &mut Editor) -> Option<()> {
    let mut stores = Vec::new();
    for global in &mut editor.module.types_global_values {
        if let (Op::Variable, &[Operand::StorageClass(StorageClass::Workgroup), Operand::IdRef(zero)]) =
            (global.class.opcode, &global.operands[..])
        {
            stores.push(statement(Op::Store, refs(&[global.result_id?, zero])));
            global.operands.pop();
        }
    }
    stores.first()?;
    let (boolean, unsigned) = (editor.boolean(), editor.unsigned());
    let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY;
    let [zero, scope, semantics] =
        [0, Scope::Workgroup as u32, semantics.bits()].map(|bits| editor.constant(unsigned, bits));
    let index = editor.built_in(BuiltIn::LocalInvocationIndex)?;
    let is_first = editor.emit(Op::IEqual, boolean, &[index, zero]);
    let barrier = vec![Operand::IdScope(scope), Operand::IdScope(scope), Operand::IdMemorySemantics(semantics)];
    let call = editor.function(is_first, stores, vec![statement(Op::ControlBarrier, barrier)]);
    editor.start_with(vec![call])
}

/// Makes each uniform seem to depend on the invocation, by choosing it with a test that always holds.
///
/// Older lavapipe compiles a shader again for each draw, with the values of the uniforms that it branches on written
/// in, and Mesa 22.3 frees none of those shaders. It leaves alone what depends on anything but uniforms.
pub fn hide_uniforms(editor: &mut Editor) {
    let built_in = match editor.stage() {
        Some(ExecutionModel::Fragment) => BuiltIn::FragCoord,
        Some(ExecutionModel::Vertex) => BuiltIn::VertexIndex,
        _ => BuiltIn::NumWorkgroups,
    };
    editor.rewrite(|editor, load| {
        let pointer = id(load, 0).filter(|_| load.class.opcode == Op::Load)?;
        let (StorageClass::Uniform | StorageClass::PushConstant, ty) = editor.pointee(pointer)? else { return None };
        let (value, input) = (editor.load(pointer)?, editor.built_in(built_in)?);
        let (boolean, unsigned, first) = (editor.boolean(), editor.unsigned(), editor.component(input, 0)?);
        let compared = [editor.as_unsigned(first), editor.constant(unsigned, u32::MAX)];
        let always = editor.emit(Op::INotEqual, boolean, &compared);
        let never = editor.declare(Op::ConstantNull, Some(ty), Vec::new());
        *load = Instruction::new(Op::Select, Some(ty), load.result_id, refs(&[always, value, never]));
        Some(())
    });
}
