"""Arrays that libnek copies: converted where nothing is lost, and refused otherwise."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError

Integer = TypeVar("Integer", bound=np.signedinteger[Any])

# None stands for any extent.
Shape = Sequence[int | None]


def refuse_masked(what: str, values: object) -> None:
    """What lies under a mask would be taken for values."""
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        raise ArgumentError(f"{what} has masked entries; fill them")


def _checked(what: str, values: ArrayLike, kinds: str, shape: Shape | None) -> NDArray[Any]:
    refuse_masked(what, values)
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ArgumentError(f"cannot make an array of {what}: {error}") from None
    # An empty list has no type of its own.
    if array.size and array.dtype.kind not in kinds:
        wanted = "real numbers" if "f" in kinds else "integers"
        raise TypeError(f"{what} must hold {wanted}, not {array.dtype}")
    if shape is None:
        return array
    if array.shape == (0,) and shape[0] in (0, None):
        return array.reshape([extent or 0 for extent in shape])
    if array.ndim != len(shape) or any(
        wanted not in (None, extent) for wanted, extent in zip(shape, array.shape, strict=True)
    ):
        spelled = ", ".join("any" if extent is None else str(extent) for extent in shape)
        raise ArgumentError(f"{what} must have the shape ({spelled}), not {array.shape}")
    return array


def reals(what: str, values: ArrayLike, shape: Shape | None) -> NDArray[np.float64]:
    return np.require(_checked(what, values, "iuf", shape), np.float64, ["C", "A"])


def integers(what: str, values: ArrayLike, shape: Shape, dtype: type[Integer]) -> NDArray[Integer]:
    array, limits = _checked(what, values, "iu", shape), np.iinfo(dtype)
    if array.size and (int(array.min()) < limits.min or int(array.max()) > limits.max):
        raise ArgumentError(f"{what} has a value that {np.dtype(dtype)} cannot hold")
    return np.require(array, dtype, ["C", "A"])
