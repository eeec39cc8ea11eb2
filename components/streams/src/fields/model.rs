//! The fields of the vertical grid, the state and the forcing, and the diagnostics.

use super::*;
use crate::field::{Field, PROVISIONAL, Source};
use omega_physics::{Input, Quantity, SALINITY, TEMPERATURE};

/// The group that the restarts of the split stepper also hold.
pub(crate) const MODES: &str = "ModeSplit";

/// The groups of these fields, in the order of the manual.
pub(crate) fn fields() -> Vec<Field> {
    let groups: [(&[&str], Vec<Field>); 11] = [
        (&["InitVertCoord"], vertical_grid()),
        (&["State", "Restart"], state()),
        (&["CellVelocity"], cell_velocity()),
        (&[MODES], modes()),
        (&["Forcing"], forcing()),
        (&["VertCoord"], vertical_coordinate()),
        (&["Eos"], equation_of_state()),
        (&["AuxiliaryState", "AuxState"], auxiliary()),
        (&["VertAdv"], vertical_advection()),
        (&["VertMix"], vertical_mixing()),
        (&["Tendencies"], tendencies()),
    ];
    groups.into_iter().flat_map(|(names, fields)| fields.into_iter().map(|field| field.in_groups(names))).collect()
}

pub(crate) fn tracer(name: &str) -> Field {
    let field = |units, description| Field::new(name, CELL_LAYER, units, description, Source::Tracer);
    let field = match name {
        TEMPERATURE => field("degree_C", "Conservative temperature")
            .standard("sea_water_conservative_temperature", "sea_water_conservative_temperature"),
        SALINITY => {
            field("g kg-1", "Absolute salinity").standard("sea_water_absolute_salinity", "sea_water_absolute_salinity")
        }
        _ => field("none", "Passive tracer").standard("none", "").cf_units(""),
    };
    field.in_groups(&["Tracers", "Restart"])
}

/// Omega does not continue with RungeKutta4 unless a restart has these, although it uses neither.
pub(crate) fn provisional_state() -> impl Iterator<Item = Field> {
    state().into_iter().filter(|field| matches!(field.source, Source::Model(_))).map(|field| {
        Field {
            name: field.name + PROVISIONAL,
            description: "Copy of the state, for Omega's RungeKutta4".into(),
            ..field
        }
        .in_groups(&["Restart"])
    })
}

/// A field that has the name of its [`Quantity`].
macro_rules! computed {
    ($quantity:ident, $dimensions:expr, $units:literal, $description:literal) => {
        Field::new(stringify!($quantity), $dimensions, $units, $description, Source::Model(Quantity::$quantity))
    };
    (each $quantity:ident, $dimensions:expr, $units:literal, $description:literal) => {
        Field::new(stringify!($quantity), $dimensions, $units, $description, Source::ModelByTracer(Quantity::$quantity))
    };
}

fn given(
    name: &str,
    dimensions: &'static [Dimension],
    units: &'static str,
    description: &'static str,
    values: fn(&Input) -> Vec<f64>,
) -> Field {
    Field::new(name, dimensions, units, description, Source::Input(values))
}

#[rustfmt::skip]
fn vertical_grid() -> Vec<Field> {
    vec![
        given("MinLayerCell", CELL, "", "Top wet layer, counted from 0 on output and from 1 on input",
            |input| input.vertical.wet.iter().map(|wet| wet.start as f64).collect()).integer(),
        given("MaxLayerCell", CELL, "", "Bottom wet layer, counted from 0 on output and from 1 on input",
            |input| input.vertical.wet.iter().map(|wet| wet.end as f64 - 1.0).collect()).integer(),
        given("BottomGeomDepth", CELL, "m", "Depth of the sea floor, positive down",
            |input| input.vertical.bottom_depth.to_vec()).standard("sea_floor_depth_below_geoid", "sea_floor_depth_below_geoid").positive("down"),
        given("RefPseudoThickness", CELL_LAYER, "m", "Pseudo-thickness of the ocean at rest",
            |input| input.vertical.reference_thickness.iter().copied().collect()).non_negative(),
        given("VertCoordMovementWeights", LAYER, "", "Share of the layer in a change of the column's mass",
            |input| input.vertical.movement_weights.to_vec()).non_negative(),
    ]
}

