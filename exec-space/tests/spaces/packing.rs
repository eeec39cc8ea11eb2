//! Packing columns for the host, and unpacking them again.

use crate::{Node, everywhere, noise, ragged};
use exec_space::*;

#[test]
fn columns_arrive_whole_through_the_host() {
    for (precision, layers) in [(Precision::F64, 7), (Precision::F32, 1)] {
        // Columns 0, 5, 10 and so on are full.
        let (wet, pairs) = (ragged(60, layers), [(0, 35), (10, 5), (10, 55), (2, 7)]);
        let after = everywhere(precision, |space| {
            let nodes = space.domain::<Node>("nodes", layers, wet.clone()).unwrap();
            let mut fields = [1.0, 2.0].map(|scale| space.field_from("x", &nodes, |n, k| scale * noise(n, k)).unwrap());
            let list = |end: fn((usize, usize)) -> usize| {
                space
                    .pack_list("list", (&nodes, 2), pairs.map(end).into_iter().zip([0, 2, 4, 6].map(|n| n * layers)))
                    .unwrap()
            };
            let (from, to) = (list(|pair| pair.0), list(|pair| pair.1));
            let [mut outgoing, mut incoming] = [0, 1].map(|_| space.halo_buffer("mail", 6 * layers).unwrap());
            for _ in 0..2 {
                (0..2).for_each(|slot| space.pack(&fields[slot], &from, slot, &mut outgoing).unwrap());
                outgoing.fetch().unwrap();
                incoming.bytes().unwrap().copy_from_slice(outgoing.bytes().unwrap());
                incoming.deliver().unwrap();
                (0..2).for_each(|slot| space.unpack(&mut fields[slot], &to, slot, &mut incoming).unwrap());
            }
            fields.map(|field| space.mirror(&field).unwrap())
        });
        for ((n, k), &found) in after[1].indexed_iter() {
            let source = pairs.iter().find(|pair| pair.1 == n).map_or(n, |pair| pair.0);
            assert_eq!(
                [after[0][[n, k]], found],
                [1.0, 2.0].map(|scale| scale * noise(source, k) * f64::from(wet[n].contains(&k)))
            );
        }
    }
}

#[test]
fn a_list_that_no_buffer_could_hold_is_refused() {
    let space = Space::serial(Precision::F64);
    let nodes = space.domain::<Node>("nodes", 4, vec![0..4; 2]).unwrap();
    for (fields, offset) in [(1, usize::MAX - 1), (1, 1 << 32), (1, i32::MAX as usize - 3), (1 << 62, 0)] {
        assert!(matches!(space.pack_list("list", (&nodes, fields), [(0, offset)]), Err(Error::TooLarge { .. })));
    }
    assert!(space.pack_list("list", (&nodes, 1), [(0, i32::MAX as usize - 4)]).is_ok());
}
