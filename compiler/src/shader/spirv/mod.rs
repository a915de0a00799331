//! Cuts each stage out of a checked module and writes it as SPIR-V.

mod clamp;
mod contract;
mod copies;
mod device;
mod edit;
mod extras;
mod footprint;
mod fuse;
mod halves;
mod identity;
mod in_place;
mod loops;
mod own_pixel;
mod patch;
mod pin;
mod places;
mod sample_mask;
mod scaled;
mod undiscard;
mod variant;
mod with_extras;
mod workgroup;

use std::collections::BTreeMap;

use framewright_schema::{Diagnostic, SampleType, SlotAccess};
use naga::{
    AddressSpace, Expression, Function, ImageClass, Module, ScalarKind, ShaderStage, Statement, TypeInner,
    back::spv,
    compact::{KeepUnused, compact},
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
};
use rspirv::binary::Assemble;

pub use extras::{Extras, ExtrasUniform};
pub use fuse::{Link, Wire, fuse};
pub use identity::Identity;
pub use pin::{Halves, Pins, Rounding};
pub use variant::{Fit, Variant};

use super::{
    Binding, Descriptor, Footprint, MAX_BINDINGS, Output, Program, Programs, Resource, ShaderKind, Stages,
    checked::Checked, entry::Entry, error, explain, ir, link::Linked, optional,
};

/// What every Vulkan device on the desktop can write at once.
const MAX_OUTPUTS: usize = 8;

/// All that naga may use. Left to itself it takes 8-bit integers and dot products for `pack4xI8` and its kin, which
/// need device features. Each of these needs none, or is used only for a slot whose type calls for it.
pub const CAPABILITIES: [spv::Capability; 7] = [
    spv::Capability::Shader,
    spv::Capability::ImageQuery,
    spv::Capability::DerivativeControl,
    spv::Capability::SampledCubeArray,
    spv::Capability::ImageCubeArray,
    spv::Capability::StorageImageExtendedFormats,
    spv::Capability::StorageImageWriteWithoutFormat,
];

pub fn programs(checked: &Checked, entry: &Entry) -> Result<Programs, Diagnostic> {
    let stage = |name: &str| {
        let is_named = |entry: &naga::EntryPoint| match entry.stage {
            ShaderStage::Compute => name == "compute",
            _ => Linked::plain(&entry.name) == name,
        };
        checked.module.entry_points.iter().position(is_named).map(|index| Stage::cut(checked, index))
    };
    let program = |stages: [Option<Stage>; 2]| assemble(checked, entry, stages.into_iter().flatten().collect());
    Ok(match entry.kind {
        ShaderKind::PostProcess => Programs::PostProcess(program([stage("vertex"), stage("forward")])?),
        ShaderKind::Surface => {
            let forward = program([stage("vertex"), stage("forward")])?;
            // A result with no colour in it is the depth itself.
            let gives_depth = entry.has_result() && forward.outputs.is_empty();
            let fragment = if gives_depth { stage("forward") } else { stage("depth").filter(|it| it.discards) };
            Programs::Surface {
                forward,
                gbuffer: stage("gbuffer").map(|fragment| program([stage("motion"), Some(fragment)])).transpose()?,
                depth: program([stage("vertex"), fragment])?,
                moves_vertices: entry.moves_vertices(),
            }
        }
        ShaderKind::Compute => {
            let compute = stage("compute");
            let (workgroup_size, shared_bytes) = compute.as_ref().map(Stage::workgroup).unwrap_or_default();
            Programs::Compute { program: program([compute, None])?, workgroup_size, shared_bytes }
        }
    })
}

fn assemble(checked: &Checked, entry: &Entry, stages: Vec<Stage>) -> Result<Program, Diagnostic> {
    let mut used: BTreeMap<Resource, Binding> = BTreeMap::new();
    let mut own_bindings = Vec::new();
    for stage in &stages {
        let bindings = stage.bindings(checked)?;
        for binding in &bindings {
            let merged = used.entry(binding.resource).or_insert(*binding);
            merged.stages |= binding.stages;
            merged.writes |= binding.writes;
        }
        own_bindings.push(bindings);
    }
    if used.len() > MAX_BINDINGS {
        let message = format!(
            "the shader uses {} textures, samplers, buffers and uniforms, and the limit is {MAX_BINDINGS}; \
             let textures share a sampler, or join them in a `texture_array`",
            used.len()
        );
        return Err(error(entry.location.clone(), message));
    }
    let bindings = used.into_values().zip(0..).map(|(used, binding)| Binding { binding, ..used }).collect();
    let mut program = Program { bindings, ..Program::default() };
    for (stage, own) in stages.into_iter().zip(own_bindings) {
        let kind = stage.module.entry_points[0].stage;
        if kind == ShaderStage::Fragment {
            program.outputs = outputs(&stage.module).map_err(|why| error(entry.location.clone(), why))?;
            (program.discards, program.can_outlive_discard) = (stage.discards, stage.can_outlive_discard());
        }
        let (code, footprint) = stage.write(checked, &own, &program.bindings)?;
        if kind != ShaderStage::Vertex {
            let elsewhere = program.bindings.iter().filter(|binding| binding.stages.contains(Stages::VERTEX));
            let elsewhere = elsewhere.fold(footprint.elsewhere, |all, binding| all | 1 << binding.binding);
            program.footprint = Footprint { elsewhere, ..footprint };
        }
        let code = Some(code.assemble());
        match kind {
            ShaderStage::Vertex => program.vertex = code,
            ShaderStage::Fragment => program.fragment = code,
            _ => program.compute = code,
        }
    }
    Ok(program)
}

