"""Findings and rules, written out for people and for programs."""
