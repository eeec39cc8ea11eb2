#!/bin/bash
# A rank on each of the 4 GPUs of a Perlmutter node. NOT YET RUN ON PERLMUTTER.
#
#     OMEGA=/path/to/omega CONFIG=omega.yml sbatch -A PROJECT scripts/perlmutter.slurm
#
# The job ends with a restart before its time is up. Submit it again to go on, also after a crash.
#
#SBATCH --constraint=gpu
#SBATCH --qos=regular
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-task=1
#SBATCH --time=01:00:00
set -euo pipefail

# Halos go through host memory.
export MPICH_GPU_SUPPORT_ENABLED=0
# Older versions of Cray's MPI offer MPI_THREAD_MULTIPLE only with this.
export MPICH_MAX_THREAD_SAFETY=multiple
export EXEC_SPACE_CACHE=/tmp/exec-space-$USER

# Slurm counts each core's two hardware threads as CPUs.
srun --cpus-per-task=32 --cpu-bind=cores "${OMEGA:-omega}" run "${CONFIG:-omega.yml}" --device gpu \
    --resume --set TimeIntegration.WallClockLimit=00:55:00
