"""The live service: the feed, the pipeline, OSC out and control, on one event loop."""
