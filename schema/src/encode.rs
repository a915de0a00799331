//! Authored values to and from the words of a uniform.

use crate::{Authored, Property, PropertyType, Shape, Value};

impl PropertyType {
    fn expectation(self) -> &'static str {
        match self {
            Self::Float => "a number",
            Self::Int => "a whole number from -2147483648 to 2147483647",
            Self::Uint => "a whole number from 0 to 4294967295",
            Self::Bool => "true or false",
            Self::Vec2 => "a list of 2 numbers",
            Self::Vec3 => "a list of 3 numbers",
            Self::Vec4 => "a list of 4 numbers",
            Self::Color => "a list of 3 or 4 numbers",
            Self::Mat3 => "a flat list of 9 numbers, column by column",
            Self::Mat4 => "a flat list of 16 numbers, column by column",
        }
    }

    #[inline]
    fn scalar_bits(self, shape: Shape) -> Option<u32> {
        match (self, shape) {
            (Self::Bool, Shape::Bool(flag)) => Some(flag.into()),
            (Self::Bool, Shape::Number(number)) => (number == 0.0 || number == 1.0).then_some(number as u32),
            (Self::Int, Shape::Number(number)) => (f64::from(number as i32) == number).then_some(number as i32 as u32),
            (Self::Uint, Shape::Number(number)) => (f64::from(number as u32) == number).then_some(number as u32),
            (_, Shape::Number(number)) => Some((number as f32).to_bits()),
            _ => None,
        }
    }

    /// Fills `words` from one value, or describes the part of it that does not fit.
    #[inline(always)]
    fn encode(self, value: &impl Authored, words: &mut [u32]) -> Result<(), String> {
        // Every type with several words holds floats.
        if words.len() > 1 && value.quick_floats(words) {
            return Ok(());
        }
        match (value.shape(), words) {
            (shape, [word]) => *word = self.scalar_bits(shape).ok_or_else(|| value.describe())?,
            (Shape::List(length), words) if length == words.len() || (self == Self::Color && length == 3) => {
                let (given, alpha) = words.split_at_mut(length);
                for (index, word) in given.iter_mut().enumerate() {
                    let Shape::Number(number) = value.item(index, Authored::shape) else {
                        return Err(format!("a list with {}", value.item(index, Authored::describe)));
                    };
                    *word = (number as f32).to_bits();
                }
                alpha.iter_mut().take(1).for_each(|alpha| *alpha = 1_f32.to_bits());
            }
            _ => return Err(value.describe()),
        }
        Ok(())
    }

    fn decode(self, words: &[u32]) -> Value {
        // Through the shortest decimal, so that 0.1 reads back as 0.1 and not as its nearest `f32`.
        let float = |&word: &u32| Value::Number(f32::from_bits(word).to_string().parse().unwrap_or(f64::NAN));
        match (self, words) {
            (Self::Bool, [word]) => (*word != 0).into(),
            (Self::Int, [word]) => (*word as i32).into(),
            (Self::Uint, [word]) => (*word).into(),
            (_, [word]) => float(word),
            _ => words.iter().map(float).collect(),
        }
    }
}

impl Property {
    /// Checks `value` and fills `words`, which is as long as [`Property::default`]. The elements that a short list
    /// leaves out of an array are zero. After an error `words` holds part of the value.
    #[inline(always)]
    pub fn encode(&self, value: &impl Authored, words: &mut [u32]) -> Result<(), String> {
        let Some(count) = self.count else {
            return self.ty.encode(value, words).map_err(|found| self.mismatch(&found));
        };
        let length = match value.shape() {
            Shape::List(length) if length <= count as usize => length,
            _ => return Err(self.mismatch(&value.describe())),
        };
        words.fill(0);
        for (index, element) in words.chunks_exact_mut(self.ty.words()).take(length).enumerate() {
            value
                .item(index, |item| self.ty.encode(item, element))
                .map_err(|found| self.mismatch(&format!("a list whose item {} is {found}", index + 1)))?;
        }
        Ok(())
    }

    /// The value that unpadded `words` hold.
    pub fn decode(&self, words: &[u32]) -> Value {
        match self.count {
            None => self.ty.decode(words),
            Some(_) => words.chunks_exact(self.ty.words()).map(|element| self.ty.decode(element)).collect(),
        }
    }

    #[cold]
    fn mismatch(&self, found: &str) -> String {
        let (name, ty, expected) = (&self.name, self.ty, self.ty.expectation());
        match self.count {
            None => format!("`{name}` has type `{ty}` and takes {expected}, but got {found}"),
            Some(count) => format!("`{name}` takes a list of up to {count} values, each {expected}, but got {found}"),
        }
    }
}
