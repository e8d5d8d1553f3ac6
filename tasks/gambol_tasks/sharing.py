"""A workspace on someone's own machine, and the team's store if their shell points at one."""

import logging
from pathlib import Path
from uuid import uuid4

from gambol.errors import InputError
from gambol.storage.objects import Objects, outputs_of
from gambol.storage.registry import Registry
from gambol.storage.store import Store
from gambol.storage.team import claim, claiming, has_team, team_repo, team_store
from gambol.workspace.experiments import Experiment, fetch_experiments, is_clone_of, push_experiment
from gambol.workspace.workspace import Workspace
from gambol_tasks.graph import cache_of

log = logging.getLogger("gambol")


class Sharing:
    def __init__(self, workspace: Workspace, writing: bool) -> None:
        """It checks the store and fetches the team's experiments, so that faults show at once."""
        self.store = _store_for(workspace.root, writing)
        self.cache = cache_of(workspace.root)
        self.objects = Objects(self.cache, self.store)
        if self.store:
            fetch_experiments(workspace.root, team_repo())

    def push(self, experiment: Experiment, bundle: Path | None) -> None:
        """Its bundle joins the team's registry, and is not promoted there."""
        if not self.store:
            return
        log.info("Pushing %s to %s.", experiment.name, self.store.url)
        outputs = outputs_of(experiment.stages.values()).values()
        with claiming(self.store, run := uuid4().hex):
            claim(self.store, run, outputs)
            for md5 in outputs:
                self.objects.push(md5)
            if bundle:
                Registry(self.store).add(bundle, experiment.name)
            push_experiment(experiment, team_repo())


def _store_for(root: Path, writing: bool) -> Store | None:
    if not has_team():
        return None
    try:
        if is_clone_of(root, team_repo()):
            return team_store().check(writing)
    except InputError as error:
        raise InputError(f"{error} To work alone, unset GAMBOL_STORE.") from None
    log.info("This workspace is no clone of GAMBOL_REPO, so nothing of it is shared.")
    return None
