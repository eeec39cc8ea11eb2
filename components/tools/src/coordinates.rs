//! Coordinates as users type them.

use omega_driver::places::SIDES;

pub(crate) type Parsed<T> = Result<T, String>;

/// `-60`, or `60W` with the axis that its letter names.
fn parse_lettered(text: &str) -> Parsed<(f64, Option<usize>)> {
    let upper = text.trim().to_uppercase();
    let side = SIDES.as_flattened().iter().position(|&letter| upper.ends_with(letter));
    let digits = upper[..upper.len() - usize::from(side.is_some())].trim_end_matches(['°', ' ']);
    let size = digits.parse().ok().filter(|size: &f64| size.is_finite());
    let size = size.ok_or_else(|| format!("\"{text}\" is not a number, or degrees such as 35N"))?;
    let (axis, sign) = (side.map(|side| side / 2), if side.is_some_and(|side| side % 2 == 0) { -1.0 } else { 1.0 });
    match axis {
        Some(axis) if size.abs() > [360.0, 90.0][axis] => Err(format!("{text} is not on the globe")),
        _ => Ok((sign * size, axis)),
    }
}

/// A number, or degrees with a letter of that axis.
pub(crate) fn parse_coordinate(axis: usize, text: &str) -> Parsed<f64> {
    match parse_lettered(text)? {
        (_, Some(named)) if named != axis => Err(format!("{text} is not a {}", ["longitude", "latitude"][axis])),
        (value, _) => Ok(value),
    }
}

/// `X,Y`, or degrees with their letters in either order.
pub(crate) fn parse_place(text: &str) -> Parsed<[f64; 2]> {
    let (first, second) = text.split_once(',').ok_or("a place is two coordinates with a comma between")?;
    let is_reversed = parse_lettered(first)?.1 == Some(1) || parse_lettered(second)?.1 == Some(0);
    let [x, y] = if is_reversed { [second, first] } else { [first, second] };
    Ok([parse_coordinate(0, x)?, parse_coordinate(1, y)?])
}

/// Both orders of bare numbers are in common use, so where no picture would show a swap, the letters are required.
pub(crate) fn parse_place_on_earth(text: &str) -> Parsed<[f64; 2]> {
    match text.split(',').all(|part| parse_lettered(part).is_ok_and(|(_, axis)| axis.is_some())) {
        true => parse_place(text),
        false => parse_place(text).and(Err(format!("give {text} the letters of the compass, as in 35N,60W"))),
    }
}
