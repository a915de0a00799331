import zero::gbuffer_material::unpack_material;
import zero::view::{is_sky, linear_depth};

// The host appends `MODE`, which is a `Preview`. These are the ones that need more than encoding.
const DEPTH = 2u;
const NORMAL = 3u;
const BASE_COLOR = 4u;
const METAL_ROUGH = 5u;
const MOTION = 7u;
const ENTITY = 8u;
const OCCLUSION = 9u;

const SURROUND = vec3(0.05);

fn encode(light: vec3f) -> vec3f {
    let clipped = saturate(light);
    return select(1.055 * pow(clipped, vec3(1.0 / 2.4)) - 0.055, clipped * 12.92, clipped <= vec3(0.0031308));
}

fn decode(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, color <= vec3(0.04045));
}

fn hue(turns: f32) -> vec3f {
    return 0.5 + 0.5 * cos(6.2831853 * (turns - vec3(0.0, 1.0, 2.0) / 3.0));
}

// In sRGB, so that data shows as its own numbers.
fn look(pixel: vec2i) -> vec3f {
    switch MODE {
        case DEPTH: {
            let stored = textureLoad(depth, pixel, 0);
            let away = max(linear_depth(stored), 0.0) / material.target_distance;
            return vec3(select(1.0 / (1.0 + away * away * away), 0.0, is_sky(stored)));
        }
        case NORMAL: {
            let normal = textureLoad(floats, pixel, 0).xyz;
            return select(vec3(0.0), saturate(normal * 0.5 + 0.5), any(normal != vec3(0.0)));
        }
        case BASE_COLOR, METAL_ROUGH: {
            let unpacked = unpack_material(textureLoad(integers, pixel, 0));
            let finish = vec3(unpacked.metallic, unpacked.roughness, 0.0);
            return select(finish, encode(unpacked.base_color), MODE == BASE_COLOR);
        }
        case MOTION: {
            let moved = textureLoad(floats, pixel, 0).xy * camera.size;
            // The square root keeps a fraction of a pixel visible.
            let brightness = 1.0 - exp(-sqrt(length(moved)));
            return select(vec3(0.0), hue(atan2(moved.y, moved.x) / 6.2831853) * brightness, brightness > 0.0);
        }
        case ENTITY: {
            let id = textureLoad(integers, pixel, 0).x;
            // Steps of the golden ratio keep neighbouring ids far apart.
            return select(vec3(0.0), 0.2 + 0.75 * hue(f32(id * 0x9e3779b9u) / 4294967296.0), id != 0u);
        }
        case OCCLUSION: {
            return saturate(textureLoad(floats, pixel, 0).rrr);
        }
        default: {
            return encode(textureLoad(floats, pixel, 0).rgb);
        }
    }
}

fn fragment(in: ScreenData) -> vec4<f32> {
    let uv = (in.position.xy - material.picture.xy) / material.picture.zw;
    var color = SURROUND;
    if all(uv == saturate(uv)) {
        color = look(vec2i(uv * camera.size));
    }
    if material.encodes_srgb != 0u {
        color = decode(color);
    }
    return vec4(color, 1.0);
}
