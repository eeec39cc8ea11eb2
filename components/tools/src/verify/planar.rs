//! Convergence on a plane.

use super::case_run::CaseRun;
use super::convergence::{Convergence, Solution, back_at_start, chart, map};
use super::metric::{Criterion, length};
use super::verifier::Verifier;
use omega_cases::exact::wave_height;
use omega_driver::{Error, Quantity, Result};

pub fn manufactured(verifier: &mut Verifier) -> Result {
    let variants = [
        ("no viscosity", "Tendencies.VelDiffTendencyEnable=false", Some(0.3166)),
        ("del2", "Tendencies.VelDiffTendencyEnable=true", Some(0.2999)),
        ("del4", "Tendencies.VelHyperDiffTendencyEnable=true", None),
    ];
    let resolutions = verifier.quick_or_full(&[200e3, 100e3][..], &[200e3, 100e3, 50e3, 25e3]);
    let (mut curves, mut finest) = (Vec::new(), None);
    for (variant, switch, omegas) in variants {
        let settings = [switch, "Tendencies.ViscDel2=1.5e6", "Tendencies.ViscDel4=5e13", "Tracers.Base=[]"];
        let errors = finest.insert(verifier.refine(resolutions, &settings, surface_height)?).errors.remove(0);
        verifier.check_order(format!("Order of the surface height, {variant}"), &errors, Criterion::AtLeast(1.8));
        if let Some(omegas) = omegas {
            verifier.check_error(&errors, 200e3, Criterion::as_in_omega(omegas));
        }
        curves.push(errors);
    }
    let labels = variants.map(|(variant, ..)| variant);
    verifier.plot(|| chart("Manufactured solution", "Error of the surface height", &labels, &curves));
    let Convergence { mesh, spacing, solutions, .. } = finest.expect("there were runs");
    let (title, error) = (format!("With del4, at {}", length(spacing)), &solutions[0].values - &solutions[0].exact);
    verifier.plot(|| map(&mesh, title, "Error of the surface height (m)", &error));
    Ok(())
}

fn surface_height(run: &mut CaseRun) -> Result<Vec<Solution>> {
    let wave = run.settings.momentum.manufactured.ok_or_else(|| Error::Usage("this case needs its sources".into()))?;
    run.finish()?;
    let exact = run.mesh.cells.points.positions().map(|at| wave_height(wave, [at.x, at.y], run.time())).collect();
    Ok(vec![Solution { quantity: Quantity::SshCell, values: run.top_layer(Quantity::SshCell)?, exact }])
}

pub fn merry_go_round(verifier: &mut Verifier) -> Result {
    let (resolutions, least) =
        verifier.quick_or_full((&[10.0, 5.0][..], Criterion::None), (&[5.0, 2.5, 1.25], Criterion::AtLeast(1.96)));
    let mut curves = Vec::new();
    for (order, omegas) in [(2, 2.696e-3), (4, 2.813e-3)] {
        let settings = [
            &format!("Advection={{VerticalTracerFluxOrder: {order}, VerticalTracerFluxLimiterEnable: false}}"),
            "State.PrescribeThicknessType=None",
            "Tendencies.ThicknessFluxTendencyEnable=false",
            "Tendencies.ThicknessVertAdvTendencyEnable=false",
            "Tracers={Base: [], Debug: [Debug1]}",
        ];
        let solve = |run: &mut CaseRun| back_at_start(run, &[run.tracer("Debug1")?]);
        let errors = verifier.refine(resolutions, &settings, solve)?.errors.remove(0);
        verifier.check_order(format!("Order of Debug1, with vertical order {order}"), &errors, least);
        verifier.check_error(&errors, 5.0, Criterion::as_in_omega(omegas));
        curves.push(errors);
    }
    let labels = ["Vertical order 2", "Vertical order 4"];
    verifier.plot(|| chart("Merry-go-round", "Error of Debug1 in the top layer", &labels, &curves));
    Ok(())
}
