//! The shapes of the names of regions and zones.

/// Whether the name has the shape of `eu-west-1`.
pub fn is_region(name: &str) -> bool {
    // A Wavelength zone ends in a number too, but has one after its region as well.
    let (place, number) = name.rsplit_once('-').unwrap_or_default();
    number.parse::<u8>().is_ok() && !place.contains(|c: char| c.is_ascii_digit())
}

/// `eu-west-1` for `eu-west-1a`.
pub fn region_of_zone(name: &str) -> Option<&str> {
    name.strip_suffix(|c: char| c.is_ascii_lowercase()).filter(|region| is_region(region))
}
