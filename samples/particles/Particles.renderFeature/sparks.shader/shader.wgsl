import super::super::particle::{Particle, random};
import zero::view::{direction_to_eye, linear_depth};

// Any narrower, in pixels, and a spark would twinkle as it crosses them.
const NARROWEST = 2.5;

// Turns the quad to the camera and stretches it along the particle's path.
fn vertex(v: VertexData) -> VertexData {
    let index = living[v.instance];
    let particle = particles[index];
    let chance = random(index, particle.generation, 2u);

    let size = material.size * mix(0.5, 1.5, chance.x * chance.x);
    let w = (v.view_proj * vec4f(particle.position, 1.0)).w;
    let width = max(size, NARROWEST * w * 2.0 / (abs(camera.proj[1].y) * camera.size.y));
    let to_eye = direction_to_eye(particle.position);
    let sideways = cross(particle.velocity, to_eye);
    let speed = length(sideways);
    let across = select(camera.inv_view[0].xyz, sideways / speed, speed > 1e-6);
    let trail = speed * material.streak;
    let along = cross(to_eye, across) * (width + trail);
    // A spark that was widened is dimmed to match.
    let dimming = size * (size + trail) / (width * (width + trail));

    let fade = saturate(particle.age * 20.0) * saturate(3.0 - 3.0 * particle.age);
    let color = mix(material.old, material.young, (1.0 - particle.age) * (1.0 - particle.age) * mix(0.3, 1.0, chance.y));
    var out = v;
    out.position = particle.position + across * (width * v.position.x) + along * v.position.y;
    out.color = vec4f(color.rgb * (color.a * fade * material.strength * dimming), 0.0);
    return out;
}

fn fragment(in: FragmentData) -> vec4f {
    let offset = in.uv * 2.0 - 1.0;
    let spot = saturate(1.0 - dot(offset, offset));
    // It fades as it nears what is behind it, so no surface cuts it with a hard line.
    let clearance = linear_depth(textureLoad(depth, vec2i(in.position.xy), 0)) - linear_depth(in.position.z);
    return in.color * (spot * spot * saturate(clearance / max(material.softness, 1e-6)));
}
