# The deployments. `gambol cluster deploy` registers them, with their pools and automations.
# Flows come from the installed Gambol, and fetch the workspace from GAMBOL_REPO themselves.
name: gambol
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

definitions:
  job: &job
    # The default command first prepares a project folder, which takes seconds and is not needed.
    command: python -m prefect.engine
    env:
      # A run that is silent for 90 s counts as lost.
      PREFECT_FLOWS_HEARTBEAT_FREQUENCY: "30"
      # Enough to outlast a restart of the server.
      PREFECT_CLIENT_MAX_RETRIES: "7"

deployments:
  - name: default
    entrypoint: gambol_flows.team_pipeline.full_pipeline
    work_pool: {name: gambol-cpu, work_queue_name: runs, job_variables: *job}

  - name: default
    entrypoint: gambol_flows.team_pipeline.sweep
    work_pool: {name: gambol-cpu, work_queue_name: runs, job_variables: *job}

  - name: default
    entrypoint: gambol_flows.retraining.retrain
    work_pool: {name: gambol-cpu, work_queue_name: runs, job_variables: *job}
    concurrency_limit: {limit: 1, collision_strategy: CANCEL_NEW}
    parameters:
      metrics: [r_at_3]
    schedules:
      # Set active to true, and deploy again, to retrain each night.
      - {slug: nightly, cron: "0 2 * * *", timezone: UTC, active: false}

  - name: cpu
    entrypoint: gambol_flows.team_stage.run_order
    work_pool: {name: gambol-cpu, work_queue_name: stages, job_variables: *job}

  - name: gpu
    entrypoint: gambol_flows.team_stage.run_order
    work_pool: {name: gambol-gpu, work_queue_name: stages, job_variables: *job}
