# The one definition of the graph. A stage depends on the fingerprint of its code, never on source
# paths. Devices and threads are in the environment, so they never invalidate a result.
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
    params: [ingest, capture]
    deps:
      - artifacts/fingerprints/ingest
      - ${ingest.data}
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
    params: [embed]
    deps: [artifacts/fingerprints/embed, artifacts/annotate]
    outs: [artifacts/embed]

  evaluator:
    cmd: python -m gambol.stages.evaluator
    params: [evaluator]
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
    params: [vqvae]
    deps:
      - artifacts/fingerprints/vqvae
      - artifacts/motions
      - artifacts/splits
      - artifacts/statistics
    outs: [artifacts/vqvae]

  act:
    cmd: python -m gambol.stages.act
    params: [act, systems.act]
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

  generator:
    foreach: ${generators}
    do:
      cmd: python -m gambol.stages.generator ${key}
      params:
        - generators.${key}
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

  bundle:
    cmd: python -m gambol.stages.bundle
    params: [systems, generators]
    deps:
      - artifacts/fingerprints/bundle
      - artifacts/motions
      - artifacts/splits
      - artifacts/statistics
      - artifacts/annotate
      - artifacts/embed
      - artifacts/evaluator
      - artifacts/vqvae
      - artifacts/models
    outs: [artifacts/bundle]
