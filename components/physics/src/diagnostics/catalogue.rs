//! The fields of the vertical grid and the state, and the diagnostics that no one process owns.

use super::kernels::{OnCells, OnVertices, edge_thickness, extended, pressure_anomaly, velocity_mode};
use crate::fields::Sample;
use crate::processes::Compute::{Mixing, State, Tendencies};
use crate::processes::Place::*;
use crate::processes::columns::mixing::{CALM, MixingCoefficients};
use crate::processes::momentum::friction::{Derivatives, Viscosity};
use crate::processes::transport::tracer_laplacians;
use crate::processes::transport::vertical::VerticalAdvection;
use crate::processes::{Declaration, Diagnosis, Role};
use crate::{FILL, FluxThickness, Quantity, Settings, Stepper};
use std::sync::LazyLock;

/// Every field of the model but the tracers, in the order of the manual.
pub fn declarations() -> &'static [Declaration] {
    static ALL: LazyLock<Vec<Declaration>> = LazyLock::new(declare);
    &ALL
}

/// The names of the forcing that a model with these `settings` cannot do without.
pub fn needed_forcing(settings: &Settings) -> impl Iterator<Item = &'static str> {
    declarations()
        .iter()
        .filter(|field| matches!(field.role, Role::Forcing(is_needed) if is_needed(settings)))
        .map(|field| field.name)
}

fn declare() -> Vec<Declaration> {
    let is_split = |settings: &Settings| settings.stepper == Stepper::SplitExplicitRK2;
    let groups: [(&[&str], Vec<Declaration>); 10] = [
        (&["InitVertCoord"], vertical_grid()),
        (&["State", "Restart"], state()),
        (&["CellVelocity"], cell_velocity()),
        (&["ModeSplit"], modes().into_iter().map(|field| Declaration { is_saved: is_split, ..field }).collect()),
        (&["VertCoord"], vertical_coordinate()),
        (&["Eos"], equation_of_state()),
        (&["AuxiliaryState", "AuxState"], auxiliary()),
        (&["VertAdv"], vertical_advection()),
        (&["VertMix"], vertical_mixing()),
        (&["Tendencies"], tendencies()),
    ];
    let grouped = groups.into_iter().flat_map(|(names, fields)| fields.into_iter().map(|field| field.in_groups(names)));
    let mut all = Vec::from_iter(grouped);
    for field in crate::processes::fields() {
        let last_of_group = all.iter().rposition(|other| other.groups == field.groups);
        all.insert(last_of_group.map_or(all.len(), |last| last + 1), field);
    }
    all
}

/// A field that has the name of its [`Quantity`].
macro_rules! computed {
    ($quantity:ident, $place:expr, $units:literal, $help:literal, $compute:expr) => {
        Declaration::new(stringify!($quantity), $place, $units, $help, Role::Computed(Quantity::$quantity, $compute))
    };
    (each $quantity:ident, $place:expr, $units:literal, $help:literal, $compute:expr) => {{
        let role = Role::ComputedByTracer(Quantity::$quantity, $compute);
        Declaration::new(stringify!($quantity), $place, $units, $help, role)
    }};
}

#[rustfmt::skip]
fn vertical_grid() -> Vec<Declaration> {
    vec![
        Declaration::new("MinLayerCell", Cells, "", "Top wet layer, counted from 0 on output and from 1 on input",
            Role::Input(|input| input.vertical.wet.iter().map(|wet| wet.start as f64).collect())).integer(),
        Declaration::new("MaxLayerCell", Cells, "", "Bottom wet layer, counted from 0 on output and from 1 on input",
            Role::Input(|input| input.vertical.wet.iter().map(|wet| wet.end as f64 - 1.0).collect())).integer(),
        Declaration::new("BottomGeomDepth", Cells, "m", "Depth of the sea floor, positive down",
            Role::Input(|input| input.vertical.bottom_depth.to_vec())).standard("sea_floor_depth_below_geoid", "sea_floor_depth_below_geoid").positive("down"),
        Declaration::new("RefPseudoThickness", CellLayers, "m", "Pseudo-thickness of the ocean at rest",
            Role::Input(|input| input.vertical.reference_thickness.iter().copied().collect())).non_negative(),
        Declaration::new("VertCoordMovementWeights", Layers, "", "Share of the layer in a change of the column's mass",
            Role::Input(|input| input.vertical.movement_weights.to_vec())).non_negative(),
    ]
}

