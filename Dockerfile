FROM python:3.13-slim

COPY pyproject.toml README.md requirements.lock /source/
COPY mocap_stream /source/mocap_stream
RUN pip install --no-cache-dir -c /source/requirements.lock /source \
    && useradd --create-home --uid 1000 mocap

USER 1000
WORKDIR /home/mocap
# Writable, since Numba compiles again on a processor unlike the one that built the image.
ENV NUMBA_CACHE_DIR=/home/mocap/.cache/numba

# Makes a take and a model to start from, and compiles the kernels now rather than before a show.
RUN mocap-stream demo --save demo && mocap-stream demo --seconds 2

HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["mocap-stream", "monitor", "--ping", "127.0.0.1:9001"]
ENTRYPOINT ["mocap-stream"]
CMD ["serve", "--model", "demo/dance.model"]
