// A post-process shader. `material` and `depth` come from properties.yaml.

import package::lines::stripes;
import zero::view::world_position;

fn fragment(in: ScreenData) -> vec4<f32> {
    // The CPU follows this test, and skips the whole pass as `idle` when it holds.
    if material.strength <= 0.0 {
        return vec4(0.0);
    }
    let offset = world_position(in.uv, textureLoad(depth, vec2<i32>(in.position.xy), 0)) - material.center;
    let outward = length(offset.xz) / material.radius;
    let ring = stripes(outward * material.rings - material.phase, 0.14);
    // Nothing may change outside the pass's bounds. `framewright verify scene.yaml` checks that.
    if outward >= 1.0 || abs(offset.y) >= material.height {
        return vec4(0.0);
    }
    let fade = 1.0 - outward;
    return vec4(material.color.rgb * material.strength * fade * (ring + 0.3 * fade), 0.0);
}
