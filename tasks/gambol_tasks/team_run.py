"""What every run on a team's workers does before and after its stages."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from prefect import get_run_logger
from prefect.runtime import flow_run

from gambol.errors import InputError
from gambol.settings.ingest import DATASET_NAME, RAW
from gambol.storage.objects import LostObjectError, outputs_of
from gambol.storage.registry import Registry
from gambol.storage.s3 import S3Store
from gambol.storage.team import DATA, claiming, team_repo, team_store
from gambol.workspace.configuring import configure
from gambol.workspace.experiments import check_new_name, fetch_experiments, push_experiment
from gambol.workspace.raw_data import plain_name
from gambol.workspace.upgrading import upgrade
from gambol.workspace.workspace import Workspace
from gambol_tasks.checkouts import checkout, worker_objects
from gambol_tasks.dispatch import Dispatcher, Results
from gambol_tasks.display import show
from gambol_tasks.notices import announcing_if_over
from gambol_tasks.orders import forget_result
from gambol_tasks.plan import Plan
from gambol_tasks.recording import BUNDLE, record_run

_EVALUATOR = "evaluator"


class TeamRun:
    def __init__(self, workspace: Workspace, store: S3Store) -> None:
        self.workspace, self.root, self.store = workspace, workspace.root, store
        self.registry, self.objects = Registry(store), worker_objects(store)
        self.dispatcher = Dispatcher(store, flow_run.id)

    def check_name(self, name: str | None) -> None:
        if name is not None:
            check_new_name(self.root, name)

    def configure(
        self,
        profile: str | None,
        data: str | None,
        systems: str | None,
        settings: Sequence[str],
        base_bundle: str | None = None,
    ) -> None:
        """As `gambol run` does, with what git does not hold taken from the store."""
        self.store.mirror(f"{DATA}/{_EVALUATOR}", self.workspace.state / _EVALUATOR)
        if (supplied := self.workspace.state / _EVALUATOR).exists():
            shutil.copytree(supplied, self.root / DATA / _EVALUATOR, dirs_exist_ok=True)
        folder = self._dataset(data) if data else None
        with tempfile.TemporaryDirectory(dir=self.workspace.state) as scratch:
            base = Path(base_bundle) if base_bundle else None
            if base_bundle and base_bundle.lower() != "none":
                wanted = None if base_bundle.lower() == "current" else base_bundle
                base = self.registry.fetch(self.registry.find(wanted).name, Path(scratch)).folder
            configure(self.workspace, profile, folder, systems, settings, base, fetch=self._fetch)

    def finish(self, plan: Plan, results: Results, name: str | None) -> str | None:
        """Record and push the experiment, and return its bundle's name."""
        for file, text in plan.files.items():
            (self.root / file).write_text(text, encoding="utf-8")
        ran = [stage for stage, result in results.items() if result.ran]
        get_run_logger().info("Stages run: %s.", ", ".join(ran) or "none")
        stages = {stage: result.entry for stage, result in results.items()}
        with self.mending(results), tempfile.TemporaryDirectory(dir=self.workspace.state) as own:
            built, folder = outputs_of(stages.values()).get(BUNDLE), Path(own, "bundle")
            if built:
                self.objects.link(built, folder)
            recorded = record_run(self.root, name, stages, self.objects, f"Flow run {flow_run.id}")
            bundle = self.registry.add(folder, recorded.experiment.name) if built else None
        push_experiment(recorded.experiment, team_repo())
        show(recorded)
        get_run_logger().info("The experiment is %s.", recorded.experiment.name)
        return bundle

    def _dataset(self, data: str) -> Path:
        """From an S3 address, a folder on this machine, or a name in the store."""
        if data.lower().startswith("s3:"):
            source = S3Store(data).check(writing=False)
            name = plain_name(source.url.rpartition("/")[2])
            # Not straight into data/raw, where the name may be taken.
            if not source.mirror("", place := self.workspace.state / DATA / name):
                raise InputError(f"There is no file below {source.url}.")
            return place
        if Path(data).is_absolute():
            return Path(data)
        self._fetch(f"{RAW}/{data}")
        return self.root / RAW / data

    def _fetch(self, place: str) -> None:
        """Fill a folder of data/raw that the settings name."""
        name = place.removeprefix(f"{RAW}/")
        if not re.fullmatch(DATASET_NAME, name):
            raise InputError(f"{name!r} is no dataset's name, s3:// address or absolute path.")
        if name.startswith("base-"):
            self.registry.fetch(name.removeprefix("base-"), self.root / place)
        elif not self.store.mirror(f"{DATA}/{name}", self.root / place):
            raise InputError(
                f"{self.store.url}/{DATA} has no {name}. `gambol cluster upload DIR` puts it there."
            )

    @contextmanager
    def mending(self, results: Results) -> Iterator[None]:
        """Forget each result that has lost an object, so that the next run makes it anew."""
        try:
            yield
        except LostObjectError as error:
            for result in results.values():
                if not all(map(self.objects.is_stored, outputs_of([result.entry]).values())):
                    forget_result(self.store, result.order)
            raise InputError(f"{error} Run again, which makes it anew.") from None


@contextmanager
def team_run(revision: str, overlong_hours: float) -> Iterator[TeamRun]:
    store = team_store().check()
    with (
        announcing_if_over(overlong_hours),
        checkout("run", revision, kept=(RAW,)) as workspace,
        claiming(store, flow_run.id),
    ):
        fetch_experiments(workspace.root, team_repo(), only_theirs=True)
        upgrade(workspace)
        yield TeamRun(workspace, store)
