#version 460
#extension GL_EXT_samplerless_texture_functions : require

layout(set = 1, binding = 0) uniform texture2D shaded;
layout(location = 0) out vec4 display;

void main() { display = vec4(1 - exp(-texelFetch(shaded, ivec2(gl_FragCoord.xy), 0).rgb), 1); }
