"""Figures that others report on HumanML3D's test list, under the evaluator of Guo et al. (2022)."""

PUBLISHED: dict[str, dict[str, dict[str, float]]] = {
    "generation": {
        "Real motion": {"r_at_1": 0.511, "fid": 0.002, "diversity": 9.503},
        "T2M-GPT": {"r_at_1": 0.491, "fid": 0.116},
        "MoMask": {"r_at_1": 0.521, "fid": 0.045},
        "MotionLCM": {"r_at_1": 0.502, "fid": 0.467},
        "SALAD": {"r_at_1": 0.581, "fid": 0.076},
        "TAAT": {"fid": 0.461},
    },
    "diffusion/captions": {"MotionGPT": {"bleu_4": 12.47, "cider": 29.2}},
    "diffusion/prediction": {"MotionGPT": {"fid": 0.905, "ade": 4.745, "fde": 6.040}},
    "diffusion/middle_half": {"MotionGPT": {"ade": 3.762}},
}
CAVEAT = (
    "Published rows are as their authors report them on HumanML3D's test list. They compare with "
    "this run only if it was scored on that list."
)
