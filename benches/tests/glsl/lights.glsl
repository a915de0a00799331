// The twin of `zero::lights`.

struct Surface {
    vec4 base_color;
    float metallic, roughness;
    vec3 normal, emissive;
    float occlusion, anisotropy;
    vec3 anisotropy_direction;
};

struct Light {
    vec3 position;
    float range;
    vec3 direction;
    uint kind;
    vec3 color;
    float intensity, cone_scale, cone_offset;
};

layout(binding = 1) uniform Lighting {
    vec4 irradiance[9];
    mat4 shadow_view_proj;
    uint count, environment_mips, shadow_light;
    float shadow_depth_sign;
} lighting;
layout(binding = 2) readonly buffer Lights { Light lights[]; };
layout(binding = 3) uniform samplerCube environment;
layout(binding = 4) uniform sampler2D shadow_map;

const float PI = 3.14159265;

mat2x3 anisotropy_axes(vec3 normal) {
    vec3 first = normalize(cross(normal, abs(normal.x) > 0.75 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    return mat2x3(first, normalize(cross(normal, first)));
}

mat3 tangent_frame(Surface surface) {
    vec3 across = normalize_or(cross(surface.normal, surface.anisotropy_direction), anisotropy_axes(surface.normal)[1]);
    return mat3(cross(across, surface.normal), across, surface.normal);
}

vec3 head_on_reflectance(Surface surface) {
    return mix(vec3(0.04), surface.base_color.rgb, surface.metallic);
}

vec3 irradiance(vec3 n) {
    vec4 sum = lighting.irradiance[0] * 0.2820948
        + (lighting.irradiance[1] * n.y + lighting.irradiance[2] * n.z + lighting.irradiance[3] * n.x) * 0.4886025
        + (lighting.irradiance[4] * n.x * n.y + lighting.irradiance[5] * n.y * n.z) * 1.0925484
        + lighting.irradiance[6] * (3.0 * n.z * n.z - 1.0) * 0.31539157
        + lighting.irradiance[7] * n.x * n.z * 1.0925484
        + lighting.irradiance[8] * (n.x * n.x - n.y * n.y) * 0.5462742;
    return max(sum.rgb, 0.0);
}

vec3 ambient(Surface surface, vec3 to_eye) {
    float facing = saturate(dot(surface.normal, to_eye));
    vec4 fit = surface.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    vec2 split = vec2(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y) + fit.zw;
    vec3 reflectance = head_on_reflectance(surface);
    vec3 single = max(reflectance * split.x + split.y, 0.0);
    float lost = 1.0 - split.x - split.y;
    vec3 average = mix(reflectance, vec3(1.0), 1.0 / 21.0);
    vec3 multiple = single * average * lost / (1.0 - average * lost);
    vec3 diffuse = surface.base_color.rgb * (1.0 - surface.metallic) * (1.0 - single - multiple);

    vec3 axis = tangent_frame(surface)[1];
    float straight = 1.0 - surface.anisotropy * (1.0 - surface.roughness);
    vec3 cylinder = cross(cross(axis, to_eye), axis);
    vec3 bent = normalize_or(mix(cylinder, surface.normal, straight * straight * straight * straight), surface.normal);
    vec3 direction = mix(reflect(-to_eye, bent), bent, surface.roughness * surface.roughness);
    float mip = surface.roughness * float(lighting.environment_mips - 1u);
    vec3 reflected = textureLod(environment, normalize_or(direction, bent), mip).rgb;
    return (single * reflected + (multiple + diffuse) * irradiance(surface.normal)) * surface.occlusion;
}

vec3 incoming(Light light, vec3 position, out vec3 direction) {
    vec3 emitted = light.color * light.intensity;
    if (light.kind == 0u) {
        direction = -light.direction;
        return emitted;
    }
    vec3 offset = light.position - position;
    float squared = max(dot(offset, offset), 1e-8);
    direction = offset * inversesqrt(squared);
    float reach = mix(0.0, squared / (light.range * light.range), light.range > 0.0);
    float cone = saturate(dot(light.direction, -direction) * light.cone_scale + light.cone_offset);
    return emitted * (saturate(1.0 - reach * reach) * cone * cone / squared);
}

float shadow(uint index, vec3 position, vec3 normal) {
    if (index != lighting.shadow_light) {
        return 1.0;
    }
    vec2 size = textureSize(shadow_map, 0);
    mat4 rows = transpose(lighting.shadow_view_proj);
    float texel = 2.0 / min(length(rows[0].xyz) * size.x, length(rows[1].xyz) * size.y);
    vec3 to_light = -lights[index].direction;
    vec3 lifted = position + (normal * (0.5 + 2.0 * length(cross(normal, to_light))) + to_light) * texel;
    vec3 clip = (lighting.shadow_view_proj * vec4(lifted, 1.0)).xyz;
    if (any(greaterThan(abs(clip.xy), vec2(1.0)))) {
        return 1.0;
    }

    vec2 centre = (clip.xy * vec2(0.5, -0.5) + 0.5) * size - 0.5;
    float depth = saturate(clip.z);
    float lit = 0.0;
    for (uint tap = 0u; tap < 16u; tap++) {
        vec2 at = floor(centre) + vec2(tap & 3u, tap >> 2u) - 1.0;
        vec2 weight = saturate(2.0 - abs(at - centre));
        float nearest = texelFetch(shadow_map, ivec2(clamp(at, vec2(0.0), size - 1.0)), 0).r;
        lit += weight.x * weight.y * step(0.0, (nearest - depth) * lighting.shadow_depth_sign);
    }
    return lit / 9.0;
}

vec3 brdf(Surface surface, vec3 to_eye, vec3 to_light) {
    vec3 halfway = normalize_or(to_eye + to_light, surface.normal);
    float across = max(surface.roughness * surface.roughness, 0.002);
    float along = mix(across, 1.0, surface.anisotropy * surface.anisotropy);
    mat3 axes = tangent_frame(surface);

    vec3 stretched = halfway * axes / vec3(along, across, 1.0);
    float spread = dot(stretched, stretched);
    float distribution = 1.0 / (PI * along * across * spread * spread);
    vec3 eye = abs(to_eye * axes) * vec3(along, across, 1.0);
    vec3 light = abs(to_light * axes) * vec3(along, across, 1.0);
    float visibility = 0.5 / max(light.z * length(eye) + eye.z * length(light), 1e-6);

    float turned = 1.0 - saturate(dot(to_eye, halfway));
    float grazing = turned * turned * turned * turned * turned;
    vec3 diffuse = surface.base_color.rgb * ((1.0 - surface.metallic) * (1.0 - mix(0.04, 1.0, grazing)) / PI);
    return diffuse + mix(head_on_reflectance(surface), vec3(1.0), grazing) * (distribution * visibility);
}

vec3 shade(Surface surface, vec3 position) {
    vec3 to_eye = direction_to_eye(position);
    vec3 color = surface.emissive + ambient(surface, to_eye);
    for (uint index = 0u; index < lighting.count; index++) {
        vec3 direction;
        vec3 illuminance = incoming(lights[index], position, direction);
        float facing = dot(surface.normal, direction);
        if (facing > 0.0 && illuminance != vec3(0.0)) {
            float visible = shadow(index, position, surface.normal);
            color += brdf(surface, to_eye, direction) * illuminance * (facing * visible);
        }
    }
    return min(color, 65504.0);
}
