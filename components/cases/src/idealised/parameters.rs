//! The size of each case, and what of it a user may choose.

use super::plane::Plane;
use super::vertical::{Coordinate, Layering};
use super::{Domain, Gradient, Idealised};
use super::{
    channel, column, geostrophic, gyre, manufactured, merry_go_round, overflow, seamount, transport, two_columns,
};
use crate::Error;
use omega_mesh::generate::hexagons_across;
use omega_physics::{MOST_LAYERS, Violation};

/// The parts of each side of the icosahedron, for cells of 480 km.
const DEFAULT_PARTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    BaroclinicChannel,
    Overflow,
    Seamount,
    BarotropicGyre,
    ManufacturedSolution,
    MerryGoRound,
    StableColumn,
    UnstableColumn,
    Ekman,
    Inertial,
    TwoColumns(Gradient),
    CosineBell,
    /// Three shapes on the sphere, in a solid rotation.
    Rotation,
    /// The same shapes at rest, for a prescribed flow to carry.
    Deformation,
    Geostrophic,
}

/// `None` stands for the case's default. Lengths are in m.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Parameters {
    /// The distance between cell centres.
    pub resolution: Option<f64>,
    /// Into how many parts each side of a sphere's icosahedron is cut.
    pub parts: Option<usize>,
    pub is_quasi_uniform: bool,
    pub layers: Option<usize>,
    pub coordinate: Option<Coordinate>,
    /// The size of the domain along x and y.
    pub size: [Option<f64>; 2],
    /// f₀, in 1/s.
    pub coriolis: Option<f64>,
}

/// The nominal spacing, in m, of the icosahedral mesh on the Earth whose sides have that many `parts`.
pub fn sphere_spacing(parts: usize) -> f64 {
    7680e3 / parts as f64
}

impl Kind {
    pub fn is_spherical(self) -> bool {
        matches!(self, Self::CosineBell | Self::Rotation | Self::Deformation | Self::Geostrophic)
    }

    pub fn has_free_size(self) -> bool {
        matches!(self, Self::BaroclinicChannel | Self::Overflow | Self::Seamount | Self::BarotropicGyre)
    }

    /// Whether its bottom slopes, so that the vertical coordinate matters.
    pub fn has_slope(self) -> bool {
        matches!(self, Self::Overflow | Self::Seamount)
    }

    /// Whether a value is out of Omega's range by design: in a thick layer, or in a flow far faster than any ocean's.
    pub fn intends(self, Violation { field, value, broken, .. }: &Violation) -> bool {
        match field.as_str() {
            _ if *broken => false,
            "PseudoThickness" => *value > 1.0,
            "KineticEnergyCell" => self.is_spherical() || matches!(self, Self::StableColumn | Self::Ekman),
            _ => false,
        }
    }

    fn plane(self, parameters: &Parameters) -> Plane {
        // From the case's own spacing, size, walls, f₀ and β.
        let plane = |spacing, size: [f64; 2], has_walls, [f, beta]: [f64; 2]| {
            let spacing = parameters.resolution.unwrap_or(spacing);
            let counts = hexagons_across([0, 1].map(|axis| parameters.size[axis].unwrap_or(size[axis])), spacing);
            Plane { counts, has_walls, spacing, coriolis: [parameters.coriolis.unwrap_or(f), beta] }
        };
        match self {
            Self::BaroclinicChannel => plane(10e3, [160e3, 500e3], [false, true], [-1.2e-4, 0.0]),
            Self::Overflow => plane(2e3, [200e3, 40e3], [true, false], [0.0; 2]),
            Self::Seamount => plane(6.4e3, [320e3; 2], [false; 2], [-1e-4, 0.0]),
            Self::BarotropicGyre => plane(10e3, [gyre::SIDE; 2], [true; 2], [1e-4, gyre::BETA]),
            Self::ManufacturedSolution => {
                // The wave must fit the period exactly.
                let plane = plane(200e3, [manufactured::LENGTH; 2], [false; 2], [1e-4, 0.0]);
                Plane { counts: [plane.counts[0]; 2], spacing: manufactured::LENGTH / plane.counts[0] as f64, ..plane }
            }
            Self::MerryGoRound => {
                let plane = plane(5.0, [500.0; 2], [true, false], [0.0; 2]);
                Plane { counts: [plane.counts[0], 4], ..plane }
            }
            Self::TwoColumns(_) => Plane { counts: [2, 1], ..plane(4e3, [0.0; 2], [true; 2], [0.0; 2]) },
            _ => Plane { counts: [4; 2], ..plane(960e3, [0.0; 2], [false; 2], [1e-4, 0.0]) },
        }
    }

    fn layering(self, parameters: &Parameters, spacing: f64) -> Layering {
        let coordinate = parameters.coordinate.unwrap_or(match self {
            Self::Seamount => Coordinate::Sigma,
            Self::TwoColumns(_) => Coordinate::PStar,
            _ => Coordinate::ZStar,
        });
        let (depth, layers) = match self {
            Self::BaroclinicChannel => (channel::DEPTH, 20.0),
            Self::Overflow => (overflow::DEPTH, 60.0),
            Self::Seamount => (seamount::DEPTH, 32.0),
            Self::BarotropicGyre => (gyre::DEPTH, 1.0),
            Self::ManufacturedSolution => (manufactured::DEPTH, 1.0),
            Self::MerryGoRound => (merry_go_round::DEPTH, merry_go_round::DEPTH / (2.0 * spacing)),
            Self::StableColumn | Self::UnstableColumn | Self::Inertial => (column::DEPTH, 100.0),
            Self::Ekman => (column::EKMAN_DEPTH, 100.0),
            Self::TwoColumns(_) => (two_columns::PSEUDO_DEPTH, two_columns::PSEUDO_DEPTH * 1e3 / spacing),
            Self::CosineBell | Self::Rotation | Self::Deformation => (transport::DEPTH, 1.0),
            Self::Geostrophic => (geostrophic::DEPTH, 1.0),
        };
        // Water that is denser than ρ₀ reaches deeper in pseudo-depth than in depth.
        let room = if self.has_slope() && coordinate == Coordinate::PStar { 1.2 } else { 1.0 };
        Layering {
            coordinate,
            depth: room * depth,
            layers: parameters.layers.unwrap_or((room * layers).round().max(1.0) as usize),
            has_partial_cells: self.has_slope() && coordinate != Coordinate::Sigma,
        }
    }
}

impl Idealised {
    pub fn new(kind: Kind, parameters: &Parameters) -> Result<Self, Error> {
        let (domain, spacing) = if kind.is_spherical() && parameters.is_quasi_uniform {
            (Domain::QuasiUniform, parameters.resolution.unwrap_or(sphere_spacing(DEFAULT_PARTS)))
        } else if kind.is_spherical() {
            let parts = parameters.parts.unwrap_or(DEFAULT_PARTS);
            (Domain::Icosahedral(parts), sphere_spacing(parts))
        } else {
            let plane = kind.plane(parameters);
            (Domain::Plane(plane), plane.spacing)
        };
        let layering = kind.layering(parameters, spacing);
        if !(1..=MOST_LAYERS).contains(&layering.layers) {
            return Err(Error::Layers { layers: layering.layers, most: MOST_LAYERS });
        }
        Ok(Self { kind, spacing, domain, layering })
    }
}
