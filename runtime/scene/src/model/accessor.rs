//! Accessors of any component type, stride and sparseness, decoded to plain numbers.

use std::sync::{Arc, OnceLock};

use glam::Quat;
use gltf::json::{Accessor, Index, accessor::ComponentType};

use super::{
    Result,
    source::{Source, originals, slice, valid},
};

/// Decodes the same numbers once, however many accessors and primitives name them.
pub struct Accessors<'a> {
    pub source: &'a Source,
    originals: Vec<usize>,
    floats: Vec<OnceLock<Result<Arc<Vec<f32>>>>>,
}

impl<'a> Accessors<'a> {
    pub fn new(source: &'a Source) -> Self {
        let originals = originals(source.accessors.iter().map(|accessor| {
            let view = source.original_view(accessor.buffer_view.filter(|_| accessor.sparse.is_none())?)?;
            let (ty, shape) = (valid("", accessor.component_type).ok()?.0, valid("", accessor.type_).ok()?);
            let offset = accessor.byte_offset.unwrap_or_default().0;
            Some((view, offset, accessor.count.0, ty.as_gl_enum(), shape.multiplicity(), accessor.normalized))
        }));
        Self { source, floats: vec![OnceLock::new(); originals.len()], originals }
    }

    /// The first accessor that holds the same numbers.
    pub fn original(&self, index: Index<Accessor>) -> usize {
        self.originals.get(index.value()).copied().unwrap_or(index.value())
    }

    /// How many numbers each element has.
    pub fn components(&self, index: Index<Accessor>) -> Result<usize> {
        Ok(valid("type", self.source.get("accessor", index)?.type_)?.multiplicity())
    }

    /// Elements of `N` finite numbers each.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<&[[f32; N]]> {
        Ok(self.shared(index, N)?.as_chunks().0)
    }

    /// Like [`Accessors::floats`], as one list that can be kept without copying it.
    pub fn shared(&self, index: Index<Accessor>, components: usize) -> Result<&Arc<Vec<f32>>> {
        let decode = || {
            let normalized = self.source.get("accessor", index)?.normalized;
            let values = self.decode(index, |ty, bytes| float(ty, normalized, bytes))?;
            if values.iter().all(|value| value.is_finite()) {
                Ok(Arc::new(values))
            } else {
                Err("it holds NaN or infinity".into())
            }
        };
        self.expect_components(index, components)?;
        let decoded = self.floats[self.original(index)].get_or_init(decode).as_ref();
        decoded.map_err(|error| error.clone().within("accessor", index.value()))
    }

    pub fn indices(&self, index: Index<Accessor>) -> Result<Vec<u32>> {
        self.expect_components(index, 1)?;
        let ty = valid("componentType", self.source.get("accessor", index)?.component_type)?.0;
        let decoded = expect_unsigned(ty).and_then(|()| self.decode(index, |_, bytes| unsigned(bytes)));
        decoded.map_err(|error| error.within("accessor", index.value()))
    }

    fn expect_components(&self, index: Index<Accessor>, wanted: usize) -> Result<()> {
        match self.components(index)? {
            found if found == wanted => Ok(()),
            found => Err(format!("accessor {index} has {found} components where {wanted} are needed").into()),
        }
    }

    fn decode<T: Copy + Default>(
        &self,
        index: Index<Accessor>,
        read: impl Fn(ComponentType, &[u8]) -> T,
    ) -> Result<Vec<T>> {
        let accessor = self.source.get("accessor", index)?;
        let ty = valid("componentType", accessor.component_type)?.0;
        let components = self.components(index)?;
        let element_bytes = components * ty.size();
        let count = accessor.count.0;
        let offset = accessor.byte_offset.unwrap_or_default().0;
        let dense = accessor.buffer_view.map(|view| self.elements(view, offset, count, element_bytes)).transpose()?;

        self.source.budget.reserve::<T>(count.saturating_mul(components as u64))?;
        let mut values = vec![T::default(); count as usize * components];
        let fill = |element: &mut [T], bytes: &[u8]| {
            for (value, bytes) in element.iter_mut().zip(bytes.chunks_exact(ty.size())) {
                *value = read(ty, bytes);
            }
        };
        for (element, bytes) in values.chunks_exact_mut(components).zip(dense.into_iter().flatten()) {
            fill(element, bytes);
        }
        if let Some(sparse) = &accessor.sparse {
            let (places, data, changed) = (&sparse.indices, &sparse.values, sparse.count.0);
            let place_type = valid("componentType", places.component_type)?.0;
            expect_unsigned(place_type)?;
            let places = self.elements(places.buffer_view, places.byte_offset.0, changed, place_type.size())?;
            for (place, bytes) in
                places.zip(self.elements(data.buffer_view, data.byte_offset.0, changed, element_bytes)?)
            {
                let place = unsigned(place);
                let element = values.chunks_exact_mut(components).nth(place as usize);
                fill(element.ok_or_else(|| format!("sparse index {place} is past its {count} elements"))?, bytes);
            }
        }
        Ok(values)
    }

    fn elements(
        &self,
        view: Index<gltf::json::buffer::View>,
        offset: u64,
        count: u64,
        size: usize,
    ) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let (bytes, stride) = self.source.view(view)?;
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(format!("the stride of buffer view {view} is less than an element's {size} bytes").into());
        }
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
        let bytes =
            slice(bytes, offset, length).ok_or_else(|| format!("it reaches past the end of buffer view {view}"))?;
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }
}

fn expect_unsigned(ty: ComponentType) -> Result<()> {
    match ty {
        ComponentType::U8 | ComponentType::U16 | ComponentType::U32 => Ok(()),
        _ => Err("indices must be unsigned integers".into()),
    }
}

fn unsigned(bytes: &[u8]) -> u32 {
    let mut word = [0; 4];
    word[..bytes.len()].copy_from_slice(bytes);
    u32::from_le_bytes(word)
}

fn float(ty: ComponentType, normalized: bool, bytes: &[u8]) -> f32 {
    let bits = unsigned(bytes);
    let (value, largest) = match ty {
        ComponentType::F32 => return f32::from_bits(bits),
        ComponentType::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
        ComponentType::U8 => (bits as f32, f32::from(u8::MAX)),
        ComponentType::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
        ComponentType::U16 => (bits as f32, f32::from(u16::MAX)),
        ComponentType::U32 => (bits as f32, u32::MAX as f32),
    };
    if normalized { (value / largest).max(-1.0) } else { value }
}

pub fn unit_rotation(xyzw: &[f32]) -> Quat {
    glam::Vec4::from_slice(xyzw).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}
