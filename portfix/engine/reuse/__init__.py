"""Tells which earlier findings still hold, by asking again what their checks asked."""
