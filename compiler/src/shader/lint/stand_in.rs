//! Puts a fragment shader from any engine in a pipeline of its own, so that a driver can say what it costs.
//!
//! Its descriptors move into one set. It also gets a vertex shader that feeds each input a different, varying value,
//! because a driver would otherwise fold away all that depends on them.

use std::{collections::BTreeMap, fmt::Write};

use framewright_schema::SampleType;
use naga::back::spv;
use rspirv::{
    binary::Assemble,
    dr::{Instruction, Operand},
    spirv::{Capability, Decoration, Dim, ExecutionModel, Op, StorageClass, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::from_spirv::{Module, ids};
use crate::shader::{Descriptor, ir, spirv::CAPABILITIES};

/// More locations than any device has.
const MAX_LOCATIONS: usize = 64;
/// What other compilers declare, and needs no more of a device than [`CAPABILITIES`] do.
const MORE_CAPABILITIES: [Capability; 4] =
    [Capability::Matrix, Capability::Sampled1D, Capability::Image1D, Capability::DemoteToHelperInvocation];
/// `VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER`, which WGSL has no use for.
const COMBINED_IMAGE_SAMPLER: i32 = 1;

/// All that a pipeline around one fragment entry point needs.
#[derive(Clone, Debug)]
pub struct StandIn {
    /// The entry point's own name.
    pub name: String,
    /// SPIR-V that takes no vertex input.
    pub vertex: Vec<u32>,
    /// The module, with that entry point alone, named `main`.
    pub fragment: Vec<u32>,
    /// The `VkDescriptorType` of each binding of set 0.
    pub descriptors: Vec<i32>,
    /// The kind of each colour output, by location.
    pub outputs: Vec<SampleType>,
}

/// The scalar and the count of them at one location.
type Slot = (SampleType, u32);

impl StandIn {
    /// One for each fragment entry point, or the reason why the module cannot have any. Nothing here validates it.
    pub fn all(spirv: &[u8]) -> Result<Vec<Self>, String> {
        let module = Module::parse(spirv)?;
        let reflection = Reflection::new(&module)?;
        let is_fragment = |it: &&Instruction| it.operands.first() == Some(&ExecutionModel::Fragment.into());
        module.instructions.iter().filter(is_fragment).map(|entry| reflection.stand_in(entry)).collect()
    }
}

struct Reflection<'a> {
    module: &'a Module,
    definitions: FxHashMap<Word, &'a Instruction>,
    /// By target, and member if it is a struct's.
    decorations: FxHashMap<(Word, Option<u32>, Decoration), u32>,
    /// What each type takes as an input or an output.
    slots: FxHashMap<Word, Vec<Slot>>,
    /// The binding that each variable moves to.
    bindings: FxHashMap<Word, u32>,
    descriptors: Vec<i32>,
}

impl<'a> Reflection<'a> {
    fn new(module: &'a Module) -> Result<Self, String> {
        let (definitions, decorations, slots, bindings, descriptors) = Default::default();
        let mut this = Self { module, definitions, decorations, slots, bindings, descriptors };
        let code = module.instructions.iter().skip_while(|it| it.class.opcode != Op::Function);
        let used: FxHashSet<Word> = code.flat_map(ids).collect();
        for instruction in &module.instructions {
            this.definitions.extend(instruction.result_id.map(|id| (id, instruction)));
            let (own, target) = (instruction.result_id.unwrap_or(0), ids(instruction).next().unwrap_or(0));
            let number = |rest: &[Operand]| if let [Operand::LiteralBit32(number)] = *rest { number } else { 0 };
            match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::Capability, [Operand::Capability(it)])
                    if !CAPABILITIES.contains(it) && !MORE_CAPABILITIES.contains(it) =>
                {
                    return Err(format!("it needs the capability {it:?}, which Framewright does not enable"));
                }
                (Op::Decorate, [_, Operand::Decoration(decoration), rest @ ..]) => {
                    this.decorations.insert((target, None, *decoration), number(rest));
                }
                (
                    Op::MemberDecorate,
                    [_, Operand::LiteralBit32(member), Operand::Decoration(decoration), rest @ ..],
                ) => {
                    this.decorations.insert((target, Some(*member), *decoration), number(rest));
                }
                (Op::Variable, _) if used.contains(&own) && this.has(own, Decoration::Binding) => {
                    let unusual = "it binds an array of descriptors, or a kind that Framewright does not use";
                    this.bindings.insert(own, this.descriptors.len() as u32);
                    this.descriptors.push(this.descriptor(own).ok_or(unusual)?);
                }
                _ => {
                    let slots = this.slots_of(instruction);
                    this.slots.extend(slots.map(|slots| (own, slots)));
                }
            }
        }
        Ok(this)
    }

    fn has(&self, target: Word, decoration: Decoration) -> bool {
        self.decorations.contains_key(&(target, None, decoration))
    }

    /// A variable's storage class and type.
    fn pointee(&self, variable: Word) -> Option<(StorageClass, &'a Instruction)> {
        match self.definitions.get(&self.definitions.get(&variable)?.result_type?)?.operands[..] {
            [Operand::StorageClass(class), Operand::IdRef(ty)] => Some((class, *self.definitions.get(&ty)?)),
            _ => None,
        }
    }

    fn descriptor(&self, variable: Word) -> Option<i32> {
        let (class, ty) = self.pointee(variable)?;
        let descriptor = match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeSampledImage, _) => return Some(COMBINED_IMAGE_SAMPLER),
            (Op::TypeSampler, _) => Descriptor::Sampler,
            (Op::TypeImage, [_, Operand::Dim(Dim::DimBuffer | Dim::DimSubpassData), ..]) => return None,
            (Op::TypeImage, [_, _, _, _, _, Operand::LiteralBit32(2), ..]) => Descriptor::StorageImage,
            (Op::TypeImage, _) => Descriptor::SampledImage,
            (Op::TypeStruct, _) if class == StorageClass::Uniform && self.has(ty.result_id?, Decoration::Block) => {
                Descriptor::UniformBuffer
            }
            (Op::TypeStruct, _) => Descriptor::StorageBuffer,
            _ => return None,
        };
        Some(descriptor.vk())
    }

    fn slots_of(&self, ty: &Instruction) -> Option<Vec<Slot>> {
        let repeated = |part: &Word, count: u32| {
            let part = self.slots.get(part)?;
            Some(
                std::iter::repeat_n(part, MAX_LOCATIONS.min(count as usize))
                    .flatten()
                    .take(MAX_LOCATIONS)
                    .copied()
                    .collect(),
            )
        };
        match (ty.class.opcode, &ty.operands[..]) {
            (Op::TypeFloat, _) => Some(vec![(SampleType::Float, 1)]),
            (Op::TypeInt, [_, Operand::LiteralBit32(0)]) => Some(vec![(SampleType::Uint, 1)]),
            (Op::TypeInt, _) => Some(vec![(SampleType::Sint, 1)]),
            (Op::TypeVector, [Operand::IdRef(part), Operand::LiteralBit32(count)]) => {
                Some(vec![(self.slots.get(part)?.first()?.0, *count)])
            }
            (Op::TypeMatrix, [Operand::IdRef(part), Operand::LiteralBit32(count)]) => repeated(part, *count),
            (Op::TypeArray, [Operand::IdRef(part), Operand::IdRef(length)]) => {
                repeated(part, *self.module.constants.get(length)?)
            }
            (Op::TypeStruct, _) => {
                Some(ids(ty).filter_map(|part| self.slots.get(&part)).flatten().take(MAX_LOCATIONS).copied().collect())
            }
            _ => None,
        }
    }

    /// What an entry point's variables of one class take, by location.
    fn locations(&self, entry: &Instruction, wanted: StorageClass) -> BTreeMap<usize, Slot> {
        let mut found: BTreeMap<usize, Slot> = BTreeMap::new();
        for variable in ids(entry) {
            let Some((_, ty)) = self.pointee(variable).filter(|(class, _)| *class == wanted) else { continue };
            let decoration = |target, member, decoration| self.decorations.get(&(target, member, decoration)).copied();
            let own = ty.result_id.unwrap_or(0);
            let parts = if ty.class.opcode == Op::TypeStruct { ids(ty).collect() } else { vec![own] };
            let first_component = decoration(variable, None, Decoration::Component).unwrap_or(0).min(3);
            let mut next = decoration(variable, None, Decoration::Location).map(|location| location as usize);
            for (part, member) in parts.into_iter().zip(0..) {
                next = decoration(own, Some(member), Decoration::Location).map(|location| location as usize).or(next);
                let (Some(next), Some(slots)) = (&mut next, self.slots.get(&part)) else { continue };
                for (location, &(scalar, count)) in (*next..MAX_LOCATIONS).zip(slots) {
                    let slot = found.entry(location).or_insert((scalar, 1));
                    slot.1 = slot.1.max(first_component + count.min(4)).min(4);
                }
                *next = next.saturating_add(slots.len());
            }
        }
        found
    }

    fn stand_in(&self, entry: &Instruction) -> Result<StandIn, String> {
        let (mut fragment, mut name) = (self.module.header.to_vec(), String::new());
        for mut instruction in self.module.instructions.iter().cloned() {
            let (target, is_entry) = (ids(&instruction).next(), instruction == *entry);
            let binding = target.and_then(|variable| self.bindings.get(&variable));
            match (instruction.class.opcode, &mut instruction.operands[..], binding) {
                (Op::EntryPoint, [_, _, Operand::LiteralString(own), ..], _) if is_entry => {
                    name = std::mem::replace(own, "main".into());
                }
                (Op::EntryPoint, ..) => continue,
                (Op::ExecutionMode | Op::ExecutionModeId, ..) if target != ids(entry).next() => continue,
                (Op::Decorate, [_, Operand::Decoration(Decoration::DescriptorSet), set], _) => *set = 0u32.into(),
                (Op::Decorate, [_, Operand::Decoration(Decoration::Binding), own], Some(&new)) => *own = new.into(),
                _ => {}
            }
            instruction.assemble_into(&mut fragment);
        }
        let outputs = self.locations(entry, StorageClass::Output);
        let count = outputs.last_key_value().map_or(0, |(last, _)| last + 1);
        Ok(StandIn {
            name,
            vertex: vertex_shader(&self.locations(entry, StorageClass::Input)).ok_or("nothing can feed its inputs")?,
            fragment,
            descriptors: self.descriptors.clone(),
            outputs: (0..count).map(|location| outputs.get(&location).map(|slot| slot.0).unwrap_or_default()).collect(),
        })
    }
}

