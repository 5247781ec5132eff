"""Boosting with negative bags, on features of one byte each."""

from .boost import Boosting, boost, single_tests
from .ensemble import REJECTED, Ensemble

__all__ = ["REJECTED", "Boosting", "Ensemble", "boost", "single_tests"]
