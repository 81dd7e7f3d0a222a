uniform mat4 camera;
in vec3 point, normal, position;
in vec4 tangent;
in vec2 uv;
out vec3 p, n;
out vec4 t;
out vec2 st;

void main() {
    p = point + position; n = normal; t = tangent; st = uv;
    gl_Position = camera * vec4(p, 1.0);
}
