"""Seconds from pressing Enter in the studio until the new figure has moved on the screen.

Run it in a trained workspace, with Chromium on PATH: python benchmarks/studio.py
"""

import re
import shutil
import statistics
import subprocess
import sys
import time

from playwright.sync_api import Page, expect, sync_playwright

import gambol

PROMPTS = [
    f"a person {action}"
    for action in (
        *("walks forward", "waves", "jumps", "kicks with the left leg", "runs in a circle"),
        *("sits down", "throws a ball", "walks backwards", "dances", "punches"),
    )
]
# The scrubber's clock advances only in a frame that is drawn.
STOPWATCH = """(text) => {
  window.lap = new Promise((done) => {
    addEventListener("keydown", (event) => {
      const look = () => {
        const label = document.querySelector(".figure-label")?.textContent ?? "";
        const hasMoved = parseFloat(document.querySelector("output").textContent) > 0;
        if (label.includes(text) && hasMoved) done((performance.now() - event.timeStamp) / 1000);
        else requestAnimationFrame(look);
      };
      look();
    }, { once: true, capture: true });
  });
}"""


def lap(page: Page, prompt: str) -> float:
    field = page.get_by_label("What does the figure do?")
    field.fill(prompt)
    page.evaluate(STOPWATCH, prompt)
    field.press("Enter")
    return page.evaluate("window.lap")


def main() -> None:
    models, started = list(gambol.load().bundle.generators), time.monotonic()
    command = [sys.executable, "-m", "gambol", "studio", "--port", "0"]
    studio = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(re.search(r"http://\S+", studio.stdout.readline())[0])
            page.get_by_text("Ready").wait_for(timeout=600_000)
            print(f"Ready after {time.monotonic() - started:.0f} s")
            page.get_by_role("spinbutton", name="Seed").fill("0")
            for model in models:
                for name in models:
                    box = page.get_by_role("checkbox", name=name, exact=True)
                    if box.is_checked() != (name == model):
                        box.click()
                    expect(box).to_be_checked(checked=name == model)
                laps = [lap(page, prompt) for prompt in PROMPTS]
                print(f"{model}: median {statistics.median(laps):.2f} s, slowest {max(laps):.2f} s")
    finally:
        studio.terminate()


if __name__ == "__main__":
    main()
