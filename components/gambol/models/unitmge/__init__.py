"""UniTMGE: one latent diffusion model that generates, captions, completes and edits."""
