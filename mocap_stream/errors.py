"""What can go wrong that a user can put right. Each message names the cause and the remedy."""


class MocapError(Exception):
    """Base of every error that the command line shows as one line, without a traceback."""


class RecordingError(MocapError):
    """A recording or its label file cannot be read or written."""


class ModelError(MocapError):
    """A model or library cannot be learned, read or changed."""


class ConfigError(MocapError):
    """A setting is unknown, or its value is not allowed."""


class NetworkError(MocapError):
    """A port is busy, an address is wrong or a peer does not answer."""


class MessageError(MocapError):
    """One message or packet is malformed. Receivers count it and carry on."""
