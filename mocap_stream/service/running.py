"""Starting the service with its extras, and stopping it so that every enter gets its exit."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager

from mocap_stream.config import Config
from mocap_stream.feed.address import FeedAddress
from mocap_stream.models.model import Model
from mocap_stream.service.control import ControlPort
from mocap_stream.service.desk import Desk
from mocap_stream.service.reader import FeedReader
from mocap_stream.service.service import Service

Extension = Callable[[Service], AbstractAsyncContextManager[object]]
"""An extra, such as teaching. It is entered before the first frame and left after the last exit."""

log = logging.getLogger(__name__)


@asynccontextmanager
async def running(
    model: Model, config: Config, feed: FeedAddress, extensions: Iterable[Extension] = ()
) -> AsyncIterator[Service]:
    """The service, at work on the running event loop until the block ends."""
    async with AsyncExitStack() as stack:
        service = Service(model, config, feed.endpoint)
        stack.callback(service.outputs.close)
        Desk(service)
        control = None
        if port := config.control_port:
            control = ControlPort(port, service.commands, service.health)
            stack.callback(control.close)
        for extension in extensions:
            await stack.enter_async_context(extension(service))
        stack.push_async_callback(service.commands.finish_all)

        gc.freeze()  # a full collection of all that is loaded would take several frames
        stack.callback(gc.unfreeze)
        reader = FeedReader(
            feed,
            service.health,
            on_frame=service.take,
            on_skipped=service.witness,
            on_change=service.feed_changed,
        )
        stack.callback(service.end)
        stack.callback(reader.close)
        service.begin()
        stack.callback(asyncio.create_task(_repeat_state(service)).cancel)
        if control:
            control.start()
            stack.callback(control.stop)
        log.info(
            "Ready: %d poses. Feed %s, OSC to %s, control %s.",
            len(service.pipeline.rules),
            feed.endpoint,
            " and ".join(sender.name for sender in service.outputs.senders),
            port or "off",
        )
        yield service
    health = service.health
    log.info(
        "Stopped after %d frames: %d skipped, %d malformed.",
        *(health.frames, health.skipped, health.malformed),
    )


async def _repeat_state(service: Service) -> None:
    while True:
        await asyncio.sleep(1)
        service.health.measure_rate()
        service.outputs.send_state(again=True)
        service.send_status()
