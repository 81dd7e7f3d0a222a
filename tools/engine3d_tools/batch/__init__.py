"""Rendering, converting and filming many files or frames, on any executor."""

from engine3d_tools.batch.batch import Batch
from engine3d_tools.batch.cluster import Cluster
from engine3d_tools.batch.jobs import Outcome
from engine3d_tools.staging import Look

__all__ = ["Batch", "Cluster", "Look", "Outcome"]
