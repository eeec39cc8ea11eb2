//! A salinity's label means the same on a grid, in a state, and in a file of MPAS-Ocean.

use crate::maps::{map, ocean, with};
use crate::netcdf_file::Variable;
use crate::{from_mpas, input_units};
use omega_physics::{FILL, GRAMS_PER_PRACTICAL_UNIT};

#[test]
fn labels_tell_the_kind_and_in_a_state_only_the_standard_name_does() {
    // Whether it is practical on a grid, in a state, and in MPAS-Ocean.
    for (value, units, standard_name, are_practical) in [
        (35.0, "1", "sea_water_practical_salinity", [true; 3]),
        (35.0, "PSS-78", "", [true, false, true]),
        (35.0, "1e-3", "sea_water_salinity", [true, false, true]),
        (35.0, "g/kg", "sea_water_salinity", [false; 3]),
        (0.035, "msu", "", [false; 3]),
        (35.0, "psu", "sea_water_absolute_salinity", [false; 3]),
        (35.0, "1", "", [true, false, true]),
        (35.0, "grams salt per kilogram seawater", "", [true, false, true]),
    ] {
        let label = |salt: &mut Variable| {
            salt.map(|old| if old == FILL { FILL } else { value })
                .set("units", units)
                .set("standard_name", standard_name);
        };
        let mut grid = map("salt", |_| 0.0);
        label(grid.variable("salt"));
        let state = input_units::folder(&|file| label(file.variable("Salinity")));
        state.run(&[]);
        let converted = from_mpas::folder(&|file| label(file.variable("salinity")));
        converted.convert(&[], 0);
        let found = [
            ocean("salinity", &grid).unwrap()[0],
            state.values("history.nc", "Salinity")[0],
            converted.values("init.nc", "Salinity")[0],
        ];
        let expected = are_practical.map(|is| if is { 35.0 * GRAMS_PER_PRACTICAL_UNIT } else { 35.0 });
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{units} {standard_name}: {found:?}");
    }
}

#[test]
fn a_lake_is_fresh() {
    for value in [0.0, 0.045] {
        let lake = with(map("salt", |_| value), "salt", |salt| salt.set("units", "g/kg"));
        assert!((ocean("salinity", &lake).unwrap()[0] - value).abs() < 1e-8);
    }
}
