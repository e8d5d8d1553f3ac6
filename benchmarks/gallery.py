"""Contact sheets of the shipped bundle's answers to gallery.txt: python benchmarks/gallery.py DIR

Line number n, counted from 0 in its section, has seed n. Nothing is picked.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import gambol
from gambol.motion.features import facing_yaws
from gambol.motion.preview import render_frames
from gambol.text.plans import plan_line

FRAMES, ROWS, SIZE, MARGIN, CAPTION = 14, 10, 150, 27, 16
WIDTH = SIZE - 2 * MARGIN


def read_gallery():
    text = Path(__file__).with_suffix(".txt").read_text("utf-8")
    return [part.strip().splitlines() for part in text.split("[prompts]")[1].split("[scenes]")]


def course_of(motion):
    left, _, ahead = motion.joints[-1, 0]
    turn = np.degrees(np.unwrap(facing_yaws(motion.joints, motion.skeleton))[-1])
    return f"{motion.seconds:.1f} s; ends {ahead:.1f} m ahead, {left:.1f} m left, {turn:.0f}° left"


def write_sheets(stem, labels, motions):
    for first in range(0, len(motions), ROWS):
        sheet = Image.new("RGB", (FRAMES * WIDTH, ROWS * (SIZE + CAPTION)), "white")
        for row, motion in enumerate(motions[first : first + ROWS]):
            top, frames = row * (SIZE + CAPTION), list(render_frames(motion, SIZE))
            label = f"{first + row + 1}. {labels[first + row]}  [{course_of(motion)}]"
            ImageDraw.Draw(sheet).text((4, top + 1), label, "black", font_size=13)
            for column, place in enumerate(np.linspace(0, len(frames) - 1, FRAMES).astype(int)):
                picture = frames[place].crop((MARGIN, 0, SIZE - MARGIN, SIZE))
                sheet.paste(picture, (column * WIDTH, top + CAPTION))
        sheet.save(f"{stem}-{1 + first // ROWS}.jpg", quality=70)


if __name__ == "__main__":
    models, (prompts, scenes), folder = gambol.load("shipped"), read_gallery(), Path(sys.argv[1])
    write_sheets(folder / "prompts", prompts, models.generate(prompts))
    plans = [plan_line(each[0]) for each in models.think(scenes)]
    labels = [f"{scene}: {plan}" for scene, plan in zip(scenes, plans, strict=True)]
    write_sheets(folder / "scenes", labels, models.generate(plans))
