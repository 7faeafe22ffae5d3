// The light of a black body, with a red of 1 at 1,200 °C. The hue is Floe's own fit to the Planckian locus in linear
// sRGB. The brightness rises far more slowly than a real body's, so that one exposure shows it from dull red to yellow.
fn black_body(celsius: f32) -> vec3<f32> {
    let heat = max(celsius - 480.0, 0.0) / 720.0;
    return heat * heat * heat * saturate(vec3(1.0, (celsius - 600.0) * 2.3e-4, (celsius - 1600.0) * 1.4e-4));
}
