"""A metrics report as a table."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

_METRICS = {
    "r_at_1": ("R@1", 3),
    "r_at_2": ("R@2", 3),
    "r_at_3": ("R@3", 3),
    **{f"hit_at_{count}": (f"Hit, N = {count}", 3) for count in range(1, 6)},
    "hit_gap": ("Hit less Think's", 3),
    "hit_distance": ("Mean Hit Distance", 3),
    "bleu_1": ("BLEU-1", 1),
    "bleu_4": ("BLEU-4", 1),
    "rouge_l": ("ROUGE-L", 1),
    "cider": ("CIDEr", 1),
    "bert_score": ("BERTScore", 1),
    "words": ("Words", 1),
    "ade": ("ADE", 3),
    "fde": ("FDE", 3),
    "best_ade": ("ADE, best try", 3),
    "best_fde": ("FDE, best try", 3),
    "mauve": ("MAUVE", 3),
    "perplexity": ("Perplexity", 1),
    "text_diversity": ("Diversity", 3),
    "memorisation": ("Memorisation", 3),
    "fid": ("FID", 3),
    "mm_dist": ("MM-Dist", 3),
    "diversity": ("Diversity", 3),
    "multimodality": ("MultiModality", 3),
    "success": ("Success", 3),
    "lasted_s": ("Lasted, s", 1),
    "global_error_mm": ("Global error, mm", 1),
    "skating": ("Foot skating", 3),
    "floating_mm": ("Floating, mm", 1),
    "joint_error_mm": ("Joint error, mm", 1),
    "penetration_mm": ("Penetration, mm", 1),
    "acceleration": ("Acceleration", 1),
    "assist_force_n": ("Assistance, N", 0),
    "assist_torque_nm": ("Assistance, N m", 0),
    "world_model_mm": ("World model, mm", 1),
    "constant_velocity_mm": ("Const. velocity, mm", 1),
}


def report_name(system: str, stem: str) -> str:
    return system if stem == "metrics" else f"{system}/{stem}"


def _cell(figure: dict[str, float], digits: int) -> str:
    return "±".join(f"{figure[key]:.{digits}f}" for key in ("mean", "ci95") if key in figure)


def show_scores(report: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False)
    if sources := report["scores"]:
        table = Table(report.get("title", ""), box=box.SIMPLE_HEAD, pad_edge=False, padding=0)
        for source in sources:
            table.add_column(source.replace("_", "\n"), justify="right", no_wrap=True)
        for metric, (label, digits) in _METRICS.items():
            figures = [scores.get(metric) for scores in sources.values()]
            cells = [figure and _cell(figure, digits) for figure in figures]
            if any(cells):
                table.add_row(label, *cells)
        console.print(table)
        split = report["split"]
        has_intervals = any("ci95" in f for scores in sources.values() for f in scores.values())
        intervals = " 95% intervals are over clips." * has_intervals
        sizes = ", ".join(
            f"{k} {split[k]}" for k in ("samples", "pool", "passes", "tries") if k in split
        )
        console.print(f"The {split['name']} split: {sizes}.{intervals}")
    for note in report["notes"]:
        console.print(note)
