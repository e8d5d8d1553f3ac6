# From the paper profile: the papers' sizes and schedules, with none of Gambol's additions. For GPUs.
# docs/settings.md explains each setting.
systems:
  act: true
  think: true
  diffusion: true
  physics: true
  text: false
generators: {}
default_model: act
base_bundle: null
fine_tune:
  replay:
    clips: 3000
    own_share: 0.15
  vqvae:
    steps: 400
    learning_rate: 0.0005
    largest_batch: null
  act:
    steps: 400
    learning_rate: 0.0007
    largest_batch: null
  ctmv:
    steps: 200
    learning_rate: 0.0005
    largest_batch: null
  mcre:
    steps: 200
    learning_rate: 0.0005
    largest_batch: null
  diffusion:
    steps: 400
    learning_rate: 0.0007
    largest_batch: null
  controller:
    steps: 400
    learning_rate: 0.0005
    largest_batch: null
  controller_text:
    steps: 200
    learning_rate: 0.0007
    largest_batch: null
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
ctmv:
  width: 512
  layers: 9
  heads: 8
  dropout: 0.1
  latent_length: 1
  latent_width: 512
  text_model: facebook/bart-base
  text_revision: aadd2ab0ae0c8268c7c9693540e9904811f36177
  text_layers: 9
  text_tokens: 32
  max_tokens: 64
  kl_weight: 0.0001
  frames_per_token: 1
  timeline: false
  cosine_weight: 1.0
  contrast_weight: 0.0
  joint_weight: 0.0
  speed_weight: 0.0
  skating_weight: 0.0
  caption_share: 0.0
  masked_share: 0.3
  seed: 0
  steps: 100000
  batch_size: 128
  optimiser: adamw
  learning_rate: 0.0002
  betas: [0.9, 0.999]
  weight_decay: 0.0
  warmup_steps: 0
  decay: step
  decay_from: 1.0
  final_learning_rate: 0.0002
mcre:
  width: 512
  layers: 8
  heads: 8
  dropout: 0.1
  frames_per_token: 1
  margin: 0.2
  whitening: 0.0
  seed: 0
  steps: 100000
  batch_size: 128
  optimiser: adamw
  learning_rate: 0.0002
  betas: [0.9, 0.999]
  weight_decay: 0.0
  warmup_steps: 0
  decay: step
  decay_from: 1.0
  final_learning_rate: 0.0002
diffusion:
  width: 512
  layers: 9
  heads: 8
  dropout: 0.1
  levels: 1000
  noise_range: [0.0004, 0.012]
  prediction: epsilon
  latent_scale: 1.0
  condition_dropout: 0.1
  motion_share: 0.4
  masked_share: 0.3
  step_share: 0.0
  everyday_share: 0.0
  paraphrases: 0
  condition_noise: 0.0
  tempo_range: 0.0
  cue_share: 0.0
  spotted_share: 0.0
  seed: 0
  steps: 100000
  batch_size: 128
  optimiser: adamw
  learning_rate: 0.0002
  betas: [0.9, 0.999]
  weight_decay: 0.0
  warmup_steps: 0
  decay: step
  decay_from: 1.0
  final_learning_rate: 0.0002
sampling:
  steps: 50
  guidance: 7.5
  side_guidance: 0.0
  completion_temperature: 1.0
  edit_guidance: 0.0
  edit_noise: 1.0
  captions_from: denoiser
  beams: 4
feedback:
  feedback_share: 0.25
  reject_weight: 0.5
  seed: 0
  steps: 500
  batch_size: 128
  optimiser: adamw
  learning_rate: 0.00002
  betas: [0.9, 0.999]
  weight_decay: 0.0
  warmup_steps: 0
  decay: step
  decay_from: 1.0
  final_learning_rate: 0.00002
text_generation:
  corpus: artifacts/captions
  max_texts: null
  sampling_steps: 50
  vae:
    width: 512
    layers: 9
    heads: 8
    dropout: 0.1
    latent_length: 1
    latent_width: 512
    text_model: facebook/bart-base
    text_revision: aadd2ab0ae0c8268c7c9693540e9904811f36177
    text_layers: 9
    text_tokens: 32
    max_tokens: 76
    kl_weight: 0.0001
    seed: 0
    steps: 100000
    batch_size: 128
    optimiser: adamw
    learning_rate: 0.0002
    betas: [0.9, 0.999]
    weight_decay: 0.0
    warmup_steps: 0
    decay: step
    decay_from: 1.0
    final_learning_rate: 0.0002
  denoiser:
    width: 512
    layers: 9
    heads: 8
    dropout: 0.1
    levels: 1000
    noise_range: [0.0004, 0.012]
    prediction: epsilon
    latent_scale: 1.0
    seed: 0
    steps: 100000
    batch_size: 128
    optimiser: adamw
    learning_rate: 0.0002
    betas: [0.9, 0.999]
    weight_decay: 0.0
    warmup_steps: 0
    decay: step
    decay_from: 1.0
    final_learning_rate: 0.0002
controller:
  end_to_end: true
  codec:
    width: 512
    depth: 3
    codebooks: 8
    codes: 512
    code_width: 768
    control_width: 256
    depth_dropout: 1.0
    commitment_weight: 0.05
    window: 24
    seed: 0
    steps: 0
    batch_size: 48
    optimiser: muon
    learning_rate: 0.003
    betas: [0.9, 0.99]
    weight_decay: 0.01
    warmup_steps: 20
    decay: linear
    decay_from: 0.3
    final_learning_rate: 0.0
  world:
    width: 512
    layers: 4
    horizon: 8
    windows: 512
  policy:
    width: 1024
    layers: 4
    experts: 6
    horizon: 24
    discount: 0.95
    learning_rate_share: 0.01
    action_weight: 0.002
    smoothness_weight: 0.05
    assist_weight: 0.025
    skating_weight: 0.0
  experience:
    bodies: 32
    frames: 48
    every: 8
    episodes: 1056
    noise: 0.3
    assisted_share: 0.5
  seed: 0
  steps: 320000
  batch_size: 512
  optimiser: adamw
  learning_rate: 0.001
  betas: [0.9, 0.999]
  weight_decay: 0.001
  warmup_steps: 1000
  decay: linear
  decay_from: 1.0
  final_learning_rate: 0.0
controller_text:
  width: 768
  layers: 12
  heads: 8
  dropout: 0.1
  text_layers: 3
  text_slots: 8
  depth_width: 768
  depth_layers: 5
  codebooks: 4
  keep_codes: 1.0
  text_dropout: 0.0
  length_share: 0.5
  guidance: 1.0
  temperature: 1.0
  top_k: 50
  examples: 1600
  seed: 0
  steps: 100000
  batch_size: 128
  optimiser: adamw
  learning_rate: 0.0001
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warmup_steps: 1000
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
evaluate_physics:
  clips: null
  codebooks: [1, 4, 8]
  passes: 20
evaluation:
  seed: 0
  split: test
  passes: 20
  multimodality_texts: 100
tasks:
  bert_score_model: roberta-large
  completion_clips: null
  completion_samples: 10
evaluate_text:
  samples: 1000
  judge: openai-community/gpt2-large
  judge_revision: main
  baseline:
    model: openai-community/gpt2-medium
    revision: main
    examples: 0
    rank: 8
    alpha: 16
    tuned_share: 1.0
    seed: 0
    steps: 10000
    batch_size: 32
    optimiser: adamw
    learning_rate: 0.0003
    betas: [0.9, 0.99]
    weight_decay: 0.0
    warmup_steps: 5
    decay: linear
    decay_from: 0.3
    final_learning_rate: 0.0