#[rustfmt::skip]
fn state() -> Vec<Declaration> {
    vec![
        computed!(NormalVelocity, EdgeLayers, "m/s", "Velocity along the edge's normal",
            State(|d, _| d.variables.velocity.into())).standard("sea_water_velocity", ""),
        computed!(PseudoThickness, CellLayers, "m", "Mass of the layer per area, over the reference density",
            State(|d, _| d.state.flow.thickness.into())).standard("cell_thickness", "cell_thickness").non_negative(),
        Declaration::new("SurfacePressure", Cells, "Pa", "Gauge pressure on the top of the column", Role::Input(|input| input.state.surface_pressure.to_vec())),
    ]
}

#[rustfmt::skip]
fn cell_velocity() -> Vec<Declaration> {
    vec![
        computed!(VelocityZonal, CellLayers, "m s-1", "Eastward velocity at the cell's centre; along x on a plane",
            State(|d, _| OnCells::Velocity(&d.ocean.normals, 0).evaluate(d).into())).standard("eastward_sea_water_velocity", "eastward_sea_water_velocity"),
        computed!(VelocityMeridional, CellLayers, "m s-1", "Northward velocity at the cell's centre; along y on a plane",
            State(|d, _| OnCells::Velocity(&d.ocean.normals, 1).evaluate(d).into())).standard("northward_sea_water_velocity", "northward_sea_water_velocity"),
    ]
}

#[rustfmt::skip]
fn modes() -> Vec<Declaration> {
    vec![
        computed!(NormalBarotropicVelocity, Edges, "m/s", "Depth-mean velocity along the edge's normal; with substeps, from before vertical mixing",
            State(|d, _| velocity_mode(d, true))),
        computed!(NormalBaroclinicVelocity, EdgeLayers, "m/s", "NormalVelocity less NormalBarotropicVelocity",
            State(|d, _| velocity_mode(d, false))),
        computed!(BarotropicPressureAnomaly, Cells, "Pa", "Bottom pressure of the water, less that of a resting ocean of the reference density",
            State(|d, _| pressure_anomaly(d))),
    ]
}

#[rustfmt::skip]
fn vertical_coordinate() -> Vec<Declaration> {
    vec![
        computed!(PressureInterface, CellInterfaces, "Pa", "Gauge pressure at layer interfaces",
            State(|d, _| { let p = d.pressure(); OnCells::TopPressure(p).on_interfaces(d, OnCells::BottomPressure(p)) })).standard("sea_water_pressure", ""),
        computed!(PressureMid, CellLayers, "Pa", "Gauge pressure in the middle of the layer",
            State(|d, _| d.pressure().into())).standard("sea_water_pressure", ""),
        computed!(GeomZInterface, CellInterfaces, "m", "Height of layer interfaces",
            State(interface_height)).standard("height", "altitude").positive("up"),
        computed!(GeomZMid, CellLayers, "m", "Height of the middle of the layer",
            State(|d, _| d.height().into())).standard("height", "altitude").positive("up"),
        computed!(SshCell, Cells, "m", "Height of the top of the column",
            State(|d, _| d.surface_height().into())).standard("sea_surface_height", "sea_surface_height_above_geoid").positive("up"),
        Declaration::new("GeopotentialMid", CellLayers, "m^2 s^-2", "Not computed; holds the fill value", Role::Undefined).standard("geopotential", "geopotential"),
        computed!(PseudoThicknessTarget, CellLayers, "m", "Pseudo-thickness that vertical transport moves the layer towards",
            State(|d, _| d.target_thickness().into())),
    ]
}

#[rustfmt::skip]
fn equation_of_state() -> Vec<Declaration> {
    vec![
        computed!(SpecVol, CellLayers, "m3 kg-1", "Specific volume",
            State(|d, _| d.specific_volume().into())).standard("sea_water_specific_volume", "").non_negative(),
        Declaration::new("SpecVolDisplaced", CellLayers, "m3 kg-1", "Not computed; holds the fill value", Role::Undefined)
            .standard("sea_water_specific_volume_displaced", "").non_negative(),
        computed!(BruntVaisalaFreqSq, CellInterfaces, "s-2", "Square of the buoyancy frequency",
            State(|d, _| { let n2 = d.stratification(); extended(d, n2, n2, FILL) })).standard("sea_water_brunt_vaisala_frequency_squared", "square_of_brunt_vaisala_frequency_in_sea_water"),
    ]
}

