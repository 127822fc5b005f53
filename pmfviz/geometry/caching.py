"""Results kept on the object that they describe, so that no user waits for or evicts another's."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Generic, Self, TypeVar, cast, overload

from pmfviz.errors import LimitError, SolveError

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., Any])


class lazy(Generic[Value]):
    """`functools.cached_property` without the lock that Python 3.11 shares among all instances."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Value: ...
    def __get__(self, instance: object, owner: type) -> "Value | Self":
        if instance is None:
            return self
        name = self._compute.__name__
        return vars(instance).setdefault(name, _tried_once(instance, name, self._compute))


def kept_on_first_argument(function: Function) -> Function:
    """Cache a function of an object and a few hashable values, for as long as the object lives."""

    @wraps(function)
    def cached(holder: object, *values: Hashable) -> Any:
        results = vars(holder).setdefault("_kept", {})
        key = function.__module__, function.__qualname__, values
        if key not in results:
            results[key] = _tried_once(holder, key, lambda first: function(first, *values))
        return results[key]

    return cast(Function, cached)


def _tried_once(holder: object, key: Hashable, compute: Callable[[Any], Value]) -> Value:
    """Work that ended at a limit or broke down would do so again, and take as long."""
    if failure := vars(holder).get("_failed", {}).get(key):
        kind, message = failure
        raise kind(message)
    try:
        return compute(holder)
    except (LimitError, SolveError) as error:
        vars(holder).setdefault("_failed", {})[key] = type(error), str(error)
        raise
