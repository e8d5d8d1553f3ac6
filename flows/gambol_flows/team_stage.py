"""The flow of one stage on one worker. It imports little, since it starts for every stage."""

from prefect import flow

from gambol.storage.team import team_store
from gambol_tasks.notices import one_message
from gambol_tasks.orders import Order
from gambol_tasks.working import carry_out


@flow(name="stage")
@one_message
def run_order(stage: str, order: str) -> None:
    """Started by the other flows.

    Args:
        order: Where in the store its settings and inputs are listed.
    """
    store = team_store()
    carry_out(Order.read(store, order), store)
