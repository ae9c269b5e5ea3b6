"""The service's errors. None of their messages holds a secret."""

from doorstep.core.errors import DoorstepError


class ConfigError(DoorstepError):
    """The configuration can't be used."""


class StoreError(DoorstepError):
    """The data folder can't be read or written."""


class ChannelError(DoorstepError):
    """An alert didn't get through."""


class RejectedError(ChannelError):
    """The receiver works but won't take this alert, so later ones needn't wait for it."""
