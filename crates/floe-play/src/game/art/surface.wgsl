// A painted look: soft sunlight with a shadow, a sky that is brighter above, and lamps.

#import bevy_pbr::{
    clustered_forward as clusters,
    forward_io::VertexOutput,
    mesh_view_bindings::{clustered_lights, lights, view},
    shadow_sampling::sample_shadow_map_hardware,
}

@group(#{MATERIAL_BIND_GROUP}) @binding(0) var picture: texture_2d<f32>;
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var picture_sampler: sampler;

const PI: f32 = 3.14159265;

// The share of the sun that reaches a point. There is one sun, with one cascade.
fn sunlit(point: vec3f, normal: vec3f) -> f32 {
    let sun = &lights.directional_lights[0];
    let lifted = point + normal * 2.0 * (*sun).cascades[0].texel_size + (*sun).direction_to_light * 0.02;
    let clip = ((*sun).cascades[0].clip_from_world * vec4(lifted, 1.0)).xyz;
    let uv = clip.xy * vec2(0.5, -0.5) + 0.5;
    let spread = vec2(0.0003, 0.0002);
    return 0.5 * (sample_shadow_map_hardware(uv + spread, clip.z, 0) + sample_shadow_map_hardware(uv - spread, clip.z, 0));
}

fn lamplight(pixel: vec2f, point: vec3f, normal: vec3f) -> vec3f {
    let tile = vec2u((pixel - view.viewport.xy) * lights.cluster_factors.xy);
    let cluster = clusters::fragment_cluster_index(vec3(tile, 0u), lights.cluster_dimensions);
    let near = clusters::unpack_clusterable_object_index_ranges(cluster);
    var light = vec3(0.0);
    for (var i = near.first_point_light_index_offset; i < near.first_spot_light_index_offset; i++) {
        let lamp = &clustered_lights.data[clusters::get_clusterable_object_id(i)];
        let way = (*lamp).position_radius.xyz - point;
        let squared = dot(way, way);
        let reach = saturate(1.0 - squared * (*lamp).color_inverse_square_range.w);
        let facing = saturate(dot(way, normal) * inverseSqrt(squared + 1e-4) * 0.85 + 0.15);
        light += (*lamp).color_inverse_square_range.rgb * (facing * reach / (squared + 0.15));
    }
    return light;
}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4f {
    var color = in.color.rgb;
#ifdef PICTURE
    color *= textureSample(picture, picture_sampler, in.uv).rgb;
#endif

#ifdef LIT
    let point = in.world_position.xyz;
    var normal = in.world_normal;
#ifdef RELIEF
    let relief = textureSample(picture, picture_sampler, in.uv).rgb;
    let tilt = relief.xy * 2.0 - 1.0;
    normal += tilt.x * in.world_tangent.xyz + tilt.y * cross(normal, in.world_tangent.xyz);
    color *= relief.z;
#endif
    normal = normalize(normal);
    let to_sun = lights.directional_lights[0].direction_to_light;
    let sun = lights.directional_lights[0].color.rgb * sunlit(point, in.world_normal);
    let direct = sun * saturate(dot(normal, to_sun)) + lamplight(in.position.xy, point, normal);
    var light = lights.ambient_color.rgb * (1.0 + 0.5 * normal.y) + direct / PI;
#ifdef POLISHED
    let halfway = normalize(to_sun + normalize(view.world_position - point));
    light = light * 0.7 + sun * pow(saturate(dot(normal, halfway)), 40.0) * 0.8;
#endif
    color *= light * view.exposure;
#endif

#ifdef ADDED
    // Alpha is premultiplied, so none of it adds the colour to what is behind.
    return vec4(color, 0.0);
#else
    return vec4(color, 1.0);
#endif
}