#[rustfmt::skip]
fn state() -> Vec<Field> {
    vec![
        computed!(NormalVelocity, EDGE_LAYER, "m/s", "Velocity along the edge's normal").standard("sea_water_velocity", ""),
        computed!(PseudoThickness, CELL_LAYER, "m", "Mass of the layer per area, over the reference density").standard("cell_thickness", "cell_thickness").non_negative(),
        given("SurfacePressure", CELL, "Pa", "Gauge pressure on the top of the column", |input| input.state.surface_pressure.to_vec()),
    ]
}

#[rustfmt::skip]
fn cell_velocity() -> Vec<Field> {
    vec![
        computed!(VelocityZonal, CELL_LAYER, "m s-1", "Eastward velocity at the cell's centre; along x on a plane").standard("eastward_sea_water_velocity", "eastward_sea_water_velocity"),
        computed!(VelocityMeridional, CELL_LAYER, "m s-1", "Northward velocity at the cell's centre; along y on a plane").standard("northward_sea_water_velocity", "northward_sea_water_velocity"),
    ]
}

#[rustfmt::skip]
fn modes() -> Vec<Field> {
    vec![
        computed!(NormalBarotropicVelocity, EDGE, "m/s", "Depth-mean velocity along the edge's normal; with substeps, from before vertical mixing"),
        computed!(NormalBaroclinicVelocity, EDGE_LAYER, "m/s", "NormalVelocity less NormalBarotropicVelocity"),
        computed!(BarotropicPressureAnomaly, CELL, "Pa", "Weight of the column per area, less that of one of the reference density up to height 0"),
    ]
}

#[rustfmt::skip]
fn forcing() -> Vec<Field> {
    fn stress(input: &Input, component: usize) -> Vec<f64> {
        let calm = || vec![0.0; input.mesh.cells.points.count()];
        input.forcing.wind_stress.as_ref().map_or_else(calm, |stress| stress[component].to_vec())
    }
    vec![
        given("SfcStressZonal", CELL, "N m^{-2}", "Eastward stress on the surface", |input| stress(input, 0))
            .standard("", "surface_downward_eastward_stress").cf_units("Pa"),
        given("SfcStressMeridional", CELL, "N m^{-2}", "Northward stress on the surface", |input| stress(input, 1))
            .standard("", "surface_downward_northward_stress").cf_units("Pa"),
    ]
}

#[rustfmt::skip]
fn vertical_coordinate() -> Vec<Field> {
    vec![
        computed!(PressureInterface, CELL_INTERFACE, "Pa", "Gauge pressure at layer interfaces").standard("sea_water_pressure", ""),
        computed!(PressureMid, CELL_LAYER, "Pa", "Gauge pressure in the middle of the layer").standard("sea_water_pressure", ""),
        computed!(GeomZInterface, CELL_INTERFACE, "m", "Height of layer interfaces").standard("height", "altitude").positive("up"),
        computed!(GeomZMid, CELL_LAYER, "m", "Height of the middle of the layer").standard("height", "altitude").positive("up"),
        computed!(SshCell, CELL, "m", "Height of the top of the column").standard("sea_surface_height", "sea_surface_height_above_geoid").positive("up"),
        Field::new("GeopotentialMid", CELL_LAYER, "m^2 s^-2", "Not computed; holds the fill value", Source::Undefined).standard("geopotential", "geopotential"),
        computed!(PseudoThicknessTarget, CELL_LAYER, "m", "Pseudo-thickness that vertical transport moves the layer towards"),
    ]
}

#[rustfmt::skip]
fn equation_of_state() -> Vec<Field> {
    vec![
        computed!(SpecVol, CELL_LAYER, "m3 kg-1", "Specific volume").standard("sea_water_specific_volume", "").non_negative(),
        Field::new("SpecVolDisplaced", CELL_LAYER, "m3 kg-1", "Not computed; holds the fill value", Source::Undefined)
            .standard("sea_water_specific_volume_displaced", "").non_negative(),
        computed!(BruntVaisalaFreqSq, CELL_INTERFACE, "s-2", "Square of the buoyancy frequency").standard("sea_water_brunt_vaisala_frequency_squared", "square_of_brunt_vaisala_frequency_in_sea_water"),
    ]
}

