"""What Temporal runs: a workflow for each home that is awake or has a timer. It sees only ids and seconds."""

import contextlib
from datetime import timedelta

from temporalio import workflow
from temporalio.client import Client
from temporalio.common import RetryPolicy

from gillie.hosted.options import Options

ROUNDS = 10  # in one history, which is replayed each time since no worker keeps a workflow in memory

_RETRIES = RetryPolicy(initial_interval=timedelta(seconds=0.5), maximum_interval=timedelta(seconds=30))


@workflow.defn(name="home")
class HomeFlow:
    def __init__(self) -> None:
        self._rung = False

    @workflow.signal
    def ring(self) -> None:
        self._rung = True

    @workflow.run
    async def run(self, home: str, patience: float) -> None:
        for _ in range(ROUNDS):
            self._rung = False
            seconds: float | None = await workflow.execute_activity(
                "advance",
                home,
                start_to_close_timeout=timedelta(days=7),
                heartbeat_timeout=timedelta(seconds=patience),
                retry_policy=_RETRIES,
            )
            if seconds is None and not self._rung:
                return
            if seconds:
                with contextlib.suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._rung, timeout=seconds)
        workflow.continue_as_new(args=[home, patience])


async def ring(client: Client, options: Options, home: str) -> None:
    await client.start_workflow(
        HomeFlow.run,
        args=[home, options.patience],
        id=f"home-{home}",
        task_queue=options.queue,
        start_signal="ring",
        task_timeout=timedelta(seconds=min(options.patience, 10)),
        rpc_timeout=timedelta(seconds=10),
    )
