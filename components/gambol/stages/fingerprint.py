"""Check params.yaml, and write the hash of each stage's code for that stage to depend on."""

from pathlib import Path

from gambol.files import read_text, write_json
from gambol.settings.params import Params
from gambol.settings.section import parse_section, parse_yaml, read_params
from gambol.stages.stage import CODES_WANTED, Stage, code_of, run_stage


def run(stage: Stage) -> None:
    params = parse_section(Params, read_params())
    folder = stage.output("fingerprints")
    # The codes depend on this, and not on `generators`, so that a new generator keeps them.
    write_json(folder / CODES_WANTED, params.needs_codes)
    for name, definition in parse_yaml(read_text(Path("dvc.yaml")), "dvc.yaml")["stages"].items():
        is_ours = "gambol.stages." in str(definition.get("do", definition)["cmd"])
        if is_ours and name != stage.name:
            for each in (
                [f"{name}@{g}" for g in params.generators] if "do" in definition else [name]
            ):
                (folder / each).write_bytes(f"{code_of(each)}\n".encode())


if __name__ == "__main__":
    run_stage("fingerprint", run)
