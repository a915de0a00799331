//! Accessors of any component type, stride and sparseness, decoded to plain numbers.

use std::sync::{
    OnceLock,
    atomic::{AtomicU64, Ordering},
};

use gltf::json::{Accessor, Index, accessor::ComponentType};

use super::{
    Result,
    source::{Source, slice, valid},
};

/// A few bytes of JSON can ask for any amount of zeros, or for the same data any number of times. So a model may expand
/// to this much, plus [`BUDGET_PER_BYTE`] times the size of its buffers.
const BASE_BUDGET_BYTES: u64 = 256 << 20;
const BUDGET_PER_BYTE: u64 = 128;

/// Decodes each accessor once, however many primitives share it.
pub struct Accessors<'a> {
    pub source: &'a Source,
    floats: Vec<OnceLock<Result<Vec<f32>>>>,
    spent_bytes: AtomicU64,
    budget_bytes: u64,
}

impl<'a> Accessors<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            source,
            floats: vec![OnceLock::new(); source.root.accessors.len()],
            spent_bytes: AtomicU64::new(0),
            budget_bytes: BASE_BUDGET_BYTES + BUDGET_PER_BYTE * source.buffer_bytes() as u64,
        }
    }

    /// Accounts for `count` values of `T` before they are allocated.
    pub fn reserve<T>(&self, count: u64) -> Result<()> {
        let bytes = count.saturating_mul(size_of::<T>() as u64).min(self.budget_bytes + 1);
        if self.spent_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes > self.budget_bytes {
            let limit = self.budget_bytes >> 20;
            return Err(format!("the model expands to more than {limit} MiB, the limit for a file of its size").into());
        }
        Ok(())
    }

    /// How many numbers each element has.
    pub fn components(&self, index: Index<Accessor>) -> Result<usize> {
        Ok(valid("type", self.source.get("accessor", index)?.type_)?.multiplicity())
    }

    /// Elements of `N` finite numbers each.
    pub fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<&[[f32; N]]> {
        let decode = || {
            let normalized = self.source.get("accessor", index)?.normalized;
            let values = self.decode(index, |ty, bytes| float(ty, normalized, bytes))?;
            if values.iter().all(|value| value.is_finite()) {
                Ok(values)
            } else {
                Err("it holds NaN or infinity".into())
            }
        };
        self.expect_components(index, N)?;
        match self.floats[index.value()].get_or_init(decode) {
            Ok(values) => Ok(values.as_chunks().0),
            Err(error) => Err(error.clone().within("accessor", index.value())),
        }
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

        self.reserve::<T>(count.saturating_mul(components as u64))?;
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
