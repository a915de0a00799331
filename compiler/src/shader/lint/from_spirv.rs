//! Reads SPIR-V from any compiler for the lints. It is parsed but not validated, so no id is trusted to exist.

use framewright_schema::Location;
use rspirv::{
    binary::{Consumer, ParseAction},
    dr::{Instruction, ModuleHeader, Operand},
    spirv::{ExecutionModel, MAGIC_NUMBER, Op, StorageClass, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Finding, Holder,
    flow::{Analysis, Function, Origin, Step},
};

const HEADER_WORDS: usize = 5;
/// The deepest control flow that SPIR-V allows.
const MAX_NESTING: usize = 1023;
/// Instructions of `NonSemantic.Shader.DebugInfo.100`.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;
/// What glslang calls its copy of an array value.
const GLSLANG_COPY: &str = "indexable";

/// The source file's id, line and column from the latest `OpLine`; the index of the instruction keeps sites apart.
pub type Site = (Option<[Word; 3]>, usize);

#[derive(Default)]
pub struct Module {
    pub header: [Word; HEADER_WORDS],
    pub instructions: Vec<Instruction>,
    /// From `OpName` and `OpString`.
    names: FxHashMap<Word, String>,
    /// For each type and each pointer to one: its bytes without padding, and whether it holds an array.
    types: FxHashMap<Word, (u64, bool)>,
    /// The storage class and defining instruction of each variable outside a function.
    globals: FxHashMap<Word, (StorageClass, usize)>,
    function_numbers: FxHashMap<Word, usize>,
    pub constants: FxHashMap<Word, Word>,
    /// The `OpString` that names the file of each `DebugSource`.
    sources: FxHashMap<Word, Word>,
}

impl Consumer for Module {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

impl Module {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let (words, rest) = bytes.as_chunks();
        let decode =
            if bytes.starts_with(&MAGIC_NUMBER.to_be_bytes()) { u32::from_be_bytes } else { u32::from_le_bytes };
        let words: Vec<Word> = words.iter().copied().map(decode).collect();
        if words.first() != Some(&MAGIC_NUMBER) {
            return Err("it does not start with SPIR-V's magic number".into());
        }
        // rspirv panics on an instruction that runs past the end, and on these inside `OpSpecConstantOp`.
        let unfoldable = [Op::Constant, Op::SpecConstant, Op::SpecConstantOp, Op::Switch].map(|op| op as Word);
        let mut at = HEADER_WORDS;
        while let Some(&head) = words.get(at) {
            let folds_badly = head & 0xffff == Op::SpecConstantOp as Word
                && words.get(at + 3).is_some_and(|op| unfoldable.contains(&(op & 0xffff)));
            if head >> 16 == 0 || folds_badly {
                return Err(format!("the instruction at word {at} is malformed"));
            }
            at += head as usize >> 16;
        }
        if at != words.len() || !rest.is_empty() {
            return Err("it is cut short".into());
        }
        let mut module = Self { header: words.first_chunk().copied().unwrap_or_default(), ..Self::default() };
        rspirv::binary::parse_words(words, &mut module).map_err(|why| why.to_string())?;
        module.index();

        let last =
            module.instructions.iter().rfind(|it| !matches!(it.class.opcode, Op::Line | Op::NoLine | Op::ExtInst));
        let needs = |instruction: &Instruction| match instruction.class.opcode {
            Op::EntryPoint | Op::FunctionCall => ids(instruction).next(),
            _ => None,
        };
        let is_whole = last.is_some_and(|last| last.class.opcode == Op::FunctionEnd)
            && module
                .instructions
                .iter()
                .filter_map(needs)
                .all(|function| module.function_numbers.contains_key(&function));
        if is_whole { Ok(module) } else { Err("it is cut short".into()) }
    }

    fn index(&mut self) {
        for (index, instruction) in self.instructions.iter().enumerate() {
            let id = instruction.result_id.or(ids(instruction).next()).unwrap_or(0);
            let parts: Vec<(u64, bool)> = ids(instruction).filter_map(|part| self.types.get(&part)).copied().collect();
            let bytes = parts.iter().fold(0, |sum: u64, part| sum.saturating_add(part.0));
            let holds_array = parts.iter().any(|part| part.1);
            let ty = match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::TypeBool, _) => (4, false),
                (Op::TypeInt | Op::TypeFloat, [Operand::LiteralBit32(bits), ..]) => (u64::from(bits / 8), false),
                (Op::TypeVector | Op::TypeMatrix, [_, Operand::LiteralBit32(count)]) => {
                    (bytes.saturating_mul((*count).into()), false)
                }
                (Op::TypeArray, [_, Operand::IdRef(length)]) => {
                    (bytes.saturating_mul(self.constants.get(length).map_or(1, |&length| length.into())), true)
                }
                (Op::TypeStruct | Op::TypePointer, _) => (bytes, holds_array),
                (op, operands) => {
                    match (op, operands) {
                        (Op::Name | Op::String, [.., Operand::LiteralString(name)]) => {
                            _ = self.names.insert(id, name.clone());
                        }
                        (Op::Constant | Op::SpecConstant, [Operand::LiteralBit32(value)]) => {
                            _ = self.constants.insert(id, *value);
                        }
                        (Op::ExtInst, [_, Operand::LiteralExtInstInteger(DEBUG_SOURCE), Operand::IdRef(file), ..]) => {
                            _ = self.sources.insert(id, *file);
                        }
                        (Op::Variable, [Operand::StorageClass(class), ..]) if *class != StorageClass::Function => {
                            self.globals.insert(id, (*class, index));
                        }
                        (Op::Function, _) => {
                            let number = self.function_numbers.len();
                            self.function_numbers.entry(id).or_insert(number);
                        }
                        _ => {}
                    }
                    continue;
                }
            };
            self.types.insert(id, ty);
        }
    }

    /// The place in the source if the module says, or else the file as a whole.
    pub fn locate(&self, (line, _): Site, file: &str) -> Location {
        let located = line
            .and_then(|[source, line, column]| Some(Location::new(self.names.get(&source)?.as_str(), line, column)));
        located.unwrap_or_else(|| Location::file(file))
    }

    pub fn findings(&self) -> Vec<Finding<Site>> {
        let mut readers: Vec<Reader> = self.function_numbers.iter().map(|_| Reader::default()).collect();
        let (mut current, mut line) = (None, None);
        for (index, instruction) in self.instructions.iter().enumerate() {
            match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::Line, &[Operand::IdRef(file), Operand::LiteralBit32(row), Operand::LiteralBit32(column)]) => {
                    line = Some([file, row, column])
                }
                (
                    Op::ExtInst,
                    [_, Operand::LiteralExtInstInteger(DEBUG_LINE), Operand::IdRef(source), Operand::IdRef(row), ..],
                ) => {
                    line = self.sources.get(source).zip(self.constants.get(row)).map(|(&file, &row)| [file, row, 0]);
                }
                (Op::NoLine, _) => line = None,
                (Op::Function, _) => current = instruction.result_id.and_then(|id| self.function_numbers.get(&id)),
                (Op::FunctionEnd, _) => (current, line) = (None, None),
                _ => current.into_iter().for_each(|&number| readers[number].read(self, instruction, (line, index))),
            }
        }
        let is_fragment =
            |it: &&Instruction| it.operands.first() == Some(&Operand::ExecutionModel(ExecutionModel::Fragment));
        let entries = self
            .instructions
            .iter()
            .filter(is_fragment)
            .filter_map(|entry| self.function_numbers.get(&ids(entry).next()?));
        let mut pending: Vec<usize> = entries.copied().collect();

        let (functions, mut arrays): (Vec<_>, Vec<_>) = (readers.into_iter())
            .map(|reader| (Function { parameters: reader.parameters, steps: reader.steps }, Some(reader.arrays)))
            .unzip();
        let mut analysis = Analysis::new(&functions);
        pending.iter().for_each(|&entry| analysis.entry_point(entry));
        let (mut findings, mut reported) = (analysis.findings, FxHashSet::default());
        while let Some(number) = pending.pop() {
            let Some(arrays) = arrays[number].take() else { continue };
            for (variable, bytes, site) in arrays.into_iter().filter(|array| reported.insert(array.0)) {
                let name = self.names.get(&variable).cloned().unwrap_or_else(|| format!("%{variable}"));
                let holder = if name == GLSLANG_COPY { Holder::IndexedValue } else { Holder::Variable };
                findings.push(Finding::Array { site, name, bytes, holder });
            }
            pending.extend(functions[number].steps.iter().filter_map(|step| match step {
                Step::Call { function, .. } => Some(*function),
                _ => None,
            }));
        }
        findings
    }
}

