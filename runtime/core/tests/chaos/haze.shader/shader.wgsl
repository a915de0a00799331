import package::nearby::nearby;
import package::ray_box::meets_box;

fn fragment(in: ScreenData) -> vec4f {
    if material.strength <= 0.0 || !meets_box(in.uv) {
        discard;
    }
    return nearby(in.uv);
}
