"""The world compiled into an outcome table, and what reads that table directly."""
