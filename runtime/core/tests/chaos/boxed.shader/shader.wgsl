import package::pattern::pattern;
import package::ray_box::meets_box;

fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 || !meets_box(in.uv) {
        return material.rest;
    }
    return fract(pattern(in.uv) + textureLoad(depth, vec2i(in.position.xy), 0));
}
