#!/bin/bash
# A rank on each of the 8 GPU dies of a Frontier node. NOT YET RUN ON FRONTIER.
#
#     OMEGA=/path/to/omega CONFIG=omega.yml sbatch -A PROJECT scripts/frontier.slurm
#
# The job ends with a restart before its time is up. Submit it again to go on, also after a crash.
#
#SBATCH --nodes=2
#SBATCH --time=01:00:00
set -euo pipefail

# OLCF does not document OpenCL. This ROCm has AMD's driver and a loader for it, whereas 6.3 has no loader.
module load rocm/6.2.4
export OCL_ICD_FILENAMES=$ROCM_PATH/lib/libamdocl64.so
# Halos go through host memory.
export MPICH_GPU_SUPPORT_ENABLED=0
# Older versions of Cray's MPI offer MPI_THREAD_MULTIPLE only with this.
export MPICH_MAX_THREAD_SAFETY=multiple
export EXEC_SPACE_CACHE=/tmp/exec-space-$USER

# 56 of a node's 64 cores are the job's.
srun --ntasks-per-node=8 --cpus-per-task=7 --gpus-per-task=1 --gpu-bind=closest \
    "${OMEGA:-omega}" run "${CONFIG:-omega.yml}" --device gpu \
    --resume --set TimeIntegration.WallClockLimit=00:55:00
