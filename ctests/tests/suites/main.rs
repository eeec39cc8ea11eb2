//! The unit suites, in one binary that needs no file. `cargo test -p omega-ctests EOS_TEST` runs one of them.
//!
//! Kernels must give the same bits on the serial space, on threads and on the device that `OMEGA_TEST_DEVICE`
//! names: `cpu`, `gpu`, `opencl` (the default) or `opencl:N`.

// The modules have the names of Omega's tests.
#![allow(non_snake_case)]

mod support;

#[path = "analysis.rs"]
mod ANALYSIS_OP_TEST;
#[path = "auxiliary_plane.rs"]
mod AUXVARS_PLANE_TEST;
#[path = "auxiliary_sphere.rs"]
mod AUXVARS_SPHERE_TEST;
#[path = "bounded.rs"]
mod BOUNDED_TRACERS_TEST;
#[path = "cell_velocity.rs"]
mod CELL_VELOCITY_TEST;
#[path = "conservation.rs"]
mod CONSERVATION_TEST;
#[path = "eos.rs"]
mod EOS_TEST;
#[path = "fill_value.rs"]
mod FILL_VALUE_TEST;
#[path = "forcing.rs"]
mod FORCING_PLANE_TEST;
#[path = "forcing_sphere.rs"]
mod FORCING_SPHERE_TEST;
#[path = "generated.rs"]
mod GENERATED_KERNELS_TEST;
#[path = "operators_plane.rs"]
mod HORZOPERATORS_PLANE_TEST;
#[path = "operators_sphere.rs"]
mod HORZOPERATORS_SPHERE_TEST;
#[path = "input.rs"]
mod INPUT_TEST;
#[path = "pressure_gradient.rs"]
mod PGRAD_TEST;
#[path = "random_options.rs"]
mod RANDOM_OPTIONS_TEST;
#[path = "surface.rs"]
mod SFCCOUPLING_TEST;
#[path = "split.rs"]
mod SPLIT_STEPPER_TEST;
#[path = "validation.rs"]
mod STATE_VALIDATION_TEST;
#[path = "tendencies.rs"]
mod TENDENCIES_TEST;
#[path = "tendencies_single.rs"]
mod TEND_PLANE_SINGLE_PRECISION_TEST;
#[path = "tendencies_plane.rs"]
mod TEND_PLANE_TEST;
#[path = "tendencies_sphere.rs"]
mod TEND_SPHERE_TEST;
#[path = "steppers.rs"]
mod TIMESTEPPER_TEST;
#[path = "vertical_advection.rs"]
mod VERTADV_TEST;
#[path = "vertical_coordinate_single.rs"]
mod VERTCOORD_SINGLE_PRECISION_TEST;
#[path = "vertical_coordinate.rs"]
mod VERTCOORD_TEST;
#[path = "vertical_mixing.rs"]
mod VERTMIX_TEST;
#[path = "workloads.rs"]
mod WORKLOAD_TEST;
