"""Errors that are the input's fault. Their messages are written for users and name the cause."""


class DoorstepError(Exception):
    """Base of every error that Doorstep raises on purpose."""


class VideoError(DoorstepError):
    """A video is missing, unreadable or damaged."""


class ModelError(DoorstepError):
    """A model file is missing, damaged or too new."""


class DataError(DoorstepError):
    """A manifest, recipe or data folder can't be used."""


def describe(error: Exception) -> str:
    """The cause of a library's error, on one line."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if problems := getattr(error, "errors", None):  # pydantic's
        return "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}".lstrip(": ") for each in problems())
    return " ".join(str(error).split())
