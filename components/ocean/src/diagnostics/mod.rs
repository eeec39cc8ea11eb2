//! Output. Each quantity depends only on the state beside it: it is that of one evaluation of the
//! tendencies with τ = Δt, or of the mixing coefficients, whatever the stepper.

mod kernels;
mod layout;
mod velocity;

pub use layout::Hull;
pub use velocity::Normals;

use crate::auxiliary::Needs;
use crate::band::Band;
use crate::mixing::{CALM, Mixer};
use crate::model::Ocean;
use crate::operators::Flow;
use crate::stage::Stage;
use crate::transport::tracer_laplacians;
use crate::transport::vertical::VerticalAdvection;
use crate::{Eos, FILL, FluxThickness, Quantity};
use exec_space::{Field, Output, Result, Space};
use kernels::{OnCells, report_cells, report_edge_thickness, report_mean_of_ends, report_vertices};
use ndarray::Array2;
use omega_mesh::Cell;

/// Quantities that come from one computation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Auxiliary,
    /// w, which is W without the pull towards the target thickness.
    Continuity,
    Tendencies,
    Mixing,
}

impl Quantity {
    /// Whether it depends on ring 0 alone, and so needs no halo.
    pub(crate) fn is_local(self) -> bool {
        use Quantity::*;
        matches!(
            self,
            NormalVelocity
                | VelocityZonal
                | VelocityMeridional
                | PseudoThickness
                | Tracer(_)
                | PressureInterface
                | PressureMid
                | GeomZInterface
                | GeomZMid
                | SshCell
                | PseudoThicknessTarget
                | SpecVol
                | BruntVaisalaFreqSq
                | KineticEnergyCell
                | VelocityDivCell
        )
    }

    fn group(self) -> Group {
        match self {
            Self::VerticalPseudoVelocity => Group::Continuity,
            Self::PseudoThicknessTend | Self::NormalVelocityTend | Self::TracerTend(_) => Group::Tendencies,
            Self::BruntVaisalaFreqSq
            | Self::VertDiff
            | Self::VertVisc
            | Self::GradRichNum
            | Self::GradRichNumSmoothed => Group::Mixing,
            _ => Group::Auxiliary,
        }
    }

    fn add_needs(self, needs: &mut Needs, time_step: f64) {
        match self {
            Self::PressureInterface | Self::PressureMid => needs.pressure = true,
            Self::GeomZInterface => (needs.height, needs.specific_volume, needs.surface_height) = (true, true, true),
            Self::GeomZMid => needs.height = true,
            Self::SshCell => needs.surface_height = true,
            Self::PseudoThicknessTarget => needs.target_thickness = true,
            Self::SpecVol => needs.specific_volume = true,
            Self::KineticEnergyCell => needs.kinetic_energy = true,
            Self::VelocityDivCell | Self::RelVortVertex | Self::NormRelVortVertex | Self::NormRelVortEdge => {
                needs.friction = true;
            }
            Self::VelDel2Edge | Self::VelDel2DivCell | Self::VelDel2RelVortVertex => needs.hyperfriction = true,
            Self::TotalVerticalPseudoVelocity | Self::VertFlux(_) | Self::LowOrderVertFlux(_) => {
                needs.ascent = Some(time_step);
            }
            Self::VerticalPseudoVelocity => needs.ascent = Some(f64::INFINITY),
            _ => {}
        }
    }
}

impl Ocean {
    pub fn read(&mut self, space: &mut Space, quantities: &[Quantity], time: f64) -> Result<Vec<Array2<f64>>> {
        let (mut results, time_step) = (vec![Array2::zeros((0, 0)); quantities.len()], self.fixed.settings.time_step);
        for group in [Group::Auxiliary, Group::Continuity, Group::Tendencies, Group::Mixing] {
            let (places, wanted): (Vec<_>, Vec<_>) = results
                .iter_mut()
                .zip(quantities.iter().copied())
                .filter(|(_, quantity)| quantity.group() == group)
                .unzip();
            if wanted.is_empty() {
                continue;
            }
            let values = match group {
                Group::Auxiliary | Group::Continuity => {
                    let mut needs = Needs::default();
                    wanted.iter().for_each(|quantity| quantity.add_needs(&mut needs, time_step));
                    self.auxiliary.evaluate(
                        space,
                        &self.fixed.snapshot(&self.state, Stage::First),
                        needs,
                        Band::ALL,
                    )?;
                    wanted.iter().map(|&quantity| self.report(space, quantity)).collect::<Result<_>>()?
                }
                Group::Tendencies => self.report_tendencies(space, &wanted, time)?,
                Group::Mixing => self.report_mixing(space, &wanted)?,
            };
            places.into_iter().zip(values).for_each(|(place, values)| *place = values);
        }
        Ok(results)
    }

