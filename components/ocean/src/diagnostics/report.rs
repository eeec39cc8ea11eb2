//! How each quantity becomes a field on the space.

use super::kernels::{OnCells, OnVertices, report_anomaly, report_cells, report_floor};
use super::kernels::{report_edge_thickness, report_mean_of_ends, report_vertices};
use super::{Parts, Sample, Walls};
use crate::auxiliary::Snapshot;
use crate::band::Band;
use crate::friction::Derivatives;
use crate::grid::Grid;
use crate::mixing::{CALM, Mixer};
use crate::model::Ocean;
use crate::operators::Flow;
use crate::split::separate_velocity;
use crate::transport::tracer_laplacians;
use crate::transport::vertical::VerticalAdvection;
use crate::{FILL, FluxThickness, Quantity};
use exec_space::{Field, Flat, Output, Result, Space};
use omega_mesh::{Cell, Edge, Vertex};

/// Room for one quantity that no step holds. A field that is never needed takes no memory.
pub struct Scratch {
    cells: Field<Cell>,
    floor: Flat<Cell>,
    edges: Field<Edge>,
    flat_edges: Flat<Edge>,
    edges_with_walls: Field<Edge>,
    vertices: Field<Vertex>,
}

impl Scratch {
    pub fn new(space: &Space, grid: &Grid) -> Result<Self> {
        Ok(Self {
            cells: grid.cells.zeros(space, "output")?,
            floor: grid.cells.zeros(space, "floor")?,
            edges: grid.edges.zeros(space, "output")?,
            flat_edges: grid.edges.zeros(space, "output")?,
            edges_with_walls: space.field("output", &grid.edges_with_walls)?,
            vertices: grid.vertices.zeros(space, "output")?,
        })
    }
}

/// Makes one quantity of a state.
pub struct Reporter<'a> {
    pub space: &'a mut Space,
    pub state: Snapshot<'a>,
    pub scratch: &'a mut Scratch,
}

/// The quantity, and the space back for whoever uses it.
pub type Report<'a> = Result<(&'a mut Space, Sample<'a>)>;

