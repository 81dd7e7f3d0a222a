"""Workers in a Dask cluster."""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any


class Cluster(Executor):
    """The executor of the Dask scheduler at `address`. Its workers need engine3d, and the models' files by one path."""

    def __init__(self, address: str, timeout: float = 10) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise ImportError("a Dask cluster needs the cluster extra: pip install 'engine3d[cluster]'") from None
        connect: Any = Client  # it has no types
        self._client = connect(address, timeout=timeout, set_as_default=False)
        self._executor: Executor = self._client.get_executor(pure=False)

    @property
    def slots(self) -> int:
        """How many tasks the cluster can run at once, as it is now."""
        return sum(self._client.nthreads().values())

    def hold(self, contents: bytes) -> Any:
        """Return an argument that stands for `contents`, which Dask then sends to each worker once."""
        # Dask would have us scatter it, but scattered data dies with its workers, and this does not.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return self._client.submit(bytes, contents, pure=False)

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        """Have a worker call `function`."""
        return self._executor.submit(function, *arguments, **keywords)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect. The cluster goes on running."""
        self._executor.shutdown(wait and not cancel_futures)
        self._client.close()
