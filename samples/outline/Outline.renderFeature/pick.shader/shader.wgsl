fn fragment(in: ScreenData) -> u32 {
    let here = textureLoad(entities, vec2i(in.position.xy), 0).r;
    var is_wanted = false;
    for (var index = 0u; index < material.count; index++) {
        is_wanted |= material.wanted[index] == here;
    }
    if !is_wanted {
        discard;
    }
    return here;
}