/// A module with one entry point and nothing that it does not reach.
struct Stage {
    module: Module,
    discards: bool,
    demotes: bool,
}

impl Stage {
    fn cut(checked: &Checked, entry_point: usize) -> Self {
        let cut = |demote: bool| {
            let mut module = checked.module.clone();
            module.entry_points = vec![module.entry_points.swap_remove(entry_point)];
            module.entry_points[0].name = "main".into();
            if demote {
                patch::route_discards(&mut module);
            }
            compact(&mut module, KeepUnused::No);
            module
        };
        let module = cut(false);
        let discards = has_statement(&module, |statement| matches!(statement, Statement::Kill));
        let derives = |function: &Function| function.expressions.iter().any(|(_, it)| ir::takes_derivative(it));
        // A helper would spin for ever in a loop that only a `discard` ends.
        let demotes = discards && ir::functions(&module).any(derives) && ir::functions(&module).all(loops::are_counted);
        Self { module: if demotes { cut(true) } else { module }, discards, demotes }
    }

    /// A function that discards can return instead. Its callers then go on, so a loop that only the discard ends would not.
    fn can_outlive_discard(&self) -> bool {
        let (module, top) = (&self.module, ir::callees(&self.module.entry_points[0].function));
        let is_plain = |(handle, function): (_, &Function)| {
            let discards =
                ir::statements(&function.body).iter().any(|(statement, _)| matches!(statement, Statement::Kill));
            !function.expressions.iter().any(|(_, it)| ir::takes_derivative(it)) && (!discards || top.contains(&handle))
        };
        ir::functions(module).all(loops::are_counted) || module.functions.iter().all(is_plain)
    }

