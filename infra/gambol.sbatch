#!/usr/bin/env bash
# In a workspace on a shared folder, with Gambol's environment active and `gambol prefetch` done:
#   sbatch gambol.sbatch --profile paper --data DIR
# The arguments are those of `gambol run`. Near the time limit the job requeues, and then resumes.
#SBATCH --job-name=gambol
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=32
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

export HF_HUB_OFFLINE=1
first_node=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
# Each stage that trains or scores starts its ranks with this.
export GAMBOL_LAUNCHER="srun --kill-on-bad-exit --cpus-per-task $SLURM_CPUS_PER_TASK \
torchrun --nnodes $SLURM_JOB_NUM_NODES --nproc-per-node ${GAMBOL_PROCESSES:-gpu} \
--rdzv-backend c10d --rdzv-endpoint $first_node:$((20000 + SLURM_JOB_ID % 10000)) --no-python"

gambol run "$@" &
run=$!
trap 'kill -TERM "$run"; wait "$run" || scontrol requeue "$SLURM_JOB_ID"; exit' USR1
wait "$run"
