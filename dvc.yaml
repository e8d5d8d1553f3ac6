# The one definition of the graph. A stage depends on the fingerprint of its code, never on source
# paths. Devices and threads are in the environment, so they never invalidate a result.
# On a cluster, a stage goes to the CPU pool unless its `meta` says otherwise. If its system is off,
# its outputs are empty folders, and it goes to no worker.
stages:
  fingerprint:
    cmd: python -m gambol.stages.fingerprint
    always_changed: true
    outs:
      - artifacts/fingerprints:
          cache: false

  starter:
    cmd: python -m gambol.stages.starter
    params: [starter]
    deps: [artifacts/fingerprints/starter]
    outs: [data/raw/starter]

  ingest:
    cmd: python -m gambol.stages.ingest
    params: [ingest, capture, base_bundle, fine_tune.replay]
    deps:
      - artifacts/fingerprints/ingest
      - ${ingest.data}
      - data/held_out
    outs:
      - artifacts/motions
      - artifacts/captions
      - artifacts/splits
      - artifacts/statistics
      - artifacts/rejects

  annotate:
    cmd: python -m gambol.stages.annotate
    deps: [artifacts/fingerprints/annotate, artifacts/captions]
    outs: [artifacts/annotate]

  embed:
    cmd: python -m gambol.stages.embed
    meta: {pool: gpu}
    params: [embed, base_bundle]
    deps: [artifacts/fingerprints/embed, artifacts/annotate]
    outs: [artifacts/embed]

  evaluator:
    cmd: python -m gambol.stages.evaluator
    meta: {pool: gpu}
    params: [evaluator, base_bundle]
    deps:
      - artifacts/fingerprints/evaluator
      - artifacts/motions
      - artifacts/captions
      - artifacts/splits
      - artifacts/statistics
      - data/evaluator
    outs: [artifacts/evaluator]

  vqvae:
    cmd: python -m gambol.stages.vqvae
    meta: {pool: gpu}
    params: [vqvae, base_bundle, fine_tune.vqvae]
    deps:
      - artifacts/fingerprints/vqvae
      - artifacts/fingerprints/codes_wanted.json
      - artifacts/motions
      - artifacts/splits
      - artifacts/statistics
    outs: [artifacts/vqvae]

  act:
    cmd: python -m gambol.stages.act
    meta: {pool: gpu, system: act}
    params: [act, systems.act, base_bundle, fine_tune.act]
    deps:
      - artifacts/fingerprints/act
      - artifacts/motions
      - artifacts/splits
      - artifacts/statistics
      - artifacts/annotate
      - artifacts/embed
      - artifacts/vqvae
    outs: [artifacts/models/act]

  evaluate_act:
    cmd: python -m gambol.stages.evaluate_act
    meta: {pool: gpu, system: act}
    params: [evaluation, systems.act]
    deps:
      - artifacts/fingerprints/evaluate_act
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
      - artifacts/evaluator
      - artifacts/vqvae
      - artifacts/models/act
    metrics: [artifacts/scores/act]

  scene_texts:
    cmd: python -m gambol.stages.scene_texts
    meta: {pool: gpu, system: think}
    params: [scene_texts, evaluation.split, systems.think]
    deps:
      - artifacts/fingerprints/scene_texts
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
    outs: [artifacts/scene_texts]

  validation:
    cmd: python -m gambol.stages.validation
    meta: {system: think}
    params: [systems.think]
    deps: [artifacts/fingerprints/validation, artifacts/scene_texts, data/ratings]
    outs: [artifacts/validation]

  annotate_scenes:
    cmd: python -m gambol.stages.annotate_scenes
    meta: {system: think}
    params: [systems.think]
    deps:
      - artifacts/fingerprints/annotate_scenes
      - artifacts/motions
      - artifacts/annotate
      - artifacts/validation
    outs: [artifacts/annotate_scenes]

  think:
    cmd: python -m gambol.stages.think
    meta: {pool: gpu, system: think}
    params: [think, systems.think, base_bundle]
    deps:
      - artifacts/fingerprints/think
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
      - artifacts/annotate_scenes
    outs: [artifacts/think]

  evaluate_scenes:
    cmd: python -m gambol.stages.evaluate_scenes
    meta: {pool: gpu, system: think}
    params: [evaluation, systems]
    deps:
      - artifacts/fingerprints/evaluate_scenes
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
      - artifacts/evaluator
      - artifacts/vqvae
      - artifacts/models/act
      - artifacts/validation
      - artifacts/think
    metrics: [artifacts/scores/scenes]

  ctmv:
    cmd: python -m gambol.stages.ctmv
    meta: {pool: gpu, system: diffusion}
    params: [ctmv, systems.diffusion, base_bundle, fine_tune.ctmv]
    deps:
      - artifacts/fingerprints/ctmv
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
    outs: [artifacts/ctmv]

  mcre:
    cmd: python -m gambol.stages.mcre
    meta: {pool: gpu, system: diffusion}
    params: [mcre, systems.diffusion, base_bundle, fine_tune.mcre]
    deps:
      - artifacts/fingerprints/mcre
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
    outs: [artifacts/mcre]

  diffusion:
    cmd: python -m gambol.stages.diffusion
    meta: {pool: gpu, system: diffusion}
    params: [diffusion, systems.diffusion, base_bundle, fine_tune.diffusion]
    deps:
      - artifacts/fingerprints/diffusion
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
      - artifacts/ctmv
      - artifacts/mcre
    outs: [artifacts/denoiser]

  feedback:
    cmd: python -m gambol.stages.feedback
    meta: {pool: gpu, system: diffusion}
    params: [feedback, sampling, systems.diffusion, base_bundle]
    deps:
      - artifacts/fingerprints/feedback
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
      - artifacts/ctmv
      - artifacts/mcre
      - artifacts/denoiser
      - data/feedback
    outs: [artifacts/models/diffusion]

  evaluate_diffusion:
    cmd: python -m gambol.stages.evaluate_diffusion
    meta: {pool: gpu, system: diffusion}
    params: [evaluation, tasks, systems.diffusion]
    deps:
      - artifacts/fingerprints/evaluate_diffusion
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
      - artifacts/evaluator
      - artifacts/ctmv
      - artifacts/mcre
      - artifacts/models/diffusion
    metrics: [artifacts/scores/diffusion]

  text_generation:
    cmd: python -m gambol.stages.text_generation
    meta: {pool: gpu, system: text}
    params: [text_generation, systems.text, base_bundle]
    deps:
      - artifacts/fingerprints/text_generation
      - artifacts/embed
      - ${text_generation.corpus}
    outs: [artifacts/text]

  evaluate_text:
    cmd: python -m gambol.stages.evaluate_text
    meta: {pool: gpu, system: text}
    params: [evaluate_text, text_generation, systems.text]
    deps:
      - artifacts/fingerprints/evaluate_text
      - artifacts/text
      - ${text_generation.corpus}
    metrics: [artifacts/scores/text]

  generator:
    foreach: ${generators}
    do:
      cmd: python -m gambol.stages.generator ${key}
      meta: {pool: gpu}
      params:
        - generators.${key}
        - base_bundle
      deps:
        - artifacts/fingerprints/generator@${key}
        - artifacts/motions
        - artifacts/splits
        - artifacts/statistics
        - artifacts/annotate
        - artifacts/embed
        - artifacts/vqvae
      outs:
        - artifacts/models/${key}

  evaluate_generator:
    foreach: ${generators}
    do:
      cmd: python -m gambol.stages.evaluate_generator ${key}
      meta: {pool: gpu}
      params: [evaluation]
      deps:
        - artifacts/fingerprints/evaluate_generator@${key}
        - artifacts/motions
        - artifacts/splits
        - artifacts/annotate
        - artifacts/embed
        - artifacts/evaluator
        - artifacts/vqvae
        - artifacts/models/${key}
      metrics:
        - artifacts/scores/${key}

  retarget:
    cmd: python -m gambol.stages.retarget
    meta: {system: physics}
    params: [systems.physics, base_bundle]
    deps: [artifacts/fingerprints/retarget, artifacts/motions, artifacts/splits]
    outs: [artifacts/retarget]

  controller:
    cmd: python -m gambol.stages.controller
    meta: {pool: gpu, system: physics}
    params: [controller, systems.physics, base_bundle, fine_tune.controller]
    deps: [artifacts/fingerprints/controller, artifacts/splits, artifacts/retarget]
    outs: [artifacts/controller]

  controller_text:
    cmd: python -m gambol.stages.controller_text
    meta: {pool: gpu, system: physics}
    params: [controller_text, systems.physics, base_bundle, fine_tune.controller_text]
    deps:
      - artifacts/fingerprints/controller_text
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
      - artifacts/retarget
      - artifacts/controller
    outs: [artifacts/models/physics]

  evaluate_physics:
    cmd: python -m gambol.stages.evaluate_physics
    meta: {system: physics}
    params: [evaluation, evaluate_physics, systems.physics, systems.act]
    deps:
      - artifacts/fingerprints/evaluate_physics
      - artifacts/motions
      - artifacts/splits
      - artifacts/annotate
      - artifacts/embed
      - artifacts/evaluator
      - artifacts/vqvae
      - artifacts/models/act
      - artifacts/retarget
      - artifacts/controller
      - artifacts/models/physics
    metrics: [artifacts/scores/physics]

  bundle:
    cmd: python -m gambol.stages.bundle
    params: [systems, generators, default_model, base_bundle]
    deps:
      - artifacts/fingerprints  # All of them, for the lineage.
      - artifacts/motions
      - artifacts/splits
      - artifacts/statistics
      - artifacts/annotate
      - artifacts/embed
      - artifacts/evaluator
      - artifacts/vqvae
      - artifacts/models
      - artifacts/scene_texts
      - artifacts/validation
      - artifacts/think
      - artifacts/ctmv
      - artifacts/mcre
      - artifacts/text
      - artifacts/controller
    outs: [artifacts/bundle]

  report:
    cmd: python -m gambol.stages.report
    deps:
      - artifacts/fingerprints/report
      - artifacts/motions
      - artifacts/captions
      - artifacts/splits
      - artifacts/rejects
      - artifacts/validation
      - artifacts/scores
      - artifacts/bundle
    outs: [artifacts/report]

metrics: [dvclive/metrics.json]
plots:
  - dvclive/plots/metrics: {x: step}
