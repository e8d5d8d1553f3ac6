# From the paper profile: TAAT's sizes and schedules, with none of Gambol's additions. For GPUs.
# docs/settings.md explains each setting.
systems:
  act: true
  think: true
generators: {}
base_bundle: null
fine_tune:
  replay:
    clips: 3000
    own_share: 0.15
  vqvae:
    steps: 400
    learning_rate: 0.0005
  act:
    steps: 400
    learning_rate: 0.0007
starter:
  seed: 0
  clips_per_action: 24
ingest:
  data: null
capture:
  mirror: true
  longest_clip_s: 10.0
  fps: null
  units: null
  up: null
embed:
  model: openai/clip-vit-base-patch32
  revision: main
  token_states: false
evaluator:
  width: 256
  layers: 4
  heads: 4
  dropout: 0.1
  embedding_width: 256
  members: 2
  seed: 7
  steps: 6000
  batch_size: 256
  optimiser: muon
  learning_rate: 0.002
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warmup_steps: 20
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
vqvae:
  width: 512
  depth: 3
  codes: 512
  code_width: 512
  window: 64
  root_emphasis: 25.0
  position_weight: 0.5
  commitment_weight: 0.02
  joint_weight: 0.0
  clip_start_share: 0.0
  seed: 0
  steps: 300000
  batch_size: 256
  optimiser: adamw
  learning_rate: 0.0002
  betas: [0.9, 0.99]
  weight_decay: 0.0
  warmup_steps: 1000
  decay: step
  decay_from: 0.666667
  final_learning_rate: 0.00001
act:
  width: 1024
  layers: 18
  heads: 16
  dropout: 0.1
  min_frames: 40
  keep_codes: 0.5
  text_slots: 0
  text_dropout: 0.0
  length_share: 0.0
  shifted_codes: false
  step_share: 0.5
  joined_share: 0.0
  context_codes: 7
  step_codes: 50
  shortest_step_codes: 1
  repeat_penalty: 0.0
  guidance: 1.0
  side_guidance: 0.0
  temperature: 1.0
  seed: 0
  steps: 300000
  batch_size: 128
  optimiser: adamw
  learning_rate: 0.0001
  betas: [0.5, 0.9]
  weight_decay: 0.000001
  warmup_steps: 0
  decay: step
  decay_from: 0.5
  final_learning_rate: 0.000005
scene_texts:
  source: chat
  model: Qwen/Qwen2.5-7B-Instruct
  revision: main
  prompt: causal
  examples: 0
  train_captions: null
  held_out_captions: null
  attempts: 2
  temperature: 0.5
  seed: 0
think:
  prompt: [introduction, relationship, example, requirements, format]
  plans: 3
  dataset_scenes: null
  model: Qwen/Qwen2.5-7B-Instruct
  revision: main
  examples: 1
  rank: 8
  alpha: 16
  tuned_share: 1.0
  seed: 0
  steps: 10000
  batch_size: 16
  optimiser: adamw
  learning_rate: 0.0003
  betas: [0.9, 0.99]
  weight_decay: 0.0
  warmup_steps: 100
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
evaluation:
  seed: 0
  split: test
  passes: 20
  multimodality_texts: 100