#[rustfmt::skip]
fn auxiliary() -> Vec<Field> {
    vec![
        computed!(KineticEnergyCell, CELL_LAYER, "m^2 s^-2", "Kinetic energy per mass").standard("specific_kinetic_energy_of_sea_water", "specific_kinetic_energy_of_sea_water").non_negative(),
        computed!(VelocityDivCell, CELL_LAYER, "s^-1", "Horizontal divergence of the velocity"),
        computed!(FluxPseudoThickEdge, EDGE_LAYER, "m", "Pseudo-thickness that the velocity carries across the edge").non_negative(),
        computed!(MeanPseudoThickEdge, EDGE_LAYER, "m", "Mean pseudo-thickness of the edge's cells").non_negative(),
        computed!(ProvPseudoThickness, CELL_LAYER, "m", "Pseudo-thickness after a step of horizontal transport alone"),
        computed!(RelVortVertex, VERTEX_LAYER, "s^-1", "Relative vorticity").standard("ocean_relative_vorticity", "ocean_relative_vorticity"),
        computed!(NormRelVortVertex, VERTEX_LAYER, "m^-1 s^-1", "Relative vorticity over pseudo-thickness"),
        computed!(NormPlanetVortVertex, VERTEX_LAYER, "m^-1 s^-1", "Coriolis parameter over pseudo-thickness"),
        computed!(NormRelVortEdge, EDGE_LAYER, "m^-1 s^-1", "Mean of NormRelVortVertex over the edge's ends"),
        computed!(NormPlanetVortEdge, EDGE_LAYER, "m^-1 s^-1", "Mean of NormPlanetVortVertex over the edge's ends"),
        computed!(VelDel2Edge, EDGE_LAYER, "m^-1 s^-1", "Laplacian of the velocity"),
        computed!(VelDel2DivCell, CELL_LAYER, "m^-2 s^-1", "Divergence of VelDel2Edge"),
        computed!(VelDel2RelVortVertex, VERTEX_LAYER, "m^-2 s^-1", "Curl of VelDel2Edge"),
        computed!(each Del2TracerCell, TRACER_CELL_LAYER, "", "Laplacian of each tracer, weighted by pseudo-thickness"),
        Field::new("TracersMonthlySurfClimoCell", TRACER_CELL, "tracer units", "Surface value that restoring pulls each tracer towards",
            Source::InputByTracer(|tracer| tracer.restoring_target.as_ref().map(|target| target.to_vec()))).cf_units(""),
    ]
}

#[rustfmt::skip]
fn vertical_advection() -> Vec<Field> {
    vec![
        computed!(VerticalPseudoVelocity, CELL_INTERFACE, "m s^-1", "Upward mass flux through the interface, over the reference density"),
        computed!(TotalVerticalPseudoVelocity, CELL_INTERFACE, "m s^-1", "Vertical pseudo-velocity that advects"),
        computed!(each VertFlux, TRACER_CELL_INTERFACE, "", "Vertical advective flux of each tracer"),
        computed!(each LowOrderVertFlux, TRACER_CELL_INTERFACE, "", "Upwind vertical flux of each tracer; exists only with the limiter"),
    ]
}

#[rustfmt::skip]
fn vertical_mixing() -> Vec<Field> {
    vec![
        computed!(VertDiff, CELL_INTERFACE, "m2 s-1", "Vertical diffusivity").standard("vertical_diffusivity", "ocean_vertical_tracer_diffusivity").non_negative(),
        computed!(VertVisc, CELL_INTERFACE, "m2 s-1", "Vertical viscosity").standard("vertical_viscosity", "ocean_vertical_momentum_diffusivity").non_negative(),
        computed!(GradRichNum, CELL_INTERFACE, "dimensionless", "Gradient Richardson number").standard("sea_water_gradient_richardson_number", "richardson_number_in_sea_water").cf_units("1"),
        computed!(GradRichNumSmoothed, CELL_INTERFACE, "dimensionless", "Gradient Richardson number after the 1-2-1 filter")
            .standard("sea_water_gradient_richardson_number_smoothed", "richardson_number_in_sea_water").cf_units("1"),
    ]
}

#[rustfmt::skip]
fn tendencies() -> Vec<Field> {
    vec![
        computed!(PseudoThicknessTend, CELL_LAYER, "m/s", "Rate of change of the pseudo-thickness").standard("cell_thickness_tendency", ""),
        computed!(NormalVelocityTend, EDGE_LAYER, "m/s^2", "Rate of change of the velocity, without implicit terms").standard("sea_water_velocity_tendency", ""),
        computed!(each TracerTend, TRACER_CELL_LAYER, "kg/m^3/s", "Rate of change of pseudo-thickness times each tracer, in m/s times the tracer's unit").standard("tracer_tendency", "").cf_units(""),
    ]
}
