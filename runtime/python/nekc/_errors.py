"""The package's exceptions."""


class Error(Exception):
    """The base of the others."""


class CompileError(Error):
    """A source or an option is wrong. The message is what nekc would print."""


class ArgumentError(Error, ValueError):
    """A wrong name, shape, stride or index."""


class NotSetError(Error):
    """The call needs something that has not been set."""


class GeometryError(Error):
    """An element, or how elements meet, is not valid."""


class UnsupportedError(Error):
    """The module cannot run on this device, or a library is missing."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device has too little memory."""


class DeviceError(Error):
    """The CUDA driver reported a failure, or the call cannot be captured in a graph."""


class CompileWarning(UserWarning):
    """What nekc would print after a compilation that succeeds."""


def error_of(status: int, message: str) -> Error:
    """For a nek_status."""
    kinds = {
        1: ArgumentError,
        2: NotSetError,
        3: GeometryError,
        4: UnsupportedError,
        5: OutOfMemoryError,
        6: DeviceError,
        7: DeviceError,
    }
    return kinds.get(status, Error)(message)
