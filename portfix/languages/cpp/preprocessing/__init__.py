"""Directives, macros and includes, and which `#if` branches a platform takes."""
