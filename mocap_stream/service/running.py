"""Starting the service with its extras, and stopping it so that every enter gets its exit."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from mocap_stream.config import Config
from mocap_stream.feed.address import FeedAddress
from mocap_stream.models.file import load_model
from mocap_stream.models.model import Model
from mocap_stream.models.repertoire import check_names
from mocap_stream.service.control import ControlPort
from mocap_stream.service.desk import Desk
from mocap_stream.service.extras import Extras
from mocap_stream.service.reader import FeedReader
from mocap_stream.service.service import Service
from mocap_stream.service.understudy import Understudy

log = logging.getLogger(__name__)


async def serve_until(
    stop: asyncio.Event, model_path: Path | None, config: Config, feed: FeedAddress, extras: Extras
) -> None:
    async with running(_model(model_path, config, extras), config, feed, extras):
        await stop.wait()


def _model(path: Path | None, config: Config, extras: Extras) -> Model:
    """While teaching, the model and the poses that the config names may be yet to come."""
    if path is None or (extras.teach and not path.exists()):
        return Model()
    model = load_model(path)
    if not extras.teach:
        check_names(model, config)
        for mapping in config.mappings:
            if mapping.pose is not None:
                model.pose(mapping.pose)
    return model


@asynccontextmanager
async def running(
    model: Model, config: Config, feed: FeedAddress, extras: Extras
) -> AsyncIterator[Service]:
    """The service, at work on the running event loop until the block ends."""
    async with AsyncExitStack() as stack:
        service = Service(model, config, feed.endpoint)
        stack.callback(service.outputs.close)
        del model  # frees its examples
        Desk(service)
        control = None
        if port := config.control_port:
            control = ControlPort(port, service.commands, service.health)
            stack.callback(control.close)
        await stack.enter_async_context(extras.attached(service))
        stack.push_async_callback(service.commands.finish_all)

        understudy = Understudy(service, lambda: reader.wait_for_frame())
        gc.freeze()  # a full collection of all that is loaded would take several frames
        stack.callback(gc.unfreeze)
        reader = FeedReader(
            feed,
            service.health,
            on_frame=understudy.take,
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
