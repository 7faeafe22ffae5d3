// Water from the tap takes the colour that the game has set.
fn stain() {
    if particle.position.y > 1.0 {
        particle.dye = vec4(parameters.color, 1.0);
    }
}
