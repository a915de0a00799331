//! Rectangles of pixels.

/// A rectangle of pixels, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// Its left edge.
    pub x: u32,
    /// Its top edge.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
}

impl Rect {
    /// All of a target.
    #[inline]
    pub const fn covering([width, height]: [u32; 2]) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    /// How many pixels it holds.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// From the left, top, right and bottom. It is empty if they cross.
    #[inline]
    pub const fn from_edges([x, y, right, bottom]: [u32; 4]) -> Self {
        Self { x, y, width: right.saturating_sub(x), height: bottom.saturating_sub(y) }
    }

    /// The left, top, right and bottom.
    #[inline]
    pub const fn edges(self) -> [u32; 4] {
        [self.x, self.y, self.x.saturating_add(self.width), self.y.saturating_add(self.height)]
    }

    /// Whether it holds no pixel.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// The smallest rectangle around both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let (a, b) = (self.edges(), other.edges());
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self::from_edges([a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]),
        }
    }

    /// The pixels that are in both.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        let (a, b) = (self.edges(), other.edges());
        Self::from_edges([a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])])
    }

    /// The squares of `side` pixels that it touches, on a grid from the top left.
    #[inline]
    pub fn in_squares(self, side: u32) -> Self {
        if side <= 1 || self.is_empty() {
            return self;
        }
        let ([left, top, right, bottom], up) = (self.edges(), |edge: u32| edge.div_ceil(side).saturating_mul(side));
        Self::from_edges([left / side * side, top / side * side, up(right), up(bottom)])
    }

    /// The texels of an image of size `to` that lie within `reach` of these pixels of one of size `from`.
    #[inline]
    pub fn reaching(self, reach: u16, from: [u32; 2], to: [u32; 2]) -> Self {
        if self.is_empty() {
            return self;
        }
        let edges = self.edges();
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let [from, to, reach] = [from[axis].max(1), to[axis], reach.into()].map(u64::from);
            let [low, high] = [edges[axis], edges[axis + 2]].map(|edge| u64::from(edge) * to);
            [(low / from).saturating_sub(reach), high.div_ceil(from) + reach].map(|edge| edge.min(to) as u32)
        });
        Self::from_edges([left, top, right, bottom])
    }
}
