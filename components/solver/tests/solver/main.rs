//! The solvers on one rank. `OMEGA_TEST_DEVICE=gpu` runs every pair on the GPU, and not only a few on OpenCL.

mod answers;
mod failures;
mod problem;
mod spaces;
