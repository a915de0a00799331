import package::pattern::pattern;

struct Pair { @location(0) first: vec4f, @location(1) second: vec4f }

fn fragment(in: ScreenData) -> Pair {
    if material.strength <= 0.0 {
        return Pair(material.rest, vec4f(0.0));
    }
    return Pair(pattern(in.uv), pattern(1.0 - in.uv));
}
