//! The examples under `--help`, for the commands that have no module of options.

pub const OMEGA: &str = "\
Examples:
  omega init baroclinic_channel     Write omega.yml
  omega run                         Run it
  omega plot                        Draw the result
  omega help mesh sphere            Every command has examples of its own";

pub const RUN: &str = "\
Examples:
  omega run                                            omega.yml, on a GPU if there is one
  omega run channel.yml --device cpu --threads 4
  omega run --set TimeIntegration.RunDuration=2days    Change a key for this run
  omega run --resume                                   Go on after a stop, a kill or a crash
  mpiexec -n 12 omega run                              With a GPU or a share of the cores for each rank";

pub const CHECK: &str = "\
Examples:
  omega check                                          omega.yml, on the device that a run would take
  omega check global.yml --set Case.Resolution=30km    Would that fit, and with what step?
  mpiexec -n 12 omega check                            With each rank's share of the memory";

pub const BENCH: &str = "\
Examples:
  omega bench                                   The default physics on 64 layers
  omega bench stacked --size 512 --profile      With the time of each kernel
  omega bench tiny --device cpu --json";

pub const SOLVER: &str = "\
Examples:
  omega bench solver --device cpu --threads 1
  omega bench solver --size 512 --courant 42 --solver PCG,hypre";

pub const SUITES: &str = "\
Examples:
  omega bench targets --device cpu
  omega bench width --rows sphere,layers --profile
  omega bench all --json > h100.json
  omega bench all --from h100.json --from xeon.json --plot speed.svg";

pub const DEVICES: &str = "\
Examples:
  omega devices
  mpiexec -n 12 omega devices     Check a launcher's binding before a run";

pub const COMPLETIONS: &str = "\
Examples:
  source <(omega completions bash)                                     For this shell, or in ~/.bashrc
  omega completions zsh > ~/.zfunc/_omega                              With ~/.zfunc in fpath
  omega completions fish > ~/.config/fish/completions/omega.fish";