    fn derive(&self, space: &mut Space, what: OnCells) -> Result<Field<Cell>> {
        let (cells, state) = (&self.fixed.grid.cells, self.fixed.snapshot(&self.state, Stage::First));
        let mut field = cells.zeros(space, "output")?;
        space.parallel_for(&cells.domain, report_cells(&state, &self.auxiliary, &what, &mut field))?;
        Ok(field)
    }

    /// A quantity on interfaces, from its values at the top of each layer and at the bottom of the last.
    fn report_interfaces(&self, space: &mut Space, top: OnCells, bottom: OnCells) -> Result<Array2<f64>> {
        let (grid, top, bottom) = (&self.fixed.grid, self.derive(space, top)?, self.derive(space, bottom)?);
        let bottom = grid.read_cells(space, &bottom)?;
        grid.read_interfaces(space, &top, |cell, wet, mut column| column[wet.end] = bottom[[cell, wet.end - 1]])
    }

    /// A quantity whose needs the auxiliary fields hold.
    fn report(&self, space: &mut Space, quantity: Quantity) -> Result<Array2<f64>> {
        let (grid, settings, fields) = (&self.fixed.grid, &self.fixed.settings, &self.auxiliary);
        let flow = self.fixed.snapshot(&self.state, Stage::First).flow;
        let (tracer, provisional) =
            (|n: usize| self.state.tracers[n].state(), OnCells::Provisional(settings.time_step));
        match quantity {
            Quantity::NormalVelocity => grid.read_edges(space, flow.velocity, 0.0),
            Quantity::VelocityZonal | Quantity::VelocityMeridional => {
                let what =
                    OnCells::Velocity(&self.fixed.normals, usize::from(quantity == Quantity::VelocityMeridional));
                self.derive(space, what).and_then(|field| grid.read_cells(space, &field))
            }
            Quantity::PseudoThickness => grid.read_cells(space, flow.thickness),
            Quantity::Tracer(n) => grid.read_cells(space, tracer(n)),
            Quantity::PressureMid => grid.read_cells(space, &fields.pressure),
            Quantity::GeomZMid => grid.read_cells(space, &fields.height),
            Quantity::SshCell => grid.read_cells(space, &fields.surface_height),
            Quantity::PseudoThicknessTarget => grid.read_cells(space, &fields.target_thickness),
            Quantity::SpecVol => grid.read_cells(space, &fields.specific_volume),
            Quantity::KineticEnergyCell => grid.read_cells(space, &fields.kinetic_energy),
            Quantity::VelocityDivCell => grid.read_cells(space, &fields.divergence),
            Quantity::RelVortVertex => grid.read_vertices(space, &fields.vorticity),
            Quantity::VelDel2Edge => grid.read_edges(space, &fields.laplacian, 0.0),
            Quantity::VelDel2DivCell => grid.read_cells(space, &fields.laplacian_divergence),
            Quantity::VelDel2RelVortVertex => grid.read_vertices(space, &fields.laplacian_vorticity),
            Quantity::VerticalPseudoVelocity | Quantity::TotalVerticalPseudoVelocity => {
                grid.read_fluxes(space, &fields.ascent)
            }
            Quantity::PressureInterface => self.report_interfaces(space, OnCells::TopPressure, OnCells::BottomPressure),
            Quantity::GeomZInterface => self.report_interfaces(space, OnCells::TopHeight, OnCells::SeaFloor),
            Quantity::ProvPseudoThickness => {
                self.derive(space, provisional).and_then(|field| grid.read_cells(space, &field))
            }
            Quantity::FluxPseudoThickEdge => report_thickness(space, flow),
            Quantity::MeanPseudoThickEdge => {
                report_thickness(space, Flow { flux_thickness: FluxThickness::Center, ..flow })
            }
            Quantity::NormRelVortVertex => report_normalised(space, &flow, Some(&fields.vorticity), false),
            Quantity::NormPlanetVortVertex => report_normalised(space, &flow, None, false),
            Quantity::NormRelVortEdge => report_normalised(space, &flow, Some(&fields.vorticity), true),
            Quantity::NormPlanetVortEdge => report_normalised(space, &flow, None, true),
            Quantity::Del2TracerCell(n) => {
                let mut laplacian = [grid.cells.zeros(space, "output")?];
                tracer_laplacians(space, grid, flow.thickness, &[tracer(n)], &mut laplacian, Band::ALL)?;
                grid.read_cells(space, &laplacian[0])
            }
            Quantity::VertFlux(n) => {
                let limited = settings.tracers.vertical_limiter.then(|| self.derive(space, provisional)).transpose()?;
                let advection = VerticalAdvection::new(&settings.tracers, &fields.ascent);
                let what = OnCells::VerticalFlux(advection, tracer(n), limited.as_ref().unwrap_or(flow.thickness));
                self.derive(space, what).and_then(|flux| grid.read_fluxes(space, &flux))
            }
            Quantity::LowOrderVertFlux(n) => {
                self.derive(space, OnCells::UpwindFlux(tracer(n))).and_then(|flux| grid.read_fluxes(space, &flux))
            }
            _ => unreachable!("{quantity:?} belongs to another group"),
        }
    }

