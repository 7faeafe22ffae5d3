//! How a scene's liquids should be drawn.

/// How a liquid should be drawn. Each is the renderer's material of the same [name](Self::name).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// Clear water.
    #[default]
    Clear,
    /// Blue-green, with much foam.
    Sea,
    /// Silty river water.
    Murky,
    /// Green and smooth.
    Slime,
    /// Amber and smooth.
    Honey,
    /// Golden and glossy.
    Oil,
    /// It glows, crusts over and sets to stone.
    Lava,
    /// A mirror.
    Mercury,
    /// Red, and opaque once it has set.
    Wax,
}

impl Look {
    /// Each with its name. Clear water has two.
    pub const ALL: &[(&str, Self)] = &[
        ("clear", Self::Clear),
        ("water", Self::Clear),
        ("sea", Self::Sea),
        ("murky", Self::Murky),
        ("slime", Self::Slime),
        ("honey", Self::Honey),
        ("oil", Self::Oil),
        ("lava", Self::Lava),
        ("mercury", Self::Mercury),
        ("wax", Self::Wax),
    ];

    /// The look of this name, if there is one.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(own, _)| *own == name).map(|&(_, look)| look)
    }

    /// What a scene file calls it.
    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(_, look)| *look == self).map_or("clear", |&(name, _)| name)
    }
}
