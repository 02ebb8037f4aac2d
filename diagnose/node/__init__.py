"""Checks of a node's readiness."""
