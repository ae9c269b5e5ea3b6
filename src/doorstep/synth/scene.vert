#version 330
// Passes. A photo brings its own shading; the sky is not lit at all.
const int LIT = 0, PHOTO = 1, SKY = 2, SUN_DEPTH = 3, CAST_SHADOW = 4, CONTACT_SHADOW = 5;

uniform int pass;
uniform mat4 joints[56];
uniform mat4 to_sun;
uniform mat3 rotation;
uniform vec3 eye, caster;
uniform vec2 focal;
uniform float straightness, floor_y;

in vec3 position, normal;
in vec2 uv;
in vec4 joint, weight, dye;
out vec3 v_world, v_normal;
out vec2 v_uv;
out vec4 v_dye;
out float v_ahead, v_height;

void main() {
    ivec4 j = ivec4(joint);
    mat4 skin = weight.x * joints[j.x] + weight.y * joints[j.y] + weight.z * joints[j.z] + weight.w * joints[j.w];
    v_world = (skin * vec4(position, 1)).xyz;
    v_normal = mat3(skin) * normal;
    v_uv = uv;
    v_dye = dye;
    v_height = max(v_world.y - floor_y, 0.0);
    if (pass >= CAST_SHADOW) {
        vec3 slide = pass == CAST_SHADOW ? caster / caster.y * v_height
                                         : -0.12 * (v_world - skin[3].xyz) * float(weight.x == 1.0 && j.x == 0);
        v_world = vec3(v_world.x - slide.x, floor_y + 0.005, v_world.z - slide.z);
    }
    if (pass == SUN_DEPTH) {
        v_ahead = 1.0;
        gl_Position = to_sun * vec4(v_world, 1);
        return;
    }
    // The lens of camera.py. Rows run downwards, so that the picture reads back upright.
    vec3 seen = rotation * (v_world - eye);
    float range = length(seen), off_axis = length(seen.xy) + 1e-6;
    float radius = tan(min(straightness * atan(off_axis, seen.z), 1.5)) / straightness;
    v_ahead = seen.z / range;
    gl_Position = vec4(seen.xy / off_axis * radius * focal * vec2(1, -1) * range, range - 0.1, range);
}
