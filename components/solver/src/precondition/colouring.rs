//! An order of the owned rows in which whole colours can be eliminated at once.

use super::factor::{Neighbourhood, grouped, in_chunks};
use crate::Matrix;
use exec_space::Space;
use std::ops::Range;

const UNCOLOURED: u32 = u32::MAX;

pub struct Colouring {
    /// The row at each place of the new order, and the place of each row.
    pub rows: Vec<u32>,
    pub places: Vec<u32>,
    /// The places of each colour.
    pub colours: Vec<Range<usize>>,
}

/// The first colour that no other row of the neighbourhood has.
fn first_free(near: &Neighbourhood, colour: impl Fn(usize) -> u32, taken: &mut Vec<bool>) -> u32 {
    taken.clear();
    taken.resize(near.rows.len(), false);
    for &other in &near.rows[1..] {
        if let Some(taken) = taken.get_mut(colour(other as usize) as usize) {
            *taken = true;
        }
    }
    taken.iter().position(|taken| !taken).expect("there are more colours than other rows") as u32
}

impl Colouring {
    /// No two rows within `distance` couplings share a colour. It is greedy: first within each chunk, on all
    /// threads, and then along their borders.
    pub fn new(space: &Space, matrix: &Matrix, distance: usize) -> Self {
        let chunks = in_chunks(space, 0..matrix.owned(), |rows| {
            let (mut colours, mut near, mut taken) = (vec![UNCOLOURED; rows.len()], Neighbourhood::new(), Vec::new());
            for row in rows.clone() {
                near.search(matrix, row, distance);
                if near.rows.iter().all(|&other| rows.contains(&(other as usize))) {
                    colours[row - rows.start] = first_free(&near, |other| colours[other - rows.start], &mut taken);
                }
            }
            colours
        });
        let (mut colours, mut near, mut taken) = (chunks.concat(), Neighbourhood::new(), Vec::new());
        for row in 0..colours.len() {
            if colours[row] == UNCOLOURED {
                near.search(matrix, row, distance);
                colours[row] = first_free(&near, |other| colours[other], &mut taken);
            }
        }

        let count = colours.iter().max().map_or(0, |&last| last as usize + 1);
        let members = grouped(count, colours.iter().map(|&colour| colour as usize).zip(0..colours.len() as u32));
        let mut colouring = Self { rows: Vec::with_capacity(colours.len()), places: colours, colours: Vec::new() };
        for members in members.rows() {
            let first = colouring.rows.len();
            members.iter().zip(first as u32..).for_each(|(&row, place)| colouring.places[row as usize] = place);
            colouring.rows.extend(members);
            colouring.colours.push(first..colouring.rows.len());
        }
        colouring
    }
}
