"""A team's folder on disk: its settings, data sets and editions."""
