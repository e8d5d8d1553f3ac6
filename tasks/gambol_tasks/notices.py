"""What a run has to tell: its fault as one message, and the events that the webhook hears of."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import wraps
from typing import Any, ParamSpec

from prefect import get_run_logger
from prefect.events import emit_event
from prefect.exceptions import FailedRun
from prefect.runtime import flow_run
from prefect.states import Failed

from gambol.errors import InputError

PROMOTED, REFUSED, OVERLONG = "gambol.promoted", "gambol.refused", "gambol.overlong"
P = ParamSpec("P")


def one_message(work: Callable[P, Any]) -> Callable[P, Any]:
    """Fail a flow with the message of a wrong input, and no traceback."""

    @wraps(work)
    def run(*arguments: P.args, **options: P.kwargs) -> Any:
        try:
            return work(*arguments, **options)
        except (InputError, OSError) as error:
            logging.getLogger("prefect.flow_runs").addFilter(_is_no_echo)
            return Failed(message=str(error))

    return run


def _is_no_echo(record: logging.LogRecord) -> bool:
    """Prefect's engine raises a failed state once more, and would log that as unexpected."""
    return not (record.exc_info and isinstance(record.exc_info[1], FailedRun))


def announce(event: str, text: str) -> None:
    get_run_logger().info("%s", text)
    # With the labels of a run's own events, so that one template reads both.
    resource = {
        "prefect.resource.id": f"gambol.run.{flow_run.id}",
        "prefect.resource.name": flow_run.name or "",
        "prefect.state-message": text,
    }
    emit_event(event, resource)


@contextmanager
def announcing_if_over(hours: float) -> Iterator[None]:
    text = f"The run has taken over {hours:g} hours, and goes on."
    timer = threading.Timer(hours * 3600, copy_context().run, (announce, OVERLONG, text))
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
