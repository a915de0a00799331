//! Says in SPIR-V what naga has no way to.

use naga::{Block, Function, Handle, Statement};
use rspirv::{
    dr::{Module, Operand},
    spirv::{Capability, Decoration, Op},
};

use super::edit::statement;

pub const DEMOTE_EXTENSION: &str = "SPV_EXT_demote_to_helper_invocation";

/// Makes every `discard` a call to the module's first function, which is generated to hold nothing else.
pub fn route_discards(module: &mut naga::Module) {
    let mut functions = module.functions.iter_mut();
    if let Some((first, _)) = functions.next() {
        functions.for_each(|(_, function)| route(&mut function.body, first));
    }
}

fn route(block: &mut Block, function: Handle<Function>) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Kill => *statement = Statement::Call { function, arguments: Vec::new(), result: None },
            Statement::Block(inner) => route(inner, function),
            Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
                route(a, function);
                route(b, function);
            }
            Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| route(&mut case.body, function)),
            _ => {}
        }
    }
}

/// After [`route_discards`], lets a discarded pixel go on as a helper.
///
/// WGSL promises that derivatives still work beside a discarded pixel, and the `OpKill` that naga writes does not.
pub fn demote(module: &mut Module) {
    let bare = |op| statement(op, Vec::new());
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        if block.instructions.pop_if(|last| last.class.opcode == Op::Kill).is_some() {
            block.instructions.extend([bare(Op::DemoteToHelperInvocation), bare(Op::Return)]);
        }
    }
    let capability = Operand::Capability(Capability::DemoteToHelperInvocation);
    module.capabilities.push(statement(Op::Capability, vec![capability]));
    module.extensions.push(statement(Op::Extension, vec![DEMOTE_EXTENSION.into()]));
}

/// Declares that the buffer at `binding` is not written, so that it needs no device feature for stores.
pub fn mark_read_only(module: &mut Module, binding: u32) {
    let binding = [Operand::Decoration(Decoration::Binding), Operand::LiteralBit32(binding)];
    let variable = module.annotations.iter().find(|annotation| annotation.operands.ends_with(&binding));
    let Some(variable) = variable.and_then(|annotation| annotation.operands.first()) else { return };
    let operands = vec![variable.clone(), Operand::Decoration(Decoration::NonWritable)];
    if module.annotations.iter().all(|annotation| annotation.operands != operands) {
        module.annotations.push(statement(Op::Decorate, operands));
    }
}
