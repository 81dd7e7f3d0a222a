"""The path tracer's kernels. `waves` is the place to start, and `exposure` is the Python that runs them."""