    fn workgroup(&self) -> ([u32; 3], u32) {
        let shared = self.module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::WorkGroup);
        let bytes = shared.map(|(_, global)| self.module.types[global.ty].inner.size(self.module.to_ctx()));
        (
            self.module.entry_points[0].workgroup_size,
            bytes.fold(0, |sum, size| sum.saturating_add(size.next_multiple_of(16))),
        )
    }

    /// The resources that it uses, not yet numbered.
    fn bindings(&self, checked: &Checked) -> Result<Vec<Binding>, Diagnostic> {
        let module = &self.module;
        let stages = match module.entry_points[0].stage {
            ShaderStage::Vertex => Stages::VERTEX,
            ShaderStage::Fragment => Stages::FRAGMENT,
            _ => Stages::COMPUTE,
        };
        let mut stores = BTreeMap::new();
        for function in ir::functions(module) {
            for (statement, span) in ir::statements(&function.body) {
                if let Statement::Store { pointer: to, .. }
                | Statement::Atomic { pointer: to, .. }
                | Statement::ImageStore { image: to, .. } = *statement
                    && let Expression::GlobalVariable(global) = function.expressions[ir::root_of(function, to)]
                {
                    stores.entry(global).or_insert(span);
                }
            }
        }
        let mut bindings = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            let Some(resource) = global.binding.as_ref().and_then(|binding| checked.resource_at(binding)) else {
                continue;
            };
            let (descriptor, stride) = match module.types[global.ty].inner {
                TypeInner::Sampler { .. } => (Descriptor::Sampler, 0),
                TypeInner::Image { class: ImageClass::Storage { .. }, .. } => (Descriptor::StorageImage, 0),
                TypeInner::Image { .. } => (Descriptor::SampledImage, 0),
                TypeInner::Array { stride, .. } => (Descriptor::StorageBuffer, stride),
                _ => (Descriptor::UniformBuffer, 0),
            };
            let writes = stores.contains_key(&handle);
            let name = global.name.as_deref().unwrap_or_default();
            let span = stores.get(&handle).copied().unwrap_or(module.global_variables.get_span(handle));
            if writes && stages == Stages::VERTEX {
                let message =
                    format!("vertex hooks run several times, so they cannot write `{name}`; use a compute pass");
                return Err(checked.linked.error(span, message));
            }
            if writes
                && matches!(resource, Resource::Buffer(slot) if checked.schema.buffers[slot as usize].access == SlotAccess::Read)
            {
                let message = format!("`{name}` is read-only; give it `access: read_write` in properties.yaml");
                return Err(checked.linked.error(span, message));
            }
            bindings.push(Binding { binding: 0, resource, descriptor, stages, writes, stride });
        }
        Ok(bindings)
    }

    /// `own` is what this stage uses, and `all` gives the program's numbering.
    fn write(
        mut self,
        checked: &Checked,
        own: &[Binding],
        all: &[Binding],
    ) -> Result<(rspirv::dr::Module, Footprint), Diagnostic> {
        let number = |resource| all.iter().position(|binding| Some(binding.resource) == resource).unwrap_or(0) as u32;
        for binding in self.module.global_variables.iter_mut().filter_map(|(_, global)| global.binding.as_mut()) {
            binding.binding = number(checked.resource_at(binding));
        }
        let module = &self.module;
        let info = ir::validate(module).map_err(|error| explain::validation_error(&error, module, checked.linked))?;
        let buffers = || own.iter().filter(|binding| binding.descriptor == Descriptor::StorageBuffer);
        // Stray stores that were clamped would race for the last element. naga cannot skip a stray atomic.
        let skips = buffers().any(|buffer| buffer.writes)
            && !has_statement(module, |it| matches!(it, Statement::Atomic { .. }));
        let options = spv::Options {
            lang_version: (1, 4),
            capabilities: Some(CAPABILITIES.into_iter().chain(optional::CAPABILITIES).collect()),
            use_storage_input_output_16: false,
            flags: spv::WriterFlags::ADJUST_COORDINATE_SPACE | spv::WriterFlags::FORCE_POINT_SIZE,
            fake_missing_bindings: true,
            bounds_check_policies: BoundsCheckPolicies {
                index: BoundsCheckPolicy::Restrict,
                buffer: if skips { BoundsCheckPolicy::ReadZeroSkipWrite } else { BoundsCheckPolicy::Restrict },
                // `clamp` guards these.
                image_load: BoundsCheckPolicy::Unchecked,
                binding_array: BoundsCheckPolicy::Restrict,
            },
            zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Native,
            force_loop_bounding: !ir::functions(module).all(loops::are_counted),
            ..spv::Options::default()
        };
        let failed =
            |why: &dyn std::fmt::Display| error(checked.file(), format!("cannot translate this to SPIR-V: {why}"));
        let words = spv::write_vec(module, &info, &options, None).map_err(|why| failed(&why))?;

        let mut code = rspirv::dr::load_words(words).map_err(|why| failed(&why))?;
        optional::drop_16_bit_storage(&mut code);
        let editor = &mut edit::Editor::new(&mut code);
        let footprint = footprint::find(editor);
        clamp::apply(editor);
        let mask = rspirv::dr::Operand::BuiltIn(rspirv::spirv::BuiltIn::SampleMask);
        if code.annotations.iter().any(|annotation| annotation.operands.contains(&mask)) {
            sample_mask::make_array(&mut edit::Editor::new(&mut code));
        }
        if self.demotes {
            patch::demote(&mut code);
        }
        if self.workgroup().1 > 0 {
            workgroup::remove_layouts(&mut code);
        }
        for buffer in buffers().filter(|buffer| !buffer.writes) {
            patch::mark_read_only(&mut code, number(Some(buffer.resource)));
        }
        Ok((code, footprint))
    }
}

fn has_statement(module: &Module, test: impl Fn(&Statement) -> bool) -> bool {
    ir::functions(module).any(|function| ir::statements(&function.body).iter().any(|(statement, _)| test(statement)))
}

fn outputs(module: &Module) -> Result<Vec<Output>, String> {
    let Some(result) = &module.entry_points[0].function.result else { return Ok(Vec::new()) };
    let fields = match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => members.iter().map(|member| (&member.binding, member.ty)).collect(),
        _ => vec![(&result.binding, result.ty)],
    };
    if fields.iter().all(|(binding, _)| matches!(binding, Some(naga::Binding::BuiltIn(_)))) {
        return Ok(Vec::new());
    }
    let mut outputs = vec![None; fields.len().min(MAX_OUTPUTS)];
    for (binding, ty) in fields {
        let output = match binding {
            Some(naga::Binding::Location { location, .. }) => outputs.get_mut(*location as usize),
            _ => None,
        };
        let rule = || {
            format!("a shader has up to {MAX_OUTPUTS} outputs, each with a `@location`, numbered from 0 without gaps")
        };
        let ty = &module.types[ty].inner;
        let sample = match ty.scalar_kind() {
            Some(ScalarKind::Uint) => SampleType::Uint,
            Some(ScalarKind::Sint) => SampleType::Sint,
            _ => SampleType::Float,
        };
        *output.ok_or_else(rule)? = Some(Output { sample, components: ty.components().unwrap_or(1) });
    }
    Ok(outputs.into_iter().flatten().collect())
}
