"""Helm without running it: charts are compiled to rules at analysis time, and values are applied to those."""
