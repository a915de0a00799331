//! Every value that a GPU may give for a float expression.
//!
//! Vulkan lets a driver round either way, fuse, reorder and distribute arithmetic, and flush denormals. So error is
//! measured against the size of the terms rather than of the result, and a result is exact only if it would be in
//! any order. An operation gives `None` where nothing can be said; there are no infinities and no NaNs.

/// The relative error allowed for one operation: 16 roundings, where division takes at most 5.
const ROUNDING: f64 = 1.0 / (1 << 20) as f64;
/// The error allowed for the functions that GPUs only approximate.
const APPROXIMATION: f64 = 1.0 / 1024.0;
/// Results stay between these in size, so that reordering them neither overflows nor underflows.
const LARGEST: f64 = 1e12;
const SMALLEST: f64 = 1e-18;
/// A power multiplies the error of its logarithm by this much.
const LARGEST_EXPONENT: f32 = 128.0;
const LARGEST_ANGLE: f32 = 1e8;

/// A closed interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    low: f32,
    high: f32,
    /// Absent if no arithmetic went into it.
    terms: Option<Terms>,
}

/// The expression multiplied out into a sum of products.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Terms {
    /// At least the sum of their absolute values.
    size: f32,
    /// A power of two that divides each, or 0 if none is known.
    grain: f32,
}

impl Real {
    /// A uniform or a literal that is finite and not denormal.
    #[inline]
    pub fn plain(value: f32) -> Self {
        Self { low: value, high: value, terms: None }
    }

    /// Any number from `low` to `high`.
    pub const fn between(low: f32, high: f32) -> Self {
        Self { low, high, terms: None }
    }

    /// A uniform or a literal that is neither. A denormal may be flushed; the interval has normal ends, in case this thread flushes them too.
    pub fn abnormal(value: f32) -> Option<Self> {
        value.is_subnormal().then(|| Self::plain(f32::MIN_POSITIVE.copysign(value)).either(Self::plain(0.0)))
    }

    pub fn from_integer(value: f64) -> Option<Self> {
        if value.abs() <= f64::from(1 << 24) {
            Some(Self::plain(value as f32))
        } else {
            Self::computed(value, value, value.abs(), 0.0)
        }
    }

    /// Its value rounded towards zero, if that is certain.
    pub fn truncated(self) -> Option<f64> {
        (self.low.trunc() == self.high.trunc()).then_some(self.low.trunc().into())
    }

    pub fn is(self, value: f32) -> bool {
        self.low == value && self.high == value
    }

    fn magnitude(self) -> f32 {
        self.low.abs().max(self.high.abs())
    }

    fn bounds(self) -> (f64, f64) {
        (self.low.into(), self.high.into())
    }

    fn terms(self) -> (f64, f64) {
        match self.terms {
            Some(terms) => (terms.size.into(), terms.grain.into()),
            None if self.low != self.high => (self.magnitude().into(), 0.0),
            None if self.low == 0.0 => (0.0, LARGEST),
            None => {
                let size = f64::from(self.low.abs());
                let significand = self.low.to_bits() & 0x7f_ffff | 0x80_0000;
                (size, size / f64::from(significand >> significand.trailing_zeros()))
            }
        }
    }

    fn computed(low: f64, high: f64, size: f64, grain: f64) -> Option<Self> {
        let is_exact = size == 0.0 || low == high && grain >= SMALLEST && size <= grain * f64::from(1 << 24);
        let error = if is_exact { 0.0 } else { size * ROUNDING + SMALLEST };
        let grain = match is_exact {
            true if size == 0.0 => LARGEST,
            true => grain,
            false => 0.0,
        };
        let terms = Some(Terms { size: (size + error) as f32, grain: grain as f32 });
        (size <= LARGEST).then_some(Self { low: (low - error) as f32, high: (high + error) as f32, terms })
    }

    /// The interval between two approximations of a function's value.
    fn approximate(a: f64, b: f64, error: f64) -> Option<Self> {
        Self::computed(a.min(b) - error, a.max(b) + error, a.abs().max(b.abs()) + error, 0.0)
    }

