# From the shipped profile: the recipe of the bundle that is installed with Gambol.
# docs/settings.md explains each setting.
systems:
  act: true
  think: true
  diffusion: true
  physics: true
  text: false
generators: {}
default_model: diffusion
base_bundle:
fine_tune:
  replay:
    clips: 3000
    own_share: 0.15
  vqvae:
    steps: 400
    learning_rate: 0.0005
    largest_batch: 32
  act:
    steps: 400
    learning_rate: 0.0007
    largest_batch: 48
  ctmv:
    steps: 200
    learning_rate: 0.0005
    largest_batch: 32
  mcre:
    steps: 200
    learning_rate: 0.0005
    largest_batch: 64
  diffusion:
    steps: 400
    learning_rate: 0.0007
    largest_batch: 64
  controller:
    steps: 400
    learning_rate: 0.0005
    largest_batch: 48
  controller_text:
    steps: 200
    learning_rate: 0.0007
    largest_batch: 32
starter:
  seed: 0
  clips_per_action: 24
ingest:
  data:
capture:
  mirror: true
  longest_clip_s: 10.0
  fps:
  units:
  up:
embed:
  model: sentence-transformers/all-MiniLM-L6-v2
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  token_states: true
evaluator:
  width: 64
  layers: 2
  heads: 4
  dropout: 0.0
  embedding_width: 48
  members: 4
  seed: 7
  steps: 400
  batch_size: 128
  optimiser: muon
  learning_rate: 0.004
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warmup_steps: 20
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
vqvae:
  width: 128
  depth: 2
  codes: 1024
  code_width: 16
  window: 64
  root_emphasis: 2.0
  position_weight: 0.5
  commitment_weight: 0.02
  joint_weight: 20.0
  clip_start_share: 0.25
  seed: 0
  steps: 4500
  batch_size: 32
  optimiser: muon
  learning_rate: 0.002
  betas: [0.9, 0.99]
  weight_decay: 0.01
  warmup_steps: 30
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
act:
  width: 192
  layers: 4
  heads: 6
  dropout: 0.0
  min_frames: 16
  keep_codes: 0.7
  text_slots: 3
  text_dropout: 0.15
  length_share: 0.5
  shifted_codes: true
  step_share: 0.6
  joined_share: 0.75
  context_codes: 7
  step_codes: 20
  shortest_step_codes: 14
  repeat_penalty: 2.0
  guidance: 3.5
  side_guidance: 6.0
  temperature: 0.9
  seed: 0
  steps: 2600
  batch_size: 48
  optimiser: muon
  learning_rate: 0.003
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warmup_steps: 20
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
scene_texts:
  source: completion
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
  revision: 31b70e2e869a7173562077fd711b654946d38674
  prompt: causal
  examples: 2
  train_captions: 30
  held_out_captions: 70
  attempts: 1
  temperature: 0.4
  seed: 0
think:
  prompt: [example]
  plans: 3
  dataset_scenes: 40
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
  revision: 31b70e2e869a7173562077fd711b654946d38674
  examples: 2
  rank: 2
  alpha: 8
  tuned_share: 0.34
  seed: 0
  steps: 150
  batch_size: 2
  optimiser: adamw
  learning_rate: 0.002
  betas: [0.9, 0.99]
  weight_decay: 0.0
  warmup_steps: 10
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
ctmv:
  width: 128
  layers: 2
  heads: 4
  dropout: 0.0
  latent_length: 2
  latent_width: 32
  frames_per_token: 8
  timeline: true
  text_model:
  text_revision: main
  text_layers: 1
  text_tokens: 2
  max_tokens: 28
  kl_weight: 0.02
  cosine_weight: 0.5
  contrast_weight: 1.0
  joint_weight: 10.0
  speed_weight: 20.0
  skating_weight: 0.15
  caption_share: 0.6
  masked_share: 0.3
  seed: 0
  steps: 2400
  batch_size: 32
  optimiser: muon
  learning_rate: 0.003
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warmup_steps: 20
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
mcre:
  width: 96
  layers: 2
  heads: 4
  dropout: 0.0
  frames_per_token: 8
  margin: 0.1
  whitening: 0.5
  seed: 0
  steps: 900
  batch_size: 64
  optimiser: muon
  learning_rate: 0.003
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warmup_steps: 20
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
diffusion:
  width: 256
  layers: 5
  heads: 4
  dropout: 0.0
  levels: 1000
  noise_range: [0.0004, 0.012]
  prediction: v_prediction
  latent_scale: 0.7
  condition_dropout: 0.1
  motion_share: 0.2
  masked_share: 0.4
  step_share: 0.45
  everyday_share: 0.3
  paraphrases: 1
  condition_noise: 0.2
  tempo_range: 0.1
  cue_share: 0.25
  spotted_share: 0.65
  seed: 0
  steps: 5800
  batch_size: 96
  optimiser: muon
  learning_rate: 0.003
  betas: [0.9, 0.99]
  weight_decay: 0.05
  warmup_steps: 20
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
sampling:
  steps: 8
  guidance: 3.5
  side_guidance: 0.0
  completion_temperature: 0.75
  edit_guidance: 2.0
  edit_noise: 0.9
  captions_from: encoder
  beams: 4
