//! What the passes over SPIR-V share: looking up ids, declaring types and constants, and adding instructions.

use rspirv::{
    binary::Assemble,
    dr::{Block, Function, Instruction, Module, Operand},
    spirv::{BuiltIn, Capability, Decoration, ExecutionModel, FunctionControl, GlslStd450Op, Op},
    spirv::{SelectionControl, StorageClass, Word},
};
use rustc_hash::FxHashMap;

/// Changes a module that naga wrote, which has one entry point and imports `GLSL.std.450` first.
pub struct Editor<'a> {
    pub module: &'a mut Module,
    definitions: FxHashMap<Word, Instruction>,
    /// Each type and constant, by its words without the result.
    declared: FxHashMap<Vec<Word>, Word>,
    built_ins: FxHashMap<BuiltIn, Word>,
    /// Instructions that are not yet in a block.
    emitted: Vec<Instruction>,
}

/// Operand number `operand`, if it is an id.
pub fn id(instruction: &Instruction, operand: usize) -> Option<Word> {
    instruction.operands.get(operand)?.id_ref_any()
}

pub fn refs(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

/// An instruction with no result.
pub fn statement(op: Op, operands: Vec<Operand>) -> Instruction {
    Instruction::new(op, None, None, operands)
}

impl<'a> Editor<'a> {
    pub fn new(module: &'a mut Module) -> Self {
        let definitions = module.all_inst_iter().filter_map(|it| Some((it.result_id?, it.clone()))).collect();
        let declaration =
            |it: &Instruction| Some((Instruction { result_id: None, ..it.clone() }.assemble(), it.result_id?));
        let declared = module.types_global_values.iter().filter_map(declaration).collect();
        let built_in = |annotation: &Instruction| match annotation.operands[..] {
            [Operand::IdRef(variable), _, Operand::BuiltIn(built_in)] => Some((built_in, variable)),
            _ => None,
        };
        let built_ins = module.annotations.iter().filter_map(built_in).collect();
        Self { module, definitions, declared, built_ins, emitted: Vec::new() }
    }

    pub fn stage(&self) -> Option<ExecutionModel> {
        match self.module.entry_points.first()?.operands.first()? {
            Operand::ExecutionModel(stage) => Some(*stage),
            _ => None,
        }
    }

    /// The instruction that gave `id`.
    pub fn definition(&self, id: Word) -> Option<&Instruction> {
        self.definitions.get(&id)
    }

    /// The same, if it is an `op`.
    pub fn made_by(&self, op: Op, id: Word) -> Option<&Instruction> {
        self.definition(id).filter(|it| it.class.opcode == op)
    }

    pub fn type_of(&self, value: Word) -> Option<Word> {
        self.definition(value)?.result_type
    }

    /// The storage class of a pointer, and the type that it points to.
    pub fn pointee(&self, pointer: Word) -> Option<(StorageClass, Word)> {
        match self.definition(self.type_of(pointer)?)?.operands[..] {
            [Operand::StorageClass(class), Operand::IdRef(ty)] => Some((class, ty)),
            _ => None,
        }
    }

    /// A vector type's component type and count. Any other type is its own one component.
    pub fn components(&self, ty: Word) -> (Word, u32) {
        match self.made_by(Op::TypeVector, ty).map(|vector| &vector.operands[..]) {
            Some(&[Operand::IdRef(component), Operand::LiteralBit32(count)]) => (component, count),
            _ => (ty, 1),
        }
    }

    pub fn is_signed(&self, ty: Word) -> bool {
        self.made_by(Op::TypeInt, self.components(ty).0).is_some_and(|it| it.operands[1] == Operand::LiteralBit32(1))
    }

    /// The bits of a scalar constant.
    pub fn bits(&self, constant: Word) -> Option<u32> {
        let definition = self.definition(constant)?;
        match (definition.class.opcode, &definition.operands[..]) {
            (Op::Constant, &[Operand::LiteralBit32(bits)]) => Some(bits),
            (Op::ConstantNull, _) => Some(0),
            _ => None,
        }
    }

    pub fn is_built_in(&self, variable: Word, built_in: BuiltIn) -> bool {
        self.built_ins.get(&built_in) == Some(&variable)
    }

    /// The variables that have this decoration and number.
    pub fn decorated(&self, decoration: Decoration, number: u32) -> impl Iterator<Item = Word> {
        let wanted = [Operand::Decoration(decoration), Operand::LiteralBit32(number)];
        self.module.annotations.iter().filter(move |it| it.operands.ends_with(&wanted)).filter_map(|it| id(it, 0))
    }

    /// The variable of a fragment shader's output.
    pub fn output(&self, location: u32) -> Option<Word> {
        let is_output = |&variable: &Word| self.pointee(variable).is_some_and(|it| it.0 == StorageClass::Output);
        self.decorated(Decoration::Location, location).find(is_output)
    }

    /// An instruction with a new result, for the caller to put in its place.
    pub fn define(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> (Word, Instruction) {
        let id = self.module.header.as_mut().map_or(0, |header| {
            header.bound += 1;
            header.bound - 1
        });
        let instruction = Instruction::new(op, ty, Some(id), operands);
        self.definitions.insert(id, instruction.clone());
        (id, instruction)
    }

    /// A type or a constant, which is added unless the module has it.
    pub fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = Instruction::new(op, ty, None, operands.clone()).assemble();
        self.declared.get(&key).copied().unwrap_or_else(|| {
            let (id, instruction) = self.define(op, ty, operands);
            self.module.types_global_values.push(instruction);
            self.declared.insert(key, id);
            id
        })
    }

    pub fn boolean(&mut self) -> Word {
        self.declare(Op::TypeBool, None, Vec::new())
    }

    pub fn unsigned(&mut self) -> Word {
        self.declare(Op::TypeInt, None, vec![Operand::LiteralBit32(32), Operand::LiteralBit32(0)])
    }

    pub fn float(&mut self) -> Word {
        self.declare(Op::TypeFloat, None, vec![Operand::LiteralBit32(32)])
    }

    /// Adds a global variable, which the entry point uses.
    pub fn variable(&mut self, class: StorageClass, ty: Word, initial: Option<Word>) -> Word {
        let pointer = self.declare(Op::TypePointer, None, vec![class.into(), Operand::IdRef(ty)]);
        let operands = [class.into()].into_iter().chain(initial.map(Operand::IdRef)).collect();
        let (variable, instruction) = self.define(Op::Variable, Some(pointer), operands);
        self.module.types_global_values.push(instruction);
        self.expose(variable);
        variable
    }

    pub fn vector(&mut self, component: Word, count: u32) -> Word {
        self.declare(Op::TypeVector, None, vec![Operand::IdRef(component), Operand::LiteralBit32(count)])
    }

    /// A scalar or vector with `bits` in each component.
    pub fn constant(&mut self, ty: Word, bits: u32) -> Word {
        let (component, count) = self.components(ty);
        let scalar = self.declare(Op::Constant, Some(component), vec![Operand::LiteralBit32(bits)]);
        if count == 1 {
            return scalar;
        }
        self.declare(Op::ConstantComposite, Some(ty), vec![Operand::IdRef(scalar); count as usize])
    }

    pub fn require(&mut self, capability: Capability) {
        let wanted = statement(Op::Capability, vec![Operand::Capability(capability)]);
        if !self.module.capabilities.contains(&wanted) {
            self.module.capabilities.push(wanted);
        }
    }

    /// Lists a global variable among those that the entry point uses.
    pub fn expose(&mut self, variable: Word) {
        let unlisted =
            self.module.entry_points.iter_mut().filter(|it| !it.operands.contains(&Operand::IdRef(variable)));
        unlisted.for_each(|entry| entry.operands.push(Operand::IdRef(variable)));
    }

    pub fn emit_with(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let (id, instruction) = self.define(op, Some(ty), operands);
        self.emitted.push(instruction);
        id
    }

    pub fn emit(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        self.emit_with(op, ty, refs(operands))
    }

    pub fn math(&mut self, function: GlslStd450Op, ty: Word, arguments: &[Word]) -> Word {
        let set = self.module.ext_inst_imports.first().and_then(|import| import.result_id).unwrap_or(0);
        let head = vec![Operand::IdRef(set), Operand::LiteralExtInstInteger(function as u32)];
        self.emit_with(Op::ExtInst, ty, [head, refs(arguments)].concat())
    }

    pub fn load(&mut self, pointer: Word) -> Option<Word> {
        Some(self.emit(Op::Load, self.pointee(pointer)?.1, &[pointer]))
    }

    pub fn store(&mut self, pointer: Word, value: Word) {
        self.emitted.push(statement(Op::Store, refs(&[pointer, value])));
    }

    /// One component of a vector. A scalar is its own first component.
    pub fn component(&mut self, value: Word, index: u32) -> Option<Word> {
        match self.components(self.type_of(value)?) {
            (_, count) if index >= count => None,
            (_, 1) => Some(value),
            (ty, _) => {
                let operands = vec![Operand::IdRef(value), Operand::LiteralBit32(index)];
                Some(self.emit_with(Op::CompositeExtract, ty, operands))
            }
        }
    }

    /// The components of a vector, or a scalar alone.
    pub fn split(&mut self, value: Word) -> Vec<Word> {
        (0..4).map_while(|index| self.component(value, index)).collect()
    }

    /// The opposite of [`Editor::split`].
    pub fn join(&mut self, components: &[Word]) -> Option<Word> {
        let [first, _, ..] = *components else { return components.first().copied() };
        let ty = self.vector(self.type_of(first)?, components.len() as u32);
        Some(self.emit(Op::CompositeConstruct, ty, components))
    }

    /// A scalar's bits as a `u32`.
    pub fn as_unsigned(&mut self, scalar: Word) -> Word {
        let unsigned = self.unsigned();
        if self.type_of(scalar) == Some(unsigned) { scalar } else { self.emit(Op::Bitcast, unsigned, &[scalar]) }
    }

    /// Reads `FragCoord`, `NumWorkgroups` or a built-in input that is one `u32`, which is added if need be.
    pub fn built_in(&mut self, built_in: BuiltIn) -> Option<Word> {
        if !self.built_ins.contains_key(&built_in) {
            let unsigned = self.unsigned();
            let ty = match built_in {
                BuiltIn::FragCoord => {
                    let float = self.float();
                    self.vector(float, 4)
                }
                BuiltIn::NumWorkgroups => self.vector(unsigned, 3),
                _ => unsigned,
            };
            let variable = self.variable(StorageClass::Input, ty, None);
            let operands = vec![Operand::IdRef(variable), Decoration::BuiltIn.into(), built_in.into()];
            self.module.annotations.push(statement(Op::Decorate, operands));
            self.built_ins.insert(built_in, variable);
        }
        self.load(self.built_ins[&built_in])
    }

    /// Shows `change` each instruction of each function. What it emits goes in front of that instruction.
    pub fn rewrite(&mut self, mut change: impl FnMut(&mut Self, &mut Instruction) -> Option<()>) {
        let mut functions = std::mem::take(&mut self.module.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            for mut instruction in std::mem::take(&mut block.instructions) {
                change(self, &mut instruction);
                block.instructions.append(&mut self.emitted);
                block.instructions.push(instruction);
            }
        }
        self.module.functions = functions;
    }

    /// Gives what `build` emits, for the caller to put in its place. What was emitted before it stays.
    pub fn apart(&mut self, build: impl FnOnce(&mut Self) -> Option<()>) -> Option<Vec<Instruction>> {
        let before = std::mem::take(&mut self.emitted);
        let built = build(self);
        let instructions = std::mem::replace(&mut self.emitted, before);
        built.map(|()| instructions)
    }

    /// Adds the function `{ emitted; if condition { then } after }`, and gives a call to it.
    pub fn function(
        &mut self,
        condition: Word,
        mut then: Vec<Instruction>,
        mut after: Vec<Instruction>,
    ) -> Instruction {
        let void = self.declare(Op::TypeVoid, None, Vec::new());
        let signature = self.declare(Op::TypeFunction, None, refs(&[void]));
        let (function, head) =
            self.define(Op::Function, Some(void), vec![FunctionControl::NONE.into(), Operand::IdRef(signature)]);
        let [first, taken, merge] = [(); 3].map(|()| self.define(Op::Label, None, Vec::new()));
        let mut opening = std::mem::take(&mut self.emitted);
        opening.push(statement(Op::SelectionMerge, vec![Operand::IdRef(merge.0), SelectionControl::NONE.into()]));
        opening.push(statement(Op::BranchConditional, refs(&[condition, taken.0, merge.0])));
        if then.last().is_none_or(|last| last.class.opcode != Op::Kill) {
            then.push(statement(Op::Branch, refs(&[merge.0])));
        }
        after.push(statement(Op::Return, Vec::new()));
        let blocks = [(first, opening), (taken, then), (merge, after)];
        self.module.functions.push(Function {
            def: Some(head),
            end: Some(statement(Op::FunctionEnd, Vec::new())),
            parameters: Vec::new(),
            blocks: blocks.map(|((_, label), instructions)| Block { label: Some(label), instructions }).into(),
        });
        self.call(function)
    }

    /// Ends the entry point with what was emitted, and then `last`. A generated one has one return.
    pub fn finish_with(&mut self, last: impl IntoIterator<Item = Instruction>) -> Option<()> {
        let added: Vec<_> = self.emitted.drain(..).chain(last).collect();
        let mut blocks = self.entry()?.iter_mut().map(|block| &mut block.instructions);
        let ending = blocks.find(|block| block.last().is_some_and(|last| last.class.opcode == Op::Return))?;
        ending.splice(ending.len() - 1..ending.len() - 1, added);
        Some(())
    }

    /// Emits the replacement of the first output with what `change` makes of it.
    pub fn change_output(&mut self, change: impl FnOnce(&mut Self, Word) -> Option<Word>) -> Option<()> {
        let output = self.output(0)?;
        let color = self.load(output)?;
        let changed = change(self, color)?;
        self.store(output, changed);
        Some(())
    }

    /// Starts the entry point with what was emitted, and then `calls`.
    pub fn start_with(&mut self, calls: impl IntoIterator<Item = Instruction>) -> Option<()> {
        let added: Vec<_> = self.emitted.drain(..).chain(calls).collect();
        let start = &mut self.entry()?.first_mut()?.instructions;
        let after_variables = start.iter().position(|it| it.class.opcode != Op::Variable)?;
        start.splice(after_variables..after_variables, added);
        Some(())
    }

    /// A call to a function that takes and gives nothing.
    pub fn call(&mut self, function: Word) -> Instruction {
        let void = self.declare(Op::TypeVoid, None, Vec::new());
        self.define(Op::FunctionCall, Some(void), refs(&[function])).1
    }

    /// The blocks of the entry point.
    fn entry(&mut self) -> Option<&mut [Block]> {
        let entry = id(self.module.entry_points.first()?, 1);
        Some(&mut self.module.functions.iter_mut().find(|function| function.def_id() == entry)?.blocks)
    }
}