#[rustfmt::skip]
fn auxiliary() -> Vec<Declaration> {
    vec![
        computed!(KineticEnergyCell, CellLayers, "m^2 s^-2", "Kinetic energy per mass",
            State(|d, _| d.kinetic_energy().into())).standard("specific_kinetic_energy_of_sea_water", "specific_kinetic_energy_of_sea_water").non_negative(),
        computed!(VelocityDivCell, CellLayers, "s^-1", "Horizontal divergence of the velocity",
            State(|d, _| d.divergence().into())),
        computed!(FluxPseudoThickEdge, EdgeLayers, "m", "Pseudo-thickness that the velocity carries across the edge",
            State(|d, _| edge_thickness(d, d.state.flow.flux_thickness))).non_negative(),
        computed!(MeanPseudoThickEdge, EdgeLayers, "m", "Mean pseudo-thickness of the edge's cells",
            State(|d, _| edge_thickness(d, FluxThickness::Center))).non_negative(),
        computed!(ProvPseudoThickness, CellLayers, "m", "Pseudo-thickness after a step of horizontal transport alone",
            State(|d, _| OnCells::Provisional(d.ocean.settings.time_step).evaluate(d).into())),
        computed!(RelVortVertex, VertexLayers, "s^-1", "Relative vorticity",
            State(|d, _| OnVertices::Held(d.vorticity()).on_vertices(d))).standard("ocean_relative_vorticity", "ocean_relative_vorticity"),
        computed!(NormRelVortVertex, VertexLayers, "m^-1 s^-1", "Relative vorticity over pseudo-thickness",
            State(|d, _| OnVertices::OverThickness(d.vorticity()).on_vertices(d))),
        computed!(NormPlanetVortVertex, VertexLayers, "m^-1 s^-1", "Coriolis parameter over pseudo-thickness",
            State(|d, _| OnVertices::CoriolisOverThickness.on_vertices(d))),
        computed!(NormRelVortEdge, EdgeLayers, "m^-1 s^-1", "Mean of NormRelVortVertex over the edge's ends",
            State(|d, _| OnVertices::OverThickness(d.vorticity()).on_edges(d))),
        computed!(NormPlanetVortEdge, EdgeLayers, "m^-1 s^-1", "Mean of NormPlanetVortVertex over the edge's ends",
            State(|d, _| OnVertices::CoriolisOverThickness.on_edges(d))),
        computed!(VelDel2Edge, EdgeLayers, "m^-1 s^-1", "Laplacian of the velocity",
            State(|d, _| Derivatives::new(d).velocity_laplacian(&mut d.plan).into())),
        computed!(VelDel2DivCell, CellLayers, "m^-2 s^-1", "Divergence of VelDel2Edge",
            State(|d, _| Derivatives::new(d).divergent_stress(&mut d.plan, &d.ocean.open_water, Viscosity::LAPLACIAN).into())),
        computed!(VelDel2RelVortVertex, VertexLayers, "m^-2 s^-1", "Curl of VelDel2Edge",
            State(|d, _| OnVertices::Held(Derivatives::new(d).rotational_stress(&mut d.plan, &d.ocean.open_water, Viscosity::LAPLACIAN)).on_vertices(d))),
        computed!(each Del2TracerCell, CellLayers, "", "Laplacian of each tracer, weighted by pseudo-thickness",
            State(|d, n| tracer_laplacians(&mut d.plan, &d.state.flow, &d.variables.tracers[n..=n])[0].into())),
    ]
}

#[rustfmt::skip]
fn vertical_advection() -> Vec<Declaration> {
    vec![
        computed!(VerticalPseudoVelocity, CellInterfaces, "m s^-1", "Upward mass flux through the interface, over the reference density",
            State(vertical_velocity)),
        computed!(TotalVerticalPseudoVelocity, CellInterfaces, "m s^-1", "VerticalPseudoVelocity plus the flow that takes the layers to their target thickness",
            State(|d, _| OnCells::Held(d.vertical_transport()).flux(d))),
        computed!(each VertFlux, CellInterfaces, "", "Vertical advective flux of each tracer",
            State(vertical_flux)),
        computed!(each LowOrderVertFlux, CellInterfaces, "", "Upwind vertical flux of each tracer; exists only with the limiter",
            State(|d, n| OnCells::UpwindFlux(d.vertical_transport(), d.variables.tracers[n]).flux(d))),
    ]
}

