# replay -> serve -> monitor, with the synthetic dancer that the image holds:
#
#   docker compose up --build
#
# 0.0.0.0 is the containers' own network. The host gets the control port alone, on loopback.

services:
  replay:
    build: .
    command: [replay, demo/dance.mocap, --loop, --feed, "tcp://0.0.0.0:5555"]
    healthcheck:
      disable: true  # the image's check is for serve

  serve:
    build: .
    command:
      - serve
      - --model=demo/dance.model
      - --feed=tcp://replay:5555
      - --osc=monitor:9000
      - --control=0.0.0.0:9001
    ports: ["127.0.0.1:9001:9001/udp"]
    depends_on: [monitor]  # so that it stops first, and its last exits are heard
    restart: unless-stopped

  monitor:
    build: .
    command: [monitor, --cues, --osc, "0.0.0.0:9000"]
    healthcheck:
      disable: true