feedback:
  feedback_share: 0.25
  reject_weight: 0.5
  seed: 0
  steps: 150
  batch_size: 32
  optimiser: adamw
  learning_rate: 0.0003
  betas: [0.9, 0.99]
  weight_decay: 0.0
  warmup_steps: 5
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
text_generation:
  corpus: artifacts/captions
  max_texts: 2000
  sampling_steps: 20
  vae:
    width: 128
    layers: 1
    heads: 4
    dropout: 0.0
    latent_length: 4
    latent_width: 32
    text_model: distilbert/distilgpt2
    text_revision: 2290a62682d06624634c1f46a6ad5be0f47f38aa
    text_layers: 1
    text_tokens: 6
    max_tokens: 72
    kl_weight: 0.01
    seed: 0
    steps: 200
    batch_size: 6
    optimiser: adamw
    learning_rate: 0.002
    betas: [0.9, 0.99]
    weight_decay: 0.0
    warmup_steps: 5
    decay: linear
    decay_from: 0.3
    final_learning_rate: 0.0
  denoiser:
    width: 128
    layers: 3
    heads: 4
    dropout: 0.0
    levels: 1000
    noise_range: [0.0004, 0.012]
    prediction: v_prediction
    latent_scale: 1.0
    seed: 0
    steps: 400
    batch_size: 64
    optimiser: muon
    learning_rate: 0.003
    betas: [0.9, 0.99]
    weight_decay: 0.05
    warmup_steps: 20
    decay: linear
    decay_from: 0.3
    final_learning_rate: 0.0
controller:
  end_to_end: false
  codec:
    width: 128
    depth: 1
    codebooks: 8
    codes: 512
    code_width: 32
    control_width: 0
    depth_dropout: 0.5
    commitment_weight: 0.02
    window: 32
    seed: 0
    steps: 2500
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
    width: 256
    layers: 3
    horizon: 4
    windows: 192
  policy:
    width: 256
    layers: 3
    experts: 1
    horizon: 18
    discount: 0.97
    learning_rate_share: 1.0
    action_weight: 0.002
    smoothness_weight: 0.05
    assist_weight: 0.025
    skating_weight: 100.0
  experience:
    bodies: 64
    frames: 48
    every: 16
    episodes: 1536
    noise: 0.3
    assisted_share: 0.5
  seed: 0
  steps: 5600
  batch_size: 48
  optimiser: muon
  learning_rate: 0.0025
  betas: [0.9, 0.99]
  weight_decay: 0.01
  warmup_steps: 20
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
controller_text:
  width: 128
  layers: 3
  heads: 4
  dropout: 0.0
  text_layers: 1
  text_slots: 4
  depth_width: 64
  depth_layers: 1
  codebooks: 3
  keep_codes: 0.7
  text_dropout: 0.15
  length_share: 0.5
  guidance: 3.0
  temperature: 0.9
  top_k: 50
  examples: 400
  seed: 0
  steps: 1100
  batch_size: 32
  optimiser: muon
  learning_rate: 0.003
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warmup_steps: 20
  decay: linear
  decay_from: 0.3
  final_learning_rate: 0.0
evaluate_physics:
  clips:
  codebooks: [1, 4, 8]
  passes: 2
evaluation:
  seed: 0
  split: test
  passes: 5
  multimodality_texts: 20
tasks:
  bert_score_model: roberta-base
  completion_clips: 200
  completion_samples: 10
evaluate_text:
  samples: 200
  judge: openai-community/gpt2
  judge_revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e
  baseline:
    model: openai-community/gpt2
    revision: 607a30d783dfa663caf39e06633721c8d4cfcd7e
    examples: 0
    rank: 8
    alpha: 16
    tuned_share: 0.5
    seed: 0
    steps: 100
    batch_size: 6
    optimiser: adamw
    learning_rate: 0.002
    betas: [0.9, 0.99]
    weight_decay: 0.0
    warmup_steps: 5
    decay: linear
    decay_from: 0.3
    final_learning_rate: 0.0