fn vertex_shader(inputs: &BTreeMap<usize, Slot>) -> Option<Vec<u32>> {
    let (mut fields, mut values) = (String::new(), String::new());
    for (location, &(scalar, count)) in inputs {
        let (scalar, flat) = match scalar {
            SampleType::Uint => ("u32", "@interpolate(flat)"),
            SampleType::Sint => ("i32", "@interpolate(flat)"),
            _ => ("f32", ""),
        };
        let ty = if count == 1 { scalar.into() } else { format!("vec{count}<{scalar}>") };
        write!(fields, "@location({location}) {flat} at{location}: {ty}, ").ok()?;
        write!(values, "{ty}(noise(index, {location}).{}), ", &"xyzw"[..count as usize]).ok()?;
    }
    let text = format!(
        "struct Out {{ {fields} @builtin(position) position: vec4f }}
        fn noise(index: u32, location: f32) -> vec4f {{ return tan(f32(index) * (vec4f(0.1, 0.3, 0.7, 0.9) + location)); }}
        @vertex fn main(@builtin(vertex_index) index: u32) -> Out {{ return Out({values} noise(index, -1)); }}"
    );
    let module = naga::front::wgsl::parse_str(&text).ok()?;
    spv::write_vec(&module, &ir::validate(&module).ok()?, &spv::Options::default(), None).ok()
}