    fn report_tendencies(&mut self, space: &mut Space, wanted: &[Quantity], time: f64) -> Result<Vec<Array2<f64>>> {
        let time_step = self.fixed.settings.time_step;
        self.diagnose(space, Stage::Tendency, time_step, Band::ALL)?;
        self.advance_velocity(space, Stage::Tendency, [time, time_step], Band::ALL)?;
        self.advance_cells(space, Stage::Tendency, [time, time_step], Band::ALL)?;
        let (grid, state) = (&self.fixed.grid, &self.state);
        let read = |&quantity| match quantity {
            Quantity::NormalVelocityTend => grid.read_edges(space, state.velocity.result(), 0.0),
            Quantity::TracerTend(n) => grid.read_cells(space, state.tracers[n].result()),
            _ => grid.read_cells(space, state.thickness.result()),
        };
        wanted.iter().map(read).collect()
    }

    fn report_mixing(&mut self, space: &mut Space, wanted: &[Quantity]) -> Result<Vec<Array2<f64>>> {
        let (grid, settings) = (&self.fixed.grid, &self.fixed.settings);
        let state = self.fixed.snapshot(&self.state, Stage::First);
        let needs =
            Needs { pressure: settings.eos == Eos::Teos10, height: true, specific_volume: true, ..Needs::default() };
        self.auxiliary.evaluate(space, &state, needs, Band::ALL)?;
        let mut mixer = Mixer::new(settings.mixing, grid, state.flow.thickness, &mut self.auxiliary);
        mixer.find_stratification(space, &state, Band::ALL)?;
        let calm = || space.field_from("richardson", &grid.cells.domain, |_, _| CALM);
        let mut richardson = None;
        if wanted != [Quantity::BruntVaisalaFreqSq] {
            let fields: &mut [Field<Cell>; 2] = richardson.insert([calm()?, calm()?]);
            mixer.find_coefficients(space, &state, Some(fields.each_mut().map(Output::new)), Band::ALL)?;
        }

        // The surface and the sea floor take the value of the interface next to them, if there is one.
        let extended = |field, ends: Option<&Array2<f64>>, alone: f64| {
            grid.read_interfaces(space, field, |cell, wet, mut column| {
                let inner =
                    |k: usize| if wet.len() == 1 { alone } else { ends.map_or(column[k], |ends| ends[[cell, k]]) };
                (column[wet.start], column[wet.end]) = (inner(wet.start + 1), inner(wet.end - 1));
            })
        };
        let read = |&quantity| match (quantity, &richardson) {
            (Quantity::VertDiff, _) => grid.read_fluxes(space, mixer.diffusivity),
            (Quantity::VertVisc, _) => grid.read_fluxes(space, mixer.viscosity),
            (Quantity::GradRichNum, Some([raw, _])) => extended(raw, None, CALM),
            (Quantity::GradRichNumSmoothed, Some([raw, smooth])) => {
                extended(smooth, Some(&grid.read_cells(space, raw)?), CALM)
            }
            _ => extended(mixer.stratification, None, FILL),
        };
        wanted.iter().map(read).collect()
    }
}

fn report_thickness(space: &mut Space, flow: Flow) -> Result<Array2<f64>> {
    let mut thickness = flow.grid.edges.zeros(space, "output")?;
    space.parallel_for(&flow.grid.edges.domain, report_edge_thickness(&flow, &mut thickness))?;
    flow.grid.read_edges(space, &thickness, FILL)
}

/// ζ/h or f/h, on vertices or on the edges between them, walls included.
fn report_normalised(
    space: &mut Space,
    flow: &Flow,
    vorticity: Option<&Field<omega_mesh::Vertex>>,
    on_edges: bool,
) -> Result<Array2<f64>> {
    let grid = flow.grid;
    let mut at_vertices = grid.vertices.zeros(space, "output")?;
    space.parallel_for(&grid.vertices.domain, report_vertices(flow, vorticity, &mut at_vertices))?;
    if !on_edges {
        return grid.read_vertices(space, &at_vertices);
    }
    let spans = (0..grid.edges.domain.extent()).map(|element| grid.edge_hull.span(grid.edges.index(element)));
    let hull = space.domain("edge_hull", grid.layers(), spans)?;
    let mut at_edges = space.field("output", &hull)?;
    space.parallel_for(&hull, report_mean_of_ends(grid, &at_vertices, &mut at_edges))?;
    grid.read_edges(space, &at_edges, FILL)
}
