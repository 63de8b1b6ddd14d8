"""What the service can do besides cueing. Each is imported only when it is asked for."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from mocap_stream.service.service import Service
from mocap_stream.studio.place import Place


@dataclass(frozen=True)
class Extras:
    teach: Path | None = None
    """The model file that teaching may change."""
    library: Path | None = None
    studio: Place | None = None
    record: Path | None = None
    overwrite_record: bool = False

    @asynccontextmanager
    async def attached(self, service: Service) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            teacher = None
            if self.teach:
                from mocap_stream.teaching.live.control import teaching

                teacher = await stack.enter_async_context(teaching(service, self.teach))
            if self.library:
                from mocap_stream.service.retrieval import retrieval

                await stack.enter_async_context(retrieval(service, self.library))
            if self.studio:
                from mocap_stream.studio.link import studio

                await stack.enter_async_context(studio(service, teacher, self.studio))
            if self.record:
                from mocap_stream.service.recording import recording

                stack.enter_context(recording(service, self.record, self.overwrite_record))
            yield
