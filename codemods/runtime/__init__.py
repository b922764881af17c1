"""The runtime API, launches and libraries."""