pub fn ids(instruction: &Instruction) -> impl Iterator<Item = Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any)
}

/// An open selection or loop.
struct Construct {
    merge: Word,
    /// Where a loop's `continue` leads.
    continuing: Option<Word>,
    /// The arms not yet begun. If `merge` is among them, one arm is empty.
    arms: FxHashSet<Word>,
    has_begun: bool,
}

/// Reads one function. Compilers write the blocks of a construct between its header and its merge block.
#[derive(Default)]
struct Reader {
    parameters: Vec<Word>,
    steps: Vec<Step<Site>>,
    /// Each array variable that it uses, with its bytes and the place of the first use.
    arrays: Vec<(Word, u64, Site)>,
    unused_arrays: FxHashMap<Word, u64>,
    /// The variable that each access chain points into.
    roots: FxHashMap<Word, Word>,
    seen_globals: FxHashSet<Word>,
    outputs: Vec<Word>,
    constructs: Vec<Construct>,
    selection_merge: Option<Word>,
}

impl Reader {
    fn root(&self, pointer: Word) -> Word {
        self.roots.get(&pointer).copied().unwrap_or(pointer)
    }

    fn declare(&mut self, module: &Module, variable: &Instruction) {
        if let Some((id, &(bytes, true))) =
            variable.result_id.zip(variable.result_type.and_then(|ty| module.types.get(&ty)))
        {
            self.unused_arrays.insert(id, bytes);
        }
    }