impl<'a> Reporter<'a> {
    fn derive(self, what: OnCells) -> Report<'a> {
        what.put(self.space, &self.state, &mut self.scratch.cells)?;
        Ok((self.space, Sample::Cells((&self.scratch.cells).into())))
    }

    /// From its values at the top of each layer, and at the bottom of the last.
    fn interfaces(self, top: OnCells<'a>, bottom: OnCells) -> Report<'a> {
        let Self { space, state, scratch: Scratch { cells, floor, .. } } = self;
        space.for_columns(&state.flow.grid.cells.domain, report_floor(&state, &bottom, floor))?;
        let layers = match top {
            OnCells::Held(field) => field,
            _ => top.put(space, &state, cells).map(|()| &*cells)?,
        };
        Ok((space, Sample::Cells(Parts { layers: Some(layers), flat: Some(floor) })))
    }

    /// A quantity on interfaces that is zero at the sea floor.
    fn flux(self, top: OnCells<'a>) -> Report<'a> {
        self.interfaces(top, OnCells::Constant(0.0))
    }

    /// The surface and the sea floor take the value that `ends` has at the interface next to them, or else `alone`.
    fn extended(self, inner: &'a Field<Cell>, ends: &'a Field<Cell>, alone: f64) -> Report<'a> {
        self.interfaces(OnCells::ExtendedUp { inner, ends, alone }, OnCells::ExtendedDown { ends, alone })
    }

    fn edge_thickness(self, flow: Flow) -> Report<'a> {
        self.space.parallel_for(&flow.grid.edges.domain, report_edge_thickness(&flow, &mut self.scratch.edges))?;
        Ok((self.space, Sample::Edges((&self.scratch.edges).into(), Walls::Undefined)))
    }

    /// On vertices, or on the edges between them, walls included.
    fn rotation(self, what: OnVertices, on_edges: bool) -> Report<'a> {
        let Self { space, state: Snapshot { flow, .. }, scratch: Scratch { vertices, edges_with_walls: edges, .. } } =
            self;
        space.parallel_for(&flow.grid.vertices.domain, report_vertices(&flow, &what, vertices))?;
        if !on_edges {
            return Ok((space, Sample::Vertices((&*vertices).into())));
        }
        space.parallel_for(&flow.grid.edges_with_walls, report_mean_of_ends(flow.grid, vertices, edges))?;
        Ok((space, Sample::Edges((&*edges).into(), Walls::Included)))
    }

    /// The depth-mean velocity, which is `kept` or else ⟨u⟩, or what is left of u without it.
    fn velocity_mode(self, kept: Option<&Flat<Edge>>, is_mean: bool) -> Report<'a> {
        let Self { space, state: Snapshot { flow, .. }, scratch: Scratch { edges, flat_edges, .. } } = self;
        let (mean, rest) = (is_mean.then(|| Output::new(flat_edges)), (!is_mean).then(|| Output::new(edges)));
        space.for_columns(&flow.grid.edges.domain, separate_velocity(&flow, kept, mean, rest))?;
        let flat = Sample::Edges(Parts { layers: None, flat: Some(flat_edges) }, Walls::Undefined);
        Ok((space, if is_mean { flat } else { Sample::Edges((&*edges).into(), Walls::Zero) }))
    }

    fn pressure_anomaly(self, column_thickness: &Flat<Cell>) -> Report<'a> {
        let Self { space, state, scratch: Scratch { floor, .. } } = self;
        space.parallel_for(&state.flow.grid.cells.domain, report_anomaly(state.coordinate, column_thickness, floor))?;
        Ok((space, Sample::Cells(Parts { layers: None, flat: Some(floor) })))
    }

    fn laplacian(self, derivatives: Derivatives) -> Report<'a> {
        derivatives.find_laplacian(self.space, &mut self.scratch.edges)?;
        Ok((self.space, Sample::Edges((&self.scratch.edges).into(), Walls::Zero)))
    }

    fn cells(self, field: &'a Field<Cell>) -> Report<'a> {
        Ok((self.space, Sample::Cells(field.into())))
    }

    fn edges(self, field: &'a Field<Edge>) -> Report<'a> {
        Ok((self.space, Sample::Edges(field.into(), Walls::Zero)))
    }

    /// A quantity whose group has been evaluated, unless it is one of mixing.
    pub fn report(self, ocean: &'a Ocean, spare: &'a mut [Field<Cell>; 2], quantity: Quantity) -> Report<'a> {
        use Quantity::*;
        let (Ocean { fixed, state, auxiliary: fields, .. }, flow) = (ocean, self.state.flow);
        let (tracer, provisional) =
            (|n: usize| state.tracers[n].state(), OnCells::Provisional(fixed.settings.time_step));
        match quantity {
            NormalVelocity => self.edges(flow.velocity),
            NormalBarotropicVelocity | NormalBaroclinicVelocity => {
                self.velocity_mode(state.mean_velocity.as_ref(), quantity == NormalBarotropicVelocity)
            }
            BarotropicPressureAnomaly => self.pressure_anomaly(&fields.column_thickness),
            VelocityZonal => self.derive(OnCells::Velocity(&fixed.normals, 0)),
            VelocityMeridional => self.derive(OnCells::Velocity(&fixed.normals, 1)),
            PseudoThickness => self.cells(flow.thickness),
            Tracer(n) => self.cells(tracer(n)),
            PressureMid => self.cells(&fields.pressure),
            GeomZMid => self.cells(&fields.height),
            SshCell => Ok((self.space, Sample::Cells(Parts { layers: None, flat: Some(&fields.surface_height) }))),
            PseudoThicknessTarget => self.cells(&fields.target_thickness),
            SpecVol => self.cells(&fields.specific_volume),
            KineticEnergyCell => self.cells(&fields.kinetic_energy),
            VelocityDivCell => self.cells(&fields.divergence),
            VelDel2Edge => self.laplacian(Derivatives {
                grid: flow.grid,
                divergence: &fields.divergence,
                vorticity: &fields.vorticity,
            }),
            VelDel2DivCell => self.cells(&fields.divergent_stress),
            VerticalPseudoVelocity | TotalVerticalPseudoVelocity => self.flux(OnCells::Held(&fields.ascent)),
            PressureInterface => self.interfaces(OnCells::TopPressure(fields), OnCells::BottomPressure(fields)),
            GeomZInterface => self.interfaces(OnCells::TopHeight(fields), OnCells::SeaFloor),
            ProvPseudoThickness => self.derive(provisional),
            FluxPseudoThickEdge => self.edge_thickness(flow),
            MeanPseudoThickEdge => self.edge_thickness(Flow { flux_thickness: FluxThickness::Center, ..flow }),
            RelVortVertex => self.rotation(OnVertices::Held(&fields.vorticity), false),
            VelDel2RelVortVertex => self.rotation(OnVertices::Held(&fields.rotational_stress), false),
            NormRelVortVertex | NormRelVortEdge => {
                self.rotation(OnVertices::OverThickness(&fields.vorticity), quantity == NormRelVortEdge)
            }
            NormPlanetVortVertex | NormPlanetVortEdge => {
                self.rotation(OnVertices::CoriolisOverThickness, quantity == NormPlanetVortEdge)
            }
            Del2TracerCell(n) => {
                tracer_laplacians(self.space, flow.grid, flow.thickness, &[tracer(n)], &mut spare[..1], Band::ALL)?;
                self.cells(&spare[0])
            }
            VertFlux(n) => {
                let (mut thickness, limited) = (flow.thickness, fixed.settings.tracers.vertical_limiter);
                if limited {
                    provisional.put(self.space, &self.state, &mut spare[0])?;
                    thickness = &spare[0];
                }
                let advection = VerticalAdvection::new(&fixed.settings.tracers, &fields.ascent, limited);
                self.flux(OnCells::VerticalFlux(advection, tracer(n), thickness))
            }
            LowOrderVertFlux(n) => self.flux(OnCells::UpwindFlux(&fields.ascent, tracer(n))),
            PseudoThicknessTend => self.cells(state.thickness.result()),
            NormalVelocityTend => self.edges(state.velocity.result()),
            TracerTend(n) => self.cells(state.tracers[n].result()),
            BruntVaisalaFreqSq | VertDiff | VertVisc | GradRichNum | GradRichNumSmoothed | Stored(..) => {
                unreachable!("{quantity:?} belongs to another group")
            }
        }
    }

    /// A quantity of a `mixer` that has found its coefficients, and Ri before and after smoothing.
    pub fn report_mixing(
        self,
        mixer: &'a Mixer,
        [raw, smooth]: &'a [Field<Cell>; 2],
        quantity: Quantity,
    ) -> Report<'a> {
        match quantity {
            Quantity::VertDiff => self.flux(OnCells::Held(mixer.diffusivity)),
            Quantity::VertVisc => self.flux(OnCells::Held(mixer.viscosity)),
            Quantity::GradRichNum => self.extended(raw, raw, CALM),
            Quantity::GradRichNumSmoothed => self.extended(smooth, raw, CALM),
            _ => self.extended(mixer.stratification, mixer.stratification, FILL),
        }
    }
}

impl OnCells<'_> {
    pub fn put(&self, space: &mut Space, state: &Snapshot, out: &mut Field<Cell>) -> Result {
        space.parallel_for(&state.flow.grid.cells.domain, report_cells(state, self, out))
    }
}
