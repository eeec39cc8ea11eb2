//! Output. Each quantity depends only on the state beside it: it is that of one evaluation of the
//! tendencies with τ = Δt, or of the mixing coefficients, whatever the stepper.

mod hull;
mod kernels;
mod report;
mod sample;
mod velocity;

pub use hull::Hull;
pub use report::Scratch;
pub use sample::{Parts, Sample, Walls};
pub use velocity::Normals;

use crate::Quantity;
use crate::auxiliary::Needs;
use crate::band::Band;
use crate::friction::Viscosity;
use crate::mixing::{CALM, Mixer};
use crate::model::Ocean;
use crate::operators::Flow;
use crate::stage::Stage;
use crate::stepper::Advance;
use exec_space::{Field, Output, Result, Space};
use kernels::OnCells;
use omega_mesh::Cell;
use report::Reporter;

/// Is shown a quantity, with the flow that it belongs to and its position among those that were asked for.
pub type Observer<'a> = dyn FnMut(&mut Space, &Flow, usize, Sample) -> Result + 'a;

/// Quantities that come from one computation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Auxiliary,
    /// w, which is W without the pull towards the target thickness.
    Continuity,
    Tendencies,
    Mixing,
    Stored,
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
                | BarotropicPressureAnomaly
                | PseudoThicknessTarget
                | SpecVol
                | BruntVaisalaFreqSq
                | KineticEnergyCell
                | VelocityDivCell
                | Stored(..)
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
            Self::Stored(..) => Group::Stored,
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
            Self::BarotropicPressureAnomaly => needs.column_thickness = true,
            Self::SpecVol => needs.specific_volume = true,
            Self::KineticEnergyCell => needs.kinetic_energy = true,
            Self::VelocityDivCell | Self::RelVortVertex | Self::NormRelVortVertex | Self::NormRelVortEdge => {
                needs.friction = true;
            }
            Self::VelDel2Edge | Self::VelDel2DivCell | Self::VelDel2RelVortVertex => {
                needs.stress = Some(Viscosity::LAPLACIAN)
            }
            Self::TotalVerticalPseudoVelocity | Self::VertFlux(_) | Self::LowOrderVertFlux(_) => {
                needs.ascent = Some(time_step);
            }
            Self::VerticalPseudoVelocity => needs.ascent = Some(f64::INFINITY),
            _ => {}
        }
    }
}

impl Ocean {
    /// Makes each of the quantities that the model computes a field on the space, and shows it to `observer`.
    pub fn observe(
        &mut self,
        (space, (scratch, spare)): (&mut Space, &mut (Scratch, [Field<Cell>; 2])),
        quantities: &[Quantity],
        time: f64,
        observer: &mut Observer,
    ) -> Result {
        let time_step = self.fixed.settings.time_step;
        let of_group = |group| quantities.iter().copied().enumerate().filter(move |(_, it)| it.group() == group);
        for group in [Group::Auxiliary, Group::Continuity, Group::Tendencies] {
            if of_group(group).next().is_none() {
                continue;
            }
            if group == Group::Tendencies {
                self.diagnose(space, Stage::Tendency, time_step, Band::ALL)?;
                self.advance_velocity(space, Stage::Tendency, [time, time_step], Band::ALL)?;
                self.advance_cells(space, Advance::tendency(time, time_step), Band::ALL)?;
            } else {
                let mut needs = Needs::default();
                of_group(group).for_each(|(_, quantity)| quantity.add_needs(&mut needs, time_step));
                self.auxiliary.evaluate(space, &self.fixed.snapshot(&self.state, Stage::First), needs, Band::ALL)?;
            }
            let state = self.fixed.snapshot(&self.state, Stage::First);
            for (position, quantity) in of_group(group) {
                let (space, sample) = Reporter { space, state, scratch }.report(self, spare, quantity)?;
                observer(space, &state.flow, position, sample)?;
            }
        }
        if of_group(Group::Mixing).next().is_none() {
            return Ok(());
        }

        let (settings, state) = (&self.fixed.settings, self.fixed.snapshot(&self.state, Stage::First));
        let needs = Needs { stratification: true, height: true, ..Needs::default() };
        self.auxiliary.evaluate(space, &state, needs, Band::ALL)?;
        let mut mixer = Mixer::new(settings.mixing, &self.fixed.grid, state.flow.thickness, &mut self.auxiliary);
        if of_group(Group::Mixing).any(|(_, quantity)| quantity != Quantity::BruntVaisalaFreqSq) {
            // Without shear mixing nothing else sets Ri.
            spare.iter_mut().try_for_each(|richardson| OnCells::Constant(CALM).put(space, &state, richardson))?;
            mixer.find_coefficients(space, &state.flow, Some(spare.each_mut().map(Output::new)), Band::ALL)?;
        }
        for (position, quantity) in of_group(Group::Mixing) {
            let (space, sample) = Reporter { space, state, scratch }.report_mixing(&mixer, spare, quantity)?;
            observer(space, &state.flow, position, sample)?;
        }
        Ok(())
    }
}
