"""Target profiles: where a program's source, chart and published policy are."""