    fn notice(&mut self, module: &Module, id: Word, site: Site) {
        if let Some(&(class, index)) = module.globals.get(&id).filter(|_| self.seen_globals.insert(id)) {
            let origin = match class {
                StorageClass::Uniform | StorageClass::PushConstant => Origin::Uniform,
                StorageClass::Input | StorageClass::Private => Origin::Pixel,
                _ => Origin::Inputs,
            };
            self.steps.push(Step::Value { id, inputs: Vec::new(), origin, site });
            match class {
                StorageClass::Private => self.declare(module, &module.instructions[index]),
                StorageClass::Output if self.outputs.len() < 16 => self.outputs.push(id),
                _ => {}
            }
        }
        self.arrays.extend(self.unused_arrays.remove(&id).map(|bytes| (id, bytes, site)));
    }

    fn read(&mut self, module: &Module, instruction: &Instruction, site: Site) {
        let mut inputs: Vec<Word> = ids(instruction).collect();
        inputs.iter().for_each(|&id| self.notice(module, id, site));
        let (first, result) = (inputs.first().copied().unwrap_or(0), instruction.result_id);
        match instruction.class.opcode {
            Op::FunctionParameter => self.parameters.extend(result),
            Op::Variable => self.declare(module, instruction),
            Op::Label => self.enter(result.unwrap_or(0)),
            Op::SelectionMerge => self.selection_merge = Some(first),
            Op::LoopMerge => {
                let (continuing, arms) = (inputs.get(1).copied(), FxHashSet::default());
                self.constructs.push(Construct { merge: first, continuing, arms, has_begun: true });
                self.steps.push(Step::Loop);
            }
            Op::Branch => self.jump(&inputs, None),
            Op::BranchConditional | Op::Switch => {
                let targets = inputs.get(1..).unwrap_or_default();
                self.jump(targets, Some(first));
                let Some(merge) = self.selection_merge.take() else { return };
                let arms = targets.iter().copied().collect();
                self.constructs.push(Construct { merge, continuing: None, arms, has_begun: false });
                self.steps.push(Step::Branch { condition: first });
            }
            Op::Return | Op::ReturnValue => {
                self.steps.push(Step::Return { values: [inputs, self.outputs.clone()].concat(), site })
            }
            Op::Kill | Op::TerminateInvocation => self.steps.push(Step::Discard { site }),
            Op::Store => self.steps.push(Step::Store { variable: self.root(first), inputs }),
            Op::FunctionCall => {
                let arguments = inputs.iter().skip(1).map(|&argument| self.root(argument)).collect();
                let function = module.function_numbers.get(&first);
                self.steps.extend(function.map(|&function| Step::Call { function, arguments, result, site }));
            }
            op => {
                let Some(id) = result else { return };
                match op {
                    Op::AccessChain | Op::InBoundsAccessChain => _ = self.roots.insert(id, self.root(first)),
                    Op::Load => inputs.push(self.root(first)),
                    _ => {}
                }
                self.steps.push(Step::Value { id, inputs, origin: origin(instruction.class.opname), site });
            }
        }
    }

    /// Notes a branch to the end of an open construct. One that merely ends its arm of a selection skips nothing.
    fn jump(&mut self, targets: &[Word], condition: Option<Word>) {
        let ends = |open: &Construct| targets.iter().any(|&to| to == open.merge || Some(to) == open.continuing);
        let Some(frame) = self.constructs.iter().take(MAX_NESTING).position(ends) else { return };
        if self.constructs.len() <= MAX_NESTING && (condition.is_some() || frame + 1 < self.constructs.len()) {
            self.steps.push(Step::Jump { frame, condition });
        }
    }

    fn enter(&mut self, label: Word) {
        let Some(construct) = self.constructs.last_mut() else { return };
        if construct.arms.remove(&label) && std::mem::replace(&mut construct.has_begun, true) {
            self.steps.push(Step::NextArm);
        }
        if construct.merge == label {
            self.steps.push(Step::End);
            self.constructs.pop();
        }
    }
}

fn origin(opname: &str) -> Origin {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| opname.starts_with(prefix));
    if opname.ends_with("ImplicitLod") || starts(&["DPd", "Fwidth"]) {
        Origin::Derivative
    } else if starts(&["ImageSample", "ImageFetch", "ImageGather", "ImageDrefGather", "ImageRead"]) {
        Origin::TextureRead
    } else if starts(&["Atomic"]) {
        Origin::Pixel
    } else {
        Origin::Inputs
    }
}
