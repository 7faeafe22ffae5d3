// Reading baked meshes: the twin of `solver/meshes`.

@group(0) @binding(15) var<storage, read> meshes: array<vec4<u32>>;