#[rustfmt::skip]
fn vertical_mixing() -> Vec<Declaration> {
    vec![
        computed!(VertDiff, CellInterfaces, "m2 s-1", "Vertical diffusivity",
            Mixing(|d, mixing| OnCells::Held(mixing.diffusivity).flux(d))).standard("vertical_diffusivity", "ocean_vertical_tracer_diffusivity").non_negative(),
        computed!(VertVisc, CellInterfaces, "m2 s-1", "Vertical viscosity",
            Mixing(|d, mixing| OnCells::Held(mixing.viscosity).flux(d))).standard("vertical_viscosity", "ocean_vertical_momentum_diffusivity").non_negative(),
        computed!(GradRichNum, CellInterfaces, "dimensionless", "Gradient Richardson number",
            Mixing(|d, mixing| richardson_number(d, mixing, 0))).standard("sea_water_gradient_richardson_number", "richardson_number_in_sea_water").cf_units("1"),
        computed!(GradRichNumSmoothed, CellInterfaces, "dimensionless", "Gradient Richardson number after the 1-2-1 filter",
            Mixing(|d, mixing| richardson_number(d, mixing, 1)))
            .standard("sea_water_gradient_richardson_number_smoothed", "richardson_number_in_sea_water").cf_units("1"),
    ]
}

#[rustfmt::skip]
fn tendencies() -> Vec<Declaration> {
    vec![
        computed!(PseudoThicknessTend, CellLayers, "m/s", "Rate of change of the pseudo-thickness",
            Tendencies(|rates, _| rates.thickness.into())).standard("cell_thickness_tendency", ""),
        computed!(NormalVelocityTend, EdgeLayers, "m/s^2", "Rate of change of the velocity, without implicit terms",
            Tendencies(|rates, _| rates.velocity.into())).standard("sea_water_velocity_tendency", ""),
        computed!(each TracerTend, CellLayers, "kg/m^3/s", "Rate of change of pseudo-thickness times each tracer, in m/s times the tracer's unit",
            Tendencies(|rates, n| rates.tracers[n].into())).standard("tracer_tendency", "").cf_units(""),
    ]
}

fn interface_height<'a>(d: &mut Diagnosis<'a>, _: usize) -> Sample<'a> {
    let top = OnCells::TopHeight {
        height: d.height(),
        specific_volume: d.specific_volume(),
        surface_height: d.surface_height(),
    };
    top.on_interfaces(d, OnCells::SeaFloor)
}

/// w, which is W without the pull towards the target thickness.
fn vertical_velocity<'a>(d: &mut Diagnosis<'a>, _: usize) -> Sample<'a> {
    let mut unforced = Diagnosis::new(&d.plan, d.ocean, d.variables, d.time);
    unforced.projection_interval = f64::INFINITY;
    let velocity = unforced.vertical_transport();
    unforced.finish(&mut d.plan);
    OnCells::Held(velocity).flux(d)
}

fn vertical_flux<'a>(d: &mut Diagnosis<'a>, tracer: usize) -> Sample<'a> {
    let (terms, time_step) = (&d.ocean.settings.tracers, d.ocean.settings.time_step);
    let thickness =
        if terms.vertical_limiter { OnCells::Provisional(time_step).evaluate(d) } else { d.state.flow.thickness };
    let advection = VerticalAdvection::new(terms, d.vertical_transport(), terms.vertical_limiter);
    OnCells::VerticalFlux(advection, d.variables.tracers[tracer], thickness).flux(d)
}

/// The Richardson number: unsmoothed if `form` is 0, smoothed if it is 1.
fn richardson_number<'a>(d: &mut Diagnosis<'a>, mixing: &MixingCoefficients<'a>, form: usize) -> Sample<'a> {
    match mixing.richardson {
        Some(forms) => extended(d, forms[form], forms[0], CALM),
        None => OnCells::Constant(CALM).on_interfaces(d, OnCells::Constant(CALM)),
    }
}
