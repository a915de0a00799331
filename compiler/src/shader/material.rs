//! Packs properties into the `material` uniform.

use framewright_schema::{Diagnostic, ShaderSchema};
use naga::TypeInner;

use super::{Resource, checked::Checked, error};

/// The largest uniform buffer that desktop devices all take.
const MAX_BYTES: usize = 65_536;

/// Where each property lies in the `material` uniform, by naga's reflection.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MaterialLayout {
    fields: Vec<Field>,
    defaults: Vec<u8>,
}

/// A property as evenly spaced runs of words: one for each scalar, vector or matrix column.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Field {
    offset: usize,
    runs: usize,
    run_words: usize,
    stride: usize,
}

impl MaterialLayout {
    pub(super) fn reflect(checked: &Checked, schema: &ShaderSchema) -> Result<Self, Diagnostic> {
        let module = &checked.module;
        let material =
            module.global_variables.iter().find(|(global, _)| checked.resource(*global) == Some(Resource::Material));
        let Some(TypeInner::Struct { members, span }) = material.map(|(_, global)| &module.types[global.ty].inner)
        else {
            return Ok(Self::default());
        };
        let mut fields = Vec::new();
        for (property, member) in schema.properties.iter().zip(members) {
            let ty = &module.types[member.ty].inner;
            let element = match ty {
                TypeInner::Array { base, .. } => &module.types[*base].inner,
                other => other,
            };
            let (columns, run_words) = match *element {
                TypeInner::Matrix { columns, rows, .. } => (columns as usize, rows as usize),
                TypeInner::Vector { size, .. } => (1, size as usize),
                _ => (1, 1),
            };
            let (offset, bytes) = (member.offset as usize, ty.size(module.to_ctx()) as usize);
            if offset + bytes > MAX_BYTES {
                let message = format!(
                    "with `{}` the properties take {} bytes, and the limit is {MAX_BYTES}; keep long lists in a buffer",
                    property.name,
                    offset + bytes
                );
                return Err(error(property.location.clone(), message));
            }
            let runs = columns * property.count.unwrap_or(1) as usize;
            fields.push(Field { offset, runs, run_words, stride: bytes / runs });
        }
        let mut layout = Self { fields, defaults: Vec::new() };
        let mut defaults = vec![0; (*span as usize).next_multiple_of(16)];
        for (index, property) in schema.properties.iter().enumerate() {
            layout.write(&mut defaults, index, &property.default);
        }
        layout.defaults = defaults;
        Ok(layout)
    }

    /// The bytes of one block: a multiple of 16.
    pub fn size(&self) -> usize {
        self.defaults.len()
    }

    /// A block that holds every property's default.
    pub fn defaults(&self) -> &[u8] {
        &self.defaults
    }

    /// The bytes of a block that hold the schema's property number `property`, and no other.
    #[inline]
    pub fn place(&self, property: usize) -> std::ops::Range<usize> {
        let Some(&Field { offset, runs, run_words, stride }) = self.fields.get(property) else { return 0..0 };
        offset..offset + runs.saturating_sub(1) * stride + run_words * size_of::<u32>()
    }

    /// Writes the schema's property number `property` from its unpadded words. Nothing outside the property changes.
    #[inline]
    pub fn write(&self, block: &mut [u8], property: usize, words: &[u32]) {
        let Some(field) = self.fields.get(property) else { return };
        for (index, run) in words.chunks(field.run_words).take(field.runs).enumerate() {
            let start = field.offset + index * field.stride;
            if let Some(bytes) = block.get_mut(start..start + size_of_val(run)) {
                bytes.copy_from_slice(bytemuck::cast_slice(run));
            }
        }
    }
}
