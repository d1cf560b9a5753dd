// What a Surface block fills in: the parameters of PBR, with the same names and defaults.
struct Surface {
    vec3 albedo;
    float opacity;
    float metallic;
    float roughness;
    vec3 normal; // in tangent space
    float ao;
    vec3 emissive;
    float emissive_strength;
    float alpha_cutoff;
    float ior;
    float specular;
};

Surface hm_default_surface() {
    Surface s;
    s.albedo = vec3(0.8);
    s.opacity = 1.0;
    s.metallic = 0.0;
    s.roughness = 0.5;
    s.normal = vec3(0.0, 0.0, 1.0);
    s.ao = 1.0;
    s.emissive = vec3(0.0);
    s.emissive_strength = 1.0;
    s.alpha_cutoff = 0.5;
    s.ior = 1.5;
    s.specular = 1.0;
    return s;
}

// Factors and authors' code can leave any range.
void hm_clamp_surface(inout Surface s) {
    s.albedo = max(s.albedo, 0.0);
    s.metallic = clamp(s.metallic, 0.0, 1.0);
    s.roughness = clamp(s.roughness, 0.0, 1.0);
    s.normal = dot(s.normal, s.normal) > 0.0 ? s.normal : vec3(0.0, 0.0, 1.0);
    s.ao = clamp(s.ao, 0.0, 1.0);
    s.specular = clamp(s.specular, 0.0, 1.0);
}
