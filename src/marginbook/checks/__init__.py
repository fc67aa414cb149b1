"""What the labs call: a check for each task, sliders, and a summary of the points."""

from ._check import check
from ._explore import explore
from ._summary import summary

__all__ = ["check", "explore", "summary"]
