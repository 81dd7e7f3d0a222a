// The `pbr` mode for one directional light, an environment and five maps, with all that these scenes lack left out.
uniform vec3 eye, color;
uniform sampler2D color_map, metallic_roughness_map, normal_map, occlusion_map, emissive_map, environment;
in vec3 p, n;
in vec4 t;
in vec2 st;
out vec4 pixel;

vec3 decoded(vec3 c) {
    return c * (c * (c * 0.305306011 + 0.682171111) + 0.012522878);
}

vec3 radiance(vec3 d, float roughness) {
    vec2 folded = d.xy + (step(0.0, d.xy) * 2.0 - 1.0) * max(-d.z, 0.0);
    vec2 place = folded * (0.5 / (abs(d.x) + abs(d.y) + abs(d.z))) + 0.5;
    vec3 stored = textureLod(environment, place, (sqrt(roughness) - MIRROR_ROOT) * LEVELS_PER_ROOT).rgb;
    return stored * stored * BRIGHTEST;
}

vec3 irradiance(vec3 d) {
    return HARMONICS[0] + d.x * (HARMONICS[1] + HARMONICS[2] * d.x + HARMONICS[3] * d.y)
         + d.y * (HARMONICS[4] + HARMONICS[5] * d.y + HARMONICS[6] * d.z) + d.z * (HARMONICS[7] + HARMONICS[8] * d.x);
}

// Khronos's PBR Neutral curve, then sRGB.
vec3 displayed(vec3 light) {
    float least = min(min(light.r, light.g), min(light.b, 0.08));
    light -= least - 6.25 * least * least;
    float peak = max(max(light.r, light.g), max(light.b, 0.76)), new_peak = 1.0 - 0.0576 / (peak - 0.52);
    light = mix(vec3(new_peak), light * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
    vec3 r = sqrt(light);
    vec3 curve = -0.04011 + r * (1.51796 + r * (-1.40278 + r * (2.03165 + r * (-1.62374 + r * 0.51733))));
    return mix(light * 12.92, curve, step(0.0031308, light));
}

vec3 base = vec3(0.0), finish = vec3(0.0), tilt = vec3(0.0), glow = vec3(0.0);
float occlusion = 0.0;

#if OWN_TAPS
#define READ(map) textureLod(map, place, level)
#else
#define READ(map) texture(map, place)
#endif

void add_tap(vec2 place, float level, float share) {
    base += share * READ(color_map).rgb;
    finish += share * READ(metallic_roughness_map).rgb;
    tilt += share * READ(normal_map).rgb;
    occlusion += share * READ(occlusion_map).r;
    glow += share * READ(emissive_map).rgb;
}

// With OWN_TAPS it filters as we do: trilinear taps along the footprint's length. All five maps share them.
void read_maps() {
    #if OWN_TAPS
    vec2 a = dFdx(st) * MAP_SIZE, b = dFdy(st) * MAP_SIZE, longer = dot(a, a) > dot(b, b) ? a : b;
    float squared = dot(longer, longer), area = abs(a.x * b.y - a.y * b.x);
    float taps = floor(clamp(min(squared / area, sqrt(squared)), 1.0, 8.0)), share = 1.0 / taps;
    float level = 0.5 * log2(squared * share * share) - 0.25;
    for (float tap = 0.5; tap < taps; tap++) add_tap(st + longer * ((tap * share - 0.5) / MAP_SIZE), level, share);
    #else
    add_tap(st, 0.0, 1.0);
    #endif
}

void main() {
    read_maps();
    vec3 albedo = color * decoded(base);
    float metallic = finish.b;

    vec3 smooth_normal = normalize(n), to_eye = normalize(eye - p);
    vec3 tangent = normalize(t.xyz - smooth_normal * dot(t.xyz, smooth_normal));
    vec3 normal = normalize(mat3(tangent, cross(smooth_normal, tangent) * t.w, smooth_normal) * (tilt * 2.0 - 1.0));
    vec3 across = dFdx(smooth_normal), up = dFdy(smooth_normal);
    float curvature = sqrt(max(dot(across, across), dot(up, up)));
    float roughness = clamp(max(finish.g, sqrt(0.5 * curvature)), 0.05, 1.0);

    // The split sum, by the same fits as ours: they are quicker here than a table.
    float x = clamp(dot(normal, to_eye), 0.01, 1.0), y = roughness * roughness, spread = y * y, away = 1.0 - x;
    float lost = x * (0.2397 + 3.479 * y - 0.554 * x - 0.1773 * spread) + 0.02982 * y;
    float energy = clamp(1.0 - y * lost / (x * (x + 3.769 * y - 2.077 * x * y) + y * (1.2 * y + 0.2806)), 0.3, 1.0);
    float edge = away * away * away * (away * away * x + y * (0.8658 - 0.4979 * x))
               / (x + y * (1.118 + 19.05 * y - 0.5802 * x));
    vec3 square_on = mix(vec3(0.04), albedo, metallic);
    vec3 once = square_on * (energy - edge) + edge, again = square_on * (1.0 / energy - 1.0);
    vec3 beneath = albedo * ((1.0 - metallic) * (1.0 - 0.04 * (energy - edge) - edge));

    vec3 halfway = normalize(TO_LIGHT + to_eye);
    float lit = max(dot(normal, TO_LIGHT), 0.0), aligned = dot(normal, halfway);
    float distribution = max(1.0 - aligned * aligned * (1.0 - spread), spread);
    float masking = lit * mix(x, 1.0, y) + x * mix(lit, 1.0, y), slant = 1.0 - dot(halfway, to_eye);
    vec3 fresnel = mix(square_on, vec3(1.0), slant * slant * slant * slant * slant);
    vec3 glint = fresnel * (SUN_RADIANCE * 0.5 * spread * lit / (distribution * distribution * masking));

    vec3 all_round = irradiance(normal) * occlusion;
    vec3 mirrored = radiance(mix(reflect(-to_eye, normal), normal, spread), roughness) * occlusion;
    vec3 light = once * (mirrored + again * all_round) + glint * (1.0 + again)
               + beneath * (all_round + SUN_RADIANCE * lit) + decoded(glow);
    pixel = vec4(displayed(light), 1.0);
}
