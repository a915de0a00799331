//! Runs naga's front end and validator on a linked shader.

use framewright_schema::{Diagnostic, Location, ShaderSchema};
use naga::{
    AddressSpace, Function, GlobalVariable, Handle, Module, ResourceBinding, Scalar, Type, TypeInner,
    valid::{FunctionInfo, ModuleInfo},
};

use super::{
    Resource, ShaderKind, explain, interface,
    ir::{callees, validate},
    link::{Linked, ROOT},
};

/// A linked shader that is known to be valid.
pub struct Checked<'a> {
    pub module: Module,
    pub info: ModuleInfo,
    pub linked: &'a Linked,
    pub schema: &'a ShaderSchema,
    resources: Vec<Option<Resource>>,
}

impl<'a> Checked<'a> {
    pub fn new(linked: &'a Linked, schema: &'a ShaderSchema) -> Result<Self, Diagnostic> {
        let mut module = naga::front::wgsl::parse_str(&linked.text)
            .map_err(|error| explain::parse_error(&error, linked, Some(schema)))?;
        let mut resources = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            let name = global.name.as_deref().unwrap_or_default();
            let span = module.global_variables.get_span(handle);
            if linked.is_authored(span) && !matches!(global.space, AddressSpace::Private | AddressSpace::WorkGroup) {
                let message = format!("bindings are generated; remove `{name}` here and declare it in properties.yaml");
                return Err(linked.error(span, message));
            }
            if global.space != AddressSpace::Private
                && global.space != AddressSpace::WorkGroup
                && holds_f16(&module, global.ty)
            {
                let message = format!("`{name}` cannot hold `f16`; keep pairs in a `u32`, with `pack2x16float`");
                return Err(linked.error(span, message));
            }
            resources.push(interface::resource(name, linked, schema));
        }
        for (handle, global) in module.global_variables.iter_mut() {
            global.binding =
                resources[handle.index()].map(|_| ResourceBinding { group: 0, binding: handle.index() as u32 });
        }
        let info = validate(&module).map_err(|error| explain::validation_error(&error, &module, linked))?;
        Ok(Self { module, info, linked, schema, resources })
    }

    /// What a global variable is bound to.
    pub fn resource(&self, global: Handle<GlobalVariable>) -> Option<Resource> {
        self.resources[global.index()]
    }

    /// The same for the global with this binding, which holds in modules cut from this one too.
    pub fn resource_at(&self, binding: &ResourceBinding) -> Option<Resource> {
        self.resources[binding.binding as usize]
    }

    /// The function that each invocation of a fragment or compute pass runs.
    pub fn authors_function(&self, kind: ShaderKind) -> Option<(&Function, &FunctionInfo)> {
        let last = self.module.entry_points.iter().enumerate().next_back();
        match kind {
            ShaderKind::Surface => None,
            ShaderKind::Compute => last.map(|(index, entry)| (&entry.function, self.info.get_entry_point(index))),
            ShaderKind::PostProcess => {
                let called = callees(&last?.1.function).pop()?;
                Some((&self.module.functions[called], &self.info[called]))
            }
        }
    }

    pub fn file(&self) -> Location {
        Location::file(self.linked.files[ROOT].name.clone())
    }
}

/// In a buffer, that would take a device feature of its own.
fn holds_f16(module: &Module, ty: Handle<Type>) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => holds_f16(module, *base),
        TypeInner::Struct { members, .. } => members.iter().any(|member| holds_f16(module, member.ty)),
        other => other.scalar() == Some(Scalar::F16),
    }
}
