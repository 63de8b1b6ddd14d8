"""The ZeroMQ feed: its message, its sockets, and playing a recording into it."""
