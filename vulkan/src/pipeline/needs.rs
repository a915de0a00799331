//! Which optional features a shader needs, read from its SPIR-V, so that a device without one refuses only that shader.

use ash::vk;

use crate::{API_VERSION, Features};

const HEADER_WORDS: usize = 5;

const OP_CAPABILITY: u32 = 17;
const OP_TYPE_POINTER: u32 = 32;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const OP_MEMBER_DECORATE: u32 = 72;

const CLIP_DISTANCE: u32 = 32;
const SAMPLED_CUBE_ARRAY: u32 = 45;
const IMAGE_CUBE_ARRAY: u32 = 34;
const STORAGE_IMAGE_WRITE_WITHOUT_FORMAT: u32 = 56;
const DEMOTE_TO_HELPER_INVOCATION: u32 = 5379;

const WORKGROUP: u32 = 4;
const NON_WRITABLE: u32 = 24;
const BINDING: u32 = 33;

type Bindings<'a> = &'a [(vk::DescriptorType, vk::ShaderStageFlags)];

/// Its stage apart, a shader's [native](Features::NATIVE) and unlisted features are the caller's business.
pub(super) fn of_shader(
    code: &[u32],
    stage: vk::ShaderStageFlags,
    bindings: Bindings<'_>,
    api_version: u32,
) -> Features {
    let (mut needs, mut storage, mut read_only) = (Features::empty(), Vec::new(), Vec::new());
    // Decorations come before types, and types before their variables, so being read-only is handed down in one pass.
    for instruction in instructions(code) {
        match instruction {
            (OP_CAPABILITY, &[SAMPLED_CUBE_ARRAY | IMAGE_CUBE_ARRAY]) => needs |= Features::IMAGE_CUBE_ARRAY,
            (OP_CAPABILITY, &[CLIP_DISTANCE]) => needs |= Features::CLIP_DISTANCE,
            (OP_CAPABILITY, &[DEMOTE_TO_HELPER_INVOCATION]) => needs |= Features::DEMOTE_TO_HELPER_INVOCATION,
            // From Vulkan 1.3 on, each format says whether it can be written this way.
            (OP_CAPABILITY, &[STORAGE_IMAGE_WRITE_WITHOUT_FORMAT]) if api_version < API_VERSION => {
                needs |= Features::STORAGE_IMAGE_WRITE_WITHOUT_FORMAT;
            }
            (OP_DECORATE, &[variable, BINDING, binding]) if is_storage(bindings, binding, stage) => {
                storage.push(variable)
            }
            (OP_DECORATE, &[target, NON_WRITABLE]) | (OP_MEMBER_DECORATE, &[target, _, NON_WRITABLE]) => {
                read_only.push(target);
            }
            (OP_VARIABLE, &[_, _, WORKGROUP, _initialiser]) => needs |= Features::ZERO_INITIALIZE_WORKGROUP_MEMORY,
            (OP_TYPE_POINTER, &[result, _, from]) | (OP_VARIABLE, &[from, result, _]) if read_only.contains(&from) => {
                read_only.push(result);
            }
            _ => {}
        }
    }
    let stores = storage.iter().any(|variable| !read_only.contains(variable));
    let storing = |feature: Features| if stores { feature } else { Features::empty() };
    use vk::ShaderStageFlags as Stage;
    needs
        | match stage {
            Stage::VERTEX => storing(Features::VERTEX_STORES_AND_ATOMICS),
            Stage::TESSELLATION_CONTROL | Stage::TESSELLATION_EVALUATION => {
                Features::TESSELLATION_SHADER | storing(Features::VERTEX_STORES_AND_ATOMICS)
            }
            Stage::GEOMETRY => Features::GEOMETRY_SHADER | storing(Features::VERTEX_STORES_AND_ATOMICS),
            Stage::TASK_EXT => Features::TASK_SHADER,
            Stage::MESH_EXT => Features::MESH_SHADER,
            Stage::FRAGMENT => storing(Features::FRAGMENT_STORES_AND_ATOMICS),
            _ => Features::empty(),
        }
}

fn is_storage(bindings: Bindings<'_>, binding: u32, stage: vk::ShaderStageFlags) -> bool {
    bindings.get(binding as usize).is_some_and(|&(kind, stages)| {
        stages.contains(stage) && matches!(kind, vk::DescriptorType::STORAGE_BUFFER | vk::DescriptorType::STORAGE_IMAGE)
    })
}

/// Each instruction's opcode and operands.
fn instructions(code: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = code.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let (first, operands) = rest.split_off(..(rest.first()? >> 16) as usize)?.split_first()?;
        Some((first & 0xffff, operands))
    })
}
