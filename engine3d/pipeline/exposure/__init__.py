"""Running the path tracer: a snapshot is laid out for its kernels, and a film gathers samples pass by pass."""
