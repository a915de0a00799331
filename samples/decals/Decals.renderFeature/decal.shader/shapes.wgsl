// Signed distances to shapes that fit the square from -1 to 1: negative inside.

const TAU = 6.2831853;

// The cases follow `SHAPES` in init.luau.
fn distance_to_shape(p: vec2f) -> f32 {
    switch material.shape {
        case 1u: { return circle(p, 0.82, 0.12); }
        case 2u: { return splat(p); }
        case 3u: { return leaf(p); }
        case 4u: { return star(p); }
        case 5u: { return arrow(p); }
        case 6u: { return stripes(p); }
        case 7u: { return sigil(p); }
        default: { return length(p) - 0.94; }
    }
}

fn circle(p: vec2f, radius: f32, half_width: f32) -> f32 {
    return abs(length(p) - radius) - half_width;
}

// Folds one of `count` equal slices onto the +X axis, and gives its number in z.
fn slice(p: vec2f, count: f32) -> vec3f {
    let turns = atan2(p.y, p.x + 1e-9) / TAU * count;
    let angle = (turns - round(turns)) * TAU / count;
    return vec3f(vec2f(cos(angle), sin(angle)) * length(p), (round(turns) + count) % count);
}

fn random(index: f32) -> vec2f {
    var bits = (vec2u(u32(index)) * 2u + vec2u(0u, 1u) + u32(material.seed * 65536.0) * 128u) * 0x9e3779b9u;
    bits = (bits ^ (bits >> vec2u(15u))) * 0x85ebca6bu;
    return vec2f((bits ^ (bits >> vec2u(13u))) >> vec2u(8u)) / 16777216.0;
}

// A pool with arms that each end in a drop.
fn splat(p: vec2f) -> f32 {
    let arm = slice(p, 11.0);
    let chance = random(arm.z);
    let reach = mix(0.42, 0.86, chance.x * chance.x);
    let drop = length(arm.xy - vec2f(reach, 0.0)) - mix(0.04, 0.1, chance.y);
    let neck = length(arm.xy - vec2f(min(arm.x, reach * mix(0.6, 1.0, chance.y)), 0.0)) - 0.022;
    return melt(melt(drop, neck, 0.07), length(p) - 0.4, 0.12);
}

// A union with its inner corners rounded.
fn melt(a: f32, b: f32, radius: f32) -> f32 {
    let overlap = max(radius - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / (4.0 * radius);
}

fn leaf(p: vec2f) -> f32 {
    let across = abs(p.x + 0.18 * p.y * p.y - 0.1);
    let blade = length(vec2f(across + 0.68, p.y)) - 1.14;
    return max(blade, 0.025 - 0.04 * (p.y + 0.4) - across);
}

fn star(p: vec2f) -> f32 {
    let point = slice(p.yx, 5.0);
    return dot(vec2f(point.x - 0.95, abs(point.y)), vec2f(0.4, 0.9165));
}

fn arrow(p: vec2f) -> f32 {
    return max(abs(p.y + abs(p.x) - 0.45) * 0.7071 - 0.32, abs(p.x) - 0.9);
}

// Slanted at 45° in the world, however long the box is.
fn stripes(p: vec2f) -> f32 {
    let axes = transpose(material.to_box);
    let along = p.x * length(axes[1].xyz) / length(axes[0].xyz) + p.y;
    return max(abs(fract(along * 0.5) - 0.5) * 2.0 - 0.5, max(abs(p.x) - 0.995, abs(p.y) - 0.9));
}

// Rings around a band of glyphs and two crossed squares.
fn sigil(p: vec2f) -> f32 {
    let rings = min(min(circle(p, 0.97, 0.008), circle(p, 0.93, 0.003)), circle(p, 0.78, 0.005));
    let corner = abs(p);
    let squares = min(abs(max(corner.x, corner.y) - 0.55), abs((corner.x + corner.y) * 0.7071 - 0.55)) - 0.004;

    let cell = slice(p, 36.0);
    let chance = random(cell.z);
    let at = cell.xy - vec2f(0.855, 0.0);
    let bar = abs(dot(at, normalize(vec2f(round(chance.y * 2.0) - 1.0, 1.0)))) - 0.005;
    let mark = select(circle(at, 0.026, 0.004), abs(at.x - (chance.y - 0.5) * 0.06) - 0.005, chance.x > 0.4);
    let glyph = max(min(bar, mark), max(abs(at.x) - 0.045, abs(at.y) - 0.032));
    return min(rings, min(squares, glyph));
}