    pub fn negate(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    pub fn add(self, other: Self) -> Option<Self> {
        let ((a, b), (c, d)) = (self.bounds(), other.bounds());
        let ((size, grain), (other_size, other_grain)) = (self.terms(), other.terms());
        let sum = Self::computed(a + c, b + d, size + other_size, grain.min(other_grain))?;
        Some(if self.cannot_cancel() && other.cannot_cancel() { sum.at_least(a + c) } else { sum })
    }

    pub fn multiply(self, other: Self) -> Option<Self> {
        let ((a, b), (c, d)) = (self.bounds(), other.bounds());
        let ((size, grain), (other_size, other_grain)) = (self.terms(), other.terms());
        let (low, high) = ((a * c).min(a * d).min(b * c).min(b * d), (a * c).max(a * d).max(b * c).max(b * d));
        (size.max(other_size) <= LARGEST).then_some(())?;
        let product = Self::computed(low, high, size * other_size, grain * other_grain)?;
        Some(if self.cannot_cancel() && other.cannot_cancel() { product.at_least(low) } else { product })
    }

    /// Whether it stays at or above zero however it is reordered. An exact difference has no margin for that.
    fn cannot_cancel(self) -> bool {
        self.low >= 0.0 && self.terms.is_none_or(|terms| terms.grain == 0.0)
    }

    /// For a result in which nothing cancels, so that a small one has a small error.
    fn at_least(self, low: f64) -> Self {
        Self { low: self.low.max((low * (1.0 - ROUNDING) - SMALLEST).max(0.0) as f32), ..self }
    }

    pub fn divide(self, divisor: Self) -> Option<Self> {
        let (low, high) = divisor.bounds();
        (low * high > 0.0 && low.abs().max(high.abs()) <= LARGEST).then_some(())?;
        self.multiply(Self::approximate(low.recip(), high.recip(), 0.0)?)
    }

    pub fn min(self, other: Self) -> Self {
        match () {
            () if self.high <= other.low => self,
            () if other.high <= self.low => other,
            () => Self { high: self.high.min(other.high), ..self.either(other) },
        }
    }

    pub fn max(self, other: Self) -> Self {
        self.negate().min(other.negate()).negate()
    }

    /// Whatever one or the other may be.
    pub fn either(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let size = self.terms().0.max(other.terms().0) as f32;
        let terms = self.terms.or(other.terms).map(|_| Terms { size, grain: 0.0 });
        Self { low: self.low.min(other.low), high: self.high.max(other.high), terms }
    }

    pub fn floor(self) -> Self {
        Self { low: self.low.floor(), high: self.high.floor(), terms: None }
    }

    pub fn sqrt(self) -> Option<Self> {
        let (low, high) = self.bounds();
        (low >= 0.0).then_some(())?;
        Self::approximate(low.sqrt(), high.sqrt(), high.sqrt() * APPROXIMATION).map(|it| it.at_least(0.0))
    }

    pub fn log2(self) -> Option<Self> {
        let (low, high) = self.bounds();
        (low >= SMALLEST).then_some(())?;
        Self::approximate(low.log2(), high.log2(), APPROXIMATION)
    }

    /// It is `exp2(exponent * log2(self))`, in which some drivers take the logarithm of zero for that of a tiny number.
    pub fn power(self, exponent: Self) -> Option<Self> {
        let ((low, high), (least, most)) = (self.bounds(), exponent.bounds());
        (low >= SMALLEST || low >= 0.0 && least >= SMALLEST).then_some(())?;
        (exponent.magnitude() <= LARGEST_EXPONENT).then_some(())?;
        let bases = [if low < SMALLEST { 0.0 } else { low }, high.max(SMALLEST)];
        let corners = bases.map(|base| [base.powf(least), base.powf(most)]);
        let [low, high] = [f64::min, f64::max].map(|pick| corners.into_iter().flatten().reduce(pick));
        Self::approximate(low?, high?, high? * APPROXIMATION + SMALLEST).map(|it| it.at_least(0.0))
    }

    pub fn exp2(self) -> Option<Self> {
        let (low, high) = self.bounds();
        Self::approximate(low.exp2(), high.exp2(), high.exp2() * APPROXIMATION + SMALLEST).map(|it| it.at_least(0.0))
    }

    /// The sine, `phase` further on. Vulkan promises no accuracy beyond ±π, so there it is only taken to be small.
    pub fn sine(self, phase: f64) -> Option<Self> {
        let (low, high) = self.bounds();
        if self.magnitude() > std::f32::consts::PI {
            return (self.magnitude() <= LARGEST_ANGLE).then_some(Self::between(-2.0, 2.0));
        }
        Self::approximate((low + phase).sin(), (low + phase).sin(), high - low + APPROXIMATION)
    }

    /// Two intervals that compare as these do, even if a driver moves terms across the comparison.
    #[inline]
    fn comparable(self, other: Self) -> Option<(Self, Self)> {
        match self.terms.or(other.terms) {
            None => Some((self, other)),
            Some(_) => self.add(other.negate()).map(|difference| (difference, Self::plain(0.0))),
        }
    }

    #[inline]
    pub fn less(self, other: Self) -> Option<bool> {
        let (a, b) = self.comparable(other)?;
        (a.high < b.low || a.low >= b.high).then_some(a.high < b.low)
    }

    #[inline]
    pub fn equal(self, other: Self) -> Option<bool> {
        let (a, b) = self.comparable(other)?;
        let apart = a.high < b.low || b.high < a.low;
        (apart || a.is(b.low) && b.is(a.low)).then_some(!apart)
    }
}
