#version 330
const int LIT = 0, PHOTO = 1, SKY = 2, SUN_DEPTH = 3, CAST_SHADOW = 4, CONTACT_SHADOW = 5;

uniform int pass;
uniform sampler2D surface;
uniform sampler2DShadow sun_depth;
uniform mat4 to_sun;
uniform vec3 eye, sun, sunlight, skylight, lamp, lamplight;
uniform float sky_brightness, darkness, code;

in vec3 v_world, v_normal;
in vec2 v_uv;
in vec4 v_dye;
in float v_ahead, v_height;
// Alpha holds a pixel's code or, from one half up, how much light the movers' shadows leave there.
out vec4 pixel;

void main() {
    vec4 texel = texture(surface, v_uv);
    if (texel.a < 0.5 || v_ahead < 0.03) discard;
    if (pass >= SUN_DEPTH) {
        float fade = pass == CONTACT_SHADOW ? exp(-v_height * 2.5) : 1.0;
        pixel = vec4(1, 1, 1, 1.0 - 0.49 * darkness * fade);
        return;
    }
    float grain = 0.65 + 0.8 * dot(texel.rgb, vec3(0.33));
    vec3 albedo = texel.rgb * max(1.0 - v_dye.a, 0.0) + v_dye.rgb * grain * min(v_dye.a * 20.0, 1.0);
    vec3 n = normalize(v_normal);
    n = faceforward(n, v_world - eye, n);

    vec3 in_sun = (to_sun * vec4(v_world + 0.04 * n, 1)).xyz * 0.5 + 0.5;
    bool mapped = all(lessThan(abs(in_sun - 0.5), vec3(0.5)));
    float sunlit = mapped ? texture(sun_depth, in_sun - vec3(0, 0, 0.001)) : 1.0;
    vec3 to_lamp = lamp - v_world;
    vec3 facing = pass == PHOTO ? vec3(0.9, 0.4, 0.7)
                                : vec3(0.68 + 0.32 * n.y + 0.14 * dot(n, sun), dot(n, sun), dot(n, normalize(to_lamp)));
    facing = max(facing, 0.0);
    vec3 light = skylight * facing.x + sunlight * facing.y * sunlit + lamplight * facing.z / (1.0 + dot(to_lamp, to_lamp));
    pixel = vec4(albedo * (pass == SKY ? vec3(sky_brightness) : pow(light, vec3(0.55))), code);
}
